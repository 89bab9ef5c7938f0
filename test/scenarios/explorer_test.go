package scenarios

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/internal/sandbox/localaws"
	"github.com/steady/steady/internal/sandbox/toolchain"
	"github.com/steady/steady/internal/terraform"
	"github.com/steady/steady/internal/testkit/edits"
)

const sampleSize, batchSize = 40, 12

// TestExplorer tries a sample of the table's cases, or all whose id and name match STEADY_EDITS.
func TestExplorer(t *testing.T) {
	t.Parallel()
	tools, pattern := toolchain.Require(t), os.Getenv("STEADY_EDITS")
	chosen, idOf := regexp.MustCompile(pattern), func(c edits.Case) string { return fmt.Sprintf("c%04dx", c.Number) }
	cases := slices.DeleteFunc(edits.Cases(), func(c edits.Case) bool {
		return c.Provider6 && !tools.Pair.HasProvider6() || !chosen.MatchString(idOf(c)+" "+c.String())
	})
	if pattern == "" {
		cases = edits.Sample(cases, sampleSize, sampleSeed(t, tools.Root()))
	}
	var all []version
	for _, c := range cases {
		before, _ := c.Props()
		all = append(all, version{Case: c, id: idOf(c), props: before})
	}
	if t.Logf("%d cases", len(all)); len(all) == 0 {
		t.Fatalf("no case matches %q", pattern)
	}

	// One refusal stops a whole plan, so the cases of a batch are all expected to stop at the same point.
	var batches [][]version
	for _, v := range all {
		fits := slices.IndexFunc(batches, func(b []version) bool {
			return len(b) < batchSize && b[0].Expect().Stops == v.Expect().Stops &&
				!slices.ContainsFunc(b, func(other version) bool { return other.Number%edits.Slots == v.Number%edits.Slots })
		})
		if fits < 0 {
			fits, batches = len(batches), append(batches, nil)
		}
		batches[fits] = append(batches[fits], v)
	}
	count := &tally{}
	t.Cleanup(func() { count.check(t) })
	for _, batch := range batches {
		t.Run(batch[0].id, func(t *testing.T) { explore(newStage(t), batch, count) })
	}
}

// sampleSeed returns STEADY_EDITS_SEED, or else a hash of the library's source, and has a failure print it.
func sampleSeed(t *testing.T, root string) uint64 {
	const variable = "STEADY_EDITS_SEED"
	seed, err := edits.LibrarySeed(root)
	if given := os.Getenv(variable); given != "" {
		seed, err = strconv.ParseUint(given, 10, 64)
	}
	if err != nil {
		t.Fatalf("the sample has no seed: %v; set %s to a number", err, variable)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("The sample's seed is %d. To run that sample again: %s=%[1]d make test-edits EDITS=", seed, variable)
		}
	})
	return seed
}

func (v version) edited() version {
	_, v.props = v.Props()
	v.isEdited = true
	return v
}

// exploration is a batch of cases on one stage.
type exploration struct {
	*stage
	batch  []version // as they are before the edit
	failed map[string]bool
	// These are for mishaps, whose failures no short program repeats: what befalls each case, and those that have been
	// taken off the stage.
	befalls map[string]string
	dropped map[string]bool
}

func (e exploration) fail(v version, format string, args ...any) {
	e.t.Helper()
	e.t.Errorf("FOUND %s %s %s\n%s", v.id, v.Case, e.befalls[v.id], fmt.Sprintf(format, args...))
	if !e.failed[v.id] && e.befalls == nil {
		e.t.Logf("To repeat it, add this to the package:\n%s", program(v))
	}
	e.failed[v.id] = true
}

