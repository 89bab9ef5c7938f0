package main

import (
	"fmt"
	"strings"
)

// row is one line of the table. Its ratios are our figures divided by the other side's.
type row struct{ work, ours, against, theirs, ratios string }

func ratio(of string, ours, theirs float64) string { return fmt.Sprintf("%s %#.3g", of, ours/theirs) }

func compare(work string, ours cost, against string, theirs cost) row {
	ratios := ratio("time", ours.seconds, theirs.seconds) + ", " + ratio("memory", ours.bytes, theirs.bytes)
	return row{work, ours.String(), against, theirs.String(), ratios}
}

// growth compares what a large and a small stack take beyond an empty one.
func growth(work string, large cost, against string, small, empty cost) row {
	r := compare(work, large, against, small)
	r.ratios = ratio("time", large.seconds-empty.seconds, small.seconds-empty.seconds)
	return r
}

func (c cost) String() string { return fmt.Sprintf("%.2f s, %.0f MB", c.seconds, c.bytes/1e6) }

func markdown(rows []row) string {
	var b strings.Builder
	b.WriteString("| work | steady | against | which takes | ratio |\n|---|---|---|---|---|\n")
	for _, r := range rows {
		fmt.Fprintf(&b, "| %s | %s | %s | %s | %s |\n", r.work, r.ours, r.against, r.theirs, r.ratios)
	}
	return b.String()
}
