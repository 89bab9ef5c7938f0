package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/steady/steady/internal/sandbox/check"
)

const usage = `steady-sandbox tries Terraform stacks against a local AWS that it then throws away.

Usage:
  steady-sandbox check [FLAGS] [DIR]
  steady-sandbox run -- COMMAND...

check answers "will this stack settle?" for the cdktf app or the .tf.json files in DIR
(default: here). It synthesizes a copy, applies each stack in order, and plans again.
Your state, backend and credentials are not used.

  --var NAME=VALUE   set a variable in each stack that declares it (repeatable)
  --var-file FILE    load variables from a .tfvars or .tfvars.json file (repeatable)
  --seed DIR         first apply this app or folder, to create what the stacks look up (repeatable)
  --any-version      ignore version constraints on Terraform and the AWS provider
  --timeout TIME     give up after this long, such as 90s or 30m (default 10m)

  Exit 0  It settles: the apply succeeds and the next plan is empty.
  Exit 1  It does not: prints what would change, or the apply's error.
  Exit 2  It cannot tell: prints why. So does anything that could reach the real world:
          another provider, a module, a provisioner, a custom endpoint, outside state.

run runs COMMAND here, with terraform, cdktf and node on its PATH and AWS replaced by a
fresh local one, and exits with its status. It inspects nothing, and will not start in a
folder that holds Terraform state.

Passing in the sandbox is no proof about real AWS. The manual is docs/sandbox.md.
`

const defaultTimeout = 10 * time.Minute

func newFlagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags
}

func parseCheck(args []string) (check.Options, error) {
	options := check.Options{Dir: ".", Timeout: defaultTimeout}
	flags := newFlagSet()
	// The flag package would quote a bad --var in its error, and it may be a secret.
	badVar := false
	flags.Func("var", "", func(text string) error {
		name, value, found := strings.Cut(text, "=")
		name = strings.TrimSpace(name)
		badVar = badVar || !found || name == ""
		options.Inputs = append(options.Inputs, check.Input{Name: name, Value: value})
		return nil
	})
	flags.Func("var-file", "", path(func(file string) {
		options.Inputs = append(options.Inputs, check.Input{File: file})
	}))
	flags.Func("seed", "", path(func(dir string) { options.Seeds = append(options.Seeds, dir) }))
	flags.BoolVar(&options.AnyVersion, "any-version", false, "")
	flags.Func("timeout", "", func(text string) (err error) {
		if options.Timeout, err = time.ParseDuration(text); err != nil || options.Timeout <= 0 {
			return errors.New("give a time above zero with its unit, such as 90s or 30m")
		}
		return nil
	})

	// Flags may follow the folder.
	var dirs []string
	for {
		if err := flags.Parse(args); err != nil {
			return options, fmt.Errorf("%w; see --help", err)
		}
		if flags.NArg() == 0 {
			break
		}
		dirs, args = append(dirs, flags.Arg(0)), flags.Args()[1:]
	}
	switch {
	case badVar:
		return options, errors.New("--var takes NAME=VALUE")
	case len(dirs) > 1:
		return options, fmt.Errorf("check takes one folder, not %d; quote a value that has spaces in it", len(dirs))
	case slices.Contains(dirs, ""):
		return options, errors.New("the folder's name is empty; leave it out to check this one")
	case len(dirs) == 1:
		options.Dir = dirs[0]
	}
	return options, nil
}

func path(use func(string)) func(string) error {
	return func(text string) error {
		if text == "" {
			return errors.New("give a path")
		}
		use(text)
		return nil
	}
}

func parseRun(args []string) ([]string, error) {
	flags := newFlagSet()
	if err := flags.Parse(args); err != nil {
		return nil, fmt.Errorf("%w; see --help", err)
	}
	if flags.NArg() == 0 {
		return nil, errors.New("run needs a command, as in: steady-sandbox run -- terraform apply")
	}
	return flags.Args(), nil
}
