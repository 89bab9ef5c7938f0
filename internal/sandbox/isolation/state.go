package isolation

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Location identifies a state: a backend and a data source that mean the same state have equal Locations.
// It may hold a backend's secrets, so it is for comparing and not for printing.
type Location string

// A StateRead is a terraform_remote_state data source.
type StateRead struct {
	// Address is its Terraform address.
	Address string
	// From is the state that it reads.
	From Location

	body *object
}

func (c *Config) stateRead(b block) StateRead {
	read := StateRead{Address: b.address(), body: b.body}
	config, ok := b.body.get("config").(*object)
	workspace := b.body.text("workspace")
	// Otherwise From stays empty, which is no configuration's State.
	if ok && slices.Contains([]string{"", "default", "${terraform.workspace}"}, workspace) {
		read.From = c.locate(b.body.text("backend"), config)
	}
	return read
}

func (c *Config) locate(backend string, config *object) Location {
	parts := []string{backend}
	switch backend {
	case "local":
		path := cmp.Or(config.text("path"), "terraform.tfstate")
		if !filepath.IsAbs(path) {
			path = filepath.Join(c.Dir, strings.TrimPrefix(path, "${path.module}"))
		}
		parts = append(parts, filepath.Clean(path))
	case "s3":
		parts = append(parts, config.text("bucket"), config.text("key"))
	case "remote":
		parts = append(parts, cmp.Or(config.text("hostname"), "app.terraform.io"), config.text("organization"))
		parts = append(parts, stringsIn(config.get("workspaces"))...)
	default:
		// cdktf copies the whole of such a backend's settings into the data source.
		for _, m := range config.members {
			if m.name != comment && !blank(m.value) {
				parts = append(parts, fmt.Sprintf("%s=%q", m.name, stringsIn(m.value)))
			}
		}
		slices.Sort(parts[1:])
	}
	return Location(fmt.Sprintf("%q", parts))
}

// Options says how to cut a configuration off from the user's state.
type Options struct {
	// State is the file that is to hold its state.
	State string
	// Reads gives, for each state that it reads, the file to read in its place.
	Reads map[Location]string
	// AnyVersion drops the version constraints on Terraform and the provider.
	AnyVersion bool
}

// Isolate rewrites the configuration's files, which must be a copy: state becomes local, and the providers
// lose the user's credentials. Every file is written anew, so Terraform reads exactly what was inspected.
func (c *Config) Isolate(how Options) error {
	if len(c.Refusals) > 0 {
		return fmt.Errorf("cannot isolate a configuration that was refused: %s", c.Refusals[0])
	}
	if len(c.files) == 0 {
		return fmt.Errorf("%s has no .tf.json file", c.Dir)
	}
	if err := c.detach(how.Reads); err != nil {
		return err
	}
	for _, provider := range c.providers {
		provider.members = slices.DeleteFunc(provider.members, func(m member) bool {
			return m.name != "dynamic" && !slices.Contains(keptArguments, m.name)
		})
	}
	if len(c.settings) == 0 {
		c.settings = []*object{{}}
		c.files[0].root.add("terraform", c.settings[0])
	}
	c.settings[0].add("backend", one("local", one("path", how.State)))
	if how.AnyVersion {
		c.unpin()
	}
	return c.write(c.Dir)
}

// Relocate writes the configuration over a copy of it in dir, with no backend block, so that its state is in dir and
// it needs no init. Unlike [Config.Isolate] it refuses nothing but outside state: it is for tests' own stacks.
func (c *Config) Relocate(dir string, reads map[Location]string) error {
	if err := c.detach(reads); err != nil {
		return err
	}
	return c.write(dir)
}

// detach drops the backend, and has each terraform_remote_state read the file that reads gives for it.
func (c *Config) detach(reads map[Location]string) error {
	for _, settings := range c.settings {
		settings.remove("backend", "cloud")
	}
	for _, read := range c.Reads {
		path, ok := reads[read.From]
		if !ok {
			return fmt.Errorf("%s reads state from outside the sandbox", read.Address)
		}
		read.body.remove("backend", "config", "workspace")
		// Unlike a backend's settings, these are templates.
		literal := strings.NewReplacer("${", "$${", "%{", "%%{").Replace(path)
		read.body.add("backend", "local").add("config", one("path", literal))
	}
	return nil
}

func (c *Config) unpin() {
	for _, body := range slices.Concat(c.settings, c.providers) {
		body.remove("required_version", "version")
	}
	for _, required := range c.required {
		for i, m := range required.members {
			if entry, ok := m.value.(*object); ok {
				entry.remove("version")
			} else {
				required.members[i].value = &object{}
			}
		}
	}
}

func (c *Config) write(dir string) error {
	for _, f := range c.files {
		text, err := json.MarshalIndent(f.root, "", "  ")
		if err != nil {
			return err
		}
		// The copy's file may be a link to the user's.
		path := filepath.Join(dir, f.name)
		if err := os.Remove(path); err != nil {
			return err
		}
		if err := os.WriteFile(path, text, 0o600); err != nil {
			return err
		}
	}
	return nil
}
