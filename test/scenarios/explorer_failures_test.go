package scenarios

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/steady/steady/internal/sandbox/localaws"
	"github.com/steady/steady/internal/sandbox/toolchain"
	"github.com/steady/steady/internal/testkit/edits"
)

// A mishap is a case, and what befalls it.
type mishap struct {
	edits.Case
	what string
}

const mishapSample, mishapBatch, patience = 6, 12, 30 * time.Second

// choose returns the cases that STEADY_EDITS matches. Without that it returns a sample, and the source of further choices.
func choose(t *testing.T, cases []edits.Case) (chosen []mishap, random *rand.Rand) {
	t.Parallel()
	tools, pattern := toolchain.Require(t), os.Getenv("STEADY_EDITS")
	for _, c := range cases {
		if (!c.Provider6 || tools.Pair.HasProvider6()) && regexp.MustCompile(pattern).MatchString(t.Name()+" "+c.String()) {
			chosen = append(chosen, mishap{Case: c})
		}
	}
	if pattern != "" {
		return chosen, nil
	}
	random = rand.New(rand.NewPCG(sampleSeed(t, tools.Root()), uint64(len(t.Name()))))
	chosen = slices.DeleteFunc(chosen, func(m mishap) bool { return m.Expect().Stops != edits.Never })
	random.Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
	return chosen[:mishapSample], random
}

// inBatches tries mishaps side by side, where fits allows, each batch once its first version has been deployed.
func inBatches(t *testing.T, all []mishap, fits func(a, b mishap) bool, first func(version) version, try func(exploration)) {
	var batches [][]mishap
	for _, m := range all {
		at := slices.IndexFunc(batches, func(b []mishap) bool {
			return len(b) < mishapBatch && !slices.ContainsFunc(b, func(other mishap) bool { return !fits(m, other) })
		})
		if at < 0 {
			at, batches = len(batches), append(batches, nil)
		}
		batches[at] = append(batches[at], m)
	}
	t.Logf("%d mishaps", len(all))
	for i, batch := range batches {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			e := exploration{stage: newStage(t), failed: map[string]bool{}, dropped: map[string]bool{}, befalls: map[string]string{}}
			e.Cloud.CutRetries(patience)
			for n, m := range batch {
				v := version{Case: m.Case, id: fmt.Sprintf("c%04dx", n)}
				v.props, _ = m.Props()
				e.batch, e.befalls[v.id] = append(e.batch, v), m.what
			}
			if _, failure := e.deployAll(first); failure != "" {
				t.Fatal(failure)
			}
			try(e)
		})
	}
}

func unedited(v version) version { return v }

func always(_, _ mishap) bool { return true }

// TestExplorerFailsAndUndoesEdits deploys each row's edit without a refresh, undoes it, and destroys the stack. That
// tells which actions the edit calls. Then it has each of those fail, and goes on with the same code, or with the old.
func TestExplorerFailsAndUndoesEdits(t *testing.T) {
	chosen, random := choose(t, edits.OfEachRow())
	var mu sync.Mutex
	called := map[string][]string{} // by case
	undoAll := func(t *testing.T) {
		inBatches(t, chosen, func(a, b mishap) bool { return a.Expect().Stops == b.Expect().Stops }, unedited, func(e exploration) {
			actions := e.undo()
			mu.Lock()
			defer mu.Unlock()
			for _, v := range e.batch {
				called[v.key()] = actions[v.id]
			}
		})
	}
	if random != nil { // a sample does not wait for that, and has a third of all actions fail
		undoAll(t)
		salt := random.Uint64()
		for i := range chosen {
			chosen[i].what = []string{again, undone}[i%2]
		}
		inBatches(t, chosen, always, unedited, func(e exploration) {
			e.failAndGoOn(func(action string) bool {
				hash := fnv.New32a()
				_, _ = fmt.Fprint(hash, salt, action)
				return hash.Sum32()%3 == 0
			})
		})
		return
	}
	t.Run("undo", undoAll)
	var failures []mishap
	for _, m := range chosen {
		for _, action := range called[version{Case: m.Case}.key()] {
			failures = append(failures, mishap{m.Case, action + again}, mishap{m.Case, action + undone})
		}
	}
	slices.SortStableFunc(failures, func(a, b mishap) int { return strings.Compare(a.what, b.what) })
	spares := func(a, b mishap) bool { return !slices.Contains(called[version{Case: b.Case}.key()], failing(a.what)) }
	fits := func(a, b mishap) bool { return failing(a.what) == failing(b.what) || spares(a, b) && spares(b, a) }
	inBatches(t, failures, fits, unedited, func(e exploration) {
		e.failAndGoOn(func(action string) bool {
			return slices.ContainsFunc(e.batch, func(v version) bool { return failing(e.befalls[v.id]) == action })
		})
	})
}

// These follow the action that fails.
const again, undone = " fails, then the same code", " fails, then the old code"

func failing(what string) string {
	action, _, _ := strings.Cut(what, " ")
	return action
}

func (v version) key() string { return fmt.Sprint(v.Case, v.Before) }

