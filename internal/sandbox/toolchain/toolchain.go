// Package toolchain finds the pinned programs that scripts/tools.sh installs.
//
// Programs call [Find]; tests call [Require].
package toolchain

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// ErrMissing is wrapped by every error that installing the tools would cure.
var ErrMissing = errors.New("a pinned tool is not installed")

// Toolchain is an installed set of tools, with one engine and one provider chosen.
type Toolchain struct {
	Pair Pair
	Dir  string // the absolute path of .tools
}

// Find returns the tools, with the [Chosen] pair.
func Find() (*Toolchain, error) {
	pair, err := Chosen()
	if err != nil {
		return nil, err
	}
	return findPair(pair)
}

// findPair uses the .tools whose bin holds the running program, or else the nearest in or above the working directory.
func findPair(pair Pair) (*Toolchain, error) {
	program, programErr := os.Executable()
	program, linkErr := filepath.EvalSymlinks(program)
	workDir, err := os.Getwd()
	if err := cmp.Or(programErr, linkErr, err); err != nil {
		return nil, err
	}
	return find(program, workDir, pair)
}

func find(program, workDir string, pair Pair) (*Toolchain, error) {
	dir := locate(program, workDir)
	if dir == "" {
		return nil, fmt.Errorf("%w: there is no .tools in or above %s; run `make tools` in the checkout",
			ErrMissing, workDir)
	}
	t := &Toolchain{Pair: pair, Dir: dir}
	fix := "make tools"
	if pair != Newest() {
		fix = "scripts/tools.sh base oldest matrix"
	}
	// tools.sh writes the mark last, so a package without it is only part there.
	for _, path := range []string{
		filepath.Join(t.enginePackage(), ".installed"),
		filepath.Join(t.providerPackage(), ".installed"),
		t.Moto(),
	} {
		if !exists(path) {
			return nil, fmt.Errorf("%w: there is no %s; run `%s` in %s", ErrMissing, path, fix, t.Root())
		}
	}
	return t, nil
}

func locate(program, workDir string) string {
	if dir := filepath.Dir(filepath.Dir(program)); filepath.Base(dir) == ".tools" {
		return dir
	}
	for dir := workDir; ; dir = filepath.Dir(dir) {
		if tools := filepath.Join(dir, ".tools"); exists(filepath.Join(tools, "pkgs")) {
			return tools
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Root is the checkout that the tools are installed in.
func (t *Toolchain) Root() string { return filepath.Dir(t.Dir) }

// Engine is the path of the pair's terraform or tofu.
func (t *Toolchain) Engine() string {
	if strings.HasPrefix(t.Pair.Engine, "opentofu-") {
		return filepath.Join(t.enginePackage(), "bin", "tofu")
	}
	return filepath.Join(t.enginePackage(), "bin", "terraform")
}

// Provider is the path of the pair's AWS provider.
func (t *Toolchain) Provider() string {
	return filepath.Join(t.providerPackage(), "plugins/registry.terraform.io/hashicorp/aws", t.Pair.Provider,
		runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-aws_v"+t.Pair.Provider)
}

// Moto is the path of moto_server.
func (t *Toolchain) Moto() string { return filepath.Join(t.Bin(), "moto_server") }

// CDKTF is the path of the cdktf command. It needs [Toolchain.Bin] on the PATH, for its Node.
func (t *Toolchain) CDKTF() string { return filepath.Join(t.Bin(), "cdktf") }

// Bin is the folder of the programs, Node among them.
func (t *Toolchain) Bin() string { return filepath.Join(t.Dir, "bin") }

func (t *Toolchain) enginePackage() string { return filepath.Join(t.Dir, "pkgs", t.Pair.Engine) }

func (t *Toolchain) providerPackage() string {
	return filepath.Join(t.Dir, "pkgs", "terraform-provider-aws-"+t.Pair.Provider)
}
