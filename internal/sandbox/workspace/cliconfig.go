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
const (
	mirrorConfig   = "mirror.tfrc"   // installs the pinned providers
	versionsConfig = "versions.tfrc" // installs empty files under their names and versions, which are quick to checksum
	overrideConfig = "override.tfrc" // runs them where they are, whatever is installed
)

// linkTools makes a plain `terraform` the chosen engine, and the pinned providers the only ones that it can install.
func (w *Workspace) linkTools() error {
	err := w.link(w.Tools.Engine(), "bin", "terraform")
	for _, p := range w.Tools.Providers() {
		folder, standIn := filepath.Dir(p.Program), filepath.Join(w.Dir, "empty", p.Name)
		err = errors.Join(err,
			os.MkdirAll(standIn, 0o700), os.WriteFile(filepath.Join(standIn, filepath.Base(p.Program)), nil, 0o600))
		for _, registry := range registries {
			path := filepath.Join(registry, "hashicorp", p.Name, p.Version, filepath.Base(folder))
			err = errors.Join(err, w.link(folder, "mirror", path), w.link(standIn, "versions", path))
		}
	}
	return errors.Join(err, w.writeConfig(mirrorConfig, "mirror", ""), w.writeConfig(versionsConfig, "versions", ""),
		w.override(w.Tools.Provider()))
}

func (w *Workspace) link(target string, path ...string) error {
	name := filepath.Join(w.Dir, filepath.Join(path...))
	return errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.Symlink(target, name))
}

// override gives [Workspace.Runner] the pinned providers, with the program aws as that of AWS.
func (w *Workspace) override(aws string) error {
	overrides := "  dev_overrides {\n"
	providers := w.Tools.Providers()
	providers[0].Program = aws
	for _, p := range providers {
		for _, registry := range registries {
			overrides += fmt.Sprintf("    \"%s/hashicorp/%s\" = %q\n", registry, p.Name, filepath.Dir(p.Program))
		}
	}
	return w.writeConfig(overrideConfig, "mirror", overrides+"  }\n")
}

func (w *Workspace) writeConfig(name, mirror, overrides string) error {
	// With no `direct` method, no registry is ever asked.
	const format = "provider_installation {\n%s  filesystem_mirror {\n    path = %q\n  }\n}\n"
	text := fmt.Appendf(nil, format, overrides, filepath.Join(w.Dir, mirror))
	return os.WriteFile(filepath.Join(w.Dir, name), text, 0o600)
}
