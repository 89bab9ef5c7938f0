package constructs

import (
	"regexp"
	"slices"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/internal/tf"
)

// lookUpSubnet lets a plan know the zone of a new machine, for the sake of its volumes.
func (i *BurstableInstance) lookUpSubnet() {
	n := i.spec.network
	if len(i.spec.volumes) == 0 || n.subnet == "" || n.zone != "" {
		return
	}
	// A token may be empty, and the provider may be in another region. A lookup of one subnet must find one all the same.
	matching := func(id, name string, value any) *tf.DataSource {
		return i.core.lookUp(id, "aws_subnets", func() tf.Block {
			return tf.Block{"filter": tf.Block{"name": name, "values": []any{value}}}
		})
	}
	i.givenSubnet = matching("GivenSubnet", "subnet-id", tf.Exprf(`coalesce(%s, "none")`, n.subnet))
	defaults := matching("DefaultSubnets", "default-for-az", "true")
	i.subnet = i.core.lookUp("Subnet", "aws_subnet", func() tf.Block {
		return tf.Block{"id": tf.Exprf("concat(%s, %s)[0]", i.givenSubnet.Attr("ids"), defaults.Attr("ids"))}
	})
}

var subnetReference = regexp.MustCompile(`^\$\{(aws_subnet` + resourceName + `)id\}$`)

func (i *BurstableInstance) declareAttachment(v volumeSpec, restart *tf.Resource) *tf.Resource {
	config := tf.Config{
		Type:      "aws_volume_attachment",
		DependsOn: []cdktf.ITerraformDependable{restart},
		Body: func() tf.Block {
			return tf.Block{
				"device_name": v.device,
				"volume_id":   i.volumes[v.name].Attr("id"),
				"instance_id": i.core.main.Attr("id"),
				// Detaching a mounted volume from a running machine hangs, or loses writes.
				"stop_instance_before_detaching": true,
			}
		},
	}
	sameZone := tf.Later(func() tf.Expr {
		// The lookup of a subnet that this deploy makes or changes has to wait, but its zone may be known.
		stack, subnet := i.core.stack, i.spec.network.subnet
		if own := subnetReference.FindStringSubmatch(stack.Identify(subnet)); own != nil && i.subnet != nil {
			return tf.Exprf("%savailability_zone == %s", tf.Expr(own[1]), i.volumes[v.name].Attr("availability_zone"))
		} else if i.subnet != nil {
			return tf.Exprf("length(%s) == 0 || %s == %s",
				i.givenSubnet.Attr("ids"), i.subnet.Attr("availability_zone"), i.volumes[v.name].Attr("availability_zone"))
		}
		return tf.Exprf("%s.volumes[%s].zone == %[1]s.zone", restart.Attr("input"), v.name)
	})
	config.Lifecycle.Require(sameZone, "The data volume "+v.name+" cannot follow the machine to another zone. "+
		"Keep the machine's zone, or snapshot the volume and add it under a new name with SnapshotID.")
	i.core.hold(&config.Lifecycle, "device_name", "Device", v.device)
	return i.core.declare("Attachment-"+v.name, config)
}

// attachmentOrder is updated whenever a volume or a policy of the stack comes or goes.
//
// Terraform detaches what is dropped before it updates what that depended on, but it goes by the addresses in the
// state. This one is the stack's, so it holds in a deploy that renames the construct too.
const attachmentOrder = "terraform_data.steady_attachments"

// afterDetaching has a remembered value wait for all that is being detached.
func (i *BurstableInstance) afterDetaching(remembered *tf.Resource) {
	i.core.stack.ordersAttachments = true
	remembered.SetDependsOn(&[]*string{new(attachmentOrder)})
}

func (s *stackState) addAttachmentOrder(blocks *tf.Blocks) {
	if !s.ordersAttachments {
		return
	}
	names := []string{}
	for _, i := range s.instances {
		names = append(append(names, sortedKeys(i.volumes)...), sortedKeys(i.policyARNs)...)
	}
	slices.Sort(names)
	blocks.Plain[attachmentOrder] = tf.Block{"input": names}
}
