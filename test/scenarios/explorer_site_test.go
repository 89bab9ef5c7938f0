package scenarios

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/acm"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/internal/aws/agent"
	"github.com/steady/steady/internal/testkit/edits"
	"github.com/steady/steady/test/internal/scenario"
)

const groupTag = "aws:autoscaling:groupName"

func groupMachines(t *testing.T, s *scenario.Scenario) (machines []types.Instance) {
	for _, reservation := range done(s.EC2(scenario.Region).DescribeInstances(t.Context(), nil)).Reservations {
		if m := reservation.Instances[0]; m.State.Name == "running" && ec2Tags(m.Tags)[groupTag] != "" {
			machines = append(machines, m)
		}
	}
	return machines
}

func isSite(v version) bool {
	return v.Construct.Name == "LoadBalancer" || v.Construct.Name == "ServerGroup"
}

// siteValue declares the balancer that a group's case is behind, once, and returns one of its outputs.
func (x *stage) siteValue(id, name string) string {
	if x.refs[seedKey{id, name}] == "" {
		b := constructs.NewLoadBalancer(x.main, id+"_site", &constructs.LoadBalancerProps{
			DomainNames: []string{"www." + id + ".example"},
			Zones:       []constructs.HostedZone{{Name: id + ".example", ID: x.literal(id, "@zone")}},
		})
		x.refs[seedKey{id, "@site"}], x.refs[seedKey{id, "@siteGroup"}] = *b.TargetGroupARN(), *b.TargetSecurityGroupID()
	}
	return x.refs[seedKey{id, name}]
}

// putBehind gives a balancer's case a machine to serve, which stays in the first subnet that the case had.
func (x *stage) putBehind(v version, b *constructs.LoadBalancer) {
	props := constructs.ServerGroupProps{
		InstanceType: "t3.nano", Count: 1,
		TargetGroupARNs: []string{*b.TargetGroupARN()}, SecurityGroupIDs: []string{*b.TargetSecurityGroupID()},
	}
	if before, _ := v.Props(); before["SubnetIDs.0"] != nil {
		props.SubnetIDs = []string{cmp.Or(x.refs[seedKey{v.id, "@subnet"}], x.literal(v.id, "@subnet"))}
	}
	constructs.NewServerGroup(x.main, v.id+"_behind", &props)
}

func (v version) count() int {
	count, _ := v.props["Count"].(int)
	return cmp.Or(count, map[bool]int{true: 2, false: 1}[v.Construct.Name == "ServerGroup"])
}

// replacesAPart matches the mishaps of which the manual says that they interrupt a site.
var replacesAPart = regexp.MustCompile(`^` + replaced + `(aws_lb_target_group\.|aws_lb_listener\.\w+_HTTPS_|aws_route53_record\.site_)`)

// watchSites is for one deploy. It fails each case whose site had as many healthy targets as both its versions ask for,
// and then had fewer.
func (e exploration) watchSites(picked []version) (stop func()) {
	if !slices.ContainsFunc(picked, isSite) {
		return func() {}
	}
	counts := e.Watch(scenario.Region)
	return func() {
		first, lowest := counts()
		for _, v := range picked {
			before, after := v, v
			before.props, after.props = v.Props()
			name, want := "www."+v.id+".example", min(before.count(), after.count())
			gap := v.Row.Gap || replacesAPart.MatchString(e.befalls[v.id])
			if first[name] >= want && lowest[name] < want && !gap && v.props[edits.Removed] == nil && !e.failed[v.id] {
				e.fail(v, "at one time %d targets were healthy", lowest[name])
			}
		}
	}
}

var siteProbe = probe{
	seed: func(x *stage, k seedKey) (kind, attribute string, body map[string]any) {
		if k.name != "@thirdSubnet" {
			return "", "", nil
		}
		return "aws_subnet", "id", map[string]any{"vpc_id": x.vpc, "cidr_block": expand(k.id, "172.31.%.192/26"), "availability_zone": scenario.Region + "c"}
	},
	look: func(x *stage, add adder) {
		for name, site := range x.Sites(scenario.Region) {
			covered := site.Certificate != "" && slices.Contains(done(x.ACM(scenario.Region).DescribeCertificate(x.t.Context(),
				&acm.DescribeCertificateInput{CertificateArn: &site.Certificate})).Certificate.SubjectAlternativeNames, name)
			add(name, edits.Name, name, fmt.Sprintf(siteFact, strings.Split(name, ".")[0], covered, site.HealthPath))
			if site.Balancer != "" { // or its listener has been deleted by hand
				add(name, edits.Balancer, site.Balancer)
			}
		}
		client := x.EC2(scenario.Region)
		for _, m := range groupMachines(x.t, x.Scenario) {
			tags, ids := ec2Tags(m.Tags), []string{*m.InstanceId}
			if tags["Name"] == "" { // it is behind a balancer's case
				continue
			}
			data := done(client.DescribeInstanceAttribute(x.t.Context(), &ec2.DescribeInstanceAttributeInput{InstanceId: m.InstanceId, Attribute: "userData"}))
			credits := done(client.DescribeInstanceCreditSpecifications(x.t.Context(), &ec2.DescribeInstanceCreditSpecificationsInput{InstanceIds: ids}))
			var logins []agent.Login
			for _, script := range x.Cloud.Scripts(ids[0]) {
				more, _ := agent.LoginsIn(script)
				logins = append(logins, more...)
			}
			role, policies := roleOfMachine(x.t, x.Scenario, machine{Instance: m})
			if role != "" { // or its profile has been deleted by hand
				add(tags["Name"], edits.Role, role)
			}
			add(tags["Name"], edits.Machines, tags[groupTag], fmt.Sprintf(groupFact, m.InstanceType, *credits.InstanceCreditSpecifications[0].CpuCredits,
				decoded(*data.UserData.Value), len(m.SecurityGroups), len(policies), loginsFact(logins)))
		}
	},
	facts: func(v version) (facts []string) {
		if !isSite(v) {
			return nil
		}
		facts = []string{"a certificate"}
		names := []string{"www"}
		if v.Construct.Name == "LoadBalancer" {
			names = nil
			for _, key := range v.keysBelow("DomainNames") {
				names = append(names, strings.ToLower(strings.Split(v.props["DomainNames."+key].(string), ".")[0]))
			}
		}
		for _, name := range names {
			facts = append(facts, "a record", fmt.Sprintf(siteFact, name, true, cmp.Or(v.props["HealthPath"], "/")))
		}
		for i := 0; v.Construct.Name == "ServerGroup" && v.props[edits.Removed] == nil && i < v.count(); i++ {
			facts = append(facts, fmt.Sprintf(groupFact, v.props["InstanceType"], v.props["CPUCredits"], v.props["UserData"],
				len(v.keysBelow("SecurityGroupIDs")), 1+len(v.keysBelow("Role.PolicyARNs")), loginsFact(v.logins())))
		}
		return facts
	},
}

const (
	siteFact  = "%s leads to a balancer, is on its certificate: %t, and is checked at %s"
	groupFact = "a %s in a group, with %s credits, the user data %q, %d security groups, %d policies and %s"
)
