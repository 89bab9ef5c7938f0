package review

import (
	"slices"
	"strings"

	"github.com/steady/steady/internal/names"
)

const scalingGroup = "aws_autoscaling_group"

// isRelease reports whether c is a group of a ServerGroup, whose machines keep nothing, and goes only once a new one is
// up. One that is deposed is left from a release that failed.
func isRelease(c *change) bool {
	return c.Type == scalingGroup && strings.HasPrefix(c.At("name_prefix").Was(), names.GroupPrefix) &&
		(c.CreatesFirst() || c.Deposed != "")
}

func (j *judge) released(c *change) {
	targets := c.At("target_group_arns")
	leftOut := slices.ContainsFunc(list(targets.Before), func(arn any) bool {
		group := j.existing[object{"aws_lb_target_group", text(arn)}]
		return !slices.Contains(list(targets.After), arn) && (group == nil || !group.Destroys())
	})
	// The provider plans an empty list as unknown.
	hasNone := c.At("wait_for_elb_capacity").Known() && c.At("wait_for_elb_capacity").After == nil
	switch {
	case c.Deposed != "":
	case leftOut && (hasNone || targets.Known() || j.made["aws_lb_target_group"] && targets.After != nil):
		j.lose(c, "The new machines are left out of a target group that the old ones serve.")
	case leftOut:
		j.add(c, CannotTell, "target_group_arns",
			"Its target groups are not known yet, so one may be left with no machine.",
			"Deploy what they come from"+alone)
	case hasNone:
		j.interrupt(c, "With no target group, the old machines go as soon as the new ones have started.", pickATime)
	}
}
