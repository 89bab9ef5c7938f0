package constructs

import (
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/internal/tf"
)

// Problem is a mistake that stops the synth.
type Problem struct {
	// Path is the construct's path, such as "prod/site".
	Path string
	// Field is the prop at fault, such as "SubjectAlternativeNames".
	Field string
	// Message gives the bad value, the rule and the fix.
	Message string
}

// Error returns the problem on one line.
func (p *Problem) Error() string { return p.Path + ": " + p.Field + ": " + p.Message }

// report collects what is wrong in one stack. It holds each finding once, so checks may run repeatedly.
type report struct {
	problems, warnings, notes []Problem
	seen                      map[Problem]bool
}

// add also puts a warning or a note on the construct, which is how the cdktf command gets to show it.
func (r *report) add(level GuardLevel, on Construct, p Problem) {
	if r.seen[p] {
		return
	}
	r.seen[p] = true
	switch level {
	case GuardError:
		r.problems = append(r.problems, p)
	case GuardWarning:
		r.warnings = append(r.warnings, p)
		cdktf.Annotations_Of(on).AddWarning(new(p.Field + ": " + p.Message))
	case GuardInfo:
		r.notes = append(r.notes, p)
		cdktf.Annotations_Of(on).AddInfo(new(p.Field + ": " + p.Message))
	}
}

// show quotes a value for a message, cut short if it is long. Text that may be a private key, pasted into
// the wrong field, is not shown at all.
func show(value string) string {
	const limit = 100
	if strings.Contains(value, "PRIVATE KEY") || looksPrivate(value) {
		return "a private key"
	}
	value = tf.WithoutTokens(value, "<token>")
	if runes := []rune(value[:min(len(value), 4*limit+4)]); len(runes) > limit {
		return fmt.Sprintf("%q...", string(runes[:limit]))
	}
	return fmt.Sprintf("%q", value)
}
