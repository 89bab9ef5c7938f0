package tf

import (
	"reflect"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
)

// ProtoKey is the key that jsii refuses in any map, since it names a JavaScript object's prototype.
const ProtoKey = "__proto__"

// JSON returns the block in the form that cdktf's SynthesizeAttributes returns.
func (b Block) JSON() map[string]any {
	out := make(map[string]any, len(b))
	for name, value := range b {
		if value != nil {
			out[name] = jsonValue(value)
		}
	}
	return out
}

// JSON returns the expression in the form that cdktf takes as the value of a local or an output.
func (e Expr) JSON() string { return "${" + string(e) + "}" }

func jsonValue(value any) any {
	switch v := value.(type) {
	case nil:
		return jsonValue(ExprOf(nil)) // jsii would drop a nil
	case Expr:
		return v.JSON()
	case Keyword:
		return string(v)
	case Block:
		return v.JSON()
	case cdktf.IResolvable:
		return v
	}
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.String:
		return template(v.String())
	case reflect.Slice:
		if hasListToken(v) {
			return jsonValue(listExpr(v))
		}
		out := make([]any, v.Len())
		for i := range out {
			out[i] = jsonValue(v.Index(i).Interface())
		}
		return out
	case reflect.Map:
		out := make(map[string]any, v.Len())
		for key, item := range entries(v) {
			if IsMapToken(key) {
				return jsonValue(mapExpr(v))
			}
			if key == "//" || key == ProtoKey { // the first would be a comment
				out[ExprOf(key).JSON()] = jsonValue(item)
				continue
			}
			out[template(key)] = jsonValue(item)
		}
		return out
	default:
		return value
	}
}
