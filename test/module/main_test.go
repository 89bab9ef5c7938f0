// Package module tests the library as a module that others depend on: what it emits in JSON and in HCL,
// its examples, its use beside provider bindings, and its installation.
package module

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/internal/sandbox/toolchain"
	"github.com/steady/steady/internal/sandbox/workspace"
	"github.com/steady/steady/test/internal/scenario"
)

const library = "github.com/steady/steady"

func TestMain(m *testing.M) { scenario.Main(m) }

// The two forms of a stack, by the name of its file.
const (
	asJSON = "cdk.tf.json"
	asHCL  = "cdk.tf"
)

var forms = []string{asJSON, asHCL}

// config is one synthesized stack.
type config struct {
	form string
	text []byte
}

// bridge guards jsii. Scenario.Synth takes another lock, so this package never calls it.
var bridge sync.Mutex

// synth returns a stack that has a default AWS provider and what build adds.
func synth(t *testing.T, form string, build func(cdktf.TerraformStack)) config {
	t.Helper()
	bridge.Lock()
	defer bridge.Unlock()
	outdir := t.TempDir()
	app := cdktf.NewApp(&cdktf.AppConfig{Outdir: &outdir})
	stack := cdktf.NewTerraformStack(app, new(scenario.MainStack))
	constructs.NewAWSProvider(stack, "aws", &constructs.AWSProviderProps{Region: scenario.Region})
	build(stack)
	check(t, constructs.Synth(app))
	if form == asHCL {
		// What the synth writes under SYNTH_HCL_OUTPUT, which is fixed for the life of the Node process.
		return config{form, []byte((*stack.ToHclTerraform())["hcl"].(string))}
	}
	return readConfig(t, outdir, scenario.MainStack, form)
}

func readConfig(t *testing.T, outdir, stack, form string) config {
	t.Helper()
	return config{form, read(t, filepath.Join(outdir, "stacks", stack, form))}
}

func (c config) body(t *testing.T) hcl.Body {
	t.Helper()
	parse := hcljson.Parse
	if c.form == asHCL {
		parse = func(text []byte, name string) (*hcl.File, hcl.Diagnostics) {
			return hclsyntax.ParseConfig(text, name, hcl.InitialPos)
		}
	}
	file, diags := parse(c.text, c.form)
	if diags.HasErrors() {
		line := bytes.Split(c.text, []byte("\n"))[diags[0].Subject.Start.Line-1]
		t.Fatalf("%v\n%s", diags[0], line)
	}
	return file.Body
}

// run runs a program in dir, with env as its whole environment, and returns its standard output.
func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, env, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// appEnv is the environment for building and running apps. The go command asks no server in it, so what the
// library needs is downloaded first.
func appEnv(t *testing.T, tools *toolchain.Toolchain) []string {
	t.Helper()
	space, err := workspace.New(tools)
	check(t, err)
	t.Cleanup(func() { _ = space.Close() })
	env := append(space.UserEnv(), "GOWORK=off", "SSH_AUTH_SOCK=")
	run(t, tools.Root(), env, "go", "mod", "download")
	return append(env, "GOPROXY=off", "GOSUMDB=off")
}

func read(t *testing.T, file string) []byte {
	t.Helper()
	text, err := os.ReadFile(file)
	check(t, err)
	return text
}

func write(t *testing.T, file string, text []byte) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(file), 0o700))
	check(t, os.WriteFile(file, text, 0o600))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
