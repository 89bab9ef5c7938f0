package scenario

import (
	"os"
	"sync"
	"testing"

	"github.com/aws/jsii-runtime-go"

	"github.com/steady/steady/internal/sandbox/localaws"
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
	shared.inMain = true
	status := m.Run()
	if shared.moto != nil {
		shared.moto.Close()
	}
	jsii.Close()
	os.Exit(status)
}
