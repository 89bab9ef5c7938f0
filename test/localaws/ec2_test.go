package localaws_test

import (
	"cmp"
	"encoding/base64"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
)

func (c client) ec2() *ec2.Client { return ec2.NewFromConfig(c.config()) }

func (c client) run(in ec2.RunInstancesInput) (*ec2.RunInstancesOutput, error) {
	in.MinCount, in.MaxCount = new(int32(1)), new(int32(1))
	in.InstanceType = cmp.Or(in.InstanceType, "t3.micro")
	in.ImageId = cmp.Or(in.ImageId, c.image(linuxX86))
	return c.ec2().RunInstances(ctx, &in)
}

func (c client) launch(in ec2.RunInstancesInput) string {
	c.t.Helper()
	return *ok(c.run(in))(c.t).Instances[0].InstanceId
}

func (c client) instance(id string) types.Instance {
	c.t.Helper()
	return ok(c.ec2().DescribeInstances(ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{id}}))(c.t).Reservations[0].Instances[0]
}

func (c client) stop(id string) {
	ok(c.ec2().StopInstances(ctx, &ec2.StopInstancesInput{InstanceIds: []string{id}}))(c.t)
}

func (c client) terminate(id string) string {
	return code(c.ec2().TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: []string{id}}))
}

func (c client) modify(id string, in ec2.ModifyInstanceAttributeInput) string {
	in.InstanceId = &id
	return code(c.ec2().ModifyInstanceAttribute(ctx, &in))
}

func (c client) credits(id string) string {
	return *ok(c.ec2().DescribeInstanceCreditSpecifications(ctx, &ec2.DescribeInstanceCreditSpecificationsInput{
		InstanceIds: []string{id},
	}))(c.t).InstanceCreditSpecifications[0].CpuCredits
}

func (c client) defaultSubnet(zone string) string {
	return *ok(c.ec2().DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{
		Filters: []types.Filter{{Name: new("availability-zone"), Values: []string{c.region + zone}}},
	}))(c.t).Subnets[0].SubnetId
}

func TestCreditModeIsAsGivenElseTheFamilysDefault(t *testing.T) {
	c := newCloud(t)
	for _, test := range []struct{ instanceType, image, given, want string }{
		{"t2.micro", linuxX86, "", "standard"},
		{"t2.micro", linuxX86, "unlimited", "unlimited"},
		{"t3.micro", linuxX86, "", "unlimited"},
		{"t4g.nano", linuxARM, "", "unlimited"},
		{"t4g.nano", linuxARM, "standard", "standard"},
		{"m5.large", linuxX86, "", "standard"},
	} {
		in := ec2.RunInstancesInput{InstanceType: types.InstanceType(test.instanceType), ImageId: c.image(test.image)}
		if test.given != "" {
			in.CreditSpecification = &types.CreditSpecificationRequest{CpuCredits: &test.given}
		}
		equal(t, test.instanceType+" given "+test.given, c.credits(c.launch(in)), test.want)
	}
	equal(t, "listed as unlimited", len(ok(c.ec2().DescribeInstanceCreditSpecifications(ctx, nil))(t).InstanceCreditSpecifications), 3)
}

func TestCreditModeOutlivesAResizeAndCanBeModified(t *testing.T) {
	c := newCloud(t)
	id, fixed := c.launch(ec2.RunInstancesInput{InstanceType: "t2.micro"}), c.launch(ec2.RunInstancesInput{InstanceType: "m5.large"})
	resize := func(to string) string {
		return c.modify(id, ec2.ModifyInstanceAttributeInput{InstanceType: &types.AttributeValue{Value: &to}})
	}
	equal(t, "resize while running", resize("t3.micro"), "IncorrectInstanceState")
	c.stop(id)
	equal(t, "resize to Arm", resize("t4g.micro"), "InvalidParameterValue")
	equal(t, "resize", resize("t3.micro"), "")
	equal(t, "mode after the resize", c.credits(id), "standard")

	out := ok(c.ec2().ModifyInstanceCreditSpecification(ctx, &ec2.ModifyInstanceCreditSpecificationInput{
		InstanceCreditSpecifications: []types.InstanceCreditSpecificationRequest{
			{InstanceId: &id, CpuCredits: new("unlimited")}, {InstanceId: &fixed, CpuCredits: new("unlimited")},
		},
	}))(t)
	equal(t, "modified", *out.SuccessfulInstanceCreditSpecifications[0].InstanceId, id)
	equal(t, "not burstable", out.UnsuccessfulInstanceCreditSpecifications[0].Error.Code, "InstanceCreditSpecification.NotSupported")
	equal(t, "mode", c.credits(id), "unlimited")
}

