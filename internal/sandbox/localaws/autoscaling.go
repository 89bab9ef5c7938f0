package localaws

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

var autoScalingBehaviours = map[string]behaviour{
	"CreateAutoScalingGroup": (*Cloud).writeGroup,
	"UpdateAutoScalingGroup": (*Cloud).writeGroup,
}

// keepTemplate keeps each version of a launch template as the parameters of RunInstances, which have the same names.
func (c *Cloud) keepTemplate(r *request) *reply {
	return c.editXML(r, func(root *element) {
		launch := url.Values{}
		for name, values := range r.form {
			if name, ok := strings.CutPrefix(name, "LaunchTemplateData."); ok {
				launch[name] = values
			}
		}
		version := cmp.Or(text(root, "//versionNumber"), "1")
		c.templates[[2]string{text(root, "//launchTemplateId"), version}] = launch
	})
}

// createTemplate tags the template apart. moto would add its tags to those of what it launches.
func (c *Cloud) createTemplate(r *request) *reply {
	tag := r.sibling("CreateTags")
	for name, values := range r.form {
		if after, ok := strings.CutPrefix(name, "TagSpecification.1."); ok {
			tag.form[after] = values
			r.form.Del(name)
		}
	}
	out := c.keepTemplate(r)
	if tag.form.Set("ResourceId.1", text(out.root(), "//launchTemplateId")); tag.form.Has("Tag.1.Key") {
		c.forward(tag)
	}
	return out
}

// describeTemplates shows the tags that they have now. moto shows those that they were made with.
func (c *Cloud) describeTemplates(r *request) *reply {
	return c.editEach(r, "launchTemplates/item", func(template *element) {
		tags := c.askXML(r.sibling("DescribeTags",
			"Filter.1.Name", "resource-id", "Filter.1.Value.1", text(template, "launchTemplateId")))
		template.RemoveChild(child(template, "tagSet"))
		template.AddChild(child(tags, "tagSet"))
	})
}

// A scalingGroup is what the calls so far have said of one.
type scalingGroup struct {
	template [2]string // its id and its version
	subnets  []string
	launched int
}

// writeGroup launches the machines of a group that names its template's version by number. moto would take some of
// their settings from the default version, and put them all into one subnet.
func (c *Cloud) writeGroup(r *request) *reply {
	name := r.form.Get("AutoScalingGroupName")
	key := r.Account + r.Region + name
	g := c.scalingGroups[key]
	if r.form.Has("LaunchTemplate.Version") {
		g.template = [2]string{r.form.Get("LaunchTemplate.LaunchTemplateId"), r.form.Get("LaunchTemplate.Version")}
	}
	if r.form.Has("VPCZoneIdentifier") {
		g.subnets = strings.Split(r.form.Get("VPCZoneIdentifier"), ",")
	}
	wanted, _ := strconv.Atoi(r.form.Get("DesiredCapacity"))
	has := 0
	if r.Action == "UpdateAutoScalingGroup" {
		group := c.askXML(r.sibling("DescribeAutoScalingGroups", "AutoScalingGroupNames.member.1", name))
		if has = len(group.FindElements("//Instances/member")); r.form.Get("DesiredCapacity") == "0" {
			c.detachDeleted(r, name, group)
		}
	}
	template := c.templates[g.template]
	if wanted <= has || template == nil || template.Has("NetworkInterface.1.DeviceIndex") || g.subnets == nil {
		return c.forwardThen(r, func() { c.scalingGroups[key] = g })
	}
	least := r.form.Get("MinSize")
	r.form.Set("DesiredCapacity", strconv.Itoa(has))
	r.form.Set("MinSize", "0")
	out := c.forward(r)
	for range wanted - has {
		id := c.launchInGroup(r, name, g, template)
		c.forward(r.sibling("AttachInstances", "AutoScalingGroupName", name, "InstanceIds.member.1", id))
		g.launched++
	}
	c.scalingGroups[key] = g
	c.forward(r.sibling("UpdateAutoScalingGroup", "AutoScalingGroupName", name, "MinSize", cmp.Or(least, "0"),
		"DesiredCapacity", strconv.Itoa(wanted)))
	return out
}

// detachDeleted lets a group be emptied when one of its target groups is gone. moto would refuse that.
func (c *Cloud) detachDeleted(r *request, name string, group *element) {
	elb := queryRequest("elasticloadbalancing", "2015-12-01", r.Account, r.Region)
	for _, member := range group.FindElements("//TargetGroupARNs/member") {
		arn := member.Text()
		err := attempt(func() { c.forward(elb.sibling("DescribeTargetGroups", "TargetGroupArns.member.1", arn)) })
		if refusedWith(err, "TargetGroupNotFound") {
			_ = attempt(func() { // moto detaches it, and then fails to find it
				c.forward(r.sibling("DetachLoadBalancerTargetGroups", "AutoScalingGroupName", name,
					"TargetGroupARNs.member.1", arn))
			})
		}
	}
}

// launchInGroup takes the subnets in turn, and adds the tags that AWS does.
func (c *Cloud) launchInGroup(r *request, name string, g scalingGroup, template url.Values) (id string) {
	launch := queryRequest("ec2", "2016-11-15", r.Account, r.Region).
		sibling("RunInstances", "MinCount", "1", "MaxCount", "1", "SubnetId", g.subnets[g.launched%len(g.subnets)])
	for name, values := range template {
		launch.form[name] = slices.Clone(values)
	}
	id = text(c.runInstances(launch).root(), "instancesSet/item/instanceId")
	tag := launch.sibling("CreateTags", "ResourceId.1", id)
	for i, pair := range [][2]string{{"autoscaling:groupName", name}, {"ec2launchtemplate:id", g.template[0]}} {
		tag.form.Set(fmt.Sprintf("Tag.%d.Key", i+1), "aws:"+pair[0])
		tag.form.Set(fmt.Sprintf("Tag.%d.Value", i+1), pair[1])
	}
	c.forward(tag)
	return id
}
