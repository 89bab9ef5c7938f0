package stack

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/internal/memory"
	"github.com/steady/steady/internal/tf"
)

// RegionCode matches a region's code, in any letter case.
var RegionCode = regexp.MustCompile(`(?i)^[a-z]{2,4}(-[a-z]+)+-\d+$`)

// RegionOf returns the region of the provider that a Provider prop stands for. If that is not written out, Terraform
// looks it up, with no call to AWS.
func (p *Pass) RegionOf(given cdktf.TerraformProvider) any {
	if region := p.writtenRegion(nil, given); region != "" {
		return region
	}
	// Provider 5 lacks the attribute region, and 6 deprecates name.
	return tf.Exprf(`split(".", %s.endpoint)[1]`, p.Ask("aws_region", given))
}

// writtenRegion returns the region of a resource, or nothing if the stack does not write it out.
func (s *Stack) writtenRegion(arguments map[string]any, provider cdktf.TerraformProvider) string {
	region := arguments["region"]
	if region == nil {
		region = s.SettingsOf(provider)["region"]
	}
	if code, _ := region.(string); RegionCode.MatchString(code) {
		return code
	}
	return ""
}

// RegionPin returns a pin that refuses another region for a construct's main resource. Provider 6 would plan nothing,
// and a later replacement would move a machine away from its address. Provider 5 would make everything anew, and lose
// track of the old.
func (p *Pass) RegionPin(c *Core, fix string) memory.Pin {
	at, region := c.Main.Address(), p.RegionOf(c.Provider)
	// The two differ if the provider's was changed before this was remembered. A count of zero gives no ARN.
	pin := memory.Pin{
		Value: tf.Exprf(`concat([%s], try([for arn in %s[*].arn : split(":", arn)[3]], []))`, region, tf.Expr(at)),
		Keeps: []string{},
	}
	if !c.Main.HasOverride("region") {
		pin.Keeps = []string{"input"}
		pin.Lifecycle.Ensure(tf.Exprf("length(self.input) == 1 || contains(self.input, %s)", region), cannotFollow(at, fix))
	}
	return pin
}

// RequireRegion is [Pass.RegionPin] as a condition, for a main resource that nothing is lost with. Provider 5 does not
// find that in the other region, and makes another there.
func (c *Core) RequireRegion(l *tf.Lifecycle) {
	local := "region_of_" + c.Stack.LogicalID(c.Self, "Region")
	c.Stack.On(Write, func(p *Pass) {
		if p.Blocks.Locals[local] = ""; !c.Main.HasOverride("region") && !c.Main.HasOverride("provider") {
			p.Blocks.Locals[local] = p.RegionOf(c.Provider)
		}
	})
	// One whose making has failed has no ARN.
	l.Ensure(tf.Exprf(`try(contains(["", split(":", self.arn)[3]], %s), true)`, tf.Expr("local."+local)),
		cannotFollow("this resource", GiveProvider))
}

// GiveProvider is what keeps most constructs in their region.
const GiveProvider = "Give it a Provider in its own region."

func cannotFollow(what, fix string) string {
	return "The provider is now in another region, and " + what + " cannot follow it. " + fix +
		" To move, add a construct with another id there, and remove this one while its provider is still here."
}

var topicReference = regexp.MustCompile(`^\$\{(aws_sns_topic` + ResourceName + `)(arn|id)\}$`)

// CheckAlarmActions reports the actions of an alarm that are in another region than the alarm.
func (p *Pass) CheckAlarmActions(c *Core, field string, alarm *tf.Resource, arns []string) {
	if len(arns) == 0 || slices.ContainsFunc([]string{"region", "provider", "alarm_actions"}, alarm.HasOverride) {
		return
	}
	here := p.writtenRegion(*alarm.SynthesizeAttributes(), alarm.Provider())
	if here == "" {
		return
	}
	for _, arn := range arns {
		report, shown, there := c.Problem, Show(arn), ""
		if parts := strings.Split(arn, ":"); len(parts) > 4 && parts[0] == "arn" && RegionCode.MatchString(parts[3]) {
			if there = parts[3]; parts[2] != "sns" { // only of topics is it known that CloudWatch refuses them
				report = c.Warn
			}
		} else if shown = ReferredTo(topicReference, p.Identify(arn)); shown != "" {
			there = p.regionAt(shown)
		}
		if there != "" && !strings.EqualFold(here, there) {
			report(field, "%s is in %s, and an alarm in %s acts only in its own region; give one in %[3]s",
				shown, there, here)
		}
	}
}

// regionAt is writtenRegion for any resource of the stack.
func (p *Pass) regionAt(address string) string {
	arguments := p.ArgumentsAt(address)
	name, _ := arguments["provider"].(string)
	if name == "" && arguments != nil {
		return p.writtenRegion(arguments, nil)
	}
	if provider := p.providerCalled(name); provider != nil {
		return p.writtenRegion(arguments, provider)
	}
	return ""
}