func TestLaunchesThatEC2Refuses(t *testing.T) {
	c := newCloud(t)
	small := []types.BlockDeviceMapping{{DeviceName: new("/dev/sda1"), Ebs: &types.EbsBlockDevice{VolumeSize: new(int32(29))}}}
	fast := []types.BlockDeviceMapping{{DeviceName: new("/dev/xvda"), Ebs: &types.EbsBlockDevice{Throughput: new(int32(751))}}}
	userData := func(bytes int) *string { return new(base64.StdEncoding.EncodeToString(make([]byte, bytes))) }
	for name, test := range map[string]struct {
		in   ec2.RunInstancesInput
		code string
	}{
		"x86 image on Arm":           {ec2.RunInstancesInput{InstanceType: "t4g.nano"}, "InvalidParameterValue"},
		"Arm image on x86":           {ec2.RunInstancesInput{ImageId: c.image(linuxARM)}, "InvalidParameterValue"},
		"unknown type":               {ec2.RunInstancesInput{InstanceType: "t3.huge"}, "InvalidInstanceType"},
		"EBS-optimized t2":           {ec2.RunInstancesInput{InstanceType: "t2.micro", EbsOptimized: new(true)}, "Unsupported"},
		"root below the image's":     {ec2.RunInstancesInput{ImageId: c.image(windows), BlockDeviceMappings: small}, "InvalidBlockDeviceMapping"},
		"UEFI on t2":                 {ec2.RunInstancesInput{InstanceType: "t2.medium", ImageId: c.image(windows)}, "InvalidParameterCombination"},
		"throughput beyond the IOPS": {ec2.RunInstancesInput{BlockDeviceMappings: fast}, "InvalidParameterValue"},
		"user data over limit":       {ec2.RunInstancesInput{UserData: userData(16385)}, "InvalidParameterValue"},
		"user data at limit":         {ec2.RunInstancesInput{UserData: userData(16384)}, ""},
	} {
		equal(t, name, code(c.run(test.in)), test.code)
	}
}

func TestProtectionGivenAtLaunchRefusesTermination(t *testing.T) {
	c := newCloud(t)
	id := c.launch(ec2.RunInstancesInput{DisableApiTermination: new(true)})
	equal(t, "protected", c.terminate(id), "OperationNotPermitted")
	c.modify(id, ec2.ModifyInstanceAttributeInput{DisableApiTermination: &types.AttributeBooleanValue{Value: new(false)}})
	equal(t, "unprotected", c.terminate(id), "")
}

func TestSettingsChangeInPlace(t *testing.T) {
	c := newCloud(t)
	for _, name := range []string{"old", "new"} {
		ok(c.iam().CreateInstanceProfile(ctx, &iam.CreateInstanceProfileInput{InstanceProfileName: &name}))(t)
	}
	id := c.launch(ec2.RunInstancesInput{
		IamInstanceProfile: &types.IamInstanceProfileSpecification{Name: new("old")},
		MetadataOptions:    &types.InstanceMetadataOptionsRequest{HttpTokens: "required"},
	})
	ok(c.ec2().MonitorInstances(ctx, &ec2.MonitorInstancesInput{InstanceIds: []string{id}}))(t)
	ok(c.ec2().ModifyInstanceMetadataOptions(ctx, &ec2.ModifyInstanceMetadataOptionsInput{InstanceId: &id, InstanceMetadataTags: "enabled"}))(t)
	ok(c.ec2().ReplaceIamInstanceProfileAssociation(ctx, &ec2.ReplaceIamInstanceProfileAssociationInput{
		AssociationId:      ok(c.ec2().DescribeIamInstanceProfileAssociations(ctx, nil))(t).IamInstanceProfileAssociations[0].AssociationId,
		IamInstanceProfile: &types.IamInstanceProfileSpecification{Name: new("new")},
	}))(t)
	c.modify(id, ec2.ModifyInstanceAttributeInput{InstanceInitiatedShutdownBehavior: &types.AttributeValue{Value: new("terminate")}})

	got := c.instance(id)
	equal(t, "monitoring", got.Monitoring.State, "enabled")
	equal(t, "metadata tags", got.MetadataOptions.InstanceMetadataTags, "enabled")
	equal(t, "metadata tokens", got.MetadataOptions.HttpTokens, "required")
	equal(t, "profile", *got.IamInstanceProfile.Arn, "arn:aws:iam::"+c.Account.ID+":instance-profile/new")
	equal(t, "shutdown", *ok(c.ec2().DescribeInstanceAttribute(ctx, &ec2.DescribeInstanceAttributeInput{
		InstanceId: &id, Attribute: "instanceInitiatedShutdownBehavior",
	}))(t).InstanceInitiatedShutdownBehavior.Value, "terminate")
}

