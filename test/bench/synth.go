package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// kinds are the constructs, as the app "many" calls them. Only certificates heed the number of names.
var kinds = []struct{ arg, name string }{
	{"certificates", "certificate"},
	{"instances", "instance"},
	{"keys", "SSH key"},
}

const namesEach = 3

func (b *bench) starterRows(ctx context.Context) ([]row, error) {
	const work = "synth, the starter stack"
	costs, rows, err := b.againstPeers(ctx, work, 5*b.runs, limits{time: 1.0 / 3, memory: 1.0 / 6}, []any{"starter"}, b.app("starter"), b.app("floor"))
	if err != nil {
		return nil, err
	}
	return slices.Insert(rows, 0, compare(work, costs[0], "one untyped resource", costs[1], limits{time: 1.1, memory: 1.1})), nil
}

func (b *bench) certificateRows(ctx context.Context) ([]row, error) {
	args := []any{"certificates", 1000, namesEach}
	_, rows, err := b.againstPeers(ctx, "synth, 1,000 certificates of three names", b.runs, limits{time: 0.8}, args, b.app("many", args...))
	return rows, err
}

func (b *bench) scaleRows(ctx context.Context) (rows []row, err error) {
	for _, kind := range kinds {
		many := func(count int) command { return b.app("many", kind.arg, count, namesEach) }
		costs, err := race(ctx, b.runs, many(1000), many(100), many(0))
		if err != nil {
			return nil, err
		}
		against := fmt.Sprintf("100, less %.2f s of start-up on both", costs[2].seconds)
		rows = append(rows, growth("synth, 1,000 "+kind.name+"s", costs[0], against, costs[1], costs[2], 12))
	}
	return rows, nil
}

func (b *bench) guardRows(ctx context.Context) ([]row, error) {
	costs, err := race(ctx, b.runs, b.app("many", "guarded", 1000), b.app("many", "unguarded", 1000))
	if err != nil {
		return nil, err
	}
	return []row{compare("synth, 1,000 hand-written resources, guarded", costs[0], "no guard", costs[1], limits{time: 1.5})}, nil
}

func (b *bench) callRows(ctx context.Context) (rows []row, err error) {
	for _, kind := range kinds {
		ours, err := b.callsEach(ctx, "many", kind.arg)
		if err != nil {
			return nil, err
		}
		r := row{work: "bridge calls for one more " + kind.name, ours: fmt.Sprint(ours)}
		if kind.arg == "certificates" {
			theirs, err := b.callsEach(ctx, "cut", kind.arg)
			if err != nil {
				return nil, err
			}
			r.against, r.theirs, r.ratios = "bindings", fmt.Sprint(theirs), []ratio{{of: "calls", value: ours / theirs}}
		}
		rows = append(rows, r)
	}
	return rows, nil
}

// callsEach counts what Go sends to Node, requests and answers to callbacks alike, for each construct after the first few.
func (b *bench) callsEach(ctx context.Context, app, kind string) (float64, error) {
	const step = 10
	var calls [2]int
	for i := range calls {
		traced := b.app(app, kind, (i+1)*step, namesEach)
		traced.env = append(slices.Clone(traced.env), "JSII_DEBUG=1")
		_, trace, err := traced.measure(ctx)
		if err != nil {
			return 0, err
		}
		calls[i] = strings.Count(trace, `> {"`)
	}
	return float64(calls[1]-calls[0]) / step, nil
}
