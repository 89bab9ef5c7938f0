package scenarios

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/test/internal/scenario"
)

const siteName = "www.site.example"

// site is a balancer and what it is edited by. No machine whose user data is broken ever becomes healthy.
type site struct {
	*scenario.Scenario
	t        *testing.T
	id       string
	balancer constructs.LoadBalancerProps
	group    constructs.ServerGroupProps
	targets  func(stack cdktf.TerraformStack, b *constructs.LoadBalancer)
}

func newSite(t *testing.T) *site {
	s := &site{Scenario: scenario.New(t), t: t, id: "site"}
	done(s.Route53().CreateHostedZone(t.Context(), &route53.CreateHostedZoneInput{Name: new("site.example"), CallerReference: new("a")}))
	s.Cloud.SetHealthCheck(func(userData, _ string) bool { return !strings.Contains(userData, "broken") })
	s.balancer = constructs.LoadBalancerProps{DomainNames: []string{siteName}, Zones: []constructs.HostedZone{{Name: "site.example"}}}
	s.group = constructs.ServerGroupProps{InstanceType: "t3.micro", UserData: "release 1", Tags: map[string]string{"Name": "web"}}
	s.targets = func(stack cdktf.TerraformStack, b *constructs.LoadBalancer) {
		s.group.TargetGroupARNs, s.group.SecurityGroupIDs = []string{*b.TargetGroupARN()}, []string{*b.TargetSecurityGroupID()}
		constructs.NewServerGroup(stack, "web", &s.group)
	}
	return s
}

func (s *site) synth() {
	s.Synth(func(stack cdktf.TerraformStack) {
		addDefaultProvider(stack)
		s.targets(stack, constructs.NewLoadBalancer(stack, s.id, &s.balancer))
	})
}

// deploy returns the errors, and the fewest targets that were healthy meanwhile.
func (s *site) deploy() (failure string, fewest int) {
	s.synth()
	stop := s.Watch(scenario.Region)
	failure = s.TryApply()
	_, lowest := stop()
	return failure, lowest[siteName]
}

func (s *site) wantNoGap(what, fails string) {
	s.t.Helper()
	if failure, fewest := s.deploy(); fewest != 2 || !strings.Contains(failure, fails) || fails == "" && failure != "" ||
		strings.Contains(failure, "Invalid function argument") {
		s.t.Fatalf("%s: at one time %d were healthy; the errors: %s", what, fewest, failure)
	}
}

func TestCoreAReleaseThatFailsLeavesTheOldMachinesServing(t *testing.T) {
	s := newSite(t)
	s.synth()
	s.Apply()
	image := newestImage(s.Scenario, amazonLinuxX86)
	done(s.Cloud.PublishImage(amazonLinuxX86))
	s.Settles()

	s.group.UserData, s.group.ReleaseTimeout = "broken", 10*time.Second
	s.wantNoGap("a bad release", "timeout while waiting")
	s.wantNoGap("the same again", "timeout while waiting")
	s.group.UserData, s.group.ReleaseTimeout = "release 1", 0
	s.synth()
	if report := reviewOf(t, s.PlanJSON()); len(report.Findings) > 0 {
		t.Errorf("the review of the revert finds %+v", report.Findings)
	}
	s.wantNoGap("its revert", "")
	s.Settles()
	machines := groupMachines(t, s.Scenario)
	if len(machines) != 2 || *machines[0].ImageId != image || *machines[0].SubnetId == *machines[1].SubnetId {
		t.Errorf("there are %d machines; want two of the first image, in two subnets", len(machines))
	}
}

func TestAnotherPortOrNetworkTakesANewBalancer(t *testing.T) {
	s := newSite(t)
	s.synth()
	s.Apply()
	s.wantToStay()
	s.balancer.Port, s.group.UserData = 8080, "release 2"
	s.wantNoGap("another port", "Give the LoadBalancer another id")
	s.id = "site2"
	s.wantNoGap("the way round", "")
	s.Settles()
	if got := s.Sites(scenario.Region)[siteName]; got.Port != 8080 || got.Healthy != 2 {
		t.Errorf("the site is %+v", got)
	}
	s.Destroy()
}

