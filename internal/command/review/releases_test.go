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
