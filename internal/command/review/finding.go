package review

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Kind is what a finding means for the apply. The values are those of the JSON report.
type Kind string

// The kinds.
const (
	Loses      Kind = "loses"       // data, an identity or an address goes
	WillFail   Kind = "will_fail"   // the apply would stop half-way
	Unsettled  Kind = "unsettled"   // the plan after the apply is not empty
	CannotTell Kind = "cannot_tell" // never a pass
	Interrupts Kind = "interrupts"  // something stops or restarts, and comes back
)

// kinds is the order of a report.
var kinds = []Kind{Loses, WillFail, Unsettled, CannotTell, Interrupts}

// Finding is one thing to know before the apply. All but Kind and Message may be empty.
type Finding struct {
	Kind     Kind   `json:"kind"`
	Stack    string `json:"stack"`
	Address  string `json:"address"`
	Path     string `json:"path"`     // of the construct
	Argument string `json:"argument"` // that causes it; several have ", " between them
	Message  string `json:"message"`
	Fix      string `json:"fix"`
	Paste    string `json:"paste"`  // code that the fix refers to
	Output   string `json:"output"` // a tool's lines, shown as a block
	Allowed  bool   `json:"allowed"`
	Reason   string `json:"reason"` // of the line that allows it
}

func (f Finding) rank() int {
	if f.Allowed {
		return len(kinds)
	}
	return slices.Index(kinds, f.Kind)
}

// where is the finding's place, as an allowance names it.
func (f Finding) where() string {
	if f.Stack == "" || f.Address == "" {
		return f.Stack + f.Address
	}
	return f.Stack + ":" + f.Address
}

func (f Finding) canBeAllowed() bool {
	return f.Address != "" && (f.Kind == Loses || f.Kind == CannotTell)
}

// allowance is the line that would allow the finding, if any would.
func (f Finding) allowance() string {
	if !f.canBeAllowed() || f.Allowed {
		return ""
	}
	return f.where() + " # " + reasonHere
}

func (f Finding) label() string {
	switch {
	case f.Allowed:
		return "allowed"
	case f.Kind == Unsettled:
		return "does not settle"
	}
	return strings.ReplaceAll(string(f.Kind), "_", " ")
}

type Report struct {
	Findings []Finding
	Changes  []Change
	// Notes change no status. The caller may add to them.
	Notes []string

	unused  []string // allowances
	created int
}

// Status is the exit status: 1 for a finding that stops the edit, or else 2 if something cannot be told, or else 0.
func (r *Report) Status() int {
	status := 0
	for _, f := range r.Findings {
		switch {
		case f.Allowed || f.Kind == Interrupts:
		case f.Kind == CannotTell:
			status = 2
		default:
			return 1
		}
	}
	return status
}

// summary gives the verdict, and counts the findings under each label, and the changes that have none.
func (r *Report) summary() string {
	var labels []string
	counts := map[string]int{}
	for _, f := range r.Findings {
		if counts[f.label()]++; counts[f.label()] == 1 {
			labels = append(labels, f.label())
		}
	}
	for i, label := range labels {
		labels[i] = fmt.Sprintf("%s %d", label, counts[label])
	}
	return []string{"ok: ", "stop: ", "no verdict: "}[r.Status()] +
		strings.TrimPrefix(strings.Join(labels, ", ")+"; "+r.counts(), "; ")
}

var shellWord = regexp.MustCompile(`^[\w.:-]+$`)

func forShell(word string) string {
	if shellWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func (r *Report) text(w io.Writer) error {
	out := bufio.NewWriterSize(w, 64<<10) // which keeps the first error until it is flushed
	for _, f := range r.Findings {
		writeLines(out, "", strings.TrimSuffix(f.label()+": "+oneLine(f.where()), ": "))
		writeLines(out, "  construct: ", oneLine(f.Path))
		writeLines(out, "  ", f.Message)
		writeLines(out, "    | ", f.Output)
		if f.Fix != "" && !f.Allowed {
			writeLines(out, "  ", "fix: "+f.Fix)
			writeLines(out, "    ", f.Paste)
		}
		writeLines(out, "  if it is meant, add to "+AllowFile+": ", oneLine(f.allowance()))
		writeLines(out, "  reason: ", f.Reason)
		writeLines(out, "", "\n")
	}
	r.listing(out)
	for _, note := range r.Notes {
		writeLines(out, "note: ", note)
	}
	writeLines(out, "", r.summary())
	return out.Flush()
}

func writeLines(out io.StringWriter, prefix, text string) {
	for line := range strings.Lines(text) {
		for _, part := range []string{prefix, oneLine(strings.TrimRight(line, "\r\n")), "\n"} {
			_, _ = out.WriteString(part)
		}
	}
}

// oneLine writes out the characters that a terminal would act on or hide, as Terraform does in an address.
func oneLine(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case unicode.IsGraphic(r) || r == '\t':
			out.WriteRune(r)
		case r == '\n':
			out.WriteString(`\n`)
		case r > 0xffff:
			fmt.Fprintf(&out, `\U%08x`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}
