package localaws_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/steady/steady/internal/sandbox/localaws"
)

func TestLaunchOptionsAreAsGivenElseTheDefaults(t *testing.T) {
	c := newCloud(t)
	options := func(id string) []any {
		i := c.instance(id)
		return []any{
			string(i.Placement.Tenancy), *i.CpuOptions.ThreadsPerCore, string(i.PrivateDnsNameOptions.HostnameType),
			string(i.MaintenanceOptions.AutoRecovery), *i.HibernationOptions.Configured,
		}
	}
	equal(t, "defaults", options(c.launch(ec2.RunInstancesInput{})), []any{"default", int32(2), "ip-name", "default", false})
	id := c.launch(ec2.RunInstancesInput{
		Placement:             &types.Placement{Tenancy: "dedicated"},
		CpuOptions:            &types.CpuOptionsRequest{CoreCount: new(int32(1)), ThreadsPerCore: new(int32(1))},
		PrivateDnsNameOptions: &types.PrivateDnsNameOptionsRequest{HostnameType: "resource-name"},
		MaintenanceOptions:    &types.InstanceMaintenanceOptionsRequest{AutoRecovery: "disabled"},
		HibernationOptions:    &types.HibernationOptionsRequest{Configured: new(true)},
	})
	equal(t, "given", options(id), []any{"dedicated", int32(1), "resource-name", "disabled", true})

	threads := func() string {
		return code(c.ec2().ModifyInstanceCpuOptions(ctx, &ec2.ModifyInstanceCpuOptionsInput{
			InstanceId: &id, CoreCount: new(int32(1)), ThreadsPerCore: new(int32(2)),
		}))
	}
	equal(t, "threads while running", threads(), "IncorrectInstanceState")
	c.stop(id)
	equal(t, "threads while stopped", threads(), "")
	ok(c.ec2().ModifyPrivateDnsNameOptions(ctx, &ec2.ModifyPrivateDnsNameOptionsInput{InstanceId: &id, PrivateDnsHostnameType: "ip-name"}))(t)
	ok(c.ec2().ModifyInstanceMaintenanceOptions(ctx, &ec2.ModifyInstanceMaintenanceOptionsInput{InstanceId: &id, AutoRecovery: "default"}))(t)
	equal(t, "modified", options(id), []any{"dedicated", int32(2), "ip-name", "default", true})
}

func TestTerminationDeletesTheInterfaceOfALaunchAndFreesAnother(t *testing.T) {
	c := newCloud(t)
	own := ok(c.ec2().CreateNetworkInterface(ctx, &ec2.CreateNetworkInterfaceInput{SubnetId: new(c.defaultSubnet("b"))}))(t).NetworkInterface
	id := c.launch(ec2.RunInstancesInput{NetworkInterfaces: []types.InstanceNetworkInterfaceSpecification{
		{DeviceIndex: new(int32(0)), NetworkInterfaceId: own.NetworkInterfaceId},
	}})
	equal(t, "zone", *c.instance(id).Placement.AvailabilityZone, region+"b")
	c.terminate(id)
	c.terminate(c.launch(ec2.RunInstancesInput{}))
	var left []string
	for _, i := range ok(c.ec2().DescribeNetworkInterfaces(ctx, nil))(t).NetworkInterfaces {
		left = append(left, *i.NetworkInterfaceId+" "+string(i.Status))
	}
	equal(t, "left", left, []string{*own.NetworkInterfaceId + " available"})
}

func TestAKMSKeyReadsBackAsItsARN(t *testing.T) {
	c := newCloud(t)
	var made struct {
		KeyMetadata struct{ KeyID, Arn string }
	}
	_, answer := c.post("kms", "/", "TrentService.CreateKey", "{}")
	ok(0, json.Unmarshal([]byte(answer), &made))(t)
	key := made.KeyMetadata
	c.post("kms", "/", "TrentService.CreateAlias", `{"AliasName": "alias/disks", "TargetKeyId": "`+key.KeyID+`"}`)
	readBack := func(key string) string {
		return *ok(c.ec2().CreateVolume(ctx, &ec2.CreateVolumeInput{
			AvailabilityZone: new(region + "a"), Size: new(int32(8)), Encrypted: new(true), KmsKeyId: &key,
		}))(t).KmsKeyId
	}
	prefix := "arn:aws:kms:" + region + ":" + c.account.ID + ":"
	for _, given := range []string{key.Arn, key.KeyID, "alias/disks", prefix + "alias/disks"} {
		equal(t, given, readBack(given), key.Arn)
	}
	if missing := readBack("alias/missing"); !strings.HasPrefix(missing, prefix+"key/") || missing == key.Arn {
		t.Errorf("an alias that the cloud lacks reads back as %q", missing)
	}
}

