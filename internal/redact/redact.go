// Package redact keeps sensitive values and private keys out of what is printed.
//
// Terraform hides a sensitive value in what it writes itself. It does not where a provider or AWS quotes the value in
// an error, or copies it to a place that is not marked, such as an id, an ARN or tags_all.
package redact

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/steady/steady/internal/aws/sshkey"
)

// Sensitive stands in the place of a secret.
const Sensitive = "(sensitive)"

// shortestPart is the length from which a secret is looked for inside words. A shorter one would be found in most text.
const shortestPart = 4

// Secrets is a set of sensitive values. The zero value is empty. The time to search a text does not grow with the set.
type Secrets struct {
	// IsPublic, if set, tells the texts that are no secret even if they are added.
	IsPublic func(text string) bool

	added   map[string]bool
	forms   map[string]extent
	lengths map[string][]int // of the forms that are not short, by how they start
	firsts  [256]bool        // the bytes that a form starts with
}

// An extent is how much of a secret a form stands for.
type extent int

const (
	oneLine extent = iota + 1
	whole
)

// Add adds secrets, in each form in which they may come back.
func (s *Secrets) Add(secrets ...string) {
	if s.added == nil {
		s.added, s.forms, s.lengths = map[string]bool{}, map[string]extent{}, map[string][]int{}
	}
	for _, secret := range secrets {
		if s.added[secret] {
			continue
		}
		s.added[secret] = true
		s.addSpellings(secret, whole)
		if trimmed := strings.TrimSpace(secret); trimmed != secret {
			s.addSpellings(trimmed, whole)
		}
		// Line by line too, because a report indents what it quotes.
		for line := range strings.Lines(strings.ToValidUTF8(secret, "\n")) {
			line = strings.TrimSpace(line)
			if line != secret && (len(line) >= shortestPart || strings.ContainsFunc(line, isWordCharacter)) {
				s.addSpellings(line, oneLine)
			}
		}
	}
}

// addSpellings covers a provider that keeps a name in lower case, a message that quotes it, and a policy in JSON.
func (s *Secrets) addSpellings(text string, of extent) {
	if s.IsPublic != nil && s.IsPublic(text) {
		return
	}
	s.addForm(text, of)
	s.addForm(strings.ToLower(text), of)
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\<>&`, r) }) {
		inJSON, _ := json.Marshal(text) // a string cannot fail
		for _, quoted := range []string{strconv.Quote(text), string(inJSON)} {
			s.addForm(quoted[1:len(quoted)-1], of)
		}
	}
}

func (s *Secrets) addForm(form string, of extent) {
	if form == "" || s.forms[form] >= of {
		return
	}
	s.forms[form], s.firsts[form[0]] = of, true
	if len(form) >= shortestPart {
		if start := form[:shortestPart]; !slices.Contains(s.lengths[start], len(form)) {
			s.lengths[start] = append(s.lengths[start], len(form))
		}
	}
	// Hide takes the keys out first, and must still find what stands around one.
	if rest := withoutPEM(form); rest != hiddenKey {
		s.addForm(rest, of)
	}
}

// Hide replaces the private keys and the secrets in a text. A short secret is replaced where it is a word of its own.
func (s *Secrets) Hide(text string) string {
	if text = PrivateKeys(text); len(s.forms) == 0 {
		return text
	}
	if s.forms[text] >= oneLine || s.forms[strings.Trim(text, `"`)] >= oneLine {
		return Sensitive
	}
	var out strings.Builder
	done := 0
	for i := range len(text) {
		if !s.firsts[text[i]] {
			continue
		}
		end := max(s.endOfPart(text, i, oneLine), s.endOfWord(text, i))
		if i >= done && end > 0 {
			out.WriteString(text[done:i] + Sensitive)
		}
		done = max(done, end)
	}
	return out.String() + text[done:]
}

// In reports whether a value holds a secret or a private key. It is for a value that is of use only whole, so a short
// secret counts only if it is the value: otherwise a sensitive 0 would withhold nearly every range of addresses.
// Nor does a single line count, since scripts and policies have most of their lines in common.
func (s *Secrets) In(value string) bool {
	for i := range len(value) {
		if s.endOfPart(value, i, whole) > 0 {
			return true
		}
	}
	return s.forms[value] == whole || PrivateKeys(value) != value
}

// endOfPart returns the end of the longest secret that starts at an index and is not short, or 0.
func (s *Secrets) endOfPart(text string, start int, least extent) (end int) {
	for _, length := range s.lengths[text[start:min(start+shortestPart, len(text))]] {
		if start+length <= len(text) && s.forms[text[start:start+length]] >= least {
			end = max(end, start+length)
		}
	}
	return end
}

// endOfWord is endOfPart for the short secrets.
func (s *Secrets) endOfWord(text string, start int) int {
	if insideWord(text, start) {
		return 0
	}
	for end := min(start+shortestPart-1, len(text)); end > start; end-- {
		if !insideWord(text, end) && s.forms[text[start:end]] >= oneLine {
			return end
		}
	}
	return 0
}

// insideWord reports whether an index lies between two characters of one word of ASCII.
func insideWord(text string, i int) bool {
	return 0 < i && i < len(text) && max(text[i-1], text[i]) <= unicode.MaxASCII &&
		isWordCharacter(rune(text[i-1])) && isWordCharacter(rune(text[i]))
}

func isWordCharacter(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

const (
	hiddenKey = "(private key)"
	// shortestKey is the length of 32 bytes in base64.
	shortestKey = 43
)

var pemKey = regexp.MustCompile(`(?s)-+ ?BEGIN [A-Z0-9 ]*PRIVATE KEY.*?(END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-+|$)`)

// PrivateKeys hides private keys, which end up in user data and in mistaken attributes that nobody marked sensitive.
// Only PEM shows where a key ends, so a key in any other form takes the rest of the text with it.
func PrivateKeys(text string) string {
	if text = withoutPEM(text); len(text) < shortestKey || !sshkey.IsPrivate(text) {
		return text
	}
	start := 0
	for line := range strings.Lines(text) {
		if sshkey.IsPrivate(line) {
			return text[:start] + hiddenKey
		}
		start += len(line)
	}
	return hiddenKey
}

func withoutPEM(text string) string {
	if !strings.Contains(text, "PRIVATE KEY") {
		return text
	}
	return pemKey.ReplaceAllString(text, hiddenKey)
}
