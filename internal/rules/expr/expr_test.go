package expr

import (
	"strings"
	"testing"
)

// outline writes a tree in prefix form.
func outline(n *Node) string {
	switch n.Kind {
	case Literal:
		return "'" + n.Text + "'"
	case Name:
		return n.Text
	}
	parts := []string{map[Kind]string{Opaque: "?", Null: "null", Template: "text", Get: "get", Call: n.Text,
		Conditional: "if", Tuple: "list", Object: "map", For: "for"}[n.Kind]}
	for _, arg := range n.Args {
		parts = append(parts, outline(arg))
	}
	if n.Expand {
		parts = append(parts, "...")
	}
	return "(" + strings.Join(parts, " ") + ")"
}

func TestParse(t *testing.T) {
	for source, want := range map[string]string{
		`$5 and 100% \n`:                        `'$5 and 100% \n'`,
		`$${HOME} %%{x}`:                        `'${HOME} %{x}'`,
		`a${~ b ~}c`:                            `(text 'a' b 'c')`,
		`${"é\n\"}${a}"}`:                       "(text 'é\n\"}' a)",
		`${a-b.0.c["d"]}`:                       `(get (get (get a-b '0') 'c') 'd')`,
		`${a[*].b[0]}`:                          `(for a (get (get * 'b') '0') 'true')`,
		`${a.*.b[0]}`:                           `(get (for a (get * 'b') 'true') '0')`,
		`${!a || b == 1.5 + -c * 2 ? null : d}`: `(if (|| (! a) (== b (+ '1.5' (* (- c) '2')))) (null) d)`,
		`${a - b - c}`:                          `(- (- a b) c)`,
		`${provider::aws::f(a, b...)}`:          `(provider::aws::f a b ...)`,
		"${{a = 1 # one\n (b): [2,]}}":          `(map 'a' '1' b (list '2'))`,
		"${{a = 1, /* c */ (b): [2,]\n c = d}}": `(map 'a' '1' b (list '2') 'c' d)`,
		`${{for k, v in a: k => v... if b}}`:    `(for a v b k ...)`,
		`${[format, forward]}`:                  `(list format forward)`,
		`%{ for x in a }-%{ endfor }`:           `(? a '-')`,
		`%{ if a }b%{ else }c%{ endif }`:        `(? a 'b' 'c')`,
		"${<<E\n${a}b\nE\n}":                    "(text a 'b\n')",
		`${["", 1e3, 1e999999999, true]}`:       `(list '' '1000' '+Inf' 'true')`,
		`${a[b]}`:                               `(get a b)`,
		`${a(}`:                                 `(?)`,
		`${"a}`:                                 `(?)`,
		`${a.}`:                                 `(?)`,
	} {
		if got := outline(Parse(source)); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestDeepNestingIsOpaque(t *testing.T) {
	for _, test := range []struct{ before, open, middle, close, after string }{
		{"${", "(", "a", ")", "}"},
		{"${", "[a, ", "a", "]", "}"},
		{"${", "{a = ", "a", "}", "}"},
		{"${", `"${`, "a", `}"`, "}"},
		{"${", "!\n", "a", "", "}"},
		{"${", "a ? b : ", "c", "", "}"},
		{"${", "a + ", "a", "", "}"},
		{"${a", "[*]", "", "", "}"},
		{"${a", ".b", "", "", "}"},
		{"", "%{ if a }", "b", "%{ endif }", ""},
		{"", "line\n", "${a}", "", ""}, // hclsyntax joins lines in quadratic time
	} {
		nested := func(depth int) *Node {
			return Parse(test.before + strings.Repeat(test.open, depth) + test.middle + strings.Repeat(test.close, depth) + test.after)
		}
		if outline(nested(200)) == "(?)" {
			t.Errorf("%q 200 times was not read", test.open)
		}
		if n := nested(2 * maxDepth); n.Kind != Opaque || n.Args != nil {
			t.Errorf("%q %d times was read", test.open, 2*maxDepth)
		}
	}
}

func TestLongFlatExpressionsAreRead(t *testing.T) {
	const count = 2 * maxDepth
	if n := Parse("${[" + strings.Repeat(`f(a.b["c"]), `, count) + "]}"); len(n.Args) != count {
		t.Errorf("a list: got %d elements, want %d", len(n.Args), count)
	}
	if n := Parse("${{" + strings.Repeat("a = b.c\n", count) + "}}"); len(n.Args) != 2*count {
		t.Errorf("an object: got %d keys and values, want %d", len(n.Args), 2*count)
	}
}
