package main

import (
	"errors"
	"flag"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/steady/steady/internal/sandbox/check"
)

func TestCheckFlags(t *testing.T) {
	for line, want := range map[string]check.Options{
		"":                                  {Dir: ".", Timeout: defaultTimeout},
		"app --timeout 90s --any-version":   {Dir: "app", Timeout: 90 * time.Second, AnyVersion: true},
		"--seed one app -seed=two":          {Dir: "app", Timeout: defaultTimeout, Seeds: []string{"one", "two"}},
		"-- -app":                           {Dir: "-app", Timeout: defaultTimeout},
		"--var a=b=c --var-file f --var e=": {Dir: ".", Timeout: defaultTimeout, Inputs: []check.Input{{Name: "a", Value: "b=c"}, {File: "f"}, {Name: "e"}}},
	} {
		got, err := parseCheck(strings.Fields(line))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("check %s: got %+v, %v; want %+v", line, got, err, want)
		}
	}
}

func TestABadCommandLineSaysWhatToDo(t *testing.T) {
	for line, want := range map[string]string{
		"":                    "Usage:",
		"deploy":              "use check or run",
		"check a b":           "one folder",
		"check --vars a=b":    "see --help",
		"check --var hunter2": "NAME=VALUE",
		"check --var =x":      "NAME=VALUE",
		"check --var-file=":   "give a path",
		"check --timeout 5":   "with its unit",
		"check --timeout 0s":  "above zero",
		"run":                 "needs a command",
		"run --":              "needs a command",
	} {
		_, err := dispatch(t.Context(), strings.Fields(line))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: error %v, want one with %q and no variable's value", line, err, want)
		}
	}
}

func TestHelpIsEverywhereButAfterRunsCommand(t *testing.T) {
	for _, line := range []string{"--help", "help", "check --help", "check app -h", "run --help"} {
		if _, err := dispatch(t.Context(), strings.Fields(line)); !errors.Is(err, flag.ErrHelp) {
			t.Errorf("%q: %v, want help", line, err)
		}
	}
	if got, err := parseRun([]string{"--", "terraform", "--help"}); err != nil || len(got) != 2 {
		t.Errorf("the command is %q (%v)", got, err)
	}
}
