package tf

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// introducers matches the runs of $ and % that may start a template sequence: those before a brace,
// and those at the end of a piece of text, where a token may follow.
var introducers = regexp.MustCompile(`[$%]+(\{|$)`)

// unreadable matches the tokens, and what Terraform misreads in a JSON string: it drops a leading byte
// order mark, and sees no template sequence after a carriage return that has no line feed.
var unreadable = regexp.MustCompile(scalarToken.String() + `|^\x{feff}|\r\n?`)

// dense reports whether text has too many braces to show to cdktf. Beside a token, cdktf cuts a string at each "${"
// and "}", and joins the pieces in time that grows with the square of their number.
func dense(text string) bool {
	const most = 256
	return strings.Count(text, "{")+strings.Count(text, "}") > most
}

var hideBraces = strings.NewReplacer("$", `\u0024`, "%", `\u0025`, "}", `\u007d`)

// template returns s as a string of Terraform's JSON syntax.
func template(s string) string {
	if HasToken(s) && dense(s) {
		return Expr(quote(s)).JSON()
	}
	var spans [][]int
	if HasToken(s) || strings.ContainsAny(s, "\r\ufeff") {
		isCRLF := func(at []int) bool { return s[at[0]:at[1]] == "\r\n" }
		spans = slices.DeleteFunc(unreadable.FindAllStringIndex(s, -1), isCRLF)
	}
	return escape(s, spans, func(text string) string { return text }, func(span string) string {
		if HasToken(span) {
			return span
		}
		return "${" + strconv.QuoteToASCII(span) + "}"
	})
}

// quote returns s as a quoted string of Terraform's native syntax.
func quote(s string) string {
	var spans [][]int
	if HasToken(s) {
		spans = scalarToken.FindAllStringIndex(s, -1)
	}
	text := backslash
	if dense(s) {
		text = func(piece string) string { return hideBraces.Replace(backslash(piece)) }
	}
	return `"` + escape(s, spans, text, braced) + `"`
}

// braced gives a token braces of its own. cdktf leaves them off a token that stands after "${" with no
// "}" in between, and does not count depth, so inside an expression its choice cannot be relied on.
// Number tokens always get theirs from cdktf.
func braced(token string) string {
	if token[0] != '$' {
		return token
	}
	return "${" + token + "}"
}

// escape renders the spans of s, which become interpolations, with span, and the rest with text.
func escape(s string, spans [][]int, text, span func(string) string) string {
	var b strings.Builder
	rest := 0
	for _, at := range spans {
		b.WriteString(disarm(text(s[rest:at[0]]), true, true))
		code := span(s[at[0]:at[1]])
		if code[0] == '-' && touchesNumber(b.String(), s[at[1]:]) {
			code = `${"` + code + `"}`
		}
		b.WriteString(code)
		rest = at[1]
	}
	b.WriteString(disarm(text(s[rest:]), len(spans) > 0, false))
	return b.String()
}

// touchesNumber reports whether cdktf would take the text on either side for part of a number token, as in
// "web-" and a number. It would then leave the token unresolved, or drop the text.
func touchesNumber(before, after string) bool {
	return strings.ContainsAny(before[max(len(before)-1, 0):]+after[:min(len(after), 1)], "0123456789.+-|eE")
}

// disarm keeps text from being read as a template. The usual "$${" serves only in the simplest case:
// beside tokens cdktf takes it for an open interpolation, and it cannot express a "$" before a token.
func disarm(text string, besideTokens, beforeToken bool) string {
	if !strings.ContainsAny(text, "$%") {
		return text
	}
	return introducers.ReplaceAllStringFunc(text, func(match string) string {
		run, brace := strings.CutSuffix(match, "{")
		switch {
		case !brace && !beforeToken:
			return match
		case len(run) == 1 && !besideTokens:
			return run + match
		default:
			return `${"` + run + `"}` + match[len(run):]
		}
	})
}

func backslash(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case unicode.IsControl(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
