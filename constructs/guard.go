package constructs

import (
	"fmt"
	"maps"
	"slices"

	base "github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/internal/tf"
)

// GuardProps configures the guard.
type GuardProps struct {
	// Levels changes what a rule's findings do. A rule that is left out keeps its default. To excuse one
	// construct and keep the rule for the rest, use [SuppressRule].
	Levels map[GuardRule]GuardLevel
}

// NewGuard returns an aspect that finds, in resources written with any bindings or by overrides, the traps that
// the constructs avoid. It judges the stack's final JSON and changes nothing that Terraform plans.
// Nil props mean the defaults.
//
// Add it to a stack, or to a construct to guard only that. Where guards overlap, the nearest sets the levels.
// cdktf ignores an aspect on the app, though [Synth] does not: [GuardApp] works either way.
func NewGuard(props *GuardProps) cdktf.IAspect {
	return &guard{levels: maps.Clone(orZero(props).Levels)}
}

// GuardApp guards every stack of app, including those that are added later.
func GuardApp(app cdktf.App, props *GuardProps) {
	cdktf.Aspects_Of(app).Add(NewGuard(props))
	attachGuards(app)
	tf.Validate(app.Node(), func() []string { return guardLateStacks(app) })
}

// SuppressRule drops a rule's findings for scope and everything in it. Scope is a stack or a construct in one.
// The command `steady guard` respects it too.
// The reason is for the next reader of the code, and leaving it blank is a [Problem].
func SuppressRule(scope Construct, rule GuardRule, reason string) {
	c := &core{self: scope}
	if recovered(func() { c.stack = stackOf(scope) }) != nil {
		tf.Validate(scope.Node().Root().Node(), func() []string {
			return []string{fmt.Sprintf("SuppressRule: the suppression of %q is not in a stack; give a stack or a "+
				"construct in one, or set the rule to GuardOff in GuardProps.Levels", rule)}
		})
		return
	}
	found := &checker{}
	rule = checkGuardRule(found, "SuppressRule", rule)
	if isBlank(reason) {
		found.problem("SuppressRule", "the suppression of %q has no reason; "+
			"say why the finding does not apply here", rule)
	}
	c.report(found)
	c.stack.guards.suppressed[guardedPath{c.path(), rule}] = true
}

type guard struct {
	levels map[GuardRule]GuardLevel
	// inGuardedStack holds from the visit to a stack until that stack is judged. cdktf calls Visit for every
	// construct in between, and a call back across the bridge from each would double the guard's cost.
	inGuardedStack bool
}

// Visit is called by cdktf.
func (g *guard) Visit(node base.IConstruct) {
	if stack, ok := node.(cdktf.TerraformStack); ok {
		g.inGuardedStack = true
		stackOf(stack).addGuard(g, *stack.Node().Path())
	} else if !g.inGuardedStack {
		stackOf(node).addGuard(g, *node.Node().Path())
	}
}

// attachGuards hands the guards on scope, and on what lies between it and its stacks, to those stacks. It returns the
// stacks that had no guard before.
func attachGuards(scope base.IConstruct) (added []*stackState) {
	if _, ok := scope.(cdktf.TerraformStack); ok {
		return nil
	}
	node := scope.Node()
	for _, aspect := range *cdktf.Aspects_Of(scope).All() {
		g, ok := aspect.(*guard)
		if !ok {
			continue
		}
		for _, below := range *node.FindAll("") {
			if stack, ok := below.(cdktf.TerraformStack); ok {
				s := stackOf(stack)
				if len(s.guards.byPath) == 0 {
					added = append(added, s)
				}
				s.addGuard(g, *node.Path())
			}
		}
	}
	for _, child := range *node.Children() {
		added = slices.Concat(added, attachGuards(child))
	}
	return added
}

// guardLateStacks judges the stacks that a plain app.Synth() wrote unguarded, because they came after GuardApp.
// cdktf has no earlier hook. It runs this one before it writes the manifest, without which nothing is deployed, but
// after it has collected the annotations, so warnings are printed.
func guardLateStacks(app cdktf.App) (messages []string) {
	// Searching the tree brings every construct across the bridge, so first see whether there is a need.
	guarded := 0
	for _, s := range stacks[app.Node()] {
		guarded += min(len(s.guards.byPath), 1)
	}
	if guarded == len(*app.Manifest().Stacks()) {
		return nil
	}
	for _, s := range attachGuards(app) {
		warned, noted := len(s.report.warnings), len(s.report.notes)
		messages = append(messages, s.validate()...)
		printFindings(s.report.warnings[warned:], s.report.notes[noted:])
	}
	return messages
}
