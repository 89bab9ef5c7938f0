package toolchain

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"slices"
	"strings"
)

//go:embed versions.env
var versions string

func pinned(name string) string {
	for line := range strings.Lines(versions) {
		if version, ok := strings.CutPrefix(line, name+"="); ok {
			return strings.TrimSpace(version)
		}
	}
	panic("toolchain: versions.env has no " + name)
}

// The first of each is the default.
var (
	engines = []string{
		"terraform-" + pinned("TERRAFORM"),
		"terraform-" + pinned("TERRAFORM_OLDEST"),
		"opentofu-" + pinned("OPENTOFU"),
	}
	providers = []string{pinned("PROVIDER"), pinned("PROVIDER_OLDEST")}
)

// Pair is an engine and the version of the AWS provider that it runs.
type Pair struct {
	Engine   string // "terraform-VERSION" or "opentofu-VERSION"
	Provider string // a version
}

// Newest is the pair that is used unless another is asked for.
func Newest() Pair { return Pair{engines[0], providers[0]} }

// Oldest is the oldest pair that the library supports.
func Oldest() Pair { return Pair{engines[1], providers[1]} }

// Chosen is the pair that STEADY_ENGINE and STEADY_PROVIDER name. Either, if unset, means the newest.
func Chosen() (Pair, error) {
	engine, engineErr := choose("STEADY_ENGINE", engines)
	provider, providerErr := choose("STEADY_PROVIDER", providers)
	return Pair{engine, provider}, cmp.Or(engineErr, providerErr)
}

func choose(variable string, known []string) (string, error) {
	given := os.Getenv(variable)
	choice := cmp.Or(strings.ToLower(strings.TrimSpace(given)), known[0])
	if !slices.Contains(known, choice) {
		return "", fmt.Errorf("%s: %q is not pinned; use one of %s", variable, given, strings.Join(known, ", "))
	}
	return choice, nil
}

// HasProvider6 reports whether the provider is of major version 6 or later.
func (p Pair) HasProvider6() bool { return !strings.HasPrefix(p.Provider, "5.") }

// String names the pair for people.
func (p Pair) String() string {
	return strings.Replace(p.Engine, "-", " ", 1) + ", AWS provider " + p.Provider
}
