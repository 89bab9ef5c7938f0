package rules

import (
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// maxArgument is the longest text that goes to one of knownFunctions. A pattern costs its length times the text's.
const maxArgument = 256

// knownFunctions are the functions of strings and numbers with which modules decide what to make, by name and number
// of arguments. They are the ones that Terraform itself calls.
var knownFunctions = map[string]function.Function{
	"</2": stdlib.LessThanFunc, "<=/2": stdlib.LessThanOrEqualToFunc,
	">/2": stdlib.GreaterThanFunc, ">=/2": stdlib.GreaterThanOrEqualToFunc,
	"+/2": stdlib.AddFunc, "-/2": stdlib.SubtractFunc, "-/1": stdlib.NegateFunc, "*/2": stdlib.MultiplyFunc,
	"min/2": stdlib.MinFunc, "max/2": stdlib.MaxFunc,
	"split/2": stdlib.SplitFunc, "substr/3": stdlib.SubstrFunc,
	"regex/2": stdlib.RegexFunc, "regexall/2": stdlib.RegexAllFunc, "replace/3": stdlib.RegexReplaceFunc,
}

// smallNumber matches the numbers that are cheap to work with. 1e999999999 + 1 is not.
var smallNumber = regexp.MustCompile(`^-?\d{1,15}(\.\d+)?$`)

// callKnown returns the value of one of knownFunctions, or nil if it is none or an argument is not known.
func callKnown(signature string, args []*value) *value {
	f, ok := knownFunctions[signature]
	if !ok {
		return nil
	}
	params, given := f.Params(), make([]cty.Value, len(args))
	for i, arg := range args {
		text, typ := arg.text, cty.Number
		if i < len(params) {
			typ = params[i].Type
		}
		if arg.kind != scalar || len(text) > maxArgument || typ == cty.Number && !smallNumber.MatchString(text) {
			return nil
		}
		if signature == "replace/3" && i == 1 { // a pattern between slashes
			if len(text) < 2 || !strings.HasSuffix(text, "/") {
				return nil
			}
			text = text[1 : len(text)-1]
		}
		given[i], _ = convert.Convert(cty.StringVal(text), typ) // it is a string, or a number as checked above
	}
	result, err := f.Call(given)
	if err != nil { // as from regex without a match, which try and can expect
		return nothing
	}
	v := constant(result)
	for parts := []*value{v}; len(parts) > 0; parts = append(parts[1:], parts[0].items...) {
		if parts[0].kind != null {
			parts[0].add(args...)
		}
	}
	return v
}

// can is the function of that name.
func can(v *value) answer {
	return v.ask(func(v *value) answer {
		if v.kind == unknown {
			return maybe
		}
		return answerOf(v != nothing)
	})
}
