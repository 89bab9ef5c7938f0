package scenarios

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/steady/steady/internal/terraform"
	"github.com/steady/steady/internal/terraform/address"
	"github.com/steady/steady/internal/testkit/edits"
	"github.com/steady/steady/test/internal/scenario"
)

// TestExplorerChangesSettingsByHand deploys each edit, and then puts the old state back, so that Terraform finds the
// change made behind its back. Once the old code has settled, it does the same the other way round.
func TestExplorerChangesSettingsByHand(t *testing.T) {
	chosen, _ := choose(t, edits.Settings())
	inBatches(t, chosen, always, unedited, func(e exploration) {
		before, states := e.look(), []string{e.StateFile()}
		changes, failure := e.deployAll(version.edited)
		e.blame("the edit", failure)
		states = append(states, e.StateFile())
		for i, pick := range []func(version) version{unedited, version.edited} {
			e.SetStateFile(states[i])
			ended := e.recover(pick)
			after := e.look()
			for id, v := range ended {
				// What was added by hand, or is not stated, is not the old code's to take away.
				added := v.Edit["StopProtection"] != nil && v.props["StopProtection"] == nil || slices.ContainsFunc(changesOf(*v, changes).With(terraform.Create), func(c terraform.Change) bool {
					return !stateOnly.MatchString(c.Address)
				})
				// An association is replaced by each edit, so the other one is somebody else's in both directions.
				second := slices.ContainsFunc(changesOf(*v, changes).With(terraform.Replace), func(c terraform.Change) bool {
					return strings.HasPrefix(c.Address, "aws_ssm_association.")
				})
				unseen := v.Edit["Provider"] == "@tagged" // the provider, of a root volume's default tag
				if !unseen && !second && (!added || v.isEdited) {
					e.judgeEnd(*v, before[id], after[id], v.Back...)
				} else if lost := after[id].lost(before[id]); len(lost) > 0 && !e.failed[id] {
					e.fail(*v, "it lost %q", lost)
				}
			}
		}
	})
}

const deleted, replaced = "deleted ", "replaced "

// TestExplorerDeletesAndReplacesResources deletes each resource behind Terraform's back, and passes each to -replace.
func TestExplorerDeletesAndReplacesResources(t *testing.T) {
	chosen, random := choose(t, edits.Wholes())
	var all []mishap
	if random != nil {
		for i, m := range chosen {
			all = append(all, mishap{m.Case, fmt.Sprint([]string{deleted, replaced}[i%2], random.IntN(1000))})
		}
	} else {
		var mu sync.Mutex
		t.Run("count", func(t *testing.T) {
			inBatches(t, chosen, always, version.edited, func(e exploration) {
				mu.Lock()
				defer mu.Unlock()
				for _, v := range e.batch {
					for _, what := range []string{deleted, replaced} {
						for i := range e.resourcesOf(v, what) {
							all = append(all, mishap{v.Case, fmt.Sprint(what, i)})
						}
					}
				}
			})
		})
	}
	inBatches(t, all, always, version.edited, func(e exploration) {
		var gone []string
		flags := map[string]string{}
		for _, v := range e.batch {
			what, number, _ := strings.Cut(e.befalls[v.id], " ")
			resources := e.resourcesOf(v, what+" ")
			at := resources[done(strconv.Atoi(number))%len(resources)]
			if e.befalls[v.id] = what + " " + at; what+" " == deleted {
				gone = append(gone, at)
			} else {
				flags[v.id] = at
			}
		}
		e.deleteByHand(gone)
		before := e.look()
		ended := e.recover(func(v version) version {
			if v = v.edited(); flags[v.id] != "" {
				v.flags = []string{"-replace=" + flags[v.id]}
			}
			return v
		})
		after := e.look()
		for id, v := range ended {
			e.judgeEnd(*v, before[id], after[id], goesWith(strings.Fields(e.befalls[id])[1])...)
		}
	})
}

// released are the types of which a new one is a release of a group's machines.
var released = []string{
	"aws_launch_template", "aws_iam_role", "aws_iam_instance_profile", "aws_lb", "aws_lb_target_group", "aws_security_group",
}

// goesWith returns what a user gives up by deleting or replacing an address. A terraform_data may stand for any resource
// but a disk or an address.
func goesWith(at string) []edits.Thing {
	if kind := address.Of(at).Type; kind != "terraform_data" {
		if slices.Contains(released, kind) {
			return []edits.Thing{thingsByType[kind], edits.Machines}
		}
		return []edits.Thing{thingsByType[kind]}
	}
	return slices.DeleteFunc(slices.Collect(maps.Values(thingsByType)), func(thing edits.Thing) bool {
		return thing == edits.Volume || thing == edits.Address
	})
}

// resourcesOf returns a case's instances of resources, in order. Those that only the state has cannot be deleted.
func (e exploration) resourcesOf(v version, what string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(e.Resources())), func(at string) bool {
		return !strings.Contains(address.Of(at).Name, v.id) || strings.HasPrefix(at, "data.") || strings.HasSuffix(at, "_consumer") ||
			what == deleted && stateOnly.MatchString(strings.Replace(at, "x_pair", "x", 1)) ||
			what == deleted && isSite(v) && slices.Contains(inUse, address.Of(at).Type)
	})
}

// inUse are the parts of a site that AWS refuses to delete.
var inUse = []string{"aws_security_group", "aws_acm_certificate", "aws_lb_target_group"}

// ties are the types that the console takes away with what they refer to.
var ties = []string{
	"aws_volume_attachment", "aws_eip_association", "aws_iam_role_policy_attachment", "aws_iam_role_policy", "aws_iam_instance_profile",
}

// deleteByHand has another stack destroy some resources, from a copy of the state that has nothing else.
func (e exploration) deleteByHand(addresses []string) {
	var state map[string]any
	e.Check(json.Unmarshal([]byte(e.StateFile()), &state))
	var ids []any
	for values, i := e.Resources(), 0; i < len(addresses); i++ {
		ids = append(ids, values[addresses[i]]["id"])
	}
	var copies []any
	for _, block := range state["resources"].([]any) {
		block := block.(map[string]any)
		at := fmt.Sprint(block["type"], ".", block["name"])
		instances := slices.DeleteFunc(block["instances"].([]any), func(instance any) bool {
			fields, own := instance.(map[string]any), at
			if key, ok := fields["index_key"].(string); ok {
				own = fmt.Sprintf("%s[%q]", at, key)
			}
			tied := slices.Contains(ties, block["type"].(string)) && slices.ContainsFunc(
				slices.Collect(maps.Values(fields["attributes"].(map[string]any))),
				func(value any) bool { text, ok := value.(string); return ok && slices.Contains(ids, any(text)) })
			return block["mode"] == "data" || !tied && !slices.Contains(addresses, own)
		})
		if block["instances"] = instances; len(instances) > 0 {
			copies = append(copies, block)
		}
	}
	state["resources"], state["check_results"] = copies, nil
	console := e.Stack("console")
	console.Write(scenario.Files{"main.tf": `provider "aws" {}`})
	console.SetStateFile(string(done(json.Marshal(state))))
	console.Apply(parallelism)
}
