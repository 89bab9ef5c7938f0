package review

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/steady/steady/internal/terraform/address"
	"github.com/steady/steady/internal/terraform/planjson"
)

// Stack is one plan, and what else is known of its stack.
type Stack struct {
	Name string
	// Plan is nil if there is none. One without changes still tells what its certificates need.
	Plan *planjson.Plan
	// Config and OldConfig are the stack's cdk.tf.json after and before the edit, where known. They give the paths of
	// constructs.
	Config, OldConfig []byte
	// Findings are the caller's own. Their Stack is filled in, and so is an empty Path.
	Findings []Finding
}

// judge reviews one stack. What it needs of other resources is in maps, so that its time is linear in the plan's size.
type judge struct {
	Stack
	report       *Report
	certificates *certificates
	trusting     func() map[pairName][]string

	current  map[string]*change // by address, without deposed objects
	existing map[object]*change // those that exist before the apply, or are imported
	states   map[string]*change // each aws_ec2_instance_state, by its machine's id
	made     map[string]bool    // the types of which the plan makes a new object

	topModules map[string]address.Call        // by the address of a module, as far as they have been asked for
	indexes    map[reflect.Type]any           // see once
	last       struct{ address, path string } // of a finding: a resource often has several, and a path takes some finding
}

// once returns the index that find makes, and makes it only when a finding first needs it. An index is kept by its
// type, so each has a type of its own.
func once[T any](j *judge, find func() T) T {
	key := reflect.TypeFor[T]()
	if j.indexes[key] == nil {
		j.indexes[key] = find()
	}
	return j.indexes[key].(T)
}

type object struct{ kind, id string }

func (j *judge) note(text string) {
	if j.Name != "" {
		text = j.Name + ": " + text
	}
	j.report.Notes = append(j.report.Notes, text)
}

// users has, by the id of each object that goes, a resource that stays and has it in use.
type users map[string]user

type user struct {
	address string
	keeps   bool // after the apply too
}

// usedAs returns what the users of an object name it by.
func usedAs(c *change) string {
	if c.Type == "aws_wafv2_web_acl" {
		return c.At("arn").Was()
	}
	return c.At("id").Was()
}

func (j *judge) users() users { return once(j, j.findUsers) }

func (j *judge) findUsers() users {
	found := users{}
	for _, c := range j.Plan.Changes {
		if id := usedAs(c); usable[c.Type] && c.Destroys() && id != "" {
			found[id] = user{}
		}
	}
	for _, c := range j.Plan.Changes {
		if !holders[c.Type] || !c.Stays() {
			continue
		}
		for _, side := range []struct {
			value any
			keeps bool
		}{{c.Before, false}, {c.After, true}} {
			leaves(side.value, func(leaf any) {
				if known, goes := found[text(leaf)]; goes && !known.keeps {
					found[text(leaf)] = user{c.Address, side.keeps}
				}
			})
		}
	}
	return found
}

func (j *judge) dependedOn(c, on *change) bool {
	return slices.Contains(once(j, j.Plan.Dependencies)[c.Address], blockOf(cmp.Or(on.Previous, on.Address)))
}

// exists reports whether an argument is unknown, but names nothing new: as a rule it is a lookup that has to wait for
// the apply, and then finds what it found before.
func (j *judge) exists(c *change, name string) bool {
	return !c.At(name).Known() && named[name] != "" && !j.made[named[name]]
}
