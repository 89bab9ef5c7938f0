package tf

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
)

// Blocks are the blocks of a stack that belong to no resource.
type Blocks struct {
	Locals   map[string]any
	Moved    map[string]string // new address by old
	Imported map[string]string // id by address
	// Forgotten holds the addresses to drop from state without destroying anything.
	Forgotten map[string]bool
	Locks     map[string]Lock // by address
}

// Lock is a terraform_data that has nothing but keys. As part of [Blocks] it costs no call across the jsii bridge.
type Lock struct {
	Keys           []string
	PreventDestroy bool
}

const lockPrefix = "terraform_data."

func (l Lock) forEach() Expr { return Exprf("toset(%s)", l.Keys) }

// TopLevel is the element that emits a stack's [Blocks]. cdktf's own moves allow one a resource and run
// terraform during the synth, and it has no removed blocks.
type TopLevel struct {
	cdktf.TerraformElement
	collect func() *Blocks
}

// Emit has the stack write the blocks that collect returns. That is called during the synth, more than once.
func (s *Stack) Emit(id string, collect func() *Blocks) {
	cdktf.NewTerraformElement_Override(&TopLevel{collect: collect}, s.Construct, &id, nil)
}

// lists returns the moved and import blocks, under their keys in a stack's JSON.
func (b *Blocks) lists(render func(Block) map[string]any) map[string]any {
	var moved, imported []any
	for _, from := range slices.Sorted(maps.Keys(b.Moved)) {
		moved = append(moved, render(Block{"from": Keyword(from), "to": Keyword(b.Moved[from])}))
	}
	for _, to := range slices.Sorted(maps.Keys(b.Imported)) {
		imported = append(imported, render(Block{"id": b.Imported[to], "to": Keyword(to)}))
	}
	out := Block{}
	out.Set("moved", moved)
	out.Set("import", imported)
	return out
}

// ToTerraform is called by cdktf.
func (t *TopLevel) ToTerraform() any {
	b := t.collect()
	out := Block(b.lists(Block.JSON))
	out.Set("locals", Block(b.Locals).JSON())
	var removed []any
	for _, from := range slices.Sorted(maps.Keys(b.Forgotten)) {
		removed = append(removed, map[string]any{"from": from, "lifecycle": map[string]any{"destroy": false}})
	}
	out.Set("removed", removed)
	locks := map[string]any{}
	for address, lock := range b.Locks {
		locks[strings.TrimPrefix(address, lockPrefix)] = map[string]any{
			"for_each": lock.forEach().JSON(), "lifecycle": map[string]any{"prevent_destroy": lock.PreventDestroy},
		}
	}
	if len(locks) > 0 {
		out["resource"] = map[string]any{"terraform_data": locks}
	}
	return map[string]any(out)
}

// ToHclTerraform is called by cdktf.
func (t *TopLevel) ToHclTerraform() any {
	b := t.collect()
	out := Block(b.lists(Block.HCL))
	locals := map[string]any{}
	for name, value := range b.Locals {
		locals[name] = map[string]any{"value": jsonValue(ExprOf(value))}
	}
	// cdktf cannot write a removed block, or several resources for one element. So each goes between two halves
	// of its locals block.
	add := func(format string, args ...any) {
		locals[splice("}\n"+fmt.Sprintf(format, args...)+"\nlocals {")] = map[string]any{"value": true}
	}
	for from := range b.Forgotten {
		add("removed {\nfrom = %s\nlifecycle {\ndestroy = false\n}\n}", from)
	}
	for address, lock := range b.Locks {
		add("resource \"terraform_data\" %q {\nfor_each = %s\nlifecycle {\nprevent_destroy = %t\n}\n}",
			strings.TrimPrefix(address, lockPrefix), lock.forEach(), lock.PreventDestroy)
	}
	out.Set("locals", locals)
	return map[string]any(out)
}
