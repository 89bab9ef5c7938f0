package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// kinds are the constructs, as the app "many" calls them. Only certificates heed the number of names. A site is a
// balancer with a group of servers.
var kinds = []struct {
	arg, name     string
	synths, plans int // how many make a large one
}{
	{"certificates", "certificates", 1000, 0}, // their plans have rows of their own
	{"instances", "instances", 1000, 100},
	{"keys", "users with an SSH key", 1000, 100},
	{"pairs", "key pairs", 1000, 100},
	{"groups", "groups of two rules", 1000, 100},
	{"sites", "sites", 100, 20},
}

const (
	namesEach = 3
	// smallRuns is how many runs a small synth gets for each of a large one.
	smallRuns = 10
)

// A rival is the other side of a row.
type rival struct {
	name string
	command
}

// against races one of our apps with its rivals, and returns a row for each of those.
func against(ctx context.Context, work string, runs int, ours command, rivals ...rival) (rows []row, err error) {
	all := []command{ours}
	for _, r := range rivals {
		all = append(all, r.command)
	}
	costs, err := race(ctx, runs, all...)
	if err != nil {
		return nil, err
	}
	for i, r := range rivals {
		rows = append(rows, compare(work, costs[0], r.name, costs[i+1]))
	}
	return rows, nil
}

func (b *bench) starterRows(ctx context.Context) ([]row, error) {
	rivals := append([]rival{{"one untyped resource", b.app("floor")}}, b.peerRivals("starter")...)
	return against(ctx, "synth, the starter stack", smallRuns*b.runs, b.app("starter"), rivals...)
}

func (b *bench) certificateRows(ctx context.Context) ([]row, error) {
	args := []any{"certificates", 1000, namesEach}
	return against(ctx, "synth, 1,000 certificates of three names", b.runs,
		b.app("many", args...), b.peerRivals(args...)...)
}

func (b *bench) scaleRows(ctx context.Context) (rows []row, err error) {
	for _, kind := range kinds {
		many := func(count int) command { return b.app("many", kind.arg, count, namesEach) }
		costs, err := race(ctx, b.runs, many(kind.synths), many(kind.synths/10), many(0))
		if err != nil {
			return nil, err
		}
		small := fmt.Sprintf("%d, less %.2f s of start-up on both", kind.synths/10, costs[2].seconds)
		work := fmt.Sprint("synth, ", kind.synths, " ", kind.name)
		rows = append(rows, growth(work, costs[0], small, costs[1], costs[2]))
	}
	return rows, nil
}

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

func (b *bench) peerRivals(args ...any) (rivals []rival) {
	for _, p := range b.peers {
		rivals = append(rivals, rival{p.name, b.peer(p, args...)})
	}
	return rivals
}
