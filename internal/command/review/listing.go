package review

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/steady/steady/internal/terraform/planjson"
)

// A Verdict is how far a change has been judged. The values are those of the JSON report.
type Verdict string

// The verdicts.
const (
	HasFinding Verdict = "finding"
	NotJudged  Verdict = "not_judged"
	Harmless   Verdict = "harmless"
)

var verdicts = []Verdict{HasFinding, NotJudged, Harmless}

var headings = map[Verdict]string{HasFinding: "with a finding", NotJudged: "not judged", Harmless: "judged harmless"}

// A Change is a resource that is destroyed, replaced, forgotten or updated.
type Change struct {
	Stack   string  `json:"stack"`
	Address string  `json:"address"`
	Action  string  `json:"action"`
	Verdict Verdict `json:"verdict"`
	// Arguments has the names of those that change, and Details says how each does.
	Arguments []string `json:"arguments"`
	Details   []string `json:"details"`
}

func (j *judge) list(c *change, verdict Verdict) {
	listed := Change{j.Name, c.Address, "updated", verdict, []string{}, []string{}}
	switch {
	case slices.Contains(c.Actions, "forget"):
		listed.Action = "forgotten"
	case c.Destroys() && c.Creates():
		listed.Action = "replaced"
	case c.Destroys():
		listed.Action = "destroyed"
	}
	var visit func(prefix string, block planjson.Value)
	visit = func(prefix string, block planjson.Value) {
		for _, name := range changedIn(block) {
			v := block.At(name)
			replaces := slices.ContainsFunc(c.ReplacePaths, func(steps []any) bool { return below(steps, 0) == name })
			leftToAWS := !v.Known() || v.After == nil || prefix == "" && empty(v.After)
			switch {
			case name == "tags_all" && block.At("tags").Changes():
			case c.Creates() && !replaces && leftToAWS:
			case isBlock(v) && !empty(v.After) && !v.At(0).IsSensitive():
				visit(prefix+name+"[0].", v.At(0))
			default:
				listed.Arguments = append(listed.Arguments, j.Plan.Hide(prefix+name))
				listed.Details = append(listed.Details, j.describeValue(prefix+name, v))
			}
		}
	}
	if c.After != nil {
		visit("", c.At())
	}
	j.report.Changes = append(j.report.Changes, listed)
}

// listing writes a line for each change, under its verdict.
func (r *Report) listing(out io.StringWriter) {
	for _, verdict := range verdicts {
		heading := headings[verdict] + ":"
		for _, c := range r.Changes {
			if c.Verdict != verdict {
				continue
			}
			line := c.Action + " " + Finding{Stack: c.Stack, Address: c.Address}.where()
			if len(c.Details) > 0 {
				line += ": " + strings.Join(c.Details, "; ")
			}
			writeLines(out, "", heading)
			writeLines(out, "  ", oneLine(line))
			heading = ""
		}
	}
}

// counts says what was judged harmless and what was not judged.
func (r *Report) counts() string {
	count := map[Verdict]int{}
	for _, c := range r.Changes {
		count[c.Verdict]++
	}
	return fmt.Sprintf("judged harmless %d, not judged %d, new %d", count[Harmless], count[NotJudged], r.created)
}
