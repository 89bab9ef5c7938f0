package constructs

import (
	"cmp"
	"iter"
	"strings"

	base "github.com/aws/constructs-go/constructs/v10"

	"github.com/steady/steady/internal/rules"
)

// stackGuards is all that guards one stack. However many guards there are, the stack is read and judged once.
type stackGuards struct {
	// byPath has the guards by the path of the construct that they were added to.
	byPath     map[string]placedGuard
	suppressed map[guardedPath]bool
	nodes      map[string]base.Node // by path, as far as findings have needed them
}

type placedGuard struct {
	guard  *guard
	levels map[GuardRule]GuardLevel
}

type guardedPath struct {
	path string
	rule GuardRule
}

// addGuard puts a guard on the construct at path, unless that is in a construct that has the guard already.
func (s *stackState) addGuard(g *guard, path string) {
	for above := range pathAndAncestors(path) {
		if s.guards.byPath[above].guard == g {
			return
		}
	}
	found := &checker{}
	s.guards.byPath[path] = placedGuard{g, checkGuardLevels(found, g.levels)}
	(&core{self: s.Construct, stack: s}).report(found)
}

// runGuard reports the guard's findings. It returns cdktf's error if the stack cannot be read.
func (s *stackState) runGuard() (failure []string) {
	for _, placed := range s.guards.byPath {
		placed.guard.inGuardedStack = false
	}
	// A construct with a problem emits half-made resources, and findings about those would only mislead.
	if len(s.guards.byPath) == 0 || len(s.report.problems) > 0 {
		return nil
	}
	var config map[string]any
	if err := recovered(func() { config = s.JSON() }); err != nil {
		return []string{err.Error()}
	}
	var ownRecords []string
	for _, set := range s.recordSets {
		ownRecords = append(ownRecords, set.resource.Address())
	}

	for _, f := range rules.Check(config, ownRecords...) {
		p := Problem{cmp.Or(f.Path, s.Path()), f.Field, f.Message + " [" + f.Rule.ID + "]"}
		if f.Path == "" { // made by an override on the stack
			p.Field = f.Address + "." + f.Field
		}
		if level := s.guards.level(p.Path, GuardRule(f.Rule.ID)); level != GuardOff {
			if f.Unsure {
				level = GuardInfo
			}
			s.report.add(level, s.constructAt(p.Path), p)
		}
	}
	return nil
}

// level is a rule's level for the construct at path: that of the nearest guard, unless the rule is suppressed.
func (g stackGuards) level(path string, rule GuardRule) GuardLevel {
	var level GuardLevel
	for above := range pathAndAncestors(path) {
		if g.suppressed[guardedPath{above, rule}] {
			return GuardOff
		}
		level = cmp.Or(level, g.byPath[above].levels[rule])
	}
	return cmp.Or(level, GuardOff)
}

// constructAt returns the construct at path, or the stack if there is none.
func (s *stackState) constructAt(path string) Construct {
	if parent, id, ok := cutLastID(path); ok && path != s.Path() {
		if s.guards.nodes[parent] == nil {
			s.guards.nodes[parent] = s.constructAt(parent).Node()
		}
		if child, ok := s.guards.nodes[parent].TryFindChild(&id).(Construct); ok {
			return child
		}
	}
	return s.Construct
}

func cutLastID(path string) (parent, id string, ok bool) {
	i := strings.LastIndexByte(path, '/')
	return path[:max(i, 0)], path[i+1:], i >= 0
}

// pathAndAncestors yields a path and each one above it, up to the app's, which is empty.
func pathAndAncestors(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) && path != "" {
			path, _, _ = cutLastID(path)
		}
	}
}
