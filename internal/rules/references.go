package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steady/steady/internal/rules/expr"
)

// walk visits every node of e, which may be nil, in the order of the source.
func walk(e hclsyntax.Expression, visit func(hclsyntax.Node)) {
	if e != nil {
		_ = hclsyntax.VisitAll(e, func(n hclsyntax.Node) hcl.Diagnostics { visit(n); return nil })
	}
}

// dotted writes a reference such as var.keys["a"] as var.keys.a.
func dotted(steps hcl.Traversal) string {
	names := make([]string, len(steps))
	for i, step := range steps {
		names[i] = keyOf(step).text
	}
	return strings.Join(names, ".")
}

// target returns the block whose address a reference begins with, or nil, and the steps that follow the address.
func (s *stack) target(steps hcl.Traversal) (*block, hcl.Traversal) {
	for n := min(len(steps), 3); n >= 2; n-- {
		if b := s.byAddress[dotted(steps[:n])]; b != nil {
			return b, steps[n:]
		}
	}
	return nil, nil
}

// reference is what the block's address stands for in an expression.
func (b *block) reference() *value {
	if b.value != nil {
		return b.value
	}
	b.value = madeFrom().writtenAs("${" + b.address + "}") // also ends a cycle of references
	if b.typ == "local" {
		b.value = b.meta("value")
	}
	if b.typ == "local" || b.typ == "var" {
		return b.value
	}

	var keys, handles []*value
	exact := true
	for _, in := range b.instances() {
		keys, handles = append(keys, in.key), append(handles, &value{of: in})
		exact = exact && (in.key == nil || in.key.named())
	}
	switch {
	case !exact:
		b.value = collectionOf(handles)
	case b.has("for_each"):
		b.value = objectOf(keys, handles, false)
	case b.has("count"):
		b.value = newList(handles)
	case len(handles) == 1:
		b.value = handles[0]
	}
	return b.value
}

// export is the value of one of the instance's attributes, as others see it.
func (in *instance) export(name string) *value {
	self := madeFrom()
	if in.key == nil {
		self.writtenAs("${" + in.address + "}")
	} else if in.key.named() {
		self.writtenAs("${" + in.address + "[" + in.key.text + "]}")
	}
	v := unknownAttribute(self, name)
	v.of, v.attribute = in, name

	switch in.typ + "." + name {
	case certificate + ".domain_validation_options":
		return in.validationOptions()
	case certificate + ".arn", certificate + ".id":
		v.arns = []*block{in.block}
	case certificate + ".domain_name", "aws_route53_zone.name", "data.aws_route53_zone.name", "aws_instance.instance_type":
		if given := in.argument(name); given.kind != null {
			return given
		}
	}
	v.privateKey = in.typ == "tls_private_key" && strings.HasPrefix(name, "private_key")
	return v
}

// dependencies returns the blocks that b refers to or lists in depends_on.
func (b *block) dependencies() []*block {
	if b.needs != nil {
		return b.needs
	}
	b.needs = []*block{}
	visit := func(n hclsyntax.Node) {
		if reference, ok := n.(*hclsyntax.ScopeTraversalExpr); ok {
			if other, _ := b.stack.target(reference.Traversal); other != nil {
				b.needs = append(b.needs, other)
			}
		}
	}
	for _, n := range b.expressions() {
		walk(n, visit)
	}
	listed, _ := b.raw["depends_on"].([]any)
	for _, address := range listed {
		walk(expr.Parse(fmt.Sprintf("${%v}", address)), visit)
	}
	slices.SortFunc(b.needs, func(x, y *block) int { return strings.Compare(x.address, y.address) })
	b.needs = slices.Compact(b.needs)
	return b.needs
}

// below maps each block that is, or is needed by, one that passes the test to such a one.
func (s *stack) below(test func(*block) bool) map[*block]*block {
	found := map[*block]*block{}
	var queue []*block
	for _, b := range s.blocks {
		if test(b) {
			found[b], queue = b, append(queue, b)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, next := range queue[0].dependencies() {
			if found[next] == nil {
				found[next], queue = found[queue[0]], append(queue, next)
			}
		}
	}
	return found
}

// createdFirstBy returns the resource that makes b create_before_destroy, or nil. Terraform passes the setting from
// a resource to everything that it depends on.
func (b *block) createdFirstBy() *block {
	if b.stack.inherited == nil {
		b.stack.inherited = b.stack.below(func(b *block) bool {
			setting := dig(b.raw, "lifecycle", "create_before_destroy")
			return setting == true || setting == "true"
		})
	}
	return b.stack.inherited[b]
}

// moduleAbove returns a module that depends on b, or nil.
func (b *block) moduleAbove() *block {
	if b.stack.underModule == nil {
		b.stack.underModule = b.stack.below(func(b *block) bool { return b.typ == "module" })
	}
	return b.stack.underModule[b]
}

// inputs returns the references in e, and its calls that begin with a literal, such as file("key.pub").
func inputs(e hclsyntax.Expression) (found []string) {
	walk(e, func(n hclsyntax.Node) {
		if reference, ok := n.(*hclsyntax.ScopeTraversalExpr); ok {
			found = append(found, dotted(reference.Traversal))
		} else if call, ok := n.(*hclsyntax.FunctionCallExpr); ok && len(call.Args) > 0 {
			if text, ok := call.Args[0].(*hclsyntax.TemplateExpr); ok && text.IsStringLiteral() {
				found = append(found, call.Name+"("+constant(text.Parts[0].(*hclsyntax.LiteralValueExpr).Val).text)
			}
		}
	})
	return found
}

// shareInput reports whether two expressions are worked out from something in common.
func shareInput(a, b hclsyntax.Expression) bool {
	others := inputs(b)
	return slices.ContainsFunc(inputs(a), func(input string) bool { return slices.Contains(others, input) })
}

// checked reports whether the configuration has Terraform check an argument that a token hides, with a precondition
// or a variable's validation. The guard then has nothing to add by saying that it cannot tell.
func (b *block) checked(argument string) bool {
	n := b.expressions()[argument]
	for _, precondition := range expr.Objects(dig(b.raw, "lifecycle", "precondition")) {
		if shareInput(n, expr.FromJSON(precondition["condition"])) {
			return true
		}
	}
	return slices.ContainsFunc(inputs(n), func(input string) bool {
		variable := b.stack.byAddress[input]
		return variable != nil && variable.typ == "var" && variable.has("validation")
	})
}
