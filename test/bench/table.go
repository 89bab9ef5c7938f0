package main

import (
	"fmt"
	"strings"
)

// row is one line of the table.
type row struct {
	work, against string
	ours, theirs  string
	ratios        []ratio
}

// ratio is one of our figures divided by the other side's.
type ratio struct {
	of    string
	value float64
	// limit is the most that the target allows. Zero means that there is no target.
	limit float64
}

// limits are the targets for the ratios of a cost.
type limits struct{ time, memory float64 }

func compare(work string, ours cost, against string, theirs cost, most limits) row {
	return row{work, against, ours.String(), theirs.String(), []ratio{
		{"time", ours.seconds / theirs.seconds, most.time},
		{"memory", ours.bytes / theirs.bytes, most.memory},
	}}
}

// growth compares what a large and a small stack take beyond an empty one.
func growth(work string, large cost, against string, small, empty cost, most float64) row {
	r := compare(work, large, against, small, limits{})
	r.ratios = []ratio{{"time", (large.seconds - empty.seconds) / (small.seconds - empty.seconds), most}}
	return r
}

func (c cost) String() string { return fmt.Sprintf("%.2f s, %.0f MB", c.seconds, c.bytes/1e6) }

// met is false for a ratio that noise has made negative, too.
func (r ratio) met() bool { return 0 < r.value && r.value <= r.limit }

func markdown(rows []row) string {
	var b strings.Builder
	b.WriteString("| work | steady | against | which takes | ratio | target | met |\n|---|---|---|---|---|---|---|\n")
	for _, r := range rows {
		var values, targets, verdicts []string
		for _, q := range r.ratios {
			values = append(values, fmt.Sprintf("%s %#.3g", q.of, q.value))
			if q.limit > 0 {
				targets = append(targets, fmt.Sprintf("%s ≤ %.3g", q.of, q.limit))
				verdicts = append(verdicts, map[bool]string{true: "yes", false: "**no**"}[q.met()])
			}
		}
		cells := []string{r.work, r.ours, r.against, r.theirs, strings.Join(values, ", "), strings.Join(targets, ", "), strings.Join(verdicts, ", ")}
		fmt.Fprintf(&b, "| %s |\n", strings.Join(cells, " | "))
	}
	return b.String()
}
