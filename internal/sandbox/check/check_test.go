package check

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/steady/steady/internal/sandbox/isolation"
	"github.com/steady/steady/internal/sandbox/project"
	"github.com/steady/steady/internal/sandbox/terraform"
)

func declaring(variables map[string]isolation.Variable) *target {
	return &target{Stack: &project.Stack{Name: "web", Config: &isolation.Config{Variables: variables}}}
}

func TestOnlyTheStacksOwnFaultsCountAgainstIt(t *testing.T) {
	in := func(context, summary string) tfjson.Diagnostic {
		return tfjson.Diagnostic{Summary: summary, Snippet: &tfjson.DiagnosticSnippet{Context: &context}}
	}
	duplicate := in("resource.aws_iam_user.a", "StatusCode: 409, EntityAlreadyExists")
	lookup := in("data.aws_ami.a", "Your query returned no results.")
	for _, tt := range []struct {
		name          string
		errors        []tfjson.Diagnostic
		seed, atFault bool
		advice        string
	}{
		{name: "a refused call", errors: []tfjson.Diagnostic{duplicate}, atFault: true},
		{name: "the same in a seed", errors: []tfjson.Diagnostic{duplicate}, seed: true, advice: "seed web"},
		{name: "an empty lookup", errors: []tfjson.Diagnostic{lookup}, advice: seedAdvice},
		{name: "both", errors: []tfjson.Diagnostic{duplicate, lookup}, atFault: true, advice: seedAdvice},
		{name: "an invalid lookup", errors: []tfjson.Diagnostic{in("data.aws_ami.a", "Missing required argument")}, atFault: true},
		{name: "a missing parent", errors: []tfjson.Diagnostic{in("resource.a.b", "NoSuchEntity")}, atFault: true, advice: seedAdvice},
		{name: "an import", errors: []tfjson.Diagnostic{{Summary: "Cannot import non-existent remote object"}}, advice: seedAdvice},
		{name: "a call that moto lacks", errors: []tfjson.Diagnostic{in("resource.a.b", "StatusCode: 500")}, advice: modelAdvice},
		{name: "one that the local AWS refuses", errors: []tfjson.Diagnostic{in("resource.a.b", "api error NotModelled: no")}, advice: modelAdvice},
		{name: "a variable of the wrong type", errors: []tfjson.Diagnostic{{Summary: "Invalid value for input variable"}}, advice: variableAdvice},
		{name: "a crash"},
	} {
		stack := declaring(nil)
		stack.seed = tt.seed
		err := judge(stack, "the apply", &terraform.Error{Diagnostics: tt.errors})
		if errors.As(err, new(unsettled)) != tt.atFault || !strings.Contains(err.Error(), tt.advice) {
			t.Errorf("%s: %#v, want at fault %t and %q", tt.name, err, tt.atFault, tt.advice)
		}
	}
}

func TestATimeoutNamesWhatItWaitedFor(t *testing.T) {
	c := &checker{progress: func(string) {}, pending: map[string]int{}}
	for _, event := range []terraform.Event{
		{Type: "apply_start", Address: "aws_acm_certificate.site"},
		{Type: "apply_complete", Address: "aws_acm_certificate.site"},
		{Type: "apply_start", Address: "aws_acm_certificate_validation.site"},
	} {
		c.follow(event)
	}
	got := timeoutReason(time.Minute, "web: apply", c.pending)
	if strings.Count(got, "waiting for") != 1 || !strings.Contains(got, "aws_acm_certificate_validation.site") || !strings.Contains(got, "validation records") {
		t.Error(got)
	}
}

func TestAChangeThatMayBeMotosFaultSaysSo(t *testing.T) {
	modelled := terraform.Changes{{Address: "aws_instance.a"}, {Address: "terraform_data.a"}, {Address: "output.a"}}
	if got := caveat(modelled); got != "" {
		t.Errorf("caveat %q, want none", got)
	}
	if got := caveat(append(modelled, terraform.Change{Address: "aws_s3_bucket.a"})); !strings.Contains(got, "leaves aws_s3_bucket to moto") {
		t.Errorf("caveat %q does not name the bucket's type alone", got)
	}
}

func TestAStackThatCannotBeJudgedDoesNotHideTheFaultOfTheNext(t *testing.T) {
	failingWith := func(summary string) *target {
		engine := filepath.Join(t.TempDir(), "engine")
		script := `#!/bin/sh
			echo '{"type": "diagnostic", "diagnostic": {"severity": "error", "summary": "` + summary + `"}}'; exit 1`
		if err := os.WriteFile(engine, []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
		stack := declaring(nil)
		stack.runner.Engine = engine
		return stack
	}
	c := &checker{progress: func(string) {}}
	err := c.planAgain(t.Context(), []*target{failingWith("api error NotModelled"), failingWith("Invalid index")})
	if !errors.As(err, new(unsettled)) || !strings.Contains(err.Error(), "Invalid index") {
		t.Errorf("error %v, want that it does not settle, and why", err)
	}
}