// undo returns the actions that each case's edit has called.
func (e exploration) undo() map[string][]string {
	before, owners, since := e.look(), e.owners(), len(e.Cloud.Calls())
	_, failure := e.deployAll(version.edited, "-refresh=false")
	middle, writes, actions := e.look(), e.writes(since), map[string][]string{}
	if e.batch[0].Expect().Stops == edits.Never {
		e.blame("the edit", failure)
		maps.Copy(owners, e.owners())
		actions = e.actionsByCase(writes, owners)
		for _, v := range e.batch {
			if !e.failed[v.id] && !v.Expect().Twice {
				e.judgeOutcome(v.edited(), v.Expect().Loses, before[v.id], middle[v.id], writes)
			}
		}
	}
	ended := e.recover(unedited)
	after := e.look()
	for id, v := range ended {
		e.judgeEnd(*v, before[id], after[id], slices.Concat(v.Expect().Loses, v.Back)...)
		e.judgeUndone(*v, middle[id], after[id])
	}
	e.tearDown(ended)
	return actions
}

// judgeUndone checks that the volumes and addresses which an edit has made go only if the program gives them up.
func (e exploration) judgeUndone(v version, middle, after holdings) {
	for _, thing := range after.lost(middle) {
		givenUp := v.discards != nil || v.edited().props["Disposable"] == true || slices.Contains(v.Row.Loses, thing)
		if (thing == edits.Volume || thing == edits.Address) && !givenUp && !e.failed[v.id] {
			e.fail(v, "undoing it lost %s", thing)
		}
	}
}

// tearDown switches protections off, and destroys the stack as the manual says.
func (e exploration) tearDown(ended map[string]*version) {
	e.recover(func(v version) version {
		v = *ended[v.id]
		if v.props = v.props.With(edits.Props{"Protected": nil}); v.props["StopProtection"] != nil {
			v.props["StopProtection"] = "off"
		}
		return v
	})
	before := e.look()
	e.SynthToDestroy()
	e.blame("the destroy", e.TryDestroy(parallelism))
	after := e.look()
	for _, v := range e.batch {
		left := slices.Collect(maps.Values(after[v.id].things))
		if !e.failed[v.id] && (v.lostRoot(before[v.id], after[v.id]) || slices.Contains(left, edits.Machine)) {
			e.fail(v, "the destroy has left %q", left)
		}
	}
}

// failAndGoOn deploys the edits while some actions fail.
func (e exploration) failAndGoOn(fails func(action string) bool) {
	before, since := e.look(), len(e.Cloud.Calls())
	e.Cloud.FailEach(func(action string) bool { return !readOnly.MatchString(action) && fails(action) })
	e.deployAll(version.edited) // which can pass: the provider only logs that it could not tag a root volume
	e.Cloud.FailEach(nil)
	writes := e.writes(since)
	for _, v := range e.batch {
		action := failing(e.befalls[v.id])
		if action != "" && !slices.ContainsFunc(writes, func(c localaws.Call) bool { return c.Action == action }) {
			e.t.Errorf("%s %s: nothing has called %s, so it has not failed", v.id, v.Case, action)
		}
	}
	middle := e.look()
	ended := e.recover(func(v version) version {
		if strings.HasSuffix(e.befalls[v.id], again) {
			return v.edited()
		}
		return v
	})
	after := e.look()
	for id, v := range ended {
		may := v.Expect().Loses
		if !v.isEdited {
			if slices.Equal(before[id].all(edits.Machine), middle[id].all(edits.Machine)) { // it has come through
				may = slices.DeleteFunc(may, func(thing edits.Thing) bool { return thing == edits.Machine })
			}
			may = append(may, v.Back...)
			e.judgeUndone(*v, middle[id], after[id])
		}
		e.judgeEnd(*v, before[id], after[id], may...)
	}
}

// all returns the ids of the things of a kind, in order.
func (now holdings) all(kind edits.Thing) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(now.things)), func(id string) bool { return now.things[id] != kind })
}

// madeUpID matches the ids and names that AWS and the provider make up.
var madeUpID = regexp.MustCompile(`\b([a-z]+-[0-9a-f]{8,}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})\b`)

// owners returns the case of each such id in the state. One that several have is nobody's.
func (e exploration) owners() map[string]string {
	owners := map[string]string{}
	for address, attributes := range e.values {
		text, _ := json.Marshal(attributes) // it came from JSON
		for _, id := range madeUpID.FindAllString(string(text), -1) {
			if owner, known := owners[id]; known && owner != caseID.FindString(address) {
				owners[id] = ""
			} else {
				owners[id] = caseID.FindString(address)
			}
		}
	}
	return owners
}

func (e exploration) actionsByCase(writes []localaws.Call, owners map[string]string) map[string][]string {
	actions := map[string][]string{}
	for _, call := range writes {
		text, _ := url.QueryUnescape(call.Form)
		text += " " + call.Text
		owner := caseID.FindString(text)
		for _, id := range madeUpID.FindAllString(text, -1) {
			owner = cmp.Or(owner, owners[id])
		}
		if owner == "" {
			e.t.Errorf("no case is known to have called %s, so it is never failed: %s", call.Action, text)
		} else if !slices.Contains(actions[owner], call.Action) {
			actions[owner] = append(actions[owner], call.Action)
		}
	}
	return actions
}
