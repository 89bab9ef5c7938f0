package review

import (
	"regexp"
	"slices"
	"strings"
)

// instanceStore matches the instance types that have disks of their own, such as m5d, c6gd, i4i and g5.
var instanceStore = regexp.MustCompile(
	`^(i[a-z]?\d|[dfh]\d|[cmr][1-3]\.|gr?[2567][ef]?\.|p[56]|x1|dl1|trn|mac-m4|[a-z]+\d[a-z]*d[a-z]*\.)`)

func (j *judge) machineUpdated(c *change) {
	if tags := c.At("volume_tags"); !empty(tags.Before) && tags.Known() && empty(tags.After) &&
		!empty(c.At("ebs_block_device").Before) {
		j.add(c, Loses, "volume_tags", "Every attached volume loses the tags in volume_tags, even those that its own "+
			"resource states.", "Keep volume_tags. Or forget the machine with a removed block, and import it.")
	}
	names, changes := j.changed(c, "instance_type", "user_data", "user_data_base64", "cpu_options",
		"capacity_reservation_specification")
	spot := c.At("instance_lifecycle").Was() == "spot"
	if names == "" || c.At("instance_state").Was() == "stopped" && (!spot || !c.At("instance_type").Changes()) {
		return
	}
	fails, must := CannotTell, "may have to" // a value that is unknown may turn out as it was
	if slices.ContainsFunc(strings.Split(names, ", "), func(name string) bool { return c.At(name).Known() }) {
		fails, must = WillFail, "has to"
	}
	if spot {
		// One with a persistent request can be stopped, but EC2 does not start it again at once.
		j.add(c, fails, names, "The machine "+must+" restart, because "+changes+", but EC2 neither resizes a Spot "+
			"machine nor restarts it within an apply.", "Plan with -replace="+forShell(c.Address)+".")
		return
	}
	if c.At("disable_api_stop").Before == true { // the provider switches it off afterwards
		j.add(c, fails, names, "The machine "+must+" stop, because "+changes+", but disable_api_stop is set.",
			"Switch disable_api_stop off"+alone)
		return
	}
	message := "The machine is stopped and started, because " + changes + "."
	if c.At("public_ip").Was() != "" {
		message += " A public address that is not an Elastic IP changes."
	}
	if instanceStore.MatchString(c.At("instance_type").Was()) {
		message += " Its instance store is wiped."
	}
	if strings.Contains(names, "user_data") {
		message += " Most images run user data only at their first boot, so the new script will not run."
	}
	j.add(c, Interrupts, names, message, pickATime)
}

// stateSet judges an aws_ec2_instance_state, which does something only if the machine is in another state.
func (j *judge) stateSet(c *change) {
	id, state := c.At("instance_id").Will(), c.At("state")
	if id == "" || state.Will() != "stopped" || state.Was() == "stopped" {
		return
	}
	machine := j.existing[object{"aws_instance", id}]
	if machine == nil || machine.At("instance_state").Was() != "stopped" {
		j.add(c, Interrupts, "state", "The machine is stopped, and stays so.", pickATime)
	}
}

// detached judges an attachment that goes while its machine stays.
func (j *judge) detached(c *change) {
	id := c.At("instance_id").Was()
	machine, state := j.existing[object{"aws_instance", id}], j.states[id]
	if machine != nil && (machine.Destroys() || machine.At("instance_state").Was() == "stopped") || j.inUse(c) != "" {
		return
	}
	const stopped = "The machine is stopped to detach the volume, and "
	fail := func(why, fix string) {
		cause := j.cause(c)
		j.add(c, WillFail, cause.argument, cause.message+" "+stopped+"is left stopped: "+why, fix)
	}
	switch {
	case c.At("stop_instance_before_detaching").Before != true:
		j.interrupt(c, "The volume is detached from the running machine.",
			"Unmount it first, or set stop_instance_before_detaching"+alone)
	case machine != nil && machine.At("disable_api_stop").Before == true:
		cause := j.cause(c)
		j.add(c, WillFail, "disable_api_stop", cause.message+
			" The machine has to stop for that, but disable_api_stop is set.",
			"Switch disable_api_stop off"+alone)
	case state == nil || state.At("state").Will() == "stopped":
		j.interrupt(c, stopped+"nothing in the plan starts it again.", pickATime)
	case state.Is("no-op"):
		fail(state.Address+" has nothing to do in this plan.", "Plan with -replace="+forShell(state.Address)+".")
	case state.CreatesFirst() && j.dependedOn(state, c):
		fail("under create_before_destroy, "+state.Address+" sets its state before that.", createFirstUser)
	default:
		j.interrupt(c, stopped+"started again.", pickATime)
	}
}

const createFirstUser = "Take create_before_destroy off it and off all that depends on it" + alone

// inUse names what an attachment's successor needs while the old attachment still has it.
func (j *judge) inUse(c *change) string {
	volume := j.existing[object{"aws_ebs_volume", c.At("volume_id").Was()}]
	shared := volume != nil && volume.At("multi_attach_enabled").Before == true
	sameMachine := !c.At("instance_id").Changes()
	switch {
	case !c.CreatesFirst():
	case !c.At("volume_id").Changes() && (sameMachine || !shared):
		return "volume_id"
	case sameMachine && !c.At("device_name").Changes():
		return "device_name"
	}
	return ""
}

// reattached judges whether the attachment that replaces c can be made.
func (j *judge) reattached(c *change) {
	if name := j.inUse(c); name != "" {
		j.add(c, WillFail, name, j.cause(c).message+" Under create_before_destroy the new attachment is made first, "+
			"while its "+name+" is in use, which EC2 refuses on every try.", createFirstUser)
		return
	}
	machine := j.existing[object{"aws_instance", c.At("instance_id").Was()}]
	volume := j.existing[object{"aws_ebs_volume", c.At("volume_id").Will()}]
	if machine == nil || volume == nil || !machine.Creates() || c.At("instance_id").Known() {
		return
	}
	if zone := machine.At("availability_zone").Will(); zone != "" && zone != volume.At("availability_zone").Was() {
		j.add(c, WillFail, "availability_zone", "The new machine is in another zone than "+volume.Address+
			", which cannot follow it.", "Keep the machine's zone, or make a new volume from a snapshot.")
	}
}
