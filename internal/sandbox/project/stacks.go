package project

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/steady/steady/internal/sandbox/isolation"
)

// A Stack is one Terraform configuration, screened and with local state of its own.
type Stack struct {
	// Name is the stack's id, or the name of a folder of .tf.json files.
	Name string
	// Dir is where to run Terraform.
	Dir string
	// Variables are the input variables that it declares.
	Variables map[string]isolation.Variable
	// Notes are the synth's warnings, and what the sandbox changed that may matter.
	Notes []string

	config *isolation.Config
	after  []string // the names of the stacks that it depends on
}

// StateFile is where the stack keeps its state. The copy starts with none.
func (s *Stack) StateFile() string { return filepath.Join(s.Dir, "sandbox.tfstate") }

// Refusals is the error for a project that could reach the real world. It has a line for each cause.
type Refusals []string

func (r Refusals) Error() string {
	return "nothing was applied, because the sandbox cannot contain these:\n  " + strings.Join(r, "\n  ")
}

// Stacks screens every stack, and returns them in an order in which they can be applied, with their state and
// their references to each other moved into the copy. With anyVersion, they lose their version constraints.
func (p *Project) Stacks(anyVersion bool) ([]*Stack, error) {
	stacks := []*Stack{{Name: filepath.Base(p.Dir), Dir: p.Dir}}
	var err error
	if p.IsApp() {
		if stacks, err = p.readManifest(); err != nil {
			return nil, err
		}
	}
	owners := map[isolation.Location][]*Stack{}
	for _, s := range stacks {
		if s.config, err = isolation.Read(s.Dir); err != nil {
			return nil, err
		}
		s.Variables, s.Notes = s.config.Variables, append(s.Notes, s.config.Notes...)
		owners[s.config.State] = append(owners[s.config.State], s)
	}
	var refusals Refusals
	for _, s := range stacks {
		for _, refusal := range append(s.connect(owners), s.config.Refusals...) {
			refusals = append(refusals, s.Name+": "+refusal)
		}
	}
	if len(refusals) > 0 {
		return nil, refusals
	}
	if stacks, err = inOrder(stacks); err != nil {
		return nil, err
	}
	states := map[isolation.Location]string{}
	for _, s := range stacks {
		states[s.config.State] = s.StateFile()
		if err := s.config.Isolate(isolation.Options{State: s.StateFile(), Reads: states, AnyVersion: anyVersion}); err != nil {
			return nil, fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	return stacks, nil
}

// connect makes s depend on each stack whose state it reads, and returns a refusal for any other state.
func (s *Stack) connect(owners map[isolation.Location][]*Stack) (refusals []string) {
	for _, read := range s.config.Reads {
		switch found := owners[read.From]; {
		case len(found) == 0 || slices.Contains(found, s):
			refusals = append(refusals, read.Address+
				": it reads state from outside the app; for the check, pass those values as variables")
		case len(found) > 1:
			refusals = append(refusals, fmt.Sprintf("%s: the stacks %s and %s both keep the state that it reads; give each its own",
				read.Address, found[0].Name, found[1].Name))
		default:
			s.after = append(s.after, found[0].Name)
		}
	}
	return refusals
}

// manifest is what we need of the manifest.json that a synth writes.
type manifest struct {
	Stacks map[string]struct {
		ConstructPath    string
		WorkingDirectory string
		Dependencies     []string // construct paths
		Annotations      []struct{ ConstructPath, Level, Message string }
	}
}

func (p *Project) readManifest() ([]*Stack, error) {
	text, err := os.ReadFile(filepath.Join(p.output(), "manifest.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%q wrote no manifest.json into %s; the app must synthesize, and leave its output folder to cdktf.json",
			p.app.App, p.app.Output)
	}
	if err != nil {
		return nil, err
	}
	var m manifest
	if err := json.Unmarshal(text, &m); err != nil {
		return nil, fmt.Errorf("reading the app's manifest.json: %w", err)
	}
	if len(m.Stacks) == 0 {
		return nil, errors.New("the app has no stacks")
	}
	names := map[string]string{}
	for name, entry := range m.Stacks {
		names[entry.ConstructPath] = name
	}
	var stacks []*Stack
	for _, name := range slices.Sorted(maps.Keys(m.Stacks)) {
		entry := m.Stacks[name]
		s := &Stack{Name: name}
		if s.Dir, err = resolve(filepath.Join(p.output(), entry.WorkingDirectory)); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if !strings.HasPrefix(s.Dir, p.output()+string(filepath.Separator)) {
			return nil, fmt.Errorf("the stack %s is in %s, outside the app's output folder", name, s.Dir)
		}
		for _, path := range entry.Dependencies {
			if names[path] == "" {
				return nil, fmt.Errorf("the stack %s depends on %s, which is not in the app", name, path)
			}
			s.after = append(s.after, names[path])
		}
		for _, a := range entry.Annotations {
			if a.Level != "@cdktf/info" {
				s.Notes = append(s.Notes, a.ConstructPath+": "+a.Message)
			}
		}
		stacks = append(stacks, s)
	}
	return stacks, nil
}

// inOrder puts each stack after those that it depends on, and otherwise keeps their order.
func inOrder(stacks []*Stack) ([]*Stack, error) {
	var ordered []*Stack
	placed := map[string]bool{}
	for waiting := slices.Clone(stacks); len(waiting) > 0; {
		i := slices.IndexFunc(waiting, func(s *Stack) bool {
			return !slices.ContainsFunc(s.after, func(name string) bool { return !placed[name] })
		})
		if i < 0 {
			var names []string
			for _, s := range waiting {
				names = append(names, s.Name)
			}
			return nil, fmt.Errorf("a dependency cycle leaves no order for the stacks %s", strings.Join(names, ", "))
		}
		ordered, placed[waiting[i].Name] = append(ordered, waiting[i]), true
		waiting = slices.Delete(waiting, i, i+1)
	}
	return ordered, nil
}
