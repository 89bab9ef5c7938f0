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

// target returns the limits that hold against the peer. Cut-down bindings load in no time, and have none.
func (p peer) target(againstFull limits) limits {
	if p.bindings != "full" {
		return limits{}
	}
	return againstFull
}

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

// againstPeers races one of our apps, any others, and the peers. It returns the costs of the former, and a row for each peer.
func (b *bench) againstPeers(ctx context.Context, work string, runs int, most limits, args []any, apps ...command) (costs []cost, rows []row, err error) {
	all := slices.Clone(apps)
	for _, p := range b.peers {
		all = append(all, b.peer(p, args...))
	}
	if costs, err = race(ctx, runs, all...); err != nil {
		return nil, nil, err
	}
	for i, p := range b.peers {
		rows = append(rows, compare(work, costs[0], p.name, costs[len(apps)+i], p.target(most)))
	}
	return costs[:len(apps)], rows, nil
}