func TestUserDataOfAStoppedInstanceChangesByteForByte(t *testing.T) {
	c := newCloud(t)
	id := c.launch(ec2.RunInstancesInput{})
	set := func(data string) string {
		return c.modify(id, ec2.ModifyInstanceAttributeInput{UserData: &types.SecureBlobAttributeValue{Value: []byte(data)}})
	}
	equal(t, "while running", set("x"), "IncorrectInstanceState")
	c.stop(id)
	for _, data := range []string{"echo é\r\n", "\x1f\x8b\xff\x00", "abcd", ""} {
		equal(t, "code", set(data), "")
		got := ok(c.ec2().DescribeInstanceAttribute(ctx, &ec2.DescribeInstanceAttributeInput{InstanceId: &id, Attribute: "userData"}))(t).UserData
		equal(t, "user data", aws.ToString(got.Value), base64.StdEncoding.EncodeToString([]byte(data)))
	}
}

func TestPublicAddressGoesInAStopAndAnElasticIPStays(t *testing.T) {
	for name, auto := range map[string]bool{"public address on": true, "public address off": false} {
		t.Run(name, func(t *testing.T) {
			c := newCloud(t)
			in := ec2.RunInstancesInput{NetworkInterfaces: []types.InstanceNetworkInterfaceSpecification{{
				DeviceIndex: new(int32(0)), SubnetId: new(c.defaultSubnet("a")), AssociatePublicIpAddress: &auto,
			}}}
			id := c.launch(in)
			associated := func() bool { return c.instance(id).NetworkInterfaces[0].Association != nil }
			equal(t, "running", associated(), auto)
			c.stop(id)
			equal(t, "stopped", associated(), false)

			address := ok(c.ec2().AllocateAddress(ctx, &ec2.AllocateAddressInput{Domain: "vpc"}))(t)
			ok(c.ec2().AssociateAddress(ctx, &ec2.AssociateAddressInput{AllocationId: address.AllocationId, InstanceId: &id}))(t)
			ok(c.ec2().StartInstances(ctx, &ec2.StartInstancesInput{InstanceIds: []string{id}}))(t)
			equal(t, "address, started", c.instance(id).PublicIpAddress, address.PublicIp)
			c.stop(id)
			equal(t, "stopped with an Elastic IP", associated(), true)

			in.NetworkInterfaces[0].PrivateIpAddress = c.instance(id).PrivateIpAddress
			c.terminate(id)
			equal(t, "Elastic IP on a successor with the same private address", code(c.ec2().AssociateAddress(ctx, &ec2.AssociateAddressInput{
				AllocationId: address.AllocationId, InstanceId: new(c.launch(in)), AllowReassociation: new(false),
			})), "")
		})
	}
}

func TestInstanceAndInterfaceHaveTheSameSecurityGroups(t *testing.T) {
	c := newCloud(t)
	group := func(name string) []string {
		return []string{*ok(c.ec2().CreateSecurityGroup(ctx, &ec2.CreateSecurityGroupInput{GroupName: &name, Description: &name}))(t).GroupId}
	}
	id := c.launch(ec2.RunInstancesInput{NetworkInterfaces: []types.InstanceNetworkInterfaceSpecification{{
		DeviceIndex: new(int32(0)), SubnetId: new(c.defaultSubnet("a")), Groups: group("a"),
	}}})
	groups := func() (names []string) {
		for _, group := range c.instance(id).SecurityGroups {
			names = append(names, *group.GroupName)
		}
		return names
	}
	equal(t, "at launch", groups(), []string{"a"})
	c.modify(id, ec2.ModifyInstanceAttributeInput{Groups: group("b")})
	equal(t, "set on the instance", groups(), []string{"b"})
	ok(c.ec2().ModifyNetworkInterfaceAttribute(ctx, &ec2.ModifyNetworkInterfaceAttributeInput{
		NetworkInterfaceId: c.instance(id).NetworkInterfaces[0].NetworkInterfaceId, Groups: group("c"),
	}))(t)
	equal(t, "set on the interface", groups(), []string{"c"})
}
