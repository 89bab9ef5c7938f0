// Package scenarios proves the library's promise with the real engine and provider against the local AWS.
//
// Tests named TestCore... are those that `make test-matrix` runs on every engine and provider. Tests named
// TestControl... deploy what people write by hand, and assert that it goes wrong where ours does not.
package scenarios

import (
	"testing"

	"github.com/steady/steady/test/internal/scenario"
)

func TestMain(m *testing.M) { scenario.Main(m) }
