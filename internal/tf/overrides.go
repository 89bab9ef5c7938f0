package tf

import (
	"maps"
	"strconv"
	"strings"
)

// ownMark tells the wrappers of [Block.HCL] from a user's maps. cdktf's renderer ignores it.
const ownMark = "steady_wrapper"

// foldOverrides saves the overrides inside a block or a map, such as "tags.Name". cdktf merges them into the
// wrapper that describes the value, where its renderer does not look.
func foldOverrides(body map[string]any) {
	for name, value := range body {
		wrapper := dig(value)
		items, ok := wrapper["value"].([]any)
		if wrapper[ownMark] == nil || !ok {
			continue
		}
		overrides := maps.Clone(wrapper)
		maps.DeleteFunc(overrides, func(key string, value any) bool {
			return key == ownMark || key == "isBlock" || key == "value" ||
				key == "type" && (value == "list" || value == "reference")
		})
		if wrapper["isBlock"] == true {
			wrapper["type"] = "list"
			overrideBlocks(items, overrides)
		} else if len(overrides) > 0 {
			body[name] = verbatim(Exprf("merge(%s, %s)", Expr(items[0].(string)), asCode(overrides)))
		}
	}
}

// overrideBlocks applies overrides to the only block, or to those that they name by index.
func overrideBlocks(blocks []any, overrides map[string]any) {
	for key, value := range overrides {
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(blocks) {
			mergeInto(dig(blocks[i]), dig(value))
		} else {
			mergeInto(dig(blocks[0]), map[string]any{key: value})
		}
	}
	for _, block := range blocks {
		foldOverrides(dig(block))
	}
}

func mergeInto(body, overrides map[string]any) {
	for name, value := range overrides {
		if inner := dig(body[name]); inner != nil && dig(value) != nil {
			maps.Copy(inner, dig(value))
		} else {
			body[name] = value
		}
	}
}

// asCode keeps the interpolations that are written out in overrides: unlike props, those are not text.
func asCode(overrides map[string]any) map[string]any {
	for key, value := range overrides {
		if s, ok := value.(string); ok && strings.Contains(WithoutTokens(s, ""), "${") {
			overrides[key] = Expr(`"` + s + `"`)
		}
	}
	return overrides
}
