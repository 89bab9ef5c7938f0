// Package isolation makes a Terraform configuration safe to apply in the sandbox, or says why it cannot be.
//
// Read a folder, see that it has no Refusals, then Isolate it. The rules list what is allowed, so a kind of
// block or a provider argument that is newer than they are is refused.
package isolation

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Config is the configuration in one folder.
type Config struct {
	// Dir is the folder.
	Dir string
	// Refusals name everything in it that could reach beyond the sandbox, or that cannot be inspected.
	Refusals []string
	// Notes say where the isolated configuration will differ from the user's in a way that may matter.
	Notes []string
	// Variables are the input variables that it declares.
	Variables map[string]Variable
	// State is where it keeps its state.
	State Location
	// Reads are the states that it reads. Whether they belong to the same app is for the caller to judge.
	Reads []StateRead

	original  string // where `terraform init` has left the modules that it fetched
	files     []file
	settings  []*object       // the bodies of terraform blocks
	providers []*object       // the bodies of provider blocks
	required  []*object       // the bodies of required_providers blocks
	allowed   map[string]bool // by local name, whether a provider is one that the sandbox has
}

// A Variable is a declared input variable.
type Variable struct {
	// Sensitive is whether its value must stay out of all output.
	Sensitive bool
	// Default holds the strings in its default value.
	Default []string
}

type file struct {
	name string
	root *object
}

// labelCounts lists the top-level blocks that the rules know.
var labelCounts = map[string]int{
	"terraform": 0, "locals": 0, "moved": 0, "removed": 0, "import": 0,
	"provider": 1, "variable": 1, "output": 1, "module": 1, "check": 1,
	"resource": 2, "data": 2, "ephemeral": 2, "action": 2,
}

// IsConfig reports whether Terraform or OpenTofu would load a file of this name as configuration.
func IsConfig(name string) bool {
	ext := filepath.Ext(strings.TrimSuffix(name, ".json"))
	return !strings.HasPrefix(name, ".") && (ext == ".tf" || ext == ".tofu")
}

// Read inspects the configuration in dir, a copy of the user's folder original. It changes nothing.
func Read(dir, original string) (*Config, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	c := &Config{
		Dir: dir, original: original,
		Variables: map[string]Variable{}, allowed: map[string]bool{"aws": true, "terraform": true},
	}
	c.State = c.locate("local", &object{})
	var overrides []file
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || !IsConfig(name) {
			continue
		}
		if !strings.HasSuffix(name, ".tf.json") {
			c.refuse(name, "only .tf.json files can be inspected; write it as JSON (in a cdktf app, leave HCL output off)")
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		root, err := parse(text)
		if err != nil {
			c.refuse(name, "%v", err)
			continue
		}
		if strings.HasSuffix("_"+name, "_override.tf.json") {
			overrides = append(overrides, file{name, root})
		} else {
			c.files = append(c.files, file{name, root})
		}
	}
	c.files = append(c.files, overrides...) // Terraform reads them last

	blocks := c.topLevel()
	// The terraform blocks go first: they say what the providers' local names stand for.
	for _, b := range blocks {
		if b.kind == "terraform" {
			c.inspectSettings(b)
		}
	}
	for _, b := range blocks {
		c.inspect(b)
	}
	return c, nil
}

func (c *Config) topLevel() []block {
	var blocks []block
	for _, f := range c.files {
		for _, m := range f.root.members {
			labels, known := labelCounts[m.name]
			switch {
			case known:
				blocks = append(blocks, c.blocks(f.name, m.name, labels, m.value)...)
			case m.name != comment:
				c.refuse(f.name, "%q is not a kind of block that the sandbox knows", m.name)
			}
		}
	}
	return blocks
}

// comment is the name of a member that Terraform skips in a block's body.
const comment = "//"

// blocks unpacks the blocks of one kind, and refuses a value that has no shape that Terraform accepts.
func (c *Config) blocks(where, kind string, labels int, values ...any) (blocks []block) {
	for _, value := range values {
		more, err := unpack(block{kind: kind}, value, labels)
		if err != nil {
			c.refuse(where, "%s: %v", kind, err)
		}
		blocks = append(blocks, more...)
	}
	return blocks
}

func (c *Config) refuse(what, format string, args ...any) {
	c.Refusals = appendNew(c.Refusals, what+": "+fmt.Sprintf(format, args...))
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// address is the block's name as Terraform prints it.
func (b block) address() string {
	if b.kind == "resource" {
		return strings.Join(b.labels, ".")
	}
	return strings.Join(append([]string{b.kind}, b.labels...), ".")
}

func (c *Config) declare(b block) {
	v := c.Variables[b.labels[0]]
	for _, flag := range []string{"sensitive", "ephemeral"} {
		v.Sensitive = v.Sensitive || b.body.get(flag) == true || b.body.get(flag) == "true"
	}
	v.Default = append(v.Default, stringsIn(b.body.get("default"))...)
	c.Variables[b.labels[0]] = v
}

func stringsIn(value any) []string {
	var found []string
	switch value := value.(type) {
	case string:
		found = append(found, value)
	case []any:
		for _, item := range value {
			found = append(found, stringsIn(item)...)
		}
	case *object:
		for _, m := range value.members {
			found = append(found, stringsIn(m.value)...)
		}
	}
	return found
}
