package constructs

import "github.com/steady/steady/internal/tf"

// InstanceState says whether a machine is kept running or stopped.
type InstanceState string

const (
	// InstanceRunning keeps the machine running.
	InstanceRunning InstanceState = "running"
	// InstanceStopped keeps it stopped. Its volumes and its Elastic IP are still billed.
	InstanceStopped InstanceState = "stopped"
)

func checkState(c *checker, p BurstableInstanceProps) InstanceState {
	if isBlank(p.State) && len(p.DataVolumes) > 0 {
		// A default would vanish with the last volume, which is just when it is needed.
		c.problem("State", "is required with DataVolumes, since removing a volume stops the machine; "+
			"set InstanceRunning, and it is started again")
	}
	return chooseOrToken(c, "State", p.State, InstanceRunning, InstanceStopped)
}

// declareState declares the volumes' attachments and the machine's state, which are bound up: the provider stops
// a machine to detach a volume and leaves it stopped, and starts it after a resize even if it was stopped.
// So the state is set again after each such edit.
func (i *BurstableInstance) declareState() {
	s, instance := i.spec, i.core.main
	if s.state == "" {
		return
	}
	// Terraform detaches a dropped volume before it updates this, and attaches new ones after, so a
	// device is free by the time that another volume takes it.
	restart := i.core.remember("Restart", func() any {
		volumes := map[string]any{}
		for _, v := range s.volumes {
			attr := i.volumes[v.name].Attr
			volumes[v.name] = map[string]any{"device": v.device, "id": attr("id"), "zone": attr("availability_zone")}
		}
		causes := tf.Block{"instance_type": s.typ.Name, "zone": instance.Attr("availability_zone"), "volumes": volumes}
		causes.Set("user_data", s.userData.digest())
		return map[string]any(causes)
	})
	i.afterDetaching(restart)
	config := tf.Config{Type: "aws_ec2_instance_state", Body: func() tf.Block {
		return tf.Block{"instance_id": instance.Attr("id"), "state": s.state}
	}}
	for _, v := range s.volumes {
		attachment := i.declareAttachment(v, restart)
		i.attachments, config.DependsOn = append(i.attachments, attachment), append(config.DependsOn, attachment)
	}
	i.replaceWith(&config.Lifecycle, restart)
	i.state = i.core.declare("State", config)
}

// afterState reads the machine once its state is set: a stop or a start changes the auto-assigned address after the
// aws_instance has recorded it. Naming the instance here would make the address unknown at any edit, even of a tag.
func (i *BurstableInstance) afterState() *tf.DataSource {
	if i.settled == nil {
		i.settled = i.core.lookUp("Settled", "aws_instance", func() tf.Block {
			return tf.Block{"instance_id": i.state.Attr("instance_id")}
		})
	}
	return i.settled
}