// deployAll deploys a version of each case. One that has failed stays as it was at first.
func (e exploration) deployAll(pick func(version) version, flags ...string) (terraform.Changes, string) {
	picked := slices.Clone(e.batch)
	for i, v := range picked {
		if !e.failed[v.id] {
			picked[i] = pick(v)
		}
		managed, names := picked[i].seeds()
		e.needs(v.id, managed, names...)
	}
	if e.befalls != nil {
		defer e.Cloud.CutRetries(patience) // anew, or the watch's calls would count as a provider's that waits in vain
	}
	defer e.watchSites(picked)()
	changes, failure := e.deploy(func(cdktf.TerraformStack) {
		for _, v := range picked {
			if !e.dropped[v.id] {
				v.declare(e.stage)
			}
		}
	}, flags...)
	if strings.Contains(failure, "The instance 'i-") { // the error of a deletion has no address
		for address, values := range e.Resources() {
			if strings.HasPrefix(address, "aws_instance.") {
				failure = strings.ReplaceAll(failure, fmt.Sprintf("'%s'", values["id"]), address)
			}
		}
	}
	return changes, failure
}

// errorsOf returns the parts of a failure that are about a case, on one line.
func errorsOf(v version, failure string) (own string) {
	about := ""
	for line := range strings.Lines(failure) {
		if about = cmp.Or(caseID.FindString(line), about); about == v.id || strings.Contains(line, v.id) {
			own += line
		}
	}
	return strings.Join(strings.Fields(own), " ")
}

// blame reports the cases that errors name, and ends the batch if they name no new one.
func (e exploration) blame(what, failure string) {
	e.t.Helper()
	before := len(e.failed)
	for _, v := range e.batch {
		if own := errorsOf(v, failure); own != "" && !e.failed[v.id] {
			e.fail(v, "%s failed: %.700s", what, own)
		}
	}
	if failure != "" && len(e.failed) == before {
		e.t.Fatalf("%s failed: %s", what, failure)
	}
}

func (e exploration) wantSettled(what string) {
	e.t.Helper()
	changes := e.Plan(parallelism)
	for _, v := range e.batch {
		if own := changesOf(v, changes); len(own) > 0 && !e.failed[v.id] {
			e.fail(v, "the plan after %s is not empty:\n%s", what, own)
		}
	}
}

func changesOf(v version, all terraform.Changes) terraform.Changes {
	return slices.DeleteFunc(slices.Clone(all), func(c terraform.Change) bool { return !strings.Contains(c.Address, v.id) })
}

var readOnly = regexp.MustCompile(`^(Describe|Get|List|GET )`)

// writes returns the calls since a point that change something.
func (e exploration) writes(since int) []localaws.Call {
	return slices.DeleteFunc(e.Cloud.Calls()[since:], func(c localaws.Call) bool { return readOnly.MatchString(c.Action) })
}

func explore(x *stage, batch []version, count *tally) {
	e := exploration{stage: x, batch: batch, failed: map[string]bool{}}
	if _, failure := e.deployAll(func(v version) version { return v }); failure != "" {
		e.blame("the first deploy", failure)
		return
	}
	before, since := x.look(), len(x.Cloud.Calls())
	old := x.code()
	x.beforeApply = func() { e.judgeReview(old, count) }
	changes, failure := e.deployAll(version.edited)
	if batch[0].Expect().Stops != edits.Never {
		e.judgeStop(before, failure, since)
		return
	}
	for failure != "" && len(e.writes(since)) == 0 {
		e.blame("the plan", failure)
		changes, failure = e.deployAll(version.edited)
	}
	e.blame("the apply", failure)
	if failure == "" && slices.ContainsFunc(batch, func(v version) bool { return v.Expect().Twice }) {
		again := x.Apply(parallelism)
		for _, v := range batch {
			if own := changesOf(v, again); len(own) > 0 && !v.Expect().Twice {
				e.fail(v, "the plan after the edit is not empty:\n%s", own)
			}
		}
	}
	after, writes := x.look(), e.writes(since)
	for _, v := range batch {
		if !e.failed[v.id] {
			e.judgeOutcome(v.edited(), v.Expect().Loses, before[v.id], after[v.id], writes)
			e.judgeEffect(v, before[v.id], changesOf(v, changes), writes)
		}
	}
	if failure == "" {
		e.wantSettled("the edit")
	}
}
