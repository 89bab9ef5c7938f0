package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// What the short source "hashicorp/aws" means to Terraform and to OpenTofu. They are only folder names here.
var registries = []string{"registry.terraform.io", "registry.opentofu.org"}

// Terraform's CLI configuration files, in the scratch folder.
const mirrorConfig, overrideConfig = "mirror.tfrc", "override.tfrc"

// linkTools makes a plain `terraform` the chosen engine, and the pinned providers the only ones that it can install.
func (w *Workspace) linkTools() error {
	err := w.link(w.Tools.Engine(), "bin", "terraform")
	for _, p := range w.Tools.Providers() {
		platform := filepath.Dir(p.Program)
		for _, registry := range registries {
			err = errors.Join(err,
				w.link(platform, "mirror", registry, "hashicorp", p.Name, p.Version, filepath.Base(platform)))
		}
	}
	return errors.Join(err, w.writeConfig(mirrorConfig, ""), w.UseProvider(w.Tools.Provider()))
}

func (w *Workspace) link(target string, path ...string) error {
	name := filepath.Join(w.Dir, filepath.Join(path...))
	return errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.Symlink(target, name))
}

// UseProvider makes program the AWS provider of [Workspace.Runner], in place of the pinned one.
func (w *Workspace) UseProvider(program string) error {
	overrides := "  dev_overrides {\n"
	providers := w.Tools.Providers()
	providers[0].Program = program
	for _, p := range providers {
		for _, registry := range registries {
			overrides += fmt.Sprintf("    \"%s/hashicorp/%s\" = %q\n", registry, p.Name, filepath.Dir(p.Program))
		}
	}
	return w.writeConfig(overrideConfig, overrides+"  }\n")
}

func (w *Workspace) writeConfig(name, overrides string) error {
	// With no `direct` method, no registry is ever asked.
	const format = "provider_installation {\n%s  filesystem_mirror {\n    path = %q\n  }\n}\n"
	text := fmt.Appendf(nil, format, overrides, filepath.Join(w.Dir, "mirror"))
	return os.WriteFile(filepath.Join(w.Dir, name), text, 0o600)
}
