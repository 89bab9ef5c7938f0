package scenarios

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/test/internal/scenario"
)

func TestTheReviewNamesTheGapsOfASite(t *testing.T) {
	s, other := newSite(t), []string{"b.site.example"}
	s.balancer.DomainNames = []string{"a.site.example", siteName}
	first := s.targets
	s.targets = func(stack cdktf.TerraformStack, b *constructs.LoadBalancer) {
		first(stack, b)
		b = constructs.NewLoadBalancer(stack, "other", &constructs.LoadBalancerProps{DomainNames: other, Zones: s.balancer.Zones})
		constructs.NewServerGroup(stack, "others", &constructs.ServerGroupProps{
			InstanceType:    "t3.micro",
			TargetGroupARNs: []string{*b.TargetGroupARN()}, SecurityGroupIDs: []string{*b.TargetSecurityGroupID()},
		})
	}

	// A first deploy that fails just after it has made the listeners leaves them tainted.
	s.synth()
	s.Cloud.FailEach(func(action string) bool { return action == "DescribeListenerAttributes" })
	wantFailure(t, "the first deploy", s.TryApply(parallelism), "DescribeListenerAttributes")
	s.Cloud.FailEach(nil)
	for _, f := range reviewOf(t, s.PlanJSON()).Findings {
		if strings.Contains(f.Fix, "terraform untaint "+f.Address) {
			s.Untaint(f.Address)
		}
	}
	wantNothingDestroyed(t, s.Apply(parallelism))

	const record = `aws_route53_record.site_site_example["` + siteName + `"]`
	for part, kind := range map[string]string{
		"aws_lb_listener.site_HTTPS_70F40E3D": "loses", "aws_lb_target_group.site_TargetGroup_326B4F5C": "interrupts",
		record: "interrupts",
	} {
		wantFindings(t, reviewOf(t, s.PlanJSON("-replace="+part)), kind+" "+part)
	}

	s.balancer.DomainNames, other = s.balancer.DomainNames[:1], append(other, siteName)
	s.synth()
	wantFindings(t, reviewOf(t, s.PlanJSON()), "interrupts "+record+" alias")
	s.wantNoGap("the move of a name", "") // in its targets: the gap is in its certificate
	s.Settles()
	if sites := s.Sites(scenario.Region); sites[siteName] != sites[other[0]] {
		t.Errorf("the sites are %+v", sites)
	}
}
