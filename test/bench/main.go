// Bench measures the library beside its peers and prints one Markdown table. docs/performance.md explains it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/steady/steady/internal/process"
	"github.com/steady/steady/internal/sandbox/toolchain"
	"github.com/steady/steady/internal/sandbox/workspace"
)

// A group is rows that are measured together.
type group struct {
	name    string
	measure func(*bench, context.Context) ([]row, error)
}

var groups = []group{
	{"starter", (*bench).starterRows},
	{"certificates", (*bench).certificateRows},
	{"scale", (*bench).scaleRows},
	{"guard", (*bench).guardCommandRows},
	{"review", (*bench).reviewRows},
	{"adopt", (*bench).adoptRows},
	{"diff", (*bench).diffRows},
	{"check", (*bench).checkRows},
	{"plan", (*bench).certificatePlanRows},
	{"growth", (*bench).growingPlanRows},
	{"rules", (*bench).groupPlanRows},
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	full := flag.Bool("full", false, "also compare with the full bindings, which take 14 minutes and 8 GB to generate")
	runs := flag.Int("runs", 3, "runs of each large synth and plan; a small synth gets ten times as many")
	rows := flag.String("rows", strings.Join(namesOf(groups), ","), "the rows to measure")
	flag.Parse()
	chosen, err := choose(*rows)
	switch {
	case err != nil:
		log.Fatal(err)
	case *runs < 1:
		log.Fatalf("-runs: %d is too few; give 1 or more", *runs)
	case flag.NArg() > 0:
		log.Fatalf("%q is not a flag; to choose rows, use -rows", flag.Arg(0))
	}

	ctx, stop := process.UntilInterrupted()
	table, err := run(ctx, chosen, *runs, *full)
	stop()
	if len(table) > 0 { // also after a failure: these took minutes
		fmt.Print(markdown(table))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func namesOf(groups []group) (names []string) {
	for _, g := range groups {
		names = append(names, g.name)
	}
	return names
}

// choose returns the groups that a list names, in the table's order.
func choose(list string) ([]group, error) {
	known, wanted := namesOf(groups), strings.Split(strings.ToLower(strings.ReplaceAll(list, " ", "")), ",")
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("-rows: %q is no row; choose among %s", name, strings.Join(known, ","))
		}
	}
	return slices.DeleteFunc(slices.Clone(groups), func(g group) bool { return !slices.Contains(wanted, g.name) }), nil
}

func run(ctx context.Context, chosen []group, runs int, full bool) (table []row, err error) {
	if highWater(os.Getpid()) == 0 {
		return nil, errors.New("memory is read from /proc, which this system lacks; run the benchmark on Linux")
	}
	pair, err := toolchain.Chosen()
	if err != nil {
		return nil, err
	}
	tools, err := toolchain.InCheckout(pair)
	if err != nil {
		return nil, err
	}
	space, err := workspace.New(tools)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, space.Close()) }()

	log.Print("building the apps")
	b, err := build(ctx, space, full)
	if err != nil {
		return nil, err
	}
	b.runs = runs
	if err := b.warm(ctx); err != nil {
		return nil, err
	}
	for _, g := range chosen {
		log.Print("measuring: ", g.name)
		rows, err := g.measure(b, ctx)
		if err != nil {
			return table, fmt.Errorf("%s: %w", g.name, err)
		}
		table = append(table, rows...)
	}
	return table, nil
}

// row is one line of the table. Its ratios are our figures divided by the other side's.
type row struct{ work, ours, against, theirs, ratios string }

func ratio(of string, ours, theirs float64) string { return fmt.Sprintf("%s %#.3g", of, ours/theirs) }

func compare(work string, ours cost, against string, theirs cost) row {
	ratios := ratio("time", ours.seconds, theirs.seconds) + ", " + ratio("memory", ours.bytes, theirs.bytes)
	return row{work, ours.String(), against, theirs.String(), ratios}
}

// growth compares what a large and a small stack take beyond an empty one.
func growth(work string, large cost, against string, small, empty cost) row {
	r := compare(work, large, against, small)
	r.ratios = ratio("time", large.seconds-empty.seconds, small.seconds-empty.seconds)
	return r
}

func (c cost) String() string { return fmt.Sprintf("%.2f s, %.0f MB", c.seconds, c.bytes/1e6) }

func markdown(rows []row) string {
	var b strings.Builder
	b.WriteString("| work | steady | against | which takes | ratio |\n|---|---|---|---|---|\n")
	for _, r := range rows {
		fmt.Fprintf(&b, "| %s | %s | %s | %s | %s |\n", r.work, r.ours, r.against, r.theirs, r.ratios)
	}
	return b.String()
}
