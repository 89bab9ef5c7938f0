package tf

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
)

// Blocks are the blocks of a stack that belong to no resource.
type Blocks struct {
	Locals   map[string]any
	Moved    map[string]string // new address by old
	Imported map[string]string // id by address
	// Forgotten holds the addresses to drop from state without destroying anything.
	Forgotten map[string]bool
}

// TopLevel is the element that emits a stack's [Blocks]. cdktf's own moves allow one a resource and run
// terraform during the synth, and it has no removed blocks.
type TopLevel struct {
	cdktf.TerraformElement
	collect func() *Blocks
}

// Emit has the stack write the blocks that collect returns. That is called during the synth, more than once.
// Only a stack's first call of Emit counts.
func (s *Stack) Emit(collect func() *Blocks) {
	if s.top == nil {
		s.top = &TopLevel{collect: collect}
		cdktf.NewTerraformElement_Override(s.top, s.Construct, new("@steady"), nil)
	}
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
	// cdktf cannot write a removed block, so each goes between two halves of its locals block.
	for from := range b.Forgotten {
		code := fmt.Sprintf("}\nremoved {\nfrom = %s\nlifecycle {\ndestroy = false\n}\n}\nlocals {", from)
		locals[splice(code)] = map[string]any{"value": true}
	}
	out.Set("locals", locals)
	return map[string]any(out)
}
