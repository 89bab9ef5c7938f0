// Package slimschema makes a Terraform command cheap enough to run hundreds of them in tests.
//
// Most of a command's work is the AWS provider encoding, and the engine decoding, the schemas of more than
// two thousand types. This package stands between the two. It answers the call for the schemas with the
// real provider's own saved answer, less the types that no file of the configuration or state mentions,
// and hands every other call unread to a real provider process, from a [Pool].
//
// The engine starts the running program as its provider, so that program must call [Serve] first of all.
package slimschema

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
)

const (
	poolVariable    = "STEADY_SLIM_POOL"
	cacheVariable   = "STEADY_SLIM_CACHE"
	sourcesVariable = "STEADY_SLIM_SOURCES"
)

// Start returns a pool of the real provider, the program at provider, and keeps its own files in the private
// folder scratch. The provider's answers are saved in the folder cache. Types named in any file under sources
// are kept.
func Start(provider, scratch, cache, sources string) (*Pool, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	program, socket := filepath.Join(scratch, "terraform-provider-aws"), filepath.Join(scratch, "pool")
	if err := os.Symlink(self, program); err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, err
	}
	p := &Pool{Program: program, listener: listener, provider: provider, running: map[*process]bool{}}
	p.Env = []string{
		poolVariable + "=" + socket,
		cacheVariable + "=" + cache,
		sourcesVariable + "=" + sources,
		"TF_DISABLE_PLUGIN_TLS=1", // both hops are Unix sockets in a private folder
	}
	go p.accept()
	return p, nil
}

// Serve acts as the provider and exits, if an engine started this process. Otherwise it returns at once.
func Serve() {
	if os.Getenv(poolVariable) == "" || os.Getenv("TF_PLUGIN_MAGIC_COOKIE") == "" {
		return
	}
	r := newRelay(os.Getenv(poolVariable), os.Getenv(cacheVariable), os.Getenv(sourcesVariable))
	if err := r.serve(); err != nil {
		fmt.Fprintln(os.Stderr, "panic: slimschema:", err) // the engine shows a provider's stderr from this word on
		os.Exit(1)
	}
	os.Exit(0)
}
