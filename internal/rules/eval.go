package rules

import (
	"strconv"
	"strings"

	"github.com/steady/steady/internal/rules/expr"
)

// A scope binds one name, such as each or a loop's variable, on top of its parent. Nil is the empty scope.
type scope struct {
	name   string
	value  *value
	parent *scope
}

func (sc *scope) with(name string, v *value) *scope { return &scope{name, v, sc} }

func (sc *scope) find(name string) *value {
	for ; sc != nil; sc = sc.parent {
		if sc.name == name {
			return sc.value
		}
	}
	return nil
}

// eval works an expression out as far as it can be without a plan.
func (s *stack) eval(n *expr.Node, sc *scope) *value {
	switch n.Kind {
	case expr.Null:
		return nothing
	case expr.Literal:
		return newScalar(n.Text)
	case expr.Name:
		if v := sc.find(n.Text); v != nil {
			return v
		}
		return madeFrom().writtenAs("${" + n.Text + "}")
	case expr.Get:
		if path := n.Path(); len(path) <= 3 && path != nil && sc.find(path[0]) == nil {
			if b := s.byAddress[strings.Join(path, ".")]; b != nil {
				return b.reference()
			}
		}
		return get(s.eval(n.Args[0], sc), s.eval(n.Args[1], sc))
	case expr.Conditional:
		switch s.eval(n.Args[0], sc).isTrue() {
		case yes:
			return s.eval(n.Args[1], sc)
		case no:
			return s.eval(n.Args[2], sc)
		}
		return either(s.eval(n.Args[1], sc), s.eval(n.Args[2], sc))
	case expr.For:
		return s.eval(n.Args[0], sc).each(func(source *value) *value { return s.loop(n, source, sc) })
	}

	args := make([]*value, len(n.Args))
	for i, arg := range n.Args {
		args[i] = s.eval(arg, sc)
	}
	switch n.Kind {
	case expr.Template:
		return join(args)
	case expr.Tuple:
		return newList(args)
	case expr.Object:
		v := newObject()
		for i := 0; i < len(args); i += 2 {
			if !args[i].named() {
				return madeFrom(args...)
			}
			v.put(args[i], args[i+1])
		}
		return v
	case expr.Call:
		return call(n.Text, args, n.Expand)
	}
	return madeFrom(args...)
}

// join is the value of a template.
func join(parts []*value) *value {
	joined := newScalar("")
	for _, part := range parts {
		joined = joined.each(func(left *value) *value {
			return part.each(func(right *value) *value {
				v := madeFrom(left, right)
				if !left.named() || !right.named() || len(left.text)+len(right.text) > maxText {
					return v
				}
				if left.kind == scalar && right.kind == scalar {
					v.kind = scalar
				}
				return v.writtenAs(left.text + right.text)
			})
		})
	}
	return joined
}

// get is from[key], which is also from.key.
func get(from, key *value) *value {
	return from.each(func(from *value) *value {
		position, err := strconv.Atoi(key.text)
		numeric := key.kind == scalar && err == nil
		switch {
		case from.shuffled && (numeric || key.kind != scalar):
			// An index that was itself found in the options, as by index(), picks by name.
			v := madeFrom(from, key)
			v.byPosition = v.byPosition || !key.options
			return v
		case from.kind == null:
			return nothing
		case from.kind == list && numeric:
			if position < 0 || position >= len(from.items) {
				return nothing
			}
			return from.items[position]
		case from.kind == object && key.named():
			if i, ok := from.index[key.text]; ok {
				return from.items[i]
			}
			if key.kind == scalar && !from.vague {
				return nothing
			}
		case from.of != nil && from.attribute == "" && key.kind == scalar:
			return from.of.export(key.text)
		case from.kind == unknown && from.typical == nil && key.kind == scalar:
			return unknownAttribute(from, key.text)
		}
		if len(from.items) > maxChoices {
			return madeFrom(from)
		}
		return either(from.elements()...)
	})
}

// unknownAttribute is from.name where nothing is known of from, such as a module or another stack's outputs.
func unknownAttribute(from *value, name string) *value {
	if strings.HasSuffix(name, "domain_validation_options") {
		return unknownOptions()
	}
	v := madeFrom(from)
	v.attribute = name
	if name == "domain_name" {
		v.options = false
	}
	if reference, ok := strings.CutSuffix(from.text, "}"); ok {
		v.writtenAs(reference + "." + name + "}")
	}
	return v
}

// entries returns the keys and elements that a loop over source sees, and whether those are exactly all of them.
func (s *stack) entries(source *value) (keys, items []*value, exact bool) {
	exact = source.kind == null || (source.kind == list || source.kind == object) && len(source.items) <= s.steps
	switch {
	case exact:
		items = source.items
		s.steps -= len(items)
	case source.kind == unknown:
		items = source.elements()
	default:
		items = []*value{madeFrom(source)}
	}
	for i, item := range items {
		key := madeFrom()
		switch {
		case source.set:
			key = item
		case source.shuffled:
			key.byPosition = true
		case exact && source.kind == object:
			key = source.keys[i]
		case exact:
			key = newScalar(strconv.Itoa(i))
		}
		keys = append(keys, key)
	}
	return keys, items, exact
}

func keyAndValue(key, item *value) *value {
	return newObject().put(newScalar("key"), key).put(newScalar("value"), item)
}

// loop is the value of a for expression, a splat or a dynamic block.
func (s *stack) loop(n *expr.Node, source *value, outer *scope) *value {
	if n.Loop.Splat && (source.kind == object || source.of != nil && source.attribute == "") {
		source = newList([]*value{source})
	}
	keyed := len(n.Args) == 4
	keys, items, exact := s.entries(source)
	var names, results []*value
	for i, item := range items {
		sc := outer.with(n.Loop.Key, keys[i]).with(n.Loop.Value, item)
		if n.Loop.Block {
			sc = outer.with(n.Loop.Value, keyAndValue(keys[i], item))
		}
		kept := s.eval(n.Args[2], sc).isTrue()
		if kept == no {
			continue
		}
		exact = exact && kept == yes
		results = append(results, s.eval(n.Args[1], sc))
		if keyed {
			name := s.eval(n.Args[3], sc)
			exact = exact && name.named()
			names = append(names, name)
		}
	}

	var v *value
	switch {
	case !exact && n.Expand:
		v = collectionOf([]*value{collectionOf(results)})
	case !exact:
		v = collectionOf(results)
	case keyed:
		return objectOf(names, results, n.Expand)
	default:
		v = newList(results)
	}
	v.add(names...)
	leavesOne := exact && len(results) == 1 && len(items) > 1
	v.shuffled = source.shuffled && !keyed && !leavesOne && !selects(n.Args[2])
	return v
}

func objectOf(keys, items []*value, grouped bool) *value {
	groups := map[string][]*value{}
	for i, key := range keys {
		groups[key.text] = append(groups[key.text], items[i])
	}
	v := newObject()
	for _, key := range keys {
		if _, done := v.index[key.text]; done {
			continue
		}
		if group := groups[key.text]; grouped {
			v.put(key, newList(group))
		} else {
			v.put(key, group[0])
		}
	}
	return v
}

// selects reports whether a loop's condition picks an element by comparing it, so that the first of those that pass
// is the same whatever their order.
func selects(condition *expr.Node) (found bool) {
	condition.Walk(func(n *expr.Node) bool {
		if n.Kind == expr.Call && (n.Text == "==" || n.Text == "contains") {
			found = true
		}
		return n.Kind != expr.Call || n.Text != "!"
	})
	return found
}
