package scenarios

import (
	"encoding/base64"
	"maps"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/test/internal/scenario"
)

const (
	amazonLinuxX86 = "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64"
	amazonLinuxARM = "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-arm64"
	debianX86      = "/aws/service/debian/release/13/latest/amd64"
	ubuntuX86      = "/aws/service/canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id"
	firstZone      = scenario.Region + "a"
)

// fleet is the instances of a stack, by construct id.
type fleet map[string]*constructs.BurstableInstanceProps

// synthFleet declares each instance with its id as its Name tag, and as a t3.micro unless it has a type.
func synthFleet(s *scenario.Scenario, build func(stack cdktf.TerraformStack) fleet) {
	s.Synth(func(stack cdktf.TerraformStack) {
		constructs.NewAWSProvider(stack, "aws", &constructs.AWSProviderProps{Region: scenario.Region})
		all := build(stack)
		for _, id := range slices.Sorted(maps.Keys(all)) {
			props := *all[id]
			if props.InstanceType == "" {
				props.InstanceType = "t3.micro"
			}
			props.Tags = map[string]string{"Name": id}
			maps.Copy(props.Tags, all[id].Tags)
			instance := constructs.NewBurstableInstance(stack, id, &props)
			if props.State != "" { // a stale address would show in the next plan
				cdktf.NewTerraformOutput(stack, new(id+"_address"), &cdktf.TerraformOutputConfig{Value: instance.PublicIP()})
			}
		}
	})
}

func knownAtPlan(stack cdktf.TerraformStack, id, value string) string {
	return *cdktf.NewTerraformVariable(stack, &id, &cdktf.TerraformVariableConfig{Default: value}).StringValue()
}

// knownAfterApply returns a token that is unknown in any plan in which value is new.
func knownAfterApply(stack cdktf.TerraformStack, id, value string) string {
	return *constructs.NewResource(stack, id, "terraform_data", map[string]any{"input": value}).Ref("output")
}

// machine is what EC2 says of an instance.
type machine struct {
	types.Instance
	id, mode, state, userData string
	protected                 bool
	tags                      map[string]string
	root                      types.Volume
	disks                     map[string]types.Volume // the data volumes, by device
}

// machines returns the instances that are not terminated, by Name tag.
func machines(t *testing.T, s *scenario.Scenario) map[string]machine {
	t.Helper()
	out, err := s.EC2(scenario.Region).DescribeInstances(t.Context(), &ec2.DescribeInstancesInput{})
	s.Check(err)
	all := map[string]machine{}
	for _, reservation := range out.Reservations {
		for _, instance := range reservation.Instances {
			if instance.State.Name == types.InstanceStateNameTerminated {
				continue
			}
			m := describeMachine(t, s, instance)
			if _, twice := all[m.tags["Name"]]; twice {
				t.Fatalf("two machines are named %q", m.tags["Name"])
			}
			all[m.tags["Name"]] = m
		}
	}
	return all
}

func describeMachine(t *testing.T, s *scenario.Scenario, instance types.Instance) machine {
	t.Helper()
	client := s.EC2(scenario.Region)
	m := machine{Instance: instance, id: *instance.InstanceId, state: string(instance.State.Name), tags: ec2Tags(instance.Tags), disks: map[string]types.Volume{}}

	credits, err := client.DescribeInstanceCreditSpecifications(t.Context(), &ec2.DescribeInstanceCreditSpecificationsInput{InstanceIds: []string{m.id}})
	s.Check(err)
	m.mode = *credits.InstanceCreditSpecifications[0].CpuCredits

	attribute := func(name types.InstanceAttributeName) *ec2.DescribeInstanceAttributeOutput {
		out, err := client.DescribeInstanceAttribute(t.Context(), &ec2.DescribeInstanceAttributeInput{InstanceId: &m.id, Attribute: name})
		s.Check(err)
		return out
	}
	m.protected = *attribute(types.InstanceAttributeNameDisableApiTermination).DisableApiTermination.Value
	if encoded := attribute(types.InstanceAttributeNameUserData).UserData; encoded != nil {
		data, err := base64.StdEncoding.DecodeString(aws.ToString(encoded.Value))
		s.Check(err)
		m.userData = string(data)
	}

	for _, mapping := range instance.BlockDeviceMappings {
		out, err := client.DescribeVolumes(t.Context(), &ec2.DescribeVolumesInput{VolumeIds: []string{*mapping.Ebs.VolumeId}})
		s.Check(err)
		if *mapping.DeviceName == *instance.RootDeviceName {
			m.root = out.Volumes[0]
		} else {
			m.disks[*mapping.DeviceName] = out.Volumes[0]
		}
	}
	return m
}

func ec2Tags(tags []types.Tag) map[string]string {
	byKey := map[string]string{}
	for _, tag := range tags {
		byKey[*tag.Key] = aws.ToString(tag.Value)
	}
	return byKey
}

func wantEC2[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// wantReplacedMachines fails the test unless exactly the named machines have a new id, and none has gone.
func wantReplacedMachines(t *testing.T, before, after map[string]machine, want ...string) {
	t.Helper()
	var replaced []string
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if after[name].id == "" {
			t.Fatalf("the machine %s is gone", name)
		}
		if after[name].id != before[name].id {
			replaced = append(replaced, name)
		}
	}
	slices.Sort(want)
	wantEC2(t, "the machines that were replaced", replaced, want)
}

func newestImage(s *scenario.Scenario, parameter string) string {
	id, err := s.Cloud.Image(parameter)
	s.Check(err)
	return id
}

// newSubnet makes a subnet in firstZone that assigns no public addresses, outside Terraform.
func newSubnet(t *testing.T, s *scenario.Scenario) *types.Subnet {
	t.Helper()
	vpc, err := s.EC2(scenario.Region).CreateVpc(t.Context(), &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")})
	s.Check(err)
	subnet, err := s.EC2(scenario.Region).CreateSubnet(t.Context(), &ec2.CreateSubnetInput{
		VpcId: vpc.Vpc.VpcId, CidrBlock: new("10.0.1.0/24"), AvailabilityZone: new(firstZone),
	})
	s.Check(err)
	return subnet.Subnet
}
