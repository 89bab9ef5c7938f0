package scenarios

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/internal/edits"
	"github.com/steady/steady/internal/sandbox/localaws"
	"github.com/steady/steady/internal/sandbox/terraform"
	"github.com/steady/steady/internal/sandbox/toolchain"
)

const sampleSize, batchSize = 40, 24

// TestExplorer tries a sample of the table's cases, or all whose id and name match STEADY_EDITS.
func TestExplorer(t *testing.T) {
	t.Parallel()
	provider6, pattern := toolchain.Require(t).Pair.HasProvider6(), os.Getenv("STEADY_EDITS")
	chosen := regexp.MustCompile(pattern)
	var all []version
	for i, c := range edits.Cases() {
		if id := fmt.Sprintf("c%04dx", i); (provider6 || !c.Provider6) && chosen.MatchString(id+" "+c.String()) {
			before, _ := c.Props()
			all = append(all, version{Case: c, id: id, props: before})
		}
	}
	if pattern == "" {
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		all = all[:sampleSize]
	}
	if t.Logf("%d cases", len(all)); len(all) == 0 {
		t.Fatalf("no case matches %q", pattern)
	}

	// One refusal stops a whole plan, so the cases of a batch are all expected to stop at the same point.
	var batches [][]version
	for _, v := range all {
		fits := slices.IndexFunc(batches, func(b []version) bool {
			return len(b) < batchSize && b[0].Expect().Stops == v.Expect().Stops &&
				!slices.ContainsFunc(b, func(other version) bool { return expand(other.id, "%") == expand(v.id, "%") })
		})
		if fits < 0 {
			fits, batches = len(batches), append(batches, nil)
		}
		batches[fits] = append(batches[fits], v)
	}
	for _, batch := range batches {
		t.Run(batch[0].id, func(t *testing.T) { explore(newStage(t), batch) })
	}
}

func (v version) edited() version {
	_, v.props = v.Props()
	return v
}

// exploration is a batch of cases on one stage.
type exploration struct {
	*stage
	batch  []version // as they are before the edit
	failed map[string]bool
}

func (e exploration) fail(v version, format string, args ...any) {
	e.t.Helper()
	e.t.Errorf("FOUND %s %s\n%s", v.id, v.Case, fmt.Sprintf(format, args...))
	if !e.failed[v.id] {
		e.t.Logf("To repeat it, add this to the package:\n%s", program(v, v.edited()))
	}
	e.failed[v.id] = true
}

// deployAll deploys a version of each case. One that has failed stays as it was at first.
func (e exploration) deployAll(pick func(version) version) (terraform.Changes, string) {
	return e.deploy(func(cdktf.TerraformStack) {
		for _, v := range e.batch {
			if !e.failed[v.id] {
				v = pick(v)
			}
			v.declare(e.stage)
		}
	})
}

