package tf

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"
)

// name is an element's logical id. Asking cdktf for it would be a fifth of a large synth's calls across the
// bridge, so in the ordinary case it is worked out here.
type name struct {
	stack *Stack
	ids   []string
	given string // to OverrideLogicalId
	fixed string
}

// get fixes the name of the element, and returns it.
func (n *name) get(element cdktf.TerraformElement) string {
	if n.fixed == "" && n.given == "" {
		n.fixed = n.stack.ordinaryName(n.ids)
	}
	if n.fixed == "" {
		n.fixed = *element.FriendlyUniqueId()
	}
	return n.fixed
}

// soFar returns the name of the element without fixing it.
func (n *name) soFar(element cdktf.TerraformElement) string {
	if name := cmp.Or(n.fixed, n.given, n.stack.ordinaryName(n.ids)); name != "" {
		return name
	}
	return *n.stack.Construct.GetLogicalId(element)
}

// override sets the name of the element, unless it is fixed: references to it may have been written.
func (n *name) override(element cdktf.TerraformElement, id *string) {
	if n.fixed != "" {
		element.FriendlyUniqueId() // fixes it in cdktf too
	}
	n.given = *id
	element.OverrideLogicalId(id)
}

// Nameless reports whether the stack can make no name of the resource's path, as all its ids are "Default".
func (r *Resource) Nameless() (nameless bool) {
	if !slices.ContainsFunc(r.name.ids, func(id string) bool { return id != "Default" }) {
		defer func() { nameless = recover() != nil }() // a stack of the user's own type may have a name for it
		r.AddressSoFar()
	}
	return false
}

// idsBelow returns the construct ids from the stack down to scope, followed by more.
func (s *Stack) idsBelow(scope constructs.Construct, more ...string) []string {
	if _, ok := s.ids[scope]; !ok {
		s.ids[scope] = strings.Split(strings.TrimPrefix(*scope.Node().Path(), s.Path()), "/")[1:]
	}
	return slices.Concat(s.ids[scope], more)
}

// LogicalID returns the name that the stack would give a resource at a path of construct ids below scope.
func (s *Stack) LogicalID(scope constructs.Construct, path ...string) string {
	ids := s.idsBelow(scope, path...)
	if name := s.ordinaryName(ids); name != "" {
		return name
	}
	// A tree apart from the app, so that nothing is added to it. cdktf leaves "Default" out of names.
	var leaf constructs.Construct = constructs.NewRootConstruct(new("Default"))
	for _, id := range ids {
		leaf = constructs.NewConstruct(leaf, &id)
	}
	return *s.Construct.GetLogicalId(leaf.Node())
}

// PathOf is [Stack.LogicalID] in reverse: it returns construct ids that give name.
func PathOf(name string) []string {
	// A nested name is its ids and a hash of them. An id may hold underscores too, so each way to cut it is tried.
	const most = 12
	words := strings.Split(name, "_")
	if gaps := len(words) - 2; gaps > 0 && gaps <= most {
		for cuts := range 1 << gaps {
			path := words[0]
			for i, word := range words[1 : gaps+1] {
				path += []string{"_", "/"}[cuts>>i&1] + word
			}
			if ids := strings.Split(path, "/"); plainName(ids) == name {
				return ids
			}
		}
	}
	return []string{name}
}

var ordinaryID = regexp.MustCompile(`^[\w-]+$`)

// ordinaryName is plainName, unless the stack is of the user's own type, and so may have its own AllocateLogicalId.
func (s *Stack) ordinaryName(ids []string) string {
	if reflect.Indirect(reflect.ValueOf(s.Construct)).Type().PkgPath() != reflect.TypeFor[cdktf.App]().PkgPath() {
		return ""
	}
	return plainName(ids)
}

// plainName returns the name that cdktf's makeUniqueId gives, or "" if that would have to clean or cut it.
func plainName(ids []string) string {
	const longest = 240
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == "Default" })
	path := strings.Join(ids, "/")
	odd := slices.ContainsFunc(ids, func(id string) bool { return !ordinaryID.MatchString(id) })
	if len(ids) == 0 || len(path) > longest || odd {
		return ""
	}
	if len(ids) == 1 {
		return path
	}
	words := ids[:1:1]
	for _, id := range ids[1:] {
		if !strings.HasSuffix(words[len(words)-1], id) {
			words = append(words, id)
		}
	}
	words = slices.DeleteFunc(words, func(id string) bool { return id == "Resource" })
	hash := md5.Sum([]byte(path))
	return fmt.Sprintf("%s_%X", strings.Join(words, "_"), hash[:4])
}
