package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// A peer is the app on bindings, with a cache of its own for jsii's packages.
//
// jsii loads a package several times faster once it has an index of its types. It builds that in the background,
// and gives up when the app ends, so a small app on the full bindings never gets one. Both states are measured.
type peer struct {
	name     string
	bindings string // "cut" or "full"
	indexed  bool
}

var (
	cutPeer   = peer{"cut-down bindings", "cut", true}
	fullPeers = []peer{{"full bindings, indexed", "full", true}, {"full bindings, not indexed", "full", false}}
)

func (b *bench) cacheOf(p peer) string { return filepath.Join(b.space.Dir, "packages", p.name) }

func (b *bench) indexOf(p peer) []string {
	files, _ := filepath.Glob(filepath.Join(b.cacheOf(p), "aws", "*", "*", ".jsii.runtime.*.json"))
	return files
}

func (b *bench) peer(p peer, args ...any) command {
	c := b.app(p.bindings, args...)
	c.env = append(slices.Clone(c.env), cacheVariable+b.cacheOf(p))
	if !p.indexed {
		c.before = func() (err error) {
			for _, file := range b.indexOf(p) {
				err = errors.Join(err, os.Remove(file))
			}
			return err
		}
	}
	return c
}

// warm runs each peer until jsii has unpacked its packages and, if it is to, indexed them. The other apps share the
// cut-down peer's cache.
func (b *bench) warm(ctx context.Context) error {
	const most = 8000
	for _, p := range b.peers {
		for count := 250; count == 250 || p.indexed && b.indexOf(p) == nil; count *= 2 {
			if count > most {
				return fmt.Errorf("jsii wrote no index for the %s in %s", p.name, b.cacheOf(p))
			}
			if _, _, err := b.peer(p, "certificates", count, 1).measure(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// peerRivals returns a run of each peer.
func (b *bench) peerRivals(args ...any) (rivals []rival) {
	for _, p := range b.peers {
		rivals = append(rivals, rival{p.name, b.peer(p, args...)})
	}
	return rivals
}
