package review

import (
	"testing"

	"github.com/steady/steady/internal/names"
)

func TestAReleaseKeepsEachTargetGroupThatStays(t *testing.T) {
	const group = "aws_autoscaling_group.web"
	release := func(after string) obj {
		return res(group, "create delete", `'name_prefix': '`+names.GroupPrefix+`1-', 'wait_for_elb_capacity': 2, `+
			`'target_group_arns': ['a']`, `'target_group_arns': `+after)
	}
	old, next := res("aws_lb_target_group.a", "delete", `'id': 'a'`, ``), res("aws_lb_target_group.b", "create", ``, ``)
	toNew := release(`[null]`)
	toNew["change"].(obj)["after_unknown"] = obj{"target_group_arns": []any{true}}
	wantVerdicts(t, []verdict{
		{"a further one", of(release(`['a', 'b']`)), "", ""},
		{"none", of(release(`'?', 'wait_for_elb_capacity': null`)), "loses " + group, "left out"},
		{"another", of(release(`['b']`)), "loses " + group, "left out"},
		{"a new one", of(toNew, next), "loses " + group, "left out"},
		{"one that replaces it", of(toNew, old, next), "", ""},
		{"not known", of(release(`'?'`)), "cannot_tell " + group + " target_group_arns", "not known yet"},
	})
}

func TestATargetGroupThatIsReplacedBehindAListenerInterrupts(t *testing.T) {
	const group = "aws_lb_target_group.a"
	replaced := func(actions string) obj { return res(group, actions, `'id': 'a', 'port': 80`, `'id': '?', 'port': 81`) }
	listener := func(actions string) obj {
		return res("aws_lb_listener.a", actions, `'default_action': [{'target_group_arn': 'a'}]`, `'default_action': '?'`)
	}
	wantVerdicts(t, []verdict{
		{"made first", of(replaced("create delete"), listener("update")), "interrupts " + group, "no target is healthy"},
		{"destroyed first", of(replaced("delete create"), listener("update")), "will_fail " + group, ""},
		{"with its listener", of(replaced("create delete"), listener("create delete")), "", ""},
		{"behind nothing", of(replaced("create delete")), "", ""},
	})
}
