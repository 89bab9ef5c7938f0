package expr

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// operators are the names under which operators are called.
var operators = map[*hclsyntax.Operation]string{
	hclsyntax.OpLogicalOr: "||", hclsyntax.OpLogicalAnd: "&&", hclsyntax.OpLogicalNot: "!",
	hclsyntax.OpEqual: "==", hclsyntax.OpNotEqual: "!=",
	hclsyntax.OpLessThan: "<", hclsyntax.OpLessThanOrEqual: "<=",
	hclsyntax.OpGreaterThan: ">", hclsyntax.OpGreaterThanOrEqual: ">=",
	hclsyntax.OpAdd: "+", hclsyntax.OpSubtract: "-", hclsyntax.OpNegate: "-",
	hclsyntax.OpMultiply: "*", hclsyntax.OpDivide: "/", hclsyntax.OpModulo: "%",
}

// splatItem is the variable of the loop that a splat stands for. No expression can name it.
const splatItem = "*"

// Parse reads a string of Terraform's JSON syntax, text with ${...} in it, with the parser that Terraform uses.
func Parse(text string) *Node {
	if !strings.Contains(text, "${") && !strings.Contains(text, "%{") {
		return literal(text)
	}
	if !safeToParse(text) {
		return &Node{}
	}
	parsed, diagnostics := hclsyntax.ParseTemplate([]byte(text), "", hcl.InitialPos)
	if diagnostics.HasErrors() {
		return &Node{}
	}
	return source(text).convert(parsed)
}

// A source is the text that was parsed.
type source string

func (s source) convert(e hclsyntax.Expression) *Node {
	switch e := e.(type) {
	case nil: // the condition of a loop that has none
		return literal("true")
	case *hclsyntax.LiteralValueExpr:
		return constant(e.Val)
	case *hclsyntax.ParenthesesExpr:
		return s.convert(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return s.convert(e.Wrapped)
	case *hclsyntax.TemplateExpr:
		if len(e.Parts) == 0 {
			return literal("")
		} else if len(e.Parts) == 1 {
			return s.convert(e.Parts[0])
		}
		return s.node(Node{Kind: Template}, e.Parts...)
	case *hclsyntax.TemplateJoinExpr: // %{ for }
		loop := e.Tuple.(*hclsyntax.ForExpr)
		return s.node(Node{Kind: Opaque}, loop.CollExpr, loop.ValExpr)
	case *hclsyntax.ConditionalExpr:
		kind := Conditional
		if s[e.SrcRange.Start.Byte] == '%' { // %{ if }
			kind = Opaque
		}
		return s.node(Node{Kind: kind}, e.Condition, e.TrueResult, e.FalseResult)
	case *hclsyntax.ScopeTraversalExpr:
		return traverse(&Node{Kind: Name, Text: e.Traversal.RootName()}, e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return traverse(s.convert(e.Source), e.Traversal)
	case *hclsyntax.IndexExpr:
		return s.node(Node{Kind: Get}, e.Collection, e.Key)
	case *hclsyntax.FunctionCallExpr:
		return s.node(Node{Kind: Call, Text: e.Name, Expand: e.ExpandFinal}, e.Args...)
	case *hclsyntax.UnaryOpExpr:
		return s.node(Node{Kind: Call, Text: operators[e.Op]}, e.Val)
	case *hclsyntax.BinaryOpExpr:
		return s.node(Node{Kind: Call, Text: operators[e.Op]}, e.LHS, e.RHS)
	case *hclsyntax.TupleConsExpr:
		return s.node(Node{Kind: Tuple}, e.Exprs...)
	case *hclsyntax.ObjectConsExpr:
		n := &Node{Kind: Object}
		for _, item := range e.Items {
			n.Args = append(n.Args, s.convert(item.KeyExpr), s.convert(item.ValueExpr))
		}
		return n
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e); name != "" {
			return literal(name)
		}
		return s.convert(e.Wrapped)
	case *hclsyntax.ForExpr:
		args := []hclsyntax.Expression{e.CollExpr, e.ValExpr, e.CondExpr}
		if e.KeyExpr != nil {
			args = append(args, e.KeyExpr)
		}
		return s.node(Node{Kind: For, Loop: &Loop{Key: e.KeyVar, Value: e.ValVar}, Expand: e.Group}, args...)
	case *hclsyntax.SplatExpr:
		return s.node(Node{Kind: For, Loop: &Loop{Value: splatItem, Splat: true}}, e.Source, e.Each, nil)
	case *hclsyntax.AnonSymbolExpr:
		return &Node{Kind: Name, Text: splatItem}
	}
	return &Node{}
}

// node returns n with the given arguments.
func (s source) node(n Node, args ...hclsyntax.Expression) *Node {
	for _, arg := range args {
		n.Args = append(n.Args, s.convert(arg))
	}
	return &n
}

func traverse(n *Node, steps hcl.Traversal) *Node {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			n = &Node{Kind: Get, Args: []*Node{n, literal(step.Name)}}
		case hcl.TraverseIndex:
			n = &Node{Kind: Get, Args: []*Node{n, constant(step.Key)}}
		}
	}
	return n
}

func constant(v cty.Value) *Node {
	switch v.Type() {
	case cty.String:
		return literal(v.AsString())
	case cty.Bool:
		return literal(strconv.FormatBool(v.True()))
	case cty.Number:
		number, _ := v.AsBigFloat().Float64() // written out in full, 1e999999999 would fill the memory
		return FromJSON(number)
	}
	return &Node{Kind: Null}
}
