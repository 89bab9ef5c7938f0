// Package demo takes a cdktf app through the real cdktf commands, against a local AWS.
package demo

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/steady/steady/internal/sandbox/project"
	"github.com/steady/steady/internal/sandbox/terraform"
	"github.com/steady/steady/internal/sandbox/toolchain"
	"github.com/steady/steady/internal/sandbox/workspace"
)

// limit ends a demo whose edited stack has a certificate that is never issued; the provider waits 75 minutes.
const limit = 10 * time.Minute

// Run synthesizes, deploys, plans and destroys a copy of the app in dir. Without the tools, it only synthesizes.
func Run(ctx context.Context, dir string, out io.Writer) (err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit,
		fmt.Errorf("not done after %s; if it waited for a certificate, a validation record is missing", limit))
	defer cancel()
	tools, err := toolchain.Find()
	if err != nil && !errors.Is(err, toolchain.ErrMissing) {
		return err
	}
	if tools != nil {
		if _, err := os.Stat(tools.CDKTF()); err != nil {
			tools = nil
		}
	}
	d := &demo{out: out, started: time.Now()}
	if d.space, err = workspace.New(tools); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.space.Close()) }()
	if d.app, err = project.Open(ctx, dir, d.space.Dir); err != nil {
		return err
	}
	if !d.app.IsApp() {
		return errors.New("there is no cdktf.json here; run `make demo` in the checkout")
	}
	if tools == nil {
		return d.synthOnly(ctx)
	}
	return d.deploy(ctx)
}

type demo struct {
	space   *workspace.Workspace
	app     *project.Project
	out     io.Writer
	started time.Time
}

func (d *demo) synthOnly(ctx context.Context) error {
	d.step("synth")
	env, err := d.space.SynthEnv()
	if err != nil {
		return err
	}
	if err := d.run(ctx, "the synth", d.app.SynthCommand(ctx, env)); err != nil {
		return err
	}
	stacks, err := d.stacks()
	if err != nil {
		return err
	}
	for _, s := range stacks {
		resources, err := synthesized(s)
		if err != nil {
			return err
		}
		d.printf("\nThe resources of the stack %s, as synthesized:\n%s\n", s.Name, resources)
	}
	d.printf("\nTo deploy it to a local AWS, install micromamba, mamba or conda, and run `make demo` again.\n")
	return nil
}

func (d *demo) deploy(ctx context.Context) error {
	d.step("cdktf synth")
	env, err := d.space.SynthEnv()
	if err != nil {
		return err
	}
	if err := d.cdktf(ctx, env, "synth"); err != nil {
		return err
	}
	// From here on the app must not run again: that would undo the move of its state into the copy.
	stacks, err := d.stacks()
	if err != nil {
		return err
	}

	d.step("starting the local AWS, for %s", d.space.Tools.Pair)
	if err := d.space.Start(ctx); err != nil {
		return err
	}
	if env, err = d.space.TerraformEnv(); err != nil {
		return err
	}
	d.step("cdktf deploy")
	if err := d.cdktf(ctx, env, "deploy", "*", "--skip-synth", "--skip-provider-lock", "--auto-approve"); err != nil {
		return err
	}
	made, err := deployed(stacks)
	if err != nil {
		return err
	}
	d.step("terraform plan, which must be empty")
	if err := d.expectEmptyPlans(ctx, stacks); err != nil {
		return err
	}
	d.step("cdktf destroy")
	if err := d.cdktf(ctx, env, "destroy", "*", "--skip-synth", "--skip-provider-lock", "--auto-approve"); err != nil {
		return err
	}
	left, err := deployed(stacks)
	if err != nil {
		return err
	}
	if len(left.resources) > 0 {
		return fmt.Errorf("the destroy left %s", strings.Join(left.resources, ", "))
	}
	d.printf("\n%s\nThe next plan was empty, and all is destroyed again. It took %.0f s, and real AWS was never called.\n",
		made, time.Since(d.started).Seconds())
	return nil
}

func (d *demo) stacks() ([]*project.Stack, error) {
	stacks, err := d.app.Stacks(false)
	for _, s := range stacks {
		for _, note := range s.Notes {
			d.printf("       note: %s\n", note)
		}
	}
	return stacks, err
}

func (d *demo) expectEmptyPlans(ctx context.Context, stacks []*project.Stack) error {
	env, err := d.space.QuickEnv()
	if err != nil {
		return err
	}
	varFiles, err := d.app.VarFiles()
	if err != nil {
		return err
	}
	var args []string
	for _, file := range varFiles {
		args = append(args, "-var-file="+file)
	}
	for _, s := range stacks {
		runner := terraform.Runner{Engine: d.space.Tools.Engine(), Dir: s.Dir, Env: env}
		plan, err := runner.Plan(ctx, args...)
		if err != nil {
			return err
		}
		if len(plan.Changes) > 0 {
			return fmt.Errorf("the plan of %s is not empty:\n%s", s.Name, plan.Changes)
		}
		d.printf("       %s: no changes\n", s.Name)
	}
	return nil
}

func (d *demo) cdktf(ctx context.Context, env []string, args ...string) error {
	cmd := exec.CommandContext(ctx, d.space.Tools.CDKTF(), append(args, "--output", d.app.Output())...)
	cmd.Dir, cmd.Env = d.app.Dir, append(env, "PWD="+d.app.Dir, "FORCE_COLOR=0")
	return d.run(ctx, "cdktf "+args[0], cmd)
}

// milestone matches the lines of cdktf's output that show progress.
var milestone = regexp.MustCompile(`\S+( \(\S+)?: (Creation|Destruction) complete after \w+|(Apply|Destroy) complete!.*\.`)

// run shows a command's milestones as they come, and all of its output if it fails.
func (d *demo) run(ctx context.Context, name string, cmd *exec.Cmd) error {
	reader, writer := io.Pipe()
	cmd.Stdout, cmd.Stderr = writer, writer
	done := make(chan error, 1)
	go func() { done <- errors.Join(workspace.Run(cmd), writer.Close()) }()
	var output strings.Builder
	for lines := bufio.NewReader(reader); ; {
		line, err := lines.ReadString('\n')
		output.WriteString(line)
		if found := milestone.FindString(line); found != "" {
			d.printf("       %s\n", found)
		}
		if err != nil {
			break
		}
	}
	switch err := <-done; {
	case ctx.Err() != nil:
		return fmt.Errorf("%s: %w", name, context.Cause(ctx))
	case err != nil:
		return fmt.Errorf("%s failed (%w):\n%s", name, err, d.app.AsOriginal(strings.TrimSpace(output.String())))
	}
	return nil
}

func (d *demo) step(format string, args ...any) {
	d.printf("%4.0fs  %s\n", time.Since(d.started).Seconds(), fmt.Sprintf(format, args...))
}

func (d *demo) printf(format string, args ...any) { _, _ = fmt.Fprintf(d.out, format, args...) }
