package scenarios

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/test/internal/scenario"
)

func TestCoreALaunchThatWouldFailIsRefusedAtPlan(t *testing.T) {
	s := scenario.New(t)
	first := newSubnet(t, s)
	subnet := func(letter, cidr string) string {
		out, err := s.EC2(scenario.Region).CreateSubnet(t.Context(), &ec2.CreateSubnetInput{
			VpcId: first.VpcId, CidrBlock: &cidr, AvailabilityZone: new(scenario.Region + letter),
		})
		s.Check(err)
		return *out.Subnet.SubnetId
	}
	synth := func(instanceType, image, subnet string) {
		synthFleet(s, func(stack cdktf.TerraformStack) fleet {
			withDisk := func(name, subnet string) *constructs.BurstableInstanceProps {
				return &constructs.BurstableInstanceProps{SubnetID: subnet, State: constructs.InstanceRunning,
					DataVolumes: map[string]constructs.DataVolume{name: {Device: "/dev/sdf", SizeGiB: 1}}}
			}
			// A new machine takes the new value of a held token.
			held := withDisk("four", *cdktf.Fn_Lower(new(knownAtPlan(stack, "wrapped", subnet))))
			held.InstanceType = instanceType
			return fleet{
				"pinned":   {InstanceType: instanceType, AMI: newestImage(s, image)},
				"typed":    {InstanceType: knownAtPlan(stack, "type", instanceType), CPUCredits: constructs.CreditsStandard, AMI: newestImage(s, image)},
				"held":     held,
				"literal":  withDisk("one", subnet),
				"variable": withDisk("two", knownAtPlan(stack, "subnet", subnet)),
				"empty":    withDisk("three", knownAtPlan(stack, "none", "")),
				"windows":  {InstanceType: "t2.medium", System: constructs.WindowsServer2025},
			}
		})
	}
	synth("t3.micro", amazonLinuxX86, *first.SubnetId)
	s.Apply()
	before := machines(t, s)

	synth("t4g.micro", amazonLinuxX86, subnet("b", "10.0.2.0/24"))
	failure := strings.Join(strings.Fields(s.TryPlan()), " ")
	for _, want := range []string{"volume one cannot follow", "volume two cannot follow", "volume four cannot follow"} {
		if !strings.Contains(failure, want) {
			t.Errorf("the plan's failure lacks %q: %s", want, failure)
		}
	}
	wantEC2(t, "the refusals of an architecture", strings.Count(failure, "Change AMI in the same edit"), 2)

	synth("t4g.micro", amazonLinuxARM, subnet("a", "10.0.3.0/24"))
	s.Apply()
	s.Settles()
	after := machines(t, s)
	wantReplacedMachines(t, before, after, "pinned", "typed", "held", "literal", "variable")
	for _, name := range []string{"held", "literal", "variable"} {
		wantEC2(t, name+"'s disk", *after[name].disks["/dev/sdf"].VolumeId, *before[name].disks["/dev/sdf"].VolumeId)
	}
}
