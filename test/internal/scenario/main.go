package scenario

import (
	"context"
	"os"
	"sync"
	"testing"

	"github.com/aws/jsii-runtime-go"

	"github.com/steady/steady/internal/sandbox/localaws"
	"github.com/steady/steady/internal/sandbox/toolchain"
	"github.com/steady/steady/test/internal/slimschema"
)

// shared is what all the scenarios of a test program have in common.
var shared struct {
	inMain bool
	once   sync.Once
	moto   *localaws.Server
	err    error
}

// Main is the whole TestMain of a package of scenarios.
func Main(m *testing.M) {
	slimschema.Serve()
	shared.inMain = true
	status := m.Run()
	if shared.moto != nil {
		shared.moto.Close()
	}
	jsii.Close()
	os.Exit(status)
}

// moto starts with the first scenario, so that a package's other tests do not pay for it.
func moto(tools *toolchain.Toolchain) (*localaws.Server, error) {
	shared.once.Do(func() { shared.moto, shared.err = localaws.Start(context.Background(), tools.Moto()) })
	return shared.moto, shared.err
}
