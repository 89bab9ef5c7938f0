// Package expr reads the expressions in Terraform's JSON syntax. It keeps the structure that the guard's rules ask
// about and checks nothing: what it cannot read becomes an Opaque node, and Terraform is left to complain.
package expr

import (
	"maps"
	"slices"
	"strconv"
)

// Kind is the form of a Node.
type Kind int

// The forms of a Node, with what its fields hold.
const (
	Opaque      Kind = iota // a value made from Args in a way that is not kept
	Null                    // null
	Literal                 // Text: a string, a number or a boolean
	Name                    // Text: the first name of a reference
	Template                // Args, joined
	Get                     // Args[0][Args[1]], or Args[0].name with the name as a Literal
	Call                    // Text(Args...), where an operator counts as a function
	Conditional             // Args[0] ? Args[1] : Args[2]
	Tuple                   // [Args...]
	Object                  // Args are keys and values in turn
	For                     // Loop over Args[0], giving Args[1], if Args[2], keyed by Args[3] if there is one
)

// Node is an expression.
type Node struct {
	Kind Kind
	Text string
	Args []*Node
	Loop *Loop
	// Expand is set on a Call whose last argument is followed by "...", and on a For that groups by key.
	Expand bool
}

// Loop names the variables of a For. A splat and a dynamic block are loops too.
type Loop struct {
	Key, Value string
	// Splat is set when a value that is not a list counts as a list of one.
	Splat bool
	// Block is set for a dynamic block, whose Value is an object of key and value.
	Block bool
}

// Walk calls visit for n and, while visit returns true, for the nodes below it.
func (n *Node) Walk(visit func(*Node) bool) {
	if visit(n) {
		for _, arg := range n.Args {
			arg.Walk(visit)
		}
	}
}

// Path returns the steps of a reference such as var.keys["a"], or nil if n is anything else.
func (n *Node) Path() []string {
	switch {
	case n.Kind == Name:
		return []string{n.Text}
	case n.Kind == Get && n.Args[1].Kind == Literal:
		if path := n.Args[0].Path(); path != nil {
			return append(path, n.Args[1].Text)
		}
	}
	return nil
}

// FromJSON returns the expression that a decoded JSON value stands for.
func FromJSON(v any) *Node {
	switch v := v.(type) {
	case nil:
		return &Node{Kind: Null}
	case string:
		return Parse(v)
	case bool:
		return literal(strconv.FormatBool(v))
	case float64:
		return literal(strconv.FormatFloat(v, 'f', -1, 64))
	case []any:
		n := &Node{Kind: Tuple}
		for _, item := range v {
			n.Args = append(n.Args, FromJSON(item))
		}
		return n
	case map[string]any:
		n, body := &Node{Kind: Object}, Body(v)
		for _, key := range slices.Sorted(maps.Keys(body)) {
			n.Args = append(n.Args, Parse(key), body[key])
		}
		return n
	}
	return &Node{}
}

// Body returns the arguments and nested blocks of a block by name. A dynamic block is a For under the name of the
// blocks that it makes.
func Body(block map[string]any) map[string]*Node {
	body := make(map[string]*Node, len(block))
	for key, v := range block {
		if key != "//" && key != "dynamic" {
			body[key] = FromJSON(v)
		}
	}
	for _, dynamic := range Objects(block["dynamic"]) {
		for name, specs := range dynamic {
			for _, spec := range Objects(specs) {
				iterator, named := spec["iterator"].(string)
				if !named {
					iterator = name
				}
				loop := &Node{Kind: For, Loop: &Loop{Value: iterator, Block: true},
					Args: []*Node{FromJSON(spec["for_each"]), FromJSON(spec["content"]), literal("true")}}
				if others := body[name]; others != nil {
					loop = &Node{Kind: Tuple, Args: []*Node{others, loop}}
				}
				body[name] = loop
			}
		}
	}
	return body
}

// Objects returns the objects in v: JSON syntax takes one object or a list of them wherever it takes a block.
func Objects(v any) []map[string]any {
	switch v := v.(type) {
	case map[string]any:
		return []map[string]any{v}
	case []any:
		var all []map[string]any
		for _, item := range v {
			all = append(all, Objects(item)...)
		}
		return all
	}
	return nil
}

func literal(text string) *Node { return &Node{Kind: Literal, Text: text} }
