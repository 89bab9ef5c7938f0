package scenarios

import (
	"fmt"
	"go/format"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/internal/edits"
)

var constructors = map[string]any{
	"BurstableInstance":    constructs.NewBurstableInstance,
	"ValidatedCertificate": constructs.NewValidatedCertificate,
	"ManagedSSHKey":        constructs.NewManagedSSHKey,
}

// version is a case as one deploy has it.
type version struct {
	edits.Case
	id    string
	props edits.Props
	// writtenOut holds the paths that are literals, whatever the wiring.
	writtenOut edits.Props
}

// declare adds the version to the stage's stack, if there is a stage, and returns Go code that does the same.
func (v version) declare(x *stage) (code string) {
	if v.props[edits.Removed] != nil {
		return ""
	}
	suffix, _ := v.props[edits.IDSuffix].(string)
	constructor := reflect.ValueOf(constructors[v.Construct.Name])
	props, code := v.build(x, constructor.Type().In(2), "")
	code = fmt.Sprintf("constructs.New%s(stack, %q, %s)", v.Construct.Name, v.id+suffix, code)
	if x != nil {
		made := constructor.Call([]reflect.Value{reflect.ValueOf(x.main), reflect.ValueOf(v.id + suffix), props})[0]
		if v.User != edits.Nobody {
			x.use(v.User, v.id, made.Interface())
		}
	}
	if v.User != edits.Nobody {
		code = fmt.Sprintf("x.use(edits.%s, %q, %s)", v.User, v.id, code)
	}
	return code
}

// build returns the value of a type that stands at a path of the props, and its code.
func (v version) build(x *stage, kind reflect.Type, path string) (value reflect.Value, code string) {
	value = reflect.New(kind).Elem()
	set := func(get func() any) {
		if x != nil {
			value.Set(reflect.ValueOf(get()).Convert(kind))
		}
	}
	switch given := v.props[path]; {
	case kind.Kind() == reflect.Pointer:
		inner, code := v.build(x, kind.Elem(), path)
		return inner.Addr(), "&" + code
	case kind == reflect.TypeFor[cdktf.TerraformProvider]():
		set(func() any { return x.provider(given.(string)) })
		return value, fmt.Sprintf("x.provider(%q)", given)
	case kind == reflect.TypeFor[cdktf.ITerraformDependable]():
		set(func() any { return x.dependency(v.id) })
		return value, fmt.Sprintf("x.dependency(%q)", v.id)
	case kind.Kind() == reflect.String:
		text, wiring := given.(string), v.WiringOf(path)
		if v.writtenOut[path] != nil {
			wiring = edits.Literal
		}
		set(func() any { return x.value(wiring, v.id, path, text) })
		if wiring == edits.Literal && text[0] != '@' {
			return value, fmt.Sprintf("%q", expand(v.id, text))
		}
		if code = fmt.Sprintf("x.value(edits.%s, %q, %q, %q)", wiring, v.id, path, text); kind.Name() != "string" {
			code = fmt.Sprintf("%s(%s)", kind, code)
		}
		return value, code
	case given != nil && kind.Kind() != reflect.Struct:
		set(func() any { return given })
		return value, fmt.Sprintf("%#v", given)
	}

	if kind.Kind() == reflect.Map {
		value.Set(reflect.MakeMap(kind))
	}
	for _, key := range v.keysBelow(path) {
		below := strings.TrimPrefix(path+"."+key, ".")
		if kind.Kind() == reflect.Struct {
			item, itemCode := v.build(x, value.FieldByName(key).Type(), below)
			value.FieldByName(key).Set(item)
			code += key + ": " + itemCode + ",\n"
		} else if item, itemCode := v.build(x, kind.Elem(), below); kind.Kind() == reflect.Map {
			value.SetMapIndex(reflect.ValueOf(key), item)
			code += fmt.Sprintf("%q: %s,\n", key, itemCode)
		} else {
			value.Set(reflect.Append(value, item))
			code += itemCode + ",\n"
		}
	}
	if strings.Count(code, "\n") == 1 {
		return value, fmt.Sprintf("%s{%s}", kind, strings.TrimSuffix(code, ",\n"))
	}
	return value, fmt.Sprintf("%s{\n%s}", kind, code)
}

func (v version) keysBelow(path string) []string {
	keys := map[string]bool{}
	for full := range v.props {
		if rest, ok := strings.CutPrefix(full, strings.TrimPrefix(path+".", ".")); ok && full != edits.IDSuffix {
			key, _, _ := strings.Cut(rest, ".")
			keys[key] = true
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

// seedsOf returns the names, such as "@subnet", that a case refers to.
func seedsOf(c edits.Case) (names []string) {
	before, after := c.Props()
	for _, value := range slices.Concat(slices.Collect(maps.Values(before)), slices.Collect(maps.Values(after))) {
		if name, _ := value.(string); strings.HasPrefix(name, "@") {
			names = append(names, name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// managesSeeds reports whether the case's own stack makes what it refers to. It cannot look up a zone that it makes.
func (v version) managesSeeds() bool {
	return v.Wiring == edits.Managed && (v.props["Zones.0.Name"] == nil || v.props["Zones.0.ID"] != nil)
}

// program returns a scenario that deploys one case and edits it.
func program(before, after version) string {
	code := "func TestFoundByTheExplorer(t *testing.T) {\nx := newStage(t)\n"
	if names := seedsOf(before.Case); names != nil {
		code += fmt.Sprintf("x.needs(%q, %t, \"%s\")\n", before.id, before.managesSeeds(), strings.Join(names, `", "`))
	}
	for _, v := range []version{before, after} {
		code += "x.settle(func(stack cdktf.TerraformStack) {\n" + v.declare(nil) + "\n})\n"
	}
	formatted, err := format.Source([]byte(code + "}\n"))
	if err != nil {
		return err.Error() + "\n" + code
	}
	return string(formatted)
}
