package constructs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/internal/tf"
)

var topicReference = regexp.MustCompile(`^\$\{(aws_sns_topic` + resourceName + `)(arn|id)\}$`)

// regions finds the regions of a stack's resources. It keeps what it has read, so it is for one check.
type regions struct {
	stack       *stackState
	argumentsAt func(address string) map[string]any
	ofTopic     map[string]string // by address
}

func (s *stackState) regions() regions {
	return regions{s, s.Arguments(), map[string]string{}}
}

// checkActions reports the actions of an alarm that are in another region than the alarm.
func (r regions) checkActions(c *checker, field string, alarm *tf.Resource, arns []string) {
	if len(arns) == 0 || slices.ContainsFunc([]string{"region", "provider", "alarm_actions"}, alarm.HasOverride) {
		return
	}
	here := r.of(*alarm.SynthesizeAttributes(), alarm.Provider())
	if here == "" {
		return
	}
	for _, arn := range arns {
		report, shown, there := c.problem, show(arn), ""
		if parts := strings.Split(arn, ":"); len(parts) > 4 && parts[0] == "arn" && regionCode.MatchString(parts[3]) {
			if there = parts[3]; parts[2] != "sns" { // only of topics is it known that CloudWatch refuses them
				report = c.warn
			}
		} else if shown = referredTo(topicReference, r.stack.Identify(arn)); shown != "" {
			there = r.topic(shown)
		}
		if there != "" && !strings.EqualFold(here, there) {
			report(field, "%s is in %s, and an alarm in %s acts only in its own region; give one in %[3]s",
				shown, there, here)
		}
	}
}

func (r regions) topic(address string) string {
	if _, ok := r.ofTopic[address]; !ok {
		arguments := r.argumentsAt(address)
		name, _ := arguments["provider"].(string)
		provider := r.stack.providerCalled(name)
		if r.ofTopic[address] = ""; arguments != nil && (name == "" || provider != nil) {
			r.ofTopic[address] = r.of(arguments, provider)
		}
	}
	return r.ofTopic[address]
}

// of returns the region of a resource, or nothing if the stack does not write it out.
func (r regions) of(arguments map[string]any, provider cdktf.TerraformProvider) string {
	region := arguments["region"]
	if region == nil {
		region = r.stack.settingsOf(provider)["region"]
	}
	if code, _ := region.(string); regionCode.MatchString(code) {
		return code
	}
	return ""
}

// referredTo returns the address in a reference that matches pattern, whose first group holds it, or nothing.
func referredTo(pattern *regexp.Regexp, code string) string {
	if m := pattern.FindStringSubmatch(code); m != nil {
		return strings.TrimSuffix(tf.WithoutKeys(m[1]), ".")
	}
	return ""
}
