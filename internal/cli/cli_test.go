package cli

import (
	"flag"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/steady/steady/internal/sandbox/check"
	"github.com/steady/steady/internal/sandbox/variables"
)

// steady runs a command line with the given standard input.
func steady(t *testing.T, line, input string) (status int, out, errs string) {
	t.Helper()
	var stdout, stderr strings.Builder
	status = Steady.run(t.Context(), strings.Fields(line), streams{strings.NewReader(input), &stdout, &stderr})
	return status, stdout.String(), stderr.String()
}

func TestCheckFlags(t *testing.T) {
	for line, want := range map[string]check.Options{
		"":                                  {Dir: ".", Timeout: defaultTimeout},
		"app --timeout 90s --any-version":   {Dir: "app", Timeout: 90 * time.Second, AnyVersion: true},
		"--seed one app -seed=two":          {Dir: "app", Timeout: defaultTimeout, Seeds: []string{"one", "two"}},
		"-- -app":                           {Dir: "-app", Timeout: defaultTimeout},
		"--var a=b=c --var-file f --var e=": {Dir: ".", Timeout: defaultTimeout, Inputs: []variables.Input{{Name: "a", Value: "b=c"}, {File: "f"}, {Name: "e"}}},
	} {
		flags := flag.NewFlagSet("", flag.ContinueOnError)
		got := checkFlags(flags)
		operands, err := parse(flags, strings.Fields(line), true)
		if err == nil {
			got.Dir, err = folder(operands, got.Inputs...)
		}
		if err != nil || !reflect.DeepEqual(*got, want) {
			t.Errorf("check %s: got %+v, %v; want %+v", line, got, err, want)
		}
	}
}

func TestABadCommandLineSaysWhatToDo(t *testing.T) {
	for line, want := range map[string]string{
		"":                    "Usage:",
		"deploy":              "see steady --help",
		"check a b":           "one folder",
		"check --vars a=b":    "see steady check --help",
		"check --var hunter2": "NAME=VALUE",
		"check --var =x":      "NAME=VALUE",
		"check --var-file=":   "it is empty",
		"check --timeout 5":   "with its unit",
		"check --timeout 0s":  "above zero",
		"run":                 "needs a command",
		"run --":              "needs a command",
	} {
		status, out, errs := steady(t, line, "")
		if status != 2 || out != "" || !strings.Contains(errs, want) || strings.Contains(errs, "hunter2") {
			t.Errorf("%q: status %d and %q, want 2, %q and no variable's value", line, status, out+errs, want)
		}
	}
}

func TestHelpIsEverywhereButAfterRunsCommand(t *testing.T) {
	lines := map[string]string{"--help": "Usage:", "help": "Usage:", "check app -h": "--seed DIR", "--version": "steady ("}
	for _, c := range Steady.commands {
		lines[c.name+" --help"], lines["help "+c.name] = c.help, c.help
	}
	for line, want := range lines {
		if status, out, _ := steady(t, line, ""); status != 0 || !strings.Contains(out, want) {
			t.Errorf("%q: status %d and %q, want 0 and %q", line, status, out, want)
		}
	}
	if got, err := parse(new(flag.FlagSet), []string{"terraform", "--help"}, false); err != nil || len(got) != 2 {
		t.Errorf("the command is %q (%v)", got, err)
	}
}
