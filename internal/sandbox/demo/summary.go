package demo

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/steady/steady/internal/sandbox/project"
)

// A summary is what the stacks' states hold.
type summary struct{ resources, outputs []string }

// deployed reads the state files themselves: `terraform show` would start the provider again, for seconds.
func deployed(stacks []*project.Stack) (summary, error) {
	var sum summary
	for _, s := range stacks {
		var state struct {
			Resources []struct {
				Mode, Type, Name string
				Instances        []struct {
					Key json.RawMessage `json:"index_key"`
				}
			}
			Outputs map[string]struct {
				Value     any
				Sensitive bool
			}
		}
		if err := readJSON(s.StateFile(), &state); err != nil {
			return sum, err
		}
		for _, r := range state.Resources {
			for _, instance := range r.Instances {
				address := r.Type + "." + r.Name
				if instance.Key != nil {
					address += "[" + string(instance.Key) + "]"
				}
				if r.Mode == "managed" {
					sum.resources = append(sum.resources, address)
				}
			}
		}
		for _, name := range slices.Sorted(maps.Keys(state.Outputs)) {
			if output := state.Outputs[name]; !output.Sensitive {
				sum.outputs = append(sum.outputs, fmt.Sprintf("%s = %v", name, output.Value))
			}
		}
	}
	return sum, nil
}

func (s summary) String() string {
	text := "One deploy made:\n  " + strings.Join(s.resources, "\n  ") + "\n"
	if len(s.outputs) > 0 {
		text += "with the outputs:\n  " + strings.Join(s.outputs, "\n  ") + "\n"
	}
	return text
}

// synthesized returns a stack's resources as JSON, without cdktf's notes to itself.
func synthesized(s *project.Stack) (string, error) {
	var config struct {
		Resource map[string]map[string]map[string]any
	}
	if err := readJSON(filepath.Join(s.Dir, "cdk.tf.json"), &config); err != nil {
		return "", err
	}
	for _, byName := range config.Resource {
		for _, body := range byName {
			delete(body, "//")
		}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(config.Resource)
	return strings.TrimSpace(text.String()), err
}

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}
