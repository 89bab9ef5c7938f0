package localaws

const onLaunch = "PrivateDnsNameOptionsOnLaunch."

// modifySubnet keeps the attributes that moto ignores, and for which the provider would wait in vain.
// https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_ModifySubnetAttribute.html
func (c *Cloud) modifySubnet(r *request) (*reply, error) {
	return c.forwardThen(r, func() {
		c.settingsOf(r.form.Get("SubnetId")).takeAs(r, map[string]string{
			"EnableDns64.Value":                             "EnableDns64",
			"PrivateDnsHostnameTypeOnLaunch":                onLaunch + "HostnameType",
			"EnableResourceNameDnsARecordOnLaunch.Value":    onLaunch + "EnableResourceNameDnsARecord",
			"EnableResourceNameDnsAAAARecordOnLaunch.Value": onLaunch + "EnableResourceNameDnsAAAARecord",
		})
	})
}

// describeSubnets shows an IPv6 block as associated, and finds a subnet by that association, as the provider does.
func (c *Cloud) describeSubnets(r *request) (*reply, error) {
	const blocks = "ipv6CidrBlockAssociationSet/item"
	var association string
	if r.form.Get("Filter.1.Name") == "ipv6-cidr-block-association.association-id" && !r.form.Has("Filter.2.Name") {
		association, r = r.form.Get("Filter.1.Value.1"), r.sibling(r.Action)
	}
	return c.editXML(r, func(root *element) error {
		for _, subnet := range root.FindElements("subnetSet/item") {
			settings{onLaunch + "HostnameType": "ip-name"}.writeTo(subnet) // without it, the provider sets none of them
			c.settings[text(subnet, "subnetId")].writeTo(subnet)
			for _, block := range subnet.FindElements(blocks) {
				settings{"Ipv6CidrBlockState.State": "associated"}.writeTo(block)
			}
			if association != "" && text(subnet, blocks+"/associationId") != association {
				subnet.Parent().RemoveChild(subnet)
			}
		}
		return nil
	})
}
