// Many synthesizes a stack with many of one thing.
//
//	many certificates COUNT NAMES
//	many instances|keys|pairs|groups|sites|rules COUNT
package main

import (
	"fmt"
	"log"
	"os"
	"strconv"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
)

func main() {
	app := cdktf.NewApp(nil)
	stack := cdktf.NewTerraformStack(app, new("bench"))
	constructs.NewAWSProvider(stack, "aws", &constructs.AWSProviderProps{Region: "eu-west-1"})

	key, _ := stack.Node().TryGetContext(new("publicKey")).(string)
	switch kind, count := os.Args[1], number(os.Args[2]); kind {
	case "certificates":
		certificates(stack, count, number(os.Args[3]))
	case "instances":
		for i := range count {
			constructs.NewBurstableInstance(stack, fmt.Sprint("web", i),
				&constructs.BurstableInstanceProps{InstanceType: "t4g.nano"})
		}
	case "keys":
		for i := range count {
			name := map[string]any{"name": fmt.Sprint("user", i)}
			user := constructs.NewResource(stack, fmt.Sprint("user", i), "aws_iam_user", name)
			constructs.NewManagedSSHKey(stack, fmt.Sprint("key", i),
				&constructs.ManagedSSHKeyProps{UserName: *user.Ref("name"), PublicKey: key})
		}
	case "pairs":
		for i := range count {
			constructs.NewKeyPair(stack, fmt.Sprint("pair", i), &constructs.KeyPairProps{PublicKey: key})
		}
	case "groups":
		for i := range count {
			constructs.NewSecurityGroup(stack, fmt.Sprint("group", i), &constructs.SecurityGroupProps{Ingress: rules(2)})
		}
	case "sites":
		sites(stack, count)
	case "rules":
		constructs.NewSecurityGroup(stack, "firewall", &constructs.SecurityGroupProps{Ingress: rules(count)})
	default:
		log.Fatalf("%q is no kind of stack", kind)
	}
	if err := constructs.Synth(app); err != nil {
		log.Fatal(err)
	}
}

func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		log.Fatal(err)
	}
	return n
}

func rules(count int) (all []constructs.SecurityGroupRule) {
	for i := range count {
		all = append(all, constructs.SecurityGroupRule{Port: 1000 + i, CIDRs: []string{"192.0.2.0/24"}})
	}
	return all
}

func newZone(stack cdktf.TerraformStack) []constructs.HostedZone {
	zone := constructs.NewResource(stack, "zone", "aws_route53_zone", map[string]any{"name": "example.com"})
	return []constructs.HostedZone{{Name: "example.com", ID: *zone.Ref("zone_id")}}
}

func sites(stack cdktf.TerraformStack, count int) {
	zones := newZone(stack)
	for i := range count {
		site := constructs.NewLoadBalancer(stack, fmt.Sprint("site", i),
			&constructs.LoadBalancerProps{DomainNames: []string{fmt.Sprintf("site%d.example.com", i)}, Zones: zones})
		constructs.NewServerGroup(stack, fmt.Sprint("web", i), &constructs.ServerGroupProps{
			InstanceType:     "t4g.nano",
			TargetGroupARNs:  []string{*site.TargetGroupARN()},
			SecurityGroupIDs: []string{*site.TargetSecurityGroupID()},
		})
	}
}

func certificates(stack cdktf.TerraformStack, count, names int) {
	zones := newZone(stack)
	for i := range count {
		domain := fmt.Sprintf("site%d.example.com", i)
		constructs.NewValidatedCertificate(stack, fmt.Sprint("site", i), &constructs.ValidatedCertificateProps{
			DomainName:              domain,
			SubjectAlternativeNames: []string{"www." + domain, "api." + domain}[:names-1],
			Zones:                   zones,
		})
	}
}
