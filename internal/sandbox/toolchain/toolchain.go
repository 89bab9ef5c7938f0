// Package toolchain installs and finds the pinned programs.
//
// Programs call [Find]; tests call [Require].
package toolchain

import (
	"path/filepath"
	"runtime"
	"strings"
)

// Toolchain is an installed set of tools, with one engine and one AWS provider chosen.
type Toolchain struct {
	Pair Pair
	Dir  string // absolute; a checkout's .tools, or a folder laid out like it
}

// Root is the checkout, for tools that are installed in one.
func (t *Toolchain) Root() string { return filepath.Dir(t.Dir) }

// Engine is the path of the pair's terraform or tofu.
func (t *Toolchain) Engine() string {
	if strings.HasPrefix(t.Pair.Engine, "opentofu-") {
		return filepath.Join(t.enginePackage(), "bin", "tofu")
	}
	return filepath.Join(t.enginePackage(), "bin", "terraform")
}

// A Provider is a pinned provider in the namespace hashicorp.
type Provider struct{ Name, Version, Program string }

// Providers are the pair's AWS provider, which comes first, and those that call no service.
func (t *Toolchain) Providers() []Provider {
	all := []Provider{t.provider("aws", t.Pair.Provider)}
	for _, name := range []string{"null", "random", "time", "tls"} {
		all = append(all, t.provider(name, pinned("PROVIDER_"+strings.ToUpper(name))))
	}
	return all
}

func (t *Toolchain) provider(name, version string) Provider {
	program := filepath.Join(t.providerPackage(name, version), "plugins/registry.terraform.io/hashicorp", name, version,
		runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-"+name+"_v"+version)
	return Provider{name, version, program}
}

// Provider is the path of the pair's AWS provider.
func (t *Toolchain) Provider() string { return t.provider("aws", t.Pair.Provider).Program }

// Moto is the path of moto_server. The link in bin may be that of another version of steady.
func (t *Toolchain) Moto() string { return filepath.Join(t.motoPackage(), "bin", "moto_server") }

// CDKTF is the path of the cdktf command. It needs [Toolchain.Bin] on the PATH, for its Node.
func (t *Toolchain) CDKTF() string { return filepath.Join(t.Bin(), "cdktf") }

// Bin is the folder of the programs, Node among them.
func (t *Toolchain) Bin() string { return filepath.Join(t.Dir, "bin") }

func (t *Toolchain) enginePackage() string { return filepath.Join(t.Dir, "pkgs", t.Pair.Engine) }

func (t *Toolchain) motoPackage() string { return filepath.Join(t.Dir, "pkgs", "moto-"+pinned("MOTO")) }

func (t *Toolchain) providerPackage(name, version string) string {
	return filepath.Join(t.Dir, "pkgs", "terraform-provider-"+name+"-"+version)
}
