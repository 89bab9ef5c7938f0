package stack

import (
	"fmt"
	"os"
	"strings"

	base "github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/internal/aws/sshkey"
	"github.com/steady/steady/internal/redact"
	"github.com/steady/steady/internal/tf"
)

// A Finding is something wrong with a field of the construct at a path.
type Finding struct{ Path, Field, Message string }

func (f Finding) String() string { return f.Path + ": " + f.Field + ": " + f.Message }

type Level int

// Only a problem stops the synth.
const (
	Problem Level = iota
	Warning
	Note
)

// Report is the signature of the methods that report a finding, such as [Core.Problem].
type Report func(field, format string, args ...any)

// Checked is what the check of a construct's props has found, before the construct has a path.
type Checked struct {
	Problems, Warnings []Finding
	// Elements are the providers and dependencies that were given. Only the synth can tell which stack they are in.
	Elements []Element
}

// An Element is a provider or a dependency, as given in a field.
type Element struct {
	Field   string
	Element cdktf.TerraformElement
}

// findings holds each finding of a stack once, so checks may run repeatedly.
type findings struct {
	at   [Note + 1][]Finding
	seen map[Finding]bool
}

// Add also puts a warning or a note on the construct, which is how the cdktf command gets to show it.
func (all *findings) Add(level Level, on base.Construct, f Finding) {
	if f.Message = redact.PrivateKeys(f.Message); all.seen[f] { // not every value in it has been through Show
		return
	}
	all.seen[f], all.at[level] = true, append(all.at[level], f)
	switch level {
	case Warning:
		cdktf.Annotations_Of(on).AddWarning(new(f.Field + ": " + f.Message))
	case Note:
		cdktf.Annotations_Of(on).AddInfo(new(f.Field + ": " + f.Message))
	}
}

func (all *findings) HasProblems() bool { return len(all.at[Problem]) > 0 }

// print shows the warnings and notes that have come since an earlier copy was taken.
func (all *findings) print(earlier findings) {
	for _, f := range all.at[Warning][len(earlier.at[Warning]):] {
		fmt.Fprintln(os.Stderr, "warning:", f)
	}
	for _, f := range all.at[Note][len(earlier.at[Note]):] {
		fmt.Fprintln(os.Stderr, "note:", f)
	}
}

// Show quotes a value for a message, cut short if it is long. Text that may be a private key, pasted into
// the wrong field, is not shown at all.
func Show(value string) string {
	const limit = 100
	if strings.Contains(value, "PRIVATE KEY") || LooksPrivate(value) {
		return "a private key"
	}
	value = tf.WithoutTokens(value, "<token>")
	if runes := []rune(value[:min(len(value), 4*limit+4)]); len(runes) > limit {
		return fmt.Sprintf("%q...", string(runes[:limit]))
	}
	return fmt.Sprintf("%q", value)
}

// LooksPrivate reports whether text is a private key. It reads only the start, so that a huge value is still refused
// quickly.
func LooksPrivate(text string) bool { return sshkey.IsPrivate(text[:min(len(text), 16<<10)]) }
