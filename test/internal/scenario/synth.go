package scenario

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/aws/jsii-runtime-go"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
)

// bridge guards jsii, which is not safe from two goroutines. Scenarios call cdktf only inside a synth.
var bridge sync.Mutex

// Synth makes what build declares the main stack's configuration, in place of whatever it had.
func (s *Scenario) Synth(build func(stack cdktf.TerraformStack)) {
	s.t.Helper()
	s.SynthApp(func(app cdktf.App) { build(cdktf.NewTerraformStack(app, jsii.String(MainStack))) })
}

// SynthApp is [Scenario.Synth] for an app of several stacks. Deploy each through [Scenario.Stack].
func (s *Scenario) SynthApp(build func(app cdktf.App)) {
	s.t.Helper()
	s.Check(s.TrySynthApp(build))
}

// TrySynthApp is [Scenario.SynthApp] that returns the synth's problems, and then changes no configuration.
func (s *Scenario) TrySynthApp(build func(app cdktf.App)) error {
	s.t.Helper()
	outdir := s.t.TempDir()
	if err := synth(outdir, build); err != nil {
		return err
	}
	s.Load(outdir)
	return nil
}

func synth(outdir string, build func(app cdktf.App)) error {
	bridge.Lock()
	defer bridge.Unlock()
	app := cdktf.NewApp(&cdktf.AppConfig{Outdir: &outdir})
	build(app)
	return constructs.Synth(app)
}

// Warnings returns the warnings of the last synth, each as "path: message".
func (s *Scenario) Warnings() []string { return s.warnings }

// Load is [Scenario.SynthApp] for an app that was synthesized elsewhere, as JSON, into outdir.
func (s *Scenario) Load(outdir string) {
	s.t.Helper()
	var manifest struct {
		Stacks map[string]struct {
			WorkingDirectory string
			Annotations      []struct{ ConstructPath, Level, Message string }
		}
	}
	s.Check(readJSON(filepath.Join(outdir, "manifest.json"), &manifest))

	s.warnings = nil
	states := map[string]string{} // from the path that cdktf gave a state to the scenario's
	configs := map[string]config{}
	for _, name := range slices.Sorted(maps.Keys(manifest.Stacks)) {
		stack, deployment := manifest.Stacks[name], s.Stack(name)
		for _, a := range stack.Annotations {
			if a.Level == "@cdktf/warn" {
				s.warnings = append(s.warnings, a.ConstructPath+": "+a.Message)
			}
		}
		deployment.replace(os.DirFS(filepath.Join(outdir, stack.WorkingDirectory)))

		file, c := filepath.Join(deployment.Dir(), "cdk.tf.json"), config{}
		s.Check(readJSON(file, &c))
		path, err := c.dropBackend()
		s.Check(err)
		configs[file], states[path] = c, filepath.Join(deployment.Dir(), stateFile)
	}
	for file, c := range configs {
		s.Check(c.redirectRemoteStates(states))
		text, err := json.MarshalIndent(c, "", "  ")
		s.Check(err)
		s.Check(os.WriteFile(file, text, 0o600))
	}
}

func readJSON(file string, into any) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

// config is a JSON object whose members stay as they were written unless they are edited.
type config map[string]json.RawMessage

// edit calls change on the object at path, if there is one.
func (c config) edit(change func(config) error, path ...string) error {
	if len(path) == 0 {
		return change(c)
	}
	if c[path[0]] == nil {
		return nil
	}
	var inner config
	err := json.Unmarshal(c[path[0]], &inner)
	if err == nil {
		err = inner.edit(change, path[1:]...)
	}
	if err == nil {
		c[path[0]], err = json.Marshal(inner)
	}
	return err
}

// dropBackend leaves the state in the stack's folder, with no need for an init. It returns where a local
// backend would have put it: for cdktf's default, in the test's working directory.
func (c config) dropBackend() (path string, err error) {
	err = c.edit(func(settings config) error {
		defer delete(settings, "backend")
		return settings.edit(func(local config) error { path = string(local["path"]); return nil }, "backend", "local")
	}, "terraform")
	return path, err
}

func (c config) redirectRemoteStates(states map[string]string) error {
	return c.edit(func(sources config) error {
		for name := range sources {
			redirected := false
			err := sources.edit(func(settings config) (err error) {
				if state, ok := states[string(settings["path"])]; ok && settings["path"] != nil {
					redirected = true
					settings["path"], err = json.Marshal(state)
				}
				return err
			}, name, "config")
			if err != nil {
				return err
			}
			if !redirected {
				return fmt.Errorf("data.terraform_remote_state.%s reads a state that is not the local state of one of the app's stacks", name)
			}
		}
		return nil
	}, "data", "terraform_remote_state")
}
