// Package slimschema makes a Terraform command cheap enough to run hundreds of them in tests.
//
// Most of a command's work is the AWS provider encoding, and the engine decoding, the schemas of more than
// two thousand types. This package stands between the two. It answers the call for the schemas with the
// real provider's own saved answer, less the types that no file of the configuration or state mentions,
// and hands every other call unread to a real provider process, one for each that the engine asks for.
//
// The engine starts the running program as its provider, so that program must call [Serve] first of all.
package slimschema

import (
	"fmt"
	"os"
	"path/filepath"
)

const (
	providerVariable = "STEADY_SLIM_PROVIDER"
	cacheVariable    = "STEADY_SLIM_CACHE"
	sourcesVariable  = "STEADY_SLIM_SOURCES"
)

// Link puts the running program into dir under a provider's name, and returns that path.
func Link(dir string) (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "terraform-provider-aws")
	return path, os.Symlink(program, path)
}

// Env returns the variables to add to the engine's environment. The real provider is the program at
// provider, whose answers are saved in the folder cache. Types named in any file under sources are kept.
func Env(provider, cache, sources string) []string {
	return []string{
		providerVariable + "=" + provider,
		cacheVariable + "=" + cache,
		sourcesVariable + "=" + sources,
		"TF_DISABLE_PLUGIN_TLS=1", // both hops are Unix sockets in a private folder
	}
}

// Serve acts as the provider and exits, if an engine started this process. Otherwise it returns at once.
func Serve() {
	if os.Getenv(providerVariable) == "" || os.Getenv("TF_PLUGIN_MAGIC_COOKIE") == "" {
		return
	}
	r := newRelay(os.Getenv(providerVariable), os.Getenv(cacheVariable), os.Getenv(sourcesVariable))
	if err := r.serve(); err != nil {
		fmt.Fprintln(os.Stderr, "panic: slimschema:", err) // the engine shows a provider's stderr from this word on
		os.Exit(1)
	}
	os.Exit(0)
}
