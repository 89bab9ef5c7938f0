package localaws

import (
	"fmt"
	"regexp"
)

// idPattern matches one id, whole, whether it stands alone or in a path, an ARN or a document.
var idPattern = regexp.MustCompile(`[A-Za-z0-9]+(-[A-Za-z0-9]+)*`)

// renames maps ids to others.
type renames map[string]string

func (m renames) apply(text string) string {
	if len(m) == 0 {
		return text
	}
	return idPattern.ReplaceAllStringFunc(text, func(id string) string {
		if other, ok := m[id]; ok {
			return other
		}
		return id
	})
}

// Alias makes literal, an id of the user's own AWS such as subnet-0abc, stand for the id of something in the
// cloud. From then on a call may name it by either, and every answer names it by the literal alone, so whoever
// holds the made-up id sees a change.
func (c *Cloud) Alias(literal, madeUp string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, id := range []string{literal, madeUp} {
		if id == "" || idPattern.FindString(id) != id {
			return fmt.Errorf("%q is not an id, which has only letters, digits and hyphens", id)
		}
	}
	if other, ok := c.toLiteral[madeUp]; ok && other != literal {
		return fmt.Errorf("%s and %s both stand for %s; give each a resource of its own", other, literal, madeUp)
	}
	if other, ok := c.toMadeUp[literal]; ok && other != madeUp {
		return fmt.Errorf("%s stands for both %s and %s; keep one of them", literal, other, madeUp)
	}
	c.toMadeUp[literal], c.toLiteral[madeUp] = madeUp, literal
	return nil
}

// takesAliases is false where an edit would break a checksum or a length. Those calls only store the ids in them.
func (r *request) takesAliases() bool {
	return r.Service != "s3" && r.Service != "dynamodb" && r.Service != "sqs" &&
		r.in.Header.Get("Smithy-Protocol") == "" && r.in.Header.Get("Content-Encoding") == ""
}

func (r *request) rename(ids renames) {
	r.body, r.resource = []byte(ids.apply(string(r.body))), ids.apply(r.resource)
	query := r.in.URL.Query()
	for _, parameters := range []map[string][]string{r.form, query} {
		for _, values := range parameters {
			for i := range values {
				values[i] = ids.apply(values[i])
			}
		}
	}
	r.in.URL.RawQuery = query.Encode()
	if path := ids.apply(r.in.URL.Path); path != r.in.URL.Path {
		r.in.URL.Path, r.in.URL.RawPath = path, ids.apply(r.in.URL.RawPath)
	}
}
