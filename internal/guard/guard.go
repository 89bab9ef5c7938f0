// Package guard runs the guard's rules from outside a synth, on configuration that is on disk. Start with [Check].
package guard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/steady/steady/internal/rules"
)

// SynthEnv belongs in the environment of an app that is synthesized for [Check]. It has the app's own guard stand
// back, whose errors would otherwise leave nothing to read.
const SynthEnv = rules.OutsideVariable + "=true"

// Stack is a root module.
type Stack struct {
	// Name is the name of an app's stack.
	Name string
	// Dir holds the configuration. Original is the user's folder that has .terraform, which for a folder of HCL is Dir.
	Dir, Original string
}

// Options are the command's flags.
type Options struct {
	// VarFiles give values to the variables of every stack, as Terraform's -var-file does.
	VarFiles []string
	// SomeStacks is set if the app has further stacks, which a suppression may be for.
	SomeStacks bool
}

// Check judges the stacks of the user's folder root. An error means that the input cannot be read.
func Check(root string, stacks []Stack, options Options) (*Report, error) {
	r := &Report{}
	for _, stack := range stacks {
		text, err := os.ReadFile(filepath.Join(stack.Dir, "cdk.tf.json"))
		if err != nil {
			return nil, err
		}
		var config map[string]any
		if err := json.Unmarshal(text, &config); err != nil {
			return nil, fmt.Errorf("%s: %w", stack.Name, err)
		}
		for _, f := range rules.Check(config) {
			l := levelWarning
			if f.Unsure {
				l = levelUnsure
			} else if f.Rule.Error {
				l = levelError
			}
			r.add(l, cmp.Or(f.Path, stack.Name), "%s: %s: %s [%s]", f.Address, f.Field, f.Message, f.Rule.ID)
		}
	}
	return r, nil
}
