package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync"

	"github.com/steady/steady/internal/sandbox/workspace"
	"github.com/steady/steady/internal/terraform"
)

// deployment is count things of a kind, in a local AWS of their own. Certificates have one name each, in one zone.
type deployment struct {
	app, kind string
	count     int

	plan       command
	stateBytes float64
}

func (b *bench) certificatePlanRows(ctx context.Context) (rows []row, err error) {
	const kind, pattern = "certificates", "the documented pattern"
	all := []*deployment{
		{app: "many", kind: kind, count: 100}, {app: "cut", kind: kind, count: 100},
		{app: "many", kind: kind, count: 300}, {app: "cut", kind: kind, count: 300},
	}
	costs, err := b.racePlans(ctx, all)
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(all); i += 2 {
		ours, theirs := all[i], all[i+1]
		work := fmt.Sprintf("%d certificates in one zone", ours.count)
		rows = append(rows, compare("plan, "+work, costs[i], pattern, costs[i+1]), row{
			work: "state, " + work, ours: fmt.Sprintf("%.2f MB", ours.stateBytes/1e6),
			against: pattern, theirs: fmt.Sprintf("%.2f MB", theirs.stateBytes/1e6),
			ratios: ratio("size", ours.stateBytes, theirs.stateBytes),
		})
	}
	return append(rows, compare("plan, 300 certificates in one zone", costs[2], "100", costs[0])), nil
}

func (b *bench) groupPlanRows(ctx context.Context) ([]row, error) {
	costs, err := b.racePlans(ctx, []*deployment{
		{app: "many", kind: "rules", count: 60}, {app: "many", kind: "rules", count: 240},
		{app: "many", kind: "rules", count: 600},
	})
	if err != nil {
		return nil, err
	}
	return []row{
		compare("plan, a group of 240 rules", costs[1], "60", costs[0]),
		compare("plan, a group of 600 rules", costs[2], "60", costs[0]),
	}, nil
}

func (b *bench) growingPlanRows(ctx context.Context) (rows []row, err error) {
	for _, kind := range kinds[1:] {
		costs, err := b.racePlans(ctx, []*deployment{
			{app: "many", kind: kind.arg, count: kind.plans}, {app: "many", kind: kind.arg, count: kind.plans / 10},
		})
		if err != nil {
			return rows, err
		}
		work := fmt.Sprint("plan, ", kind.plans, " ", kind.name)
		rows = append(rows, compare(work, costs[0], fmt.Sprint(kind.plans/10), costs[1]))
	}
	return rows, nil
}

// racePlans deploys all, and returns what a plan of each then costs.
func (b *bench) racePlans(ctx context.Context, all []*deployment) (costs []cost, err error) {
	spaces := make([]*workspace.Workspace, len(all))
	for i := range spaces {
		if spaces[i], err = workspace.New(b.space.Tools); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, spaces[i].Close()) }()
	}

	// The applies are not measured, and much of each is waiting.
	var applies sync.WaitGroup
	failures := make([]error, len(all))
	for i, d := range all {
		applies.Go(func() { failures[i] = b.deploy(ctx, d, spaces[i]) })
	}
	applies.Wait()
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}

	log.Print("deployed; planning")
	var plans []command
	for _, d := range all {
		plans = append(plans, d.plan)
	}
	return race(ctx, b.runs, plans...)
}

func (b *bench) deploy(ctx context.Context, d *deployment, space *workspace.Workspace) error {
	synth := b.app(d.app, d.kind, d.count, 1)
	synth.dir = space.Dir
	if _, _, err := synth.measure(ctx); err != nil {
		return err
	}
	if err := space.Start(ctx); err != nil {
		return err
	}
	env := space.TerraformEnv()
	dir := filepath.Join(space.Dir, "cdktf.out", "stacks", "bench")
	runner := terraform.Runner{Engine: space.Tools.Engine(), Dir: dir, Env: env}
	if err := runner.Init(ctx); err != nil {
		return err
	}
	// The provider waits up to half a minute for each record.
	if _, err := runner.Apply(ctx, fmt.Sprint("-parallelism=", max(d.count, 50))); err != nil {
		return err
	}
	state, err := os.Stat(filepath.Join(space.Dir, "terraform.bench.tfstate"))
	if err != nil {
		return err
	}
	d.stateBytes = float64(state.Size())
	// The plan runs as a user's would, without the sandbox's tuning, and fails unless it is empty.
	args := []string{"plan", "-no-color", "-detailed-exitcode"}
	d.plan = command{path: runner.Engine, args: args, dir: dir, env: append(env, "GOGC=100")}
	return nil
}