// blame reports the cases that errors name, and ends the batch if they name no new one.
func (e exploration) blame(what, failure string) {
	e.t.Helper()
	before := len(e.failed)
	for _, v := range e.batch {
		if at := strings.Index(failure, v.id); at >= 0 && !e.failed[v.id] {
			e.fail(v, "%s failed: %.700s", what, failure[strings.LastIndex(failure[:at], "\n")+1:])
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

func explore(x *stage, batch []version) {
	e := exploration{x, batch, map[string]bool{}}
	for _, v := range batch {
		x.needs(v.id, v.managesSeeds(), seedsOf(v.Case)...)
	}
	if _, failure := e.deployAll(func(v version) version { return v }); failure != "" {
		e.blame("the first deploy", failure)
		return
	}
	before, since := x.look(), len(x.Cloud.Calls())
	changes, failure := e.deployAll(version.edited)
	if batch[0].Expect().Stops != edits.Never {
		e.judgeStop(before, failure, e.writes(since))
		return
	}
	for failure != "" && len(e.writes(since)) == 0 {
		e.blame("the plan", failure)
		changes, failure = e.deployAll(version.edited)
	}
	e.blame("the apply", failure)
	after, writes := x.look(), e.writes(since)
	for _, v := range batch {
		if !e.failed[v.id] {
			e.judge(v, before[v.id], after[v.id], changesOf(v, changes), writes)
		}
	}
	if failure != "" {
		return
	}
	if slices.ContainsFunc(batch, func(v version) bool { return v.Expect().Twice }) {
		again := x.Apply(parallelism)
		for _, v := range batch {
			if own := changesOf(v, again); len(own) > 0 && (!v.Expect().Twice || len(own.Destructive()) > 0) {
				e.fail(v, "the plan after the edit is not empty:\n%s", own)
			}
		}
	}
	e.wantSettled("the edit")
}

// called reports whether one of the calls is of an action, and names a thing of some kind that a case had.
func called(calls []localaws.Call, action string, had holdings, kind edits.Thing) bool {
	for id, thing := range had.things {
		if thing == kind && slices.ContainsFunc(calls, func(c localaws.Call) bool {
			return c.Action == action && strings.Contains(c.Form, id)
		}) {
			return true
		}
	}
	return false
}

// stateOnly matches the changes that only the state sees.
var stateOnly = regexp.MustCompile(`^(terraform_data|data|aws_ec2_instance_state|aws_acm_certificate_validation)\.`)

// judge compares a deploy that has worked with the table.
func (e exploration) judge(v version, before, after holdings, planned terraform.Changes, writes []localaws.Call) {
	want, lost := v.Expect(), after.lost(before)
	if called(writes, "DetachRolePolicy", before, edits.Role) && !slices.Contains(lost, edits.Role) {
		lost = slices.Sorted(slices.Values(append(lost, edits.Policy)))
	}
	if !slices.Equal(lost, want.Loses) {
		e.fail(v, "it lost %q, and the table says %q; the plan was\n%s", lost, want.Loses, planned)
	}
	if got, want := slices.Sorted(slices.Values(after.facts)), v.edited().facts(); !slices.Equal(got, want) {
		e.fail(v, "the local AWS has %q, and the props say %q", got, want)
	}
	for _, gap := range e.Cloud.Gaps() {
		if strings.Contains(gap.Domain, v.id) && !slices.Contains(want.Loses, edits.Record) {
			e.fail(v, "a record was missing: %+v", gap)
		}
	}

	stopped := called(writes, "StopInstances", before, edits.Machine) && v.edited().props["State"] != "stopped"
	mayStop := v.Row.Effect == edits.Restarts || v.Besides.Effect == edits.Restarts ||
		slices.Contains(lost, edits.Machine) || slices.Contains(lost, edits.Volume)
	if stopped && !mayStop || !stopped && want.Effect == edits.Restarts {
		e.fail(v, "it restarted: %t, and the table says otherwise; the plan was\n%s", stopped, planned)
	}

	// A value that is unknown plans an update, which then changes nothing.
	inAWS := slices.DeleteFunc(planned.With(terraform.Create, terraform.Update, terraform.Replace, terraform.Delete), func(c terraform.Change) bool {
		unknown := v.Wiring == edits.Lookup || v.Wiring == edits.Managed
		return stateOnly.MatchString(c.Address) || unknown && want.Effect == edits.Nothing && c.Action == terraform.Update
	})
	if (len(inAWS) == 0) != (want.Effect == edits.Nothing) && v.Edit["State"] == nil {
		e.fail(v, "the table says otherwise than the plan:\n%s", planned)
	}
}

// judgeStop checks a batch whose deploy must stop, and then takes each case's next step.
func (e exploration) judgeStop(before map[string]holdings, failure string, writes []localaws.Call) {
	after := e.look()
	for _, v := range e.batch {
		if !strings.Contains(failure, v.id) {
			e.fail(v, "it was not refused; the deploy ended in %.300q", failure)
		}
		// A second edit may have been made by the time that an apply stops.
		lost := slices.DeleteFunc(after[v.id].lost(before[v.id]), func(t edits.Thing) bool { return slices.Contains(v.Besides.Loses, t) })
		if len(lost) > 0 {
			e.fail(v, "the deploy that stopped lost %q", lost)
		}
		if was, is := before[v.id].facts, after[v.id].facts; slices.Contains(was, "a t3.micro that is running") && !slices.ContainsFunc(is, func(f string) bool { return strings.HasSuffix(f, "running") }) {
			e.fail(v, "the deploy that stopped left %q", is)
		}
	}
	if e.batch[0].Expect().Stops == edits.AtPlan && len(writes) > 0 {
		e.t.Errorf("the refusal came after %d calls that write, first %s", len(writes), writes[0].Action)
	}
	if len(e.failed) > 0 {
		return
	}
	for step := range 2 {
		_, failure := e.deployAll(func(v version) version { return v.next(step) })
		if e.blame(fmt.Sprint("step ", step+1, " after the refusal"), failure); failure != "" {
			return
		}
	}
	e.wantSettled("the next steps")
}

// next returns a step of the way on from a deploy that stopped.
func (v version) next(step int) version {
	edit := v.Edit
	// What else was in the deploy may have been done, so it stays.
	v.Edit = nil
	undone := v.edited()
	v.Edit = edit
	switch v = v.edited(); v.Expect().Next {
	case edits.Again:
		return v
	case edits.WriteOut:
		v.writtenOut = v.Edit
		return v
	case edits.ViaFirst:
		v.props, undone.props = v.props.With(v.Via), undone.props.With(v.Via)
	case edits.PlainUserFirst:
		v.User, undone.User = edits.Plain, edits.Plain
	default:
		return undone
	}
	return []version{undone, v}[step]
}
