package check

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/steady/steady/internal/sandbox/terraform"
	"github.com/steady/steady/internal/sandbox/toolchain"
)

const (
	seedAdvice = "The sandbox starts empty. If the stack relies on something that exists already, " +
		"create it first with --seed DIR."
	variableAdvice = "Set variables with --var NAME=VALUE, --var-file FILE or TF_VAR_NAME."
	modelAdvice    = "The local AWS does not model a call that this needs."
)

var (
	badVariable = regexp.MustCompile(
		`^(No value for required variable|Invalid value for (input )?variable|Required variable not set)`)
	notModelled = regexp.MustCompile(
		`(?i)api error NotModelled|StatusCode: 5\d\d|not ?(yet |been )?implemented|deserialization failed`)
	notFound = regexp.MustCompile(
		`(?i)no matching|no results|empty result|couldn't find|not ?found|NoSuch|does not exist|\bno .* (found|match)`)
	badVersion = regexp.MustCompile(
		`Failed to (query available|resolve) provider packages|(Unsupported|Incompatible) \w+ Core version`)
)

// judge turns the error of a command, if any, into one that is [unsettled] if any of its causes is the stack's own.
func judge(t *target, what string, err error) error {
	failure, ran := errors.AsType[*terraform.Error](err)
	if !ran {
		return err
	}
	lines := []string{fmt.Sprintf("%s of %s failed:", what, t), indent(failure.Text)}
	atFault := false
	for _, d := range failure.Diagnostics {
		advice, excused := excuse(d)
		atFault = atFault || !excused
		if advice != "" && !slices.Contains(lines, advice) {
			lines = append(lines, advice)
		}
	}
	err = errors.New(strings.Join(lines, "\n"))
	if atFault && !t.seed {
		return unsettled{err}
	}
	return err
}

// excuse reports whether an error comes from the check's inputs or the sandbox's limits, and what may help.
func excuse(d tfjson.Diagnostic) (advice string, excused bool) {
	text := d.Summary + "\n" + d.Detail
	lookup := d.Snippet != nil && d.Snippet.Context != nil && strings.HasPrefix(*d.Snippet.Context, "data")
	switch {
	case badVariable.MatchString(text), d.Range != nil && strings.HasPrefix(d.Range.Filename, "<value for var."):
		return variableAdvice, true
	case notModelled.MatchString(text):
		return modelAdvice, true
	case d.Summary == "Cannot import non-existent remote object":
		return seedAdvice, true
	case notFound.MatchString(text):
		return seedAdvice, lookup
	}
	return "", false
}

// closelyModelled matches the addresses of types whose behaviour the local AWS is tested for.
var closelyModelled = regexp.MustCompile(`^aws_(acm_certificate\w*|route53_(zone|record)|instance|iam_user_ssh_key)\.`)

// caveat warns of changes that may be moto's fault, or is empty.
func caveat(changes terraform.Changes) string {
	types := map[string]bool{}
	for _, c := range changes {
		if strings.HasPrefix(c.Address, "aws_") && !closelyModelled.MatchString(c.Address) {
			kind, _, _ := strings.Cut(c.Address, ".")
			types[kind] = true
		}
	}
	if len(types) == 0 {
		return ""
	}
	return fmt.Sprintf("\nThe sandbox leaves %s to moto, which may have dropped a value that AWS would keep.",
		strings.Join(slices.Sorted(maps.Keys(types)), ", "))
}

func initFailure(t *target, pair toolchain.Pair, err error) error {
	failure, ran := errors.AsType[*terraform.Error](err)
	if !ran {
		return err
	}
	text := fmt.Sprintf("the init of %s failed:\n%s", t, indent(failure.Text))
	if badVersion.MatchString(failure.Text) {
		text += fmt.Sprintf("\nThe sandbox has %s. To check with those whatever the stack asks for, add --any-version.", pair)
	}
	return errors.New(text)
}

func timeoutReason(limit time.Duration, step string, pending map[string]int) string {
	text := fmt.Sprintf("no answer within %s, at %q.", limit, step)
	certificate := false
	for _, address := range slices.Sorted(maps.Keys(pending)) {
		text += "\n  still waiting for " + address
		certificate = certificate || strings.HasPrefix(address, "aws_acm_certificate_validation.")
	}
	if certificate {
		text += "\nA certificate is issued only when each of its validation records stands in the public zone" +
			" that answers for\nthe name. Look for a record that is missing, in the wrong zone, or left to another DNS host."
	}
	return text + "\nTo wait longer, raise --timeout."
}
