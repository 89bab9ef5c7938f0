package isolation

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// An object is a JSON object with its members in order. A map will not do: Terraform reads a repeated
// name as a further block, where a map would keep only the last.
//
// A value is an *object, a []any, a string, a json.Number, a bool or nil.
type object struct{ members []member }

type member struct {
	name  string
	value any
}

// parse reads a configuration file.
func parse(text []byte) (*object, error) {
	if bytes.HasPrefix(text, []byte("\ufeff")) {
		return nil, errors.New("it starts with a byte order mark, which Terraform does not accept; save it as plain UTF-8")
	}
	// This also bounds the depth of the recursion below.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		return nil, fmt.Errorf("line %d is not JSON: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), syntax)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return merge(decode(decoder))
}

// decode reads one value of a text that is known to be JSON, so no token can fail.
func decode(decoder *json.Decoder) any {
	token, _ := decoder.Token()
	if token != json.Delim('{') && token != json.Delim('[') {
		return token
	}
	items := []any{}
	for decoder.More() {
		items = append(items, decode(decoder))
	}
	_, _ = decoder.Token() // the closing bracket
	if token == json.Delim('[') {
		return items
	}
	o := &object{}
	for pair := range slices.Chunk(items, 2) {
		o.add(pair[0].(string), pair[1])
	}
	return o
}

// MarshalJSON writes the members in order, repeated names included.
func (o *object) MarshalJSON() ([]byte, error) {
	var pairs [][]byte
	for _, m := range o.members {
		name, _ := json.Marshal(m.name) // a string cannot fail
		value, err := json.Marshal(m.value)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, slices.Concat(name, []byte(":"), value))
	}
	return slices.Concat([]byte("{"), bytes.Join(pairs, []byte(",")), []byte("}")), nil
}

// all returns every value of name.
func (o *object) all(name string) (values []any) {
	for _, m := range o.members {
		if m.name == name {
			values = append(values, m.value)
		}
	}
	return values
}

// get returns the last value of name, or nil.
func (o *object) get(name string) any {
	if values := o.all(name); len(values) > 0 {
		return values[len(values)-1]
	}
	return nil
}

// text returns the value of name if it is a string.
func (o *object) text(name string) string {
	s, _ := o.get(name).(string)
	return s
}

func (o *object) remove(names ...string) {
	o.members = slices.DeleteFunc(o.members, func(m member) bool { return slices.Contains(names, m.name) })
}

func (o *object) add(name string, value any) *object {
	o.members = append(o.members, member{name, value})
	return o
}

func one(name string, value any) *object { return new(object).add(name, value) }

// blank reports whether a value is one that generators write for an unset argument or block.
func blank(value any) bool {
	list, isList := value.([]any)
	return value == nil || value == "" || (isList && len(list) == 0)
}

var errShape = errors.New("a block must be a JSON object, or an array of objects")

// merge reads a value where Terraform takes an object or, as their sum, an array of objects.
func merge(value any) (*object, error) {
	switch value := value.(type) {
	case nil:
		return &object{}, nil
	case *object:
		return value, nil
	case []any:
		sum := &object{}
		for _, item := range value {
			part, ok := item.(*object)
			if !ok {
				return nil, errShape
			}
			sum.members = append(sum.members, part.members...)
		}
		return sum, nil
	}
	return nil, errShape
}

// A block is one Terraform block. Editing its body edits the file that it came from.
type block struct {
	kind   string
	labels []string
	body   *object
}

// unpack returns the blocks that value stands for, below the labels of parent, given how many more they take.
func unpack(parent block, value any, labels int) ([]block, error) {
	var blocks []block
	if labels > 0 {
		level, err := merge(value)
		if err != nil {
			return nil, err
		}
		for _, m := range level.members {
			child := block{kind: parent.kind, labels: append(slices.Clone(parent.labels), m.name)}
			more, err := unpack(child, m.value, labels-1)
			if err != nil {
				return nil, err
			}
			blocks = append(blocks, more...)
		}
		return blocks, nil
	}
	bodies, isList := value.([]any)
	if !isList && value != nil {
		bodies = []any{value}
	}
	for i := range bodies {
		body, err := merge(bodies[i])
		if err != nil {
			return nil, err
		}
		bodies[i] = body
		blocks = append(blocks, block{parent.kind, parent.labels, body})
	}
	return blocks, nil
}
