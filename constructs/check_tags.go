package constructs

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/internal/tf"
)

// The limits that all AWS services put on tags.
const (
	maxTags     = 50
	maxTagKey   = 128
	maxTagValue = 256
)

// notPlainInTags matches what the services other than EC2 leave out of their pattern for tags.
var notPlainInTags = regexp.MustCompile(`[^\pL\pZ\pN_.:/=+@-]`)

// tags returns a copy, so that the caller may go on to change its map.
func (c *checker) tags(field string, tags map[string]string) map[string]string {
	if len(tags) > maxTags {
		c.problem(field, "has %d tags, and AWS allows %d; drop some", len(tags), maxTags)
	}
	for _, key := range tagKeys(tags) {
		switch value := tags[key]; {
		case key == "":
			c.problem(field, "the tag with the value %s has an empty key; name it", show(value))
		case strings.HasPrefix(strings.ToLower(key), "aws:"):
			c.problem(field, `the key %s starts with "aws:", which AWS keeps for itself; choose another`, show(key))
		case !utf8.ValidString(key) || !utf8.ValidString(value):
			c.problem(field, "the tag %s is not valid UTF-8; convert it", show(key))
		case knownLength(key) > maxTagKey:
			c.problem(field, "the key %s has %d characters, and AWS allows %d; shorten it",
				show(key), knownLength(key), maxTagKey)
		case knownLength(value) > maxTagValue:
			c.problem(field, "the value of %s has %d characters, and AWS allows %d; shorten it",
				show(key), knownLength(value), maxTagValue)
		}
	}
	return maps.Clone(tags)
}

// plainTags is tags for the services that, unlike EC2, allow only some characters.
func (c *checker) plainTags(field string, tags map[string]string) map[string]string {
	for _, key := range tagKeys(tags) {
		if notPlainInTags.MatchString(tf.WithoutTokens(key+tags[key], "")) {
			c.problem(field, "the tag %s = %s has a character that AWS refuses here; "+
				"use letters, digits, spaces and _.:/=+-@", show(key), show(tags[key]))
		}
	}
	return c.tags(field, tags)
}

// tagKeys returns the keys in order, less any that stands for a whole map.
func tagKeys(tags map[string]string) []string {
	return slices.DeleteFunc(sortedKeys(tags), tf.IsMapToken)
}

// knownLength counts the characters of s outside its tokens.
func knownLength(s string) int {
	if tf.HasToken(s) {
		s = tf.WithoutTokens(s, "")
	}
	return utf8.RuneCountInString(s)
}

// tagged is a resource's own tags, as given in field.
type tagged struct {
	field    string
	resource *tf.Resource
	tags     map[string]string
	// ifNotPlain reports a default tag with a character in notPlainInTags. It is nil for EC2, which takes any.
	ifNotPlain func(field, format string, args ...any)
}

// checkDefaultTags judges resources' tags together with those that their provider adds.
func (s *stackState) checkDefaultTags(c *checker, provider cdktf.TerraformProvider, resources ...tagged) {
	defaults := s.defaultTags(provider)
	if len(defaults) == 0 {
		return
	}
	for _, t := range resources {
		report := func(as func(string, string, ...any), format string, args ...any) {
			// A map token, an override or ignore_tags may take the tag away again.
			settings := s.settingsOf(provider)
			if len(tagKeys(t.tags)) < len(t.tags) || t.resource.HasOverride("tags") || t.resource.HasOverride("provider") ||
				settings["ignore_tags"] != nil || !maps.Equal(tf.DefaultTags(settings), defaults) {
				as = c.warn
			}
			as(t.field, format, args...)
		}
		all := slices.DeleteFunc(sortedKeys(mergeTags(defaults, t.tags)), tf.HasToken)
		if len(all) > maxTags && max(len(defaults), len(t.tags)) <= maxTags {
			report(c.problem, "make %d tags with the provider's default tags, and AWS allows %d; drop some",
				len(all), maxTags)
		}
		for _, key := range tagKeys(defaults) {
			_, replaced := t.tags[key]
			if t.ifNotPlain != nil && !replaced && notPlainInTags.MatchString(tf.WithoutTokens(key+defaults[key], "")) {
				report(t.ifNotPlain, "the provider's default tag %s = %s has a character that AWS does not allow here; "+
					"use letters, digits, spaces and _.:/=+-@ in it, or give the tag another value here",
					show(key), show(defaults[key]))
			}
		}
	}
}
