package localaws

import "strings"

// primaryInterface returns the instance's first network interface, or an empty one if it has none.
func primaryInterface(instance *element) *element {
	for _, item := range instance.FindElements("networkInterfaceSet/item") {
		if text(item, "attachment/deviceIndex") == "0" {
			return item
		}
	}
	return &element{}
}

// prepareInterface has an interface that is made at launch go with its instance, as is AWS's default.
func prepareInterface(r *request) {
	const first = "NetworkInterface.1."
	if r.form.Has(first+"DeviceIndex") && !r.form.Has(first+"NetworkInterfaceId") &&
		!r.form.Has(first+"DeleteOnTermination") {
		r.form.Set(first+"DeleteOnTermination", "true")
	}
}

// correctNetwork makes an instance agree with its primary interface, and shows its Elastic IP, if any,
// as its public address: moto loses that in a stop. The provider reads associate_public_ip_address
// from whether the interface has an association at all.
// https://docs.aws.amazon.com/AWSEC2/latest/UserGuide/how-ec2-instance-stop-start-works.html
func correctNetwork(instance *element, elasticIP, region string) {
	primary := primaryInterface(instance)
	if groups := primary.SelectElement("groupSet"); groups != nil {
		remove(instance, "groupSet")
		instance.AddChild(groups.Copy())
	}
	setText(primary, "sourceDestCheck", text(instance, "sourceDestCheck"))
	if elasticIP != "" {
		domain := region + ".compute"
		if region == "us-east-1" {
			domain = "compute-1"
		}
		name := "ec2-" + strings.ReplaceAll(elasticIP, ".", "-") + "." + domain + ".amazonaws.com"
		setText(instance, "ipAddress", elasticIP)
		setText(instance, "dnsName", name)
		setText(child(primary, "association"), "publicIp", elasticIP)
		setText(child(primary, "association"), "publicDnsName", name)
	}
	if text(primary, "association/publicIp") == "" {
		remove(primary, "association")
	}
}

// setGroups sets the security groups of an instance and of its primary interface. On AWS they are one
// list; moto keeps two, and shows their union.
// https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_ModifyNetworkInterfaceAttribute.html
func (c *Cloud) setGroups(r *request, instance *element, groups []string) (*reply, error) {
	id := text(primaryInterface(instance), "networkInterfaceId")
	modify := r.sibling("ModifyNetworkInterfaceAttribute", "NetworkInterfaceId", id)
	if _, err := c.forward(modify.setList("SecurityGroupId.%d", groups)); err != nil {
		return nil, err
	}
	modify = r.sibling("ModifyInstanceAttribute", "InstanceId", text(instance, "instanceId"))
	return c.forward(modify.setList("GroupId.%d", groups))
}

func (c *Cloud) modifyNetworkInterface(r *request) (*reply, error) {
	groups := r.list("SecurityGroupId.%d")
	describe := r.sibling("DescribeNetworkInterfaces", "NetworkInterfaceId.1", r.form.Get("NetworkInterfaceId"))
	described, err := c.askXML(describe)
	if err != nil {
		return nil, err
	}
	id := text(described, "//attachment[deviceIndex='0']/instanceId")
	if id == "" || len(groups) == 0 {
		return c.forward(r)
	}
	instance, err := c.instance(r, id)
	if err != nil {
		return nil, err
	}
	return c.setGroups(r, instance, groups)
}

// terminateInstances frees their Elastic IPs, which moto leaves on the dead instance.
func (c *Cloud) terminateInstances(r *request) (*reply, error) {
	return c.editXML(r, func(root *element) error {
		addresses, err := c.askXML(r.sibling("DescribeAddresses"))
		if err != nil {
			return err
		}
		for _, id := range root.FindElements("instancesSet/item/instanceId") {
			for _, address := range addresses.FindElements("addressesSet/item[instanceId='" + id.Text() + "']") {
				if _, err := c.forward(r.sibling("DisassociateAddress", "PublicIp", text(address, "publicIp"))); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