func TestAGroupLaunchesOnlyWhereItsBalancerIs(t *testing.T) {
	s := newSite(t)
	for _, subnet := range done(s.EC2(scenario.Region).DescribeSubnets(t.Context(), nil)).Subnets[:2] {
		s.balancer.SubnetIDs = append(s.balancer.SubnetIDs, *subnet.SubnetId)
	}
	s.group.Count = 3
	s.synth()
	s.Apply()
	if got := s.Sites(scenario.Region)[siteName]; got.Healthy != 3 {
		t.Errorf("the site is %+v", got)
	}
}

// wantToStay is for a balancer that has been deployed.
func (s site) wantToStay() {
	t, subnets := s.t, []string{}
	client := s.EC2(scenario.Region)
	vpc := done(client.CreateVpc(t.Context(), &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")})).Vpc.VpcId
	for i, zone := range []string{"a", "b"} {
		subnets = append(subnets, *done(client.CreateSubnet(t.Context(), &ec2.CreateSubnetInput{
			VpcId: vpc, CidrBlock: new(fmt.Sprintf("10.0.%d.0/24", i)), AvailabilityZone: new(scenario.Region + zone),
		})).Subnet.SubnetId)
	}
	s.balancer.SubnetIDs = subnets
	s.synth()
	wantFailure(t, "another VPC", s.TryPlan(), "Give the LoadBalancer another id")
	s.Synth(func(stack cdktf.TerraformStack) {
		addDefaultProvider(stack)
		far := constructs.NewAWSProvider(stack, "far", &constructs.AWSProviderProps{Alias: "far", Region: "us-west-2"})
		s.balancer.SubnetIDs, s.balancer.Provider = nil, far
		constructs.NewLoadBalancer(stack, s.id, &s.balancer)
	})
	wantFailure(t, "another region", s.TryPlan(), "cannot follow it")
}

func TestSingleMachinesAreTargetsThroughARename(t *testing.T) {
	s, ids, from := newSite(t), []string{"a", "b"}, ""
	s.targets = func(stack cdktf.TerraformStack, b *constructs.LoadBalancer) {
		for i, id := range ids {
			b.AddTarget(constructs.NewBurstableInstance(stack, id, &constructs.BurstableInstanceProps{
				InstanceType: "t3.micro", SecurityGroupIDs: []string{*b.TargetSecurityGroupID()}, RenamedFrom: []string{from, ""}[i],
			}))
		}
	}
	s.synth()
	s.Apply()
	for s.Sites(scenario.Region)[siteName].Healthy < 2 && t.Context().Err() == nil {
		time.Sleep(time.Second)
	}
	ids[0], from, s.id, s.balancer.RenamedFrom = "c", "a", "front", "site"
	s.wantNoGap("the renames", "")
	s.Settles()
}

// What people write by hand swaps the old targets for new ones that have not booted.
func TestControlMachinesThatAreMadeFirstStillLeaveNoTarget(t *testing.T) {
	s := newSite(t)
	s.targets = func(stack cdktf.TerraformStack, b *constructs.LoadBalancer) {
		first := constructs.Block{"create_before_destroy": true}
		for i := range 2 {
			machine := constructs.NewResource(stack, fmt.Sprint("machine", i), "aws_instance", map[string]any{
				"ami": newestImage(s.Scenario, amazonLinuxX86), "instance_type": "t3.micro", "lifecycle": first,
				"user_data": s.group.UserData, "user_data_replace_on_change": true,
			})
			constructs.NewResource(stack, fmt.Sprint("target", i), "aws_lb_target_group_attachment", map[string]any{
				"target_group_arn": b.TargetGroupARN(), "target_id": machine.Ref("id"), "lifecycle": first,
			})
		}
	}
	s.synth()
	s.Apply()
	for s.Sites(scenario.Region)[siteName].Healthy < 2 && t.Context().Err() == nil {
		time.Sleep(time.Second)
	}
	s.Cloud.SetHealthCheck(func(userData, _ string) bool { return userData == "release 1" }) // the next boots slowly
	s.group.UserData = "release 2"
	if failure, fewest := s.deploy(); failure != "" || fewest != 0 {
		t.Errorf("at least %d stayed healthy; the errors: %s", fewest, failure)
	}
}
