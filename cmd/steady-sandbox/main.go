// Command steady-sandbox tries Terraform stacks against a local AWS. See docs/sandbox.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/steady/steady/internal/sandbox/check"
	"github.com/steady/steady/internal/sandbox/process"
	"github.com/steady/steady/internal/sandbox/run"
)

// refused is the exit status for a bad command line, and for a run that could not start.
const refused = 2

func main() {
	ctx, stop := process.UntilInterrupted()
	status, err := dispatch(ctx, os.Args[1:])
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
	case errors.Is(err, context.Canceled):
		status = process.Interrupted
	case err != nil:
		fmt.Fprintln(os.Stderr, "steady-sandbox:", err)
		status = refused
	}
	stop()
	os.Exit(status)
}

func dispatch(ctx context.Context, args []string) (int, error) {
	if len(args) == 0 {
		return 0, fmt.Errorf("name a command\n\n%s", usage)
	}
	switch args[0] {
	case "check":
		options, err := parseCheck(args[1:])
		if err != nil {
			return 0, err
		}
		report := check.Run(ctx, options, os.Stderr)
		fmt.Printf("%s: %s\n", report.Verdict, report.Reason)
		return int(report.Verdict), ctx.Err()
	case "run":
		command, err := parseRun(args[1:])
		if err != nil {
			return 0, err
		}
		return run.Command(ctx, command)
	case "help", "-h", "-help", "--help":
		return 0, flag.ErrHelp
	}
	return 0, fmt.Errorf("there is no command %q; use check or run, or see --help", args[0])
}
