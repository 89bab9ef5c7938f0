package localaws

import (
	"encoding/base64"
	"slices"
	"time"
)

// bootTime is how long a new target takes to become healthy. On AWS it is minutes.
const bootTime = 3 * time.Second

// A HealthCheck reports whether a machine with some user data answers at a path.
type HealthCheck func(userData, path string) bool

// SetHealthCheck decides which targets become healthy. Without one, all do.
func (c *Cloud) SetHealthCheck(passes HealthCheck) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.passes = passes
}

// describeTargetHealth takes health away from a machine that is new, that fails its check, or that no listener reaches.
// https://docs.aws.amazon.com/elasticloadbalancing/latest/application/target-group-health-checks.html
func (c *Cloud) describeTargetHealth(r *request) *reply {
	arn := r.form.Get("TargetGroupArn")
	group := c.askXML(r.sibling("DescribeTargetGroups", "TargetGroupArns.member.1", arn))
	var balancers, zones []string
	for _, balancer := range group.FindElements("//LoadBalancerArns/member") {
		balancers = append(balancers, balancer.Text())
	}
	for _, l := range c.listeners { // moto does not name one whose listener was turned to the group later
		if l.targetGroup == arn && !slices.Contains(balancers, l.loadBalancer) {
			balancers = append(balancers, l.loadBalancer)
		}
	}
	for _, balancer := range balancers {
		_ = attempt(func() { // moto goes on naming one that has been deleted
			found := c.askXML(r.sibling("DescribeLoadBalancers", "LoadBalancerArns.member.1", balancer))
			for _, zone := range found.FindElements("//ZoneName") {
				zones = append(zones, zone.Text())
			}
		})
	}
	ec2 := queryRequest("ec2", "2016-11-15", r.Account, r.Region)
	return c.editEach(r, "//TargetHealthDescriptions/member", func(target *element) {
		id, health := text(target, "Target/Id"), child(target, "TargetHealth")
		if text(health, "State") != "healthy" || text(group, "//TargetType") != "instance" {
			return
		}
		known, seen := c.targets[arn+id]
		if !seen {
			attribute := c.askXML(ec2.sibling("DescribeInstanceAttribute", "InstanceId", id, "Attribute", "userData"))
			data, _ := base64.StdEncoding.DecodeString(text(attribute, "userData/value"))
			known = targetFacts{time.Now(), text(c.instance(ec2, id), "placement/availabilityZone"), string(data)}
			c.targets[arn+id] = known
		}
		set := func(state, reason string) {
			setText(health, "State", state)
			setText(health, "Reason", reason)
		}
		switch {
		case !slices.Contains(zones, known.zone):
			set("unused", "Target.NotInUse")
		case time.Since(known.since) < bootTime:
			set("initial", "Elb.InitialHealthChecking")
		case c.passes != nil && !c.passes(known.userData, text(group, "//HealthCheckPath")):
			set("unhealthy", "Target.FailedHealthChecks")
		}
	})
}

// targetFacts are from when a target was first asked about.
type targetFacts struct {
	since          time.Time
	zone, userData string
}
