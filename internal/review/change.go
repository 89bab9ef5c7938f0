package review

import (
	"reflect"
	"slices"
)

type module struct{}

// change is what the plan does to one instance of a resource.
type change struct {
	Address, Mode, Type, Name string
	Module                    string `json:"module_address"`
	Previous                  string `json:"previous_address"`
	Index                     any
	Deposed                   string
	Reason                    string `json:"action_reason"`
	values                    `json:"change"`
}

// values are a resource's or an output's. Unknown and the two Sensitive mirror their shape, with true where they apply.
type values struct {
	Actions         []string
	Before, After   any
	Unknown         any     `json:"after_unknown"`
	BeforeSensitive any     `json:"before_sensitive"`
	AfterSensitive  any     `json:"after_sensitive"`
	ReplacePaths    [][]any `json:"replace_paths"`
}

func (v *values) is(actions ...string) bool { return slices.Equal(v.Actions, actions) }

// value is one place in a change.
type value struct{ before, after, unknown, beforeSensitive, afterSensitive any }

func (v *values) top() value {
	return value{v.Before, v.After, v.Unknown, v.BeforeSensitive, v.AfterSensitive}
}

func (v value) differs() bool { return marked(v.unknown) || !reflect.DeepEqual(v.before, v.after) }

// marked reports whether a mirror has true anywhere in it.
func marked(mirror any) bool {
	switch mirror := mirror.(type) {
	case map[string]any:
		for _, inner := range mirror {
			if marked(inner) {
				return true
			}
		}
		return false
	case []any:
		return slices.ContainsFunc(mirror, marked)
	}
	return mirror == true
}