func TestASecondAttachmentOfOneVolumeIsNotModelled(t *testing.T) {
	c := newCloud(t)
	volume := ok(c.ec2().CreateVolume(ctx, &ec2.CreateVolumeInput{
		AvailabilityZone: new(region + "a"), Size: new(int32(8)), VolumeType: "io2", Iops: new(int32(100)), MultiAttachEnabled: new(true),
	}))(t).VolumeId
	attach := func() string {
		id := c.launch(ec2.RunInstancesInput{SubnetId: new(c.defaultSubnet("a"))})
		return code(c.ec2().AttachVolume(ctx, &ec2.AttachVolumeInput{VolumeId: volume, InstanceId: &id, Device: new("/dev/sdf")}))
	}
	equal(t, "attachments", []string{attach(), attach()}, []string{"", localaws.NotModelledCode})
}

func TestAPlacementGroupHasItsNameAloneAndOutlastsItsInstances(t *testing.T) {
	c := newCloud(t)
	create := func(c client) string {
		return code(c.ec2().CreatePlacementGroup(ctx, &ec2.CreatePlacementGroupInput{GroupName: new("web"), Strategy: "cluster"}))
	}
	remove := func() string {
		return code(c.ec2().DeletePlacementGroup(ctx, &ec2.DeletePlacementGroupInput{GroupName: new("web")}))
	}
	equal(t, "twice, and elsewhere", []string{create(c), create(c), create(c.in("us-east-1")), create(c.as(c.SecondAccount))},
		[]string{"", "InvalidPlacementGroup.Duplicate", "", ""})
	id := c.launch(ec2.RunInstancesInput{Placement: &types.Placement{GroupName: new("web")}})
	equal(t, "with an instance", remove(), "InvalidPlacementGroup.InUse")
	c.terminate(id)
	equal(t, "without, twice", []string{remove(), remove()}, []string{"", "InvalidPlacementGroup.Unknown"})
}

func TestAReservationIsFoundByItsTagsModifiedAndCancelled(t *testing.T) {
	c := newCloud(t)
	reserve := func() *string {
		return ok(c.ec2().CreateCapacityReservation(ctx, &ec2.CreateCapacityReservationInput{
			InstanceType: new("m5.large"), InstancePlatform: "Linux/UNIX", InstanceCount: new(int32(1)),
		}))(t).CapacityReservation.CapacityReservationId
	}
	_, id := reserve(), reserve()
	tags := []types.Tag{{Key: new("Team"), Value: new("web")}}
	tagged := func() (found []any) {
		for _, r := range ok(c.ec2().DescribeCapacityReservations(ctx, &ec2.DescribeCapacityReservationsInput{Filters: filter("tag:Team", "web")}))(t).CapacityReservations {
			found = append(found, *r.CapacityReservationId, *r.TotalInstanceCount, string(r.State))
		}
		return found
	}
	volume := c.volume("a")
	ok(c.ec2().CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{*id, *volume}, Tags: tags}))(t)
	equal(t, "new", tagged(), []any{*id, int32(1), "active"})
	equal(t, "volumes tagged by the same call", len(ok(c.ec2().DescribeVolumes(ctx, &ec2.DescribeVolumesInput{Filters: filter("tag:Team", "web")}))(t).Volumes), 1)
	ok(c.ec2().ModifyCapacityReservation(ctx, &ec2.ModifyCapacityReservationInput{CapacityReservationId: id, InstanceCount: new(int32(2))}))(t)
	ok(c.ec2().CancelCapacityReservation(ctx, &ec2.CancelCapacityReservationInput{CapacityReservationId: id}))(t)
	equal(t, "changed", tagged(), []any{*id, int32(2), "cancelled"})
	ok(c.ec2().DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{*id}, Tags: tags}))(t)
	equal(t, "untagged", tagged(), nil)
	equal(t, "missing", code(c.ec2().CancelCapacityReservation(ctx, &ec2.CancelCapacityReservationInput{CapacityReservationId: new("cr-0")})),
		"InvalidCapacityReservationId.NotFound")
}

func TestASpotRequestIsFulfilledAtOnceAndItsInstanceOutlivesIt(t *testing.T) {
	c := newCloud(t)
	subnet := c.defaultSubnet("b")
	request := ok(c.ec2().RequestSpotInstances(ctx, &ec2.RequestSpotInstancesInput{
		LaunchSpecification: &types.RequestSpotLaunchSpecification{ImageId: c.image(linuxX86), InstanceType: "t3.micro", SubnetId: &subnet},
	}))(t).SpotInstanceRequests[0]
	ids := []string{*request.SpotInstanceRequestId}
	equal(t, "status", *request.Status.Code, "fulfilled")
	ok(c.ec2().CancelSpotInstanceRequests(ctx, &ec2.CancelSpotInstanceRequestsInput{SpotInstanceRequestIds: ids}))(t)
	equal(t, "state", ok(c.ec2().DescribeSpotInstanceRequests(ctx, &ec2.DescribeSpotInstanceRequestsInput{SpotInstanceRequestIds: ids}))(t).SpotInstanceRequests[0].State, "cancelled")
	i := c.instance(*request.InstanceId)
	equal(t, "instance", []string{string(i.State.Name), string(i.InstanceLifecycle), aws.ToString(i.SpotInstanceRequestId), *i.SubnetId},
		[]string{"running", "spot", ids[0], subnet})
}
