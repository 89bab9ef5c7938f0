package scenarios

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/test/internal/scenario"
)

func TestInstanceDataVolumesOutliveTheMachineAndTheirNeighbours(t *testing.T) {
	s := scenario.New(t)
	type volumes = map[string]constructs.DataVolume
	disk := func(device string) constructs.DataVolume { return constructs.DataVolume{Device: device, SizeGiB: 10} }
	withDisks := func(v volumes) *constructs.BurstableInstanceProps {
		return &constructs.BurstableInstanceProps{AvailabilityZone: firstZone, State: constructs.InstanceRunning, DataVolumes: v}
	}
	all := fleet{
		// With only a subnet, the zone of a replacement is unknown at plan.
		"replaced": {SubnetID: *newSubnet(t, s).SubnetId, State: constructs.InstanceRunning, DataVolumes: volumes{
			"data": {Device: "/dev/sdf", SizeGiB: 10, Tags: map[string]string{"Name": "data", "Backup": "daily"}},
		}},
		"neighbours": withDisks(volumes{
			"a": disk("/dev/sdf"), "b": disk("/dev/sdg"), "scratch": {Device: "/dev/sdh", SizeGiB: 1, SkipFinalSnapshot: true},
		}),
		"last":    withDisks(volumes{"only": disk("/dev/sdf")}),
		"swapped": withDisks(volumes{"old": disk("/dev/sdf")}),
	}
	synth := func() { synthFleet(s, func(cdktf.TerraformStack) fleet { return all }) }
	synth()
	s.Apply()
	s.Settles()
	before := machines(t, s)
	volume := func(of map[string]machine, name, device string) string { return *of[name].disks[device].VolumeId }
	data := before["replaced"].disks["/dev/sdf"]
	wantEC2(t, "the data volume", []any{ec2Tags(data.Tags), *data.Encrypted, string(data.VolumeType)}, []any{map[string]string{"Name": "data", "Backup": "daily"}, true, "gp3"})
	wantEC2(t, "the root volume's tags", ec2Tags(before["replaced"].root.Tags), map[string]string{"Name": "replaced"})

	all["replaced"].System = constructs.Debian13
	all["neighbours"].DataVolumes = volumes{"b": {Device: "/dev/sdg", SizeGiB: 20}}
	all["last"].DataVolumes = nil
	all["swapped"].DataVolumes = volumes{"new": disk("/dev/sdf")}
	synth()
	s.Apply()
	s.Settles()
	after := machines(t, s)
	wantReplacedMachines(t, before, after, "replaced")
	for name, devices := range map[string][]string{"replaced": {"/dev/sdf"}, "neighbours": {"/dev/sdg"}, "last": nil, "swapped": {"/dev/sdf"}} {
		wantEC2(t, name+"'s state", after[name].state, "running")
		wantEC2(t, name+"'s devices", slices.Sorted(maps.Keys(after[name].disks)), devices)
	}
	wantEC2(t, "the replacement's volume", volume(after, "replaced", "/dev/sdf"), *data.VolumeId)
	wantEC2(t, "the neighbour", volume(after, "neighbours", "/dev/sdg"), volume(before, "neighbours", "/dev/sdg"))
	wantEC2(t, "the neighbour's size", *after["neighbours"].disks["/dev/sdg"].Size, 20)

	wantSnapshots := func(volumes ...string) {
		t.Helper()
		out, err := s.EC2(scenario.Region).DescribeSnapshots(t.Context(), &ec2.DescribeSnapshotsInput{OwnerIds: []string{s.Cloud.Account.ID}})
		s.Check(err)
		var got []string
		for _, snapshot := range out.Snapshots {
			if len(snapshot.Tags) > 0 { // an image's has none
				got = append(got, *snapshot.VolumeId)
			}
		}
		slices.Sort(got)
		wantEC2(t, "the volumes that have a snapshot", got, slices.Sorted(slices.Values(volumes)))
	}
	removed := []string{volume(before, "neighbours", "/dev/sdf"), volume(before, "last", "/dev/sdf"), volume(before, "swapped", "/dev/sdf")}
	wantSnapshots(removed...)

	all["swapped"].AvailabilityZone = scenario.Region + "b"
	synth()
	if failure := s.TryPlan(); !strings.Contains(failure, "new cannot follow the machine to another zone") {
		t.Errorf("a move to another zone ended in %q", failure)
	}

	s.Destroy()
	wantEC2(t, "the machines left", len(machines(t, s)), 0)
	wantSnapshots(append(removed, *data.VolumeId, volume(after, "neighbours", "/dev/sdg"), volume(after, "swapped", "/dev/sdf"))...)
}
