package isolation

import (
	"encoding/json"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steady/steady/internal/config"
)

// A Variable is a declared input variable.
type Variable struct {
	// Sensitive is whether its value must stay out of all output.
	Sensitive bool
	// Default holds the strings and numbers in its default value.
	Default []string
}

func variables(folder *config.Folder) map[string]Variable {
	declared := map[string]Variable{}
	for _, b := range folder.Blocks {
		if b.Type != "variable" {
			continue
		}
		v := declared[b.Labels[0]]
		for _, flag := range []string{"sensitive", "ephemeral"} {
			v.Sensitive = v.Sensitive || !slices.Contains([]any{nil, false, "false"}, b.Body.Get(flag))
		}
		v.Default = append(v.Default, constants(b.Body.All("default"))...)
		declared[b.Labels[0]] = v
	}
	return declared
}

// secrets returns the defaults of a module's sensitive variables, and the constants that its call gives them.
func secrets(declared map[string]Variable, call config.Block) (texts []string) {
	for name, v := range declared {
		if v.Sensitive {
			texts = slices.Concat(texts, v.Default, constants(call.Body.All(name)))
		}
	}
	return texts
}

// constants returns the strings and numbers in the members' values, with numbers as Terraform prints them.
func constants(members []config.Member) (texts []string) {
	for _, m := range members {
		if m.Expr == nil {
			texts = append(texts, textsIn(m.Value)...)
			continue
		}
		value, _ := m.Expr.Value(nil) // what is not constant is unknown
		for _, part := range cty.DeepValues(value) {
			texts = append(texts, textOf(part)...)
		}
	}
	return texts
}

func textOf(value cty.Value) []string {
	switch {
	case !value.IsKnown() || value.IsNull():
	case value.Type() == cty.String:
		return []string{value.AsString()}
	case value.Type() == cty.Number:
		return []string{value.AsBigFloat().Text('f', -1)}
	}
	return nil
}

func textsIn(value any) (texts []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case json.Number:
		number, _ := cty.ParseNumberVal(value.String())
		return textOf(number)
	case []any:
		for _, item := range value {
			texts = append(texts, textsIn(item)...)
		}
	case *config.Object:
		for _, m := range value.Members {
			texts = append(texts, textsIn(m.Value)...)
		}
	}
	return texts
}
