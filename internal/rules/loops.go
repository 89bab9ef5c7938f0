package rules

import (
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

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
func (s *stack) loop(e *hclsyntax.ForExpr, source *value, outer *scope, dynamic bool) *value {
	keyed := e.KeyExpr != nil
	keys, items, exact := s.entries(source)
	var names, results []*value
	for i, item := range items {
		if i > 0 && s.steps <= 0 {
			return s.loop(e, source.blurred(), outer, dynamic)
		}
		sc := outer.with(e.KeyVar, keys[i]).with(e.ValVar, item)
		if dynamic {
			sc = outer.with(e.ValVar, keyAndValue(keys[i], item))
		}
		kept := yes
		if e.CondExpr != nil {
			kept = s.eval(e.CondExpr, sc).isTrue()
		}
		if kept == no {
			continue
		}
		exact = exact && kept == yes
		results = append(results, s.eval(e.ValExpr, sc))
		if keyed {
			name := s.eval(e.KeyExpr, sc)
			exact = exact && name.named()
			names = append(names, name)
		}
	}

	var v *value
	switch {
	case !exact && e.Group:
		v = collectionOf([]*value{collectionOf(results)})
	case !exact:
		v = collectionOf(results)
	case keyed:
		return objectOf(names, results, e.Group)
	default:
		v = newList(results)
	}
	v.add(names...)
	leavesOne := exact && len(results) == 1 && len(items) > 1
	v.shuffled = source.shuffled && !keyed && !leavesOne && !selects(e.CondExpr)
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
func selects(condition hclsyntax.Expression) (found bool) {
	negatedUntil := 0 // the end of the last negation
	walk(condition, func(n hclsyntax.Node) {
		if n.Range().Start.Byte < negatedUntil {
			return
		}
		switch n := n.(type) {
		case *hclsyntax.UnaryOpExpr:
			negatedUntil = n.SrcRange.End.Byte
		case *hclsyntax.BinaryOpExpr:
			found = found || n.Op == hclsyntax.OpEqual
		case *hclsyntax.FunctionCallExpr:
			found = found || n.Name == "contains"
		}
	})
	return found
}
