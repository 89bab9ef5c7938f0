package toolchain

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// What the short source "hashicorp/aws" means to Terraform and to OpenTofu. They are only folder names here.
var registries = []string{"registry.terraform.io", "registry.opentofu.org"}

var (
	forTerraform = regexp.MustCompile(`^(TMPDIR|LANG|LC_\w+|TZ|TERM|NO_COLOR|USER|LOGNAME)=`)
	// Go's own variables have no underscore, which keeps GOOGLE_APPLICATION_CREDENTIALS out.
	forApps = regexp.MustCompile(`^(HOME|SHELL|CI|XDG_\w+|GO[A-Z0-9]+|CGO_\w+|CC|CXX|NODE_\w+|JSII_\w+|` +
		`SSL_CERT_(FILE|DIR)|GIT_SSL_CAINFO|(?i:npm_config_\w+|(https?|no)_proxy))=`)
)

// TerraformEnv returns the whole environment for the engine, and writes the files that it names into
// scratch, which must exist. `terraform init` then finds the pinned provider and can install no other.
// Of the caller's environment only the PATH, locale and the like remain. Append a cloud's variables to it.
func (t *Toolchain) TerraformEnv(scratch string) ([]string, error) {
	return t.terraformEnv(scratch, "")
}

// OverrideEnv is [Toolchain.TerraformEnv] with the AWS provider taken straight from the folder of the
// given program, such as [Toolchain.Provider]. That halves the cost of a command, which otherwise
// checksums more than a gigabyte, and needs no init unless there is a backend block. The price is that
// the configuration's version constraint on the provider goes unchecked.
func (t *Toolchain) OverrideEnv(scratch, provider string) ([]string, error) {
	var block strings.Builder
	block.WriteString("  dev_overrides {\n")
	for _, registry := range registries {
		fmt.Fprintf(&block, "    \"%s/hashicorp/aws\" = %s\n", registry, strconv.Quote(filepath.Dir(provider)))
	}
	block.WriteString("  }\n")
	return t.terraformEnv(scratch, block.String())
}

func (t *Toolchain) terraformEnv(scratch, overrides string) ([]string, error) {
	env, err := t.baseEnv(scratch, overrides)
	if err != nil {
		return nil, err
	}
	// Most of a short command goes on the provider's schema, and a third of that on collecting garbage.
	return append(env, "HOME="+scratch, "GOGC=400", "TF_IN_AUTOMATION=1", "TF_INPUT=0"), nil
}

// AppEnv is [Toolchain.TerraformEnv] for a command that also builds or runs a cdktf app: it keeps the
// caller's home, proxies and settings for Go and Node. AWS's files in that home are still not read.
func (t *Toolchain) AppEnv(scratch string) ([]string, error) {
	env, err := t.baseEnv(scratch, "")
	if err != nil {
		return nil, err
	}
	return append(inherited(forApps), env...), nil
}

func (t *Toolchain) baseEnv(scratch, overrides string) ([]string, error) {
	scratch, err := filepath.Abs(scratch)
	if err != nil {
		return nil, err
	}
	mirror, bin := filepath.Join(scratch, "mirror"), filepath.Join(scratch, "bin")
	// The link makes a plain `terraform` the chosen engine.
	err = link(t.Engine(), filepath.Join(bin, "terraform"))
	for _, registry := range registries {
		platform := filepath.Dir(t.Provider())
		err = errors.Join(err, link(platform,
			filepath.Join(mirror, registry, "hashicorp", "aws", t.Pair.Provider, filepath.Base(platform))))
	}
	if err != nil {
		return nil, err
	}

	// With no `direct` method, no registry is ever asked.
	text := fmt.Sprintf("provider_installation {\n%s  filesystem_mirror {\n    path = %s\n  }\n}\n", overrides, strconv.Quote(mirror))
	config := filepath.Join(scratch, "mirror.tfrc")
	if overrides != "" {
		config = filepath.Join(scratch, "override.tfrc")
	}
	if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
		return nil, err
	}

	path := append([]string{bin, t.Bin()}, filepath.SplitList(os.Getenv("PATH"))...)
	return append(inherited(forTerraform),
		"PATH="+strings.Join(path, string(filepath.ListSeparator)),
		"TF_CLI_CONFIG_FILE="+config,
		"CHECKPOINT_DISABLE=1",
		"DISABLE_VERSION_CHECK=1",
		"AWS_CONFIG_FILE="+os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE="+os.DevNull,
		"AWS_EC2_METADATA_DISABLED=true",
	), nil
}

func inherited(allowed *regexp.Regexp) []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool { return !allowed.MatchString(entry) })
}

func link(target, name string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	if err := os.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Symlink(target, name)
}
