// Package check answers whether a user's stacks settle: it applies them in the sandbox, and plans again.
package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/steady/steady/internal/sandbox/process"
	"github.com/steady/steady/internal/sandbox/project"
	"github.com/steady/steady/internal/sandbox/terraform"
	"github.com/steady/steady/internal/sandbox/variables"
	"github.com/steady/steady/internal/sandbox/workspace"
)

// A Verdict is the answer, and the exit status that goes with it.
type Verdict int

// The verdicts.
const (
	Settles Verdict = iota
	DoesNotSettle
	CannotTell
)

// String is how a report opens.
func (v Verdict) String() string {
	return [...]string{"It settles", "It does not settle", "Cannot tell"}[v]
}

// Options say what to check.
type Options struct {
	// Dir holds a cdktf app or .tf.json files.
	Dir string
	// Seeds are folders like Dir that are applied first, in order, and not judged.
	Seeds []string
	// Inputs set variables. A later one wins.
	Inputs []variables.Input
	// Stacks names the stacks to check, beside those that they depend on. Zero means all.
	Stacks []string
	// AnyVersion ignores version constraints that the sandbox's Terraform and provider do not meet.
	AnyVersion bool
	// Timeout limits the whole check.
	Timeout time.Duration
}

// A Report is the outcome of a check.
type Report struct {
	Verdict Verdict
	// Reason is text for people, with no sensitive value in it.
	Reason string
}

// Run checks, and writes its progress as it goes. It leaves no process or file behind.
func Run(ctx context.Context, options Options, progress io.Writer) Report {
	ctx, cancel := context.WithTimeout(ctx, options.Timeout)
	defer cancel()
	c := &checker{Options: options, progress: process.Progress(progress, time.Now()), pending: map[string]int{}}
	err := c.run(ctx)
	report := Report{CannotTell, fmt.Sprint(err)}
	switch {
	case err == nil:
		report = Report{Settles, "the apply succeeded, and the next plan is empty. That is no proof about real AWS."}
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		report.Reason = timeoutReason(options.Timeout, c.step, c.pending)
	case ctx.Err() != nil:
		report.Reason = "interrupted."
	case errors.As(err, new(unsettled)):
		report.Verdict = DoesNotSettle
	}
	report.Reason = c.printable(report.Reason)
	return report
}

// unsettled is the error for a fault of the stack's. Any other error means that we cannot tell.
type unsettled struct{ error }

type checker struct {
	Options
	space    *workspace.Workspace
	projects []*project.Project
	secrets  variables.Secrets

	progress func(line string)
	step     string
	pending  map[string]int // the resources being applied, with how often each has reported that it still is
}

// A target is a stack and how to run it.
type target struct {
	*project.Stack
	seed   bool
	args   []string
	runner terraform.Runner
}

func (t *target) String() string {
	if t.seed {
		return "seed " + t.Name
	}
	return t.Name
}

func (c *checker) run(ctx context.Context) (err error) {
	if c.space, err = workspace.Open(); err != nil {
		return err
	}
	defer func() {
		if err := c.space.Close(); err != nil {
			c.say("could not clean up: %v", err)
		}
	}()

	var targets []*target
	for i, dir := range append(slices.Clone(c.Seeds), c.Dir) {
		more, err := c.load(ctx, dir, i < len(c.Seeds))
		if err != nil {
			return err
		}
		targets = append(targets, more...)
	}
	var stacks []*project.Stack
	for _, t := range targets {
		if t.args, err = c.secrets.Arguments(t.Stack, c.Inputs); err != nil {
			return err
		}
		stacks = append(stacks, t.Stack)
	}
	if err := variables.CheckDeclared(stacks, c.Inputs); err != nil {
		return err
	}
	for _, t := range targets {
		for _, note := range slices.Concat(t.Warnings, t.Notes) {
			c.say("%s: note: %s", t, note)
		}
	}

	c.begin("starting the local AWS, for %s", c.space.Tools.Pair)
	if err := c.space.Start(ctx); err != nil {
		return err
	}
	for _, step := range []func(context.Context, *target) error{c.initialize, c.apply} {
		for _, t := range targets {
			if err := step(ctx, t); err != nil {
				return err
			}
		}
	}
	// Only now, because one stack may undo what another made.
	return c.planAgain(ctx, targets)
}

func (c *checker) load(ctx context.Context, dir string, seed bool) ([]*target, error) {
	c.begin("copying %s", dir)
	p, err := project.Open(ctx, dir, c.space.Dir)
	if err != nil {
		return nil, err
	}
	c.projects = append(c.projects, p)
	if p.IsApp() {
		c.begin("synthesizing %s", dir)
		if output, err := p.Synth(ctx, c.space.SynthEnv()); err != nil {
			return nil, fmt.Errorf("the synth of %s failed (%w):\n%s", dir, err, indent(output))
		}
	}
	stacks, err := p.Stacks(c.AnyVersion)
	var targets []*target
	for _, s := range stacks {
		targets = append(targets, &target{Stack: s, seed: seed})
	}
	return targets, err
}

func (c *checker) initialize(ctx context.Context, t *target) error {
	c.begin("%s: init", t)
	t.runner = c.space.Runner(t.Dir, workspace.InputVariables()...)
	t.runner.OnEvent = c.follow
	return initFailure(t, c.space.Tools.Pair, c.space.Init(ctx, t.Dir))
}

func (c *checker) apply(ctx context.Context, t *target) error {
	c.begin("%s: apply", t)
	_, err := t.runner.Apply(ctx, t.args...)
	return judge(t, "the apply", err)
}

func (c *checker) planAgain(ctx context.Context, targets []*target) error {
	var found []string
	var failure error
	for _, t := range targets {
		if t.seed {
			continue
		}
		c.begin("%s: plan again", t)
		plan, err := t.runner.Plan(ctx, t.args...)
		if err != nil {
			failure = errors.Join(failure, judge(t, "the next plan", err))
		} else if len(plan.Changes) > 0 {
			c.secrets.HideIn(plan.Changes)
			found = append(found, fmt.Sprintf("the next plan of %s is not empty:\n%s%s",
				t, indent(plan.Changes.String()), caveat(plan.Changes)))
		}
	}
	if len(found) == 0 {
		return failure
	}
	return unsettled{errors.Join(errors.New(strings.Join(found, "\n")), failure)}
}

// follow shows the progress of an apply. The engine's own lines have ids in them, which may be sensitive.
func (c *checker) follow(event terraform.Event) {
	switch event.Type {
	case "apply_start":
		c.pending[event.Address] = 0
	case "apply_progress":
		// These come every ten seconds.
		if c.pending[event.Address]++; c.pending[event.Address]%3 == 0 {
			c.say("  still waiting for %s", event.Address)
		}
	case "apply_complete":
		delete(c.pending, event.Address)
		c.say("  %s", event.Address)
	case "apply_errored":
		delete(c.pending, event.Address)
	}
}

func (c *checker) begin(format string, args ...any) {
	c.step = fmt.Sprintf(format, args...)
	c.say("%s", c.step)
}

func (c *checker) say(format string, args ...any) {
	c.progress(c.printable(fmt.Sprintf(format, args...)))
}

func (c *checker) printable(text string) string {
	for _, p := range c.projects {
		text = p.AsOriginal(text)
	}
	return c.secrets.Hide(text)
}

func indent(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ")
}
