package review

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/steady/steady/internal/redact"
)

// Format is how a report is written.
type Format string

// The formats.
const (
	Text     Format = "text"
	Markdown Format = "markdown"
	JSON     Format = "json"
)

func ParseFormat(name string) (Format, error) {
	format := Format(strings.ToLower(strings.TrimSpace(name)))
	if !slices.Contains([]Format{Text, Markdown, JSON}, format) {
		return "", fmt.Errorf("%q is not a format; use text, markdown or json", name)
	}
	return format, nil
}

func (r *Report) Write(w io.Writer, format Format) error {
	// No list is null in JSON.
	safe := &Report{
		Findings: r.Findings, Changes: append([]Change{}, r.Changes...), Notes: []string{},
		unused: append([]string{}, r.unused...), created: r.created,
	}
	for _, note := range r.Notes {
		safe.Notes = append(safe.Notes, redact.PrivateKeys(note))
	}
	switch format {
	case JSON:
		return safe.json(w)
	case Markdown:
		_, err := io.WriteString(w, safe.markdown())
		return err
	}
	return safe.text(w)
}

func (r *Report) json(w io.Writer) error {
	type finding struct {
		Finding
		Allowance string `json:"allowance"`
	}
	findings := []finding{}
	for _, f := range r.Findings {
		findings = append(findings, finding{f, f.allowance()})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Version  int       `json:"version"`
		Status   int       `json:"status"`
		Findings []finding `json:"findings"`
		Changes  []Change  `json:"changes"`
		Created  int       `json:"created"`
		Unused   []string  `json:"unused_allowances"`
		Notes    []string  `json:"notes"`
	}{1, r.Status(), findings, r.Changes, r.created, r.unused, r.Notes})
}

const (
	// GitHub refuses a comment of more than 65,536 characters. The rest is room for what a workflow adds.
	commentLimit = 60_000
	listLimit    = 15_000
	notesLimit   = 5_000
	fieldLimit   = 4_000
)

// markdown puts all but plain words in code spans and blocks, where nothing is markup, a link or a mention.
// It writes whole findings until the comment is full.
func (r *Report) markdown() string {
	var notes, out strings.Builder
	if len(r.Changes) > 0 {
		var listing strings.Builder
		r.listing(&listing)
		notes.WriteString("\n#### changes\n" + fenced(listing.String(), listLimit))
	}
	if len(r.Notes) > 0 {
		notes.WriteString("\n#### notes\n" + fenced(strings.Join(r.Notes, "\n"), notesLimit))
	}
	notes.WriteString("\n" + r.summary() + "\n")
	fmt.Fprintf(&out, "### steady: %s\n", r.summary())
	for i, f := range r.Findings {
		section := f.markdown()
		if out.Len()+len(section)+notes.Len() > commentLimit {
			fmt.Fprintf(&out, "\n%d more do not fit in a comment. `--format text` shows them all.\n", len(r.Findings)-i)
			break
		}
		out.WriteString(section)
	}
	return out.String() + notes.String()
}

func (f Finding) markdown() string {
	out := "\n#### " + f.label()
	if f.where() != "" {
		out += ": " + code(f.where())
	}
	out += "\n\n"
	if f.Path != "" {
		out += "Construct: " + code(f.Path) + "\n\n"
	}
	out += paragraphs(f.Message) + fenced(f.Output, fieldLimit)
	if f.Fix != "" && !f.Allowed {
		out += "\n**Fix:** " + paragraphs(f.Fix) + fenced(f.Paste, fieldLimit)
	}
	if f.allowance() != "" {
		out += "\nIf it is meant, add to " + code(AllowFile) + ": " + code(f.allowance()) + "\n"
	}
	if f.Reason != "" {
		out += "\nReason: " + code(f.Reason) + "\n"
	}
	return out
}

// indented matches lines that a message sets off, such as a command or an error.
var indented = regexp.MustCompile(`(\n[ \t]+[^\n]*)+`)

// paragraphs joins the lines of a text, but for those that are set off, which go into a block.
func paragraphs(text string) (out string) {
	text = cut(text, fieldLimit)
	blocks := append(indented.FindAllString(text, -1), "")
	for i, words := range indented.Split(text, -1) {
		out += prose(strings.ReplaceAll(words, "\n", " ")) + "\n" + fenced(strings.TrimPrefix(blocks[i], "\n"), fieldLimit)
	}
	return out
}

// plainWord is a word that is markup nowhere in a line, and that GitHub makes no link of.
var plainWord = regexp.MustCompile(`^\(?[A-Za-z]+([-'][a-z]+)*\)?[,.;:]?$`)

// prose puts each run of other words in a code span. A backslash would not stop a mention or a link.
func prose(text string) string {
	var out, run []string
	flush := func() {
		if joined := strings.Join(run, " "); joined != "" {
			inner := strings.TrimRight(joined, ",.;:")
			out = append(out, code(inner)+joined[len(inner):])
		}
		run = nil
	}
	quoted := false
	for word := range strings.SplitSeq(strings.TrimSpace(text), " ") {
		if !quoted && plainWord.MatchString(word) {
			flush()
			out = append(out, word)
			continue
		}
		run = append(run, word)
		quoted = quoted != ((strings.Count(word, `"`)-strings.Count(word, `\"`))%2 == 1)
	}
	flush()
	return strings.Join(out, " ")
}

func code(text string) string {
	if text = oneLine(cut(text, fieldLimit)); !strings.Contains(text, "`") && text != "" {
		return "`" + text + "`"
	}
	fence := fenceFor(text, 1)
	return fence + " " + text + " " + fence
}

func fenced(text string, limit int) string {
	if text == "" {
		return ""
	}
	var lines strings.Builder
	writeLines(&lines, "", text)
	text = strings.TrimSuffix(cut(lines.String(), limit), "\n")
	fence := fenceFor(text, 3)
	return "\n" + fence + "\n" + text + "\n" + fence + "\n"
}

// fenceFor returns more backticks than text has in a row.
func fenceFor(text string, least int) string {
	for _, run := range strings.FieldsFunc(text, func(r rune) bool { return r != '`' }) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + " (cut short)"
}
