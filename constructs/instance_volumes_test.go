package constructs_test

import (
	"slices"
	"testing"

	"github.com/steady/steady/constructs"
)

// synthDataVolume returns a function that gives the only resource of a type.
func synthDataVolume(t *testing.T, volume func() constructs.DataVolume) func(typ string) map[string]any {
	t.Helper()
	r := synthInstance(t, func(p *instanceProps, _ string) {
		p.AvailabilityZone, p.State = "us-east-1a", constructs.InstanceRunning
		p.DataVolumes = map[string]constructs.DataVolume{"data": volume()}
	})
	return func(typ string) map[string]any {
		for _, body := range r.Get("resource", typ).(map[string]any) {
			return body.(map[string]any)
		}
		return nil
	}
}

func TestADeviceThatMayTurnUnknownIsHeld(t *testing.T) {
	for code, held := range map[string]bool{"var.v": false, "data.aws_ami.a.root_device_name": true} {
		only := synthDataVolume(t, func() constructs.DataVolume { return constructs.DataVolume{Device: reference(code), SizeGiB: 1} })
		lifecycle := only("aws_volume_attachment")["lifecycle"].(map[string]any)
		ignored, _ := lifecycle["ignore_changes"].([]any)
		if slices.Contains(ignored, "device_name") != held || (lifecycle["postcondition"] != nil) != held {
			t.Errorf("%s: the lifecycle is %v", code, lifecycle)
		}
	}
}

func TestTheWaitForAFinalSnapshotGrowsWithTheVolume(t *testing.T) {
	for want, volume := range map[any]constructs.DataVolume{
		"11m": {SizeGiB: 1}, "2010m": {SizeGiB: 2000}, "1450m": {SnapshotID: "snap-1"}, nil: {SizeGiB: 1, SkipFinalSnapshot: true},
	} {
		volume.Device = "/dev/sdf"
		only := synthDataVolume(t, func() constructs.DataVolume { return volume })
		if timeouts, _ := only("aws_ebs_volume")["timeouts"].(map[string]any); timeouts["delete"] != want {
			t.Errorf("%+v: the timeouts are %v", volume, timeouts)
		}
	}
}
