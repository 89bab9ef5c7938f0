// This app is written with the AWS provider bindings, and uses the constructs for the hard parts: a machine
// behind an HTTPS load balancer, and a user's SSH key. Values pass both ways as they are.
package main

import (
	_ "embed"
	"log"

	"github.com/aws/jsii-runtime-go"
	"github.com/cdktf/cdktf-provider-aws-go/aws/v21/iamuser"
	"github.com/cdktf/cdktf-provider-aws-go/aws/v21/lb"
	"github.com/cdktf/cdktf-provider-aws-go/aws/v21/lblistener"
	"github.com/cdktf/cdktf-provider-aws-go/aws/v21/lbtargetgroup"
	"github.com/cdktf/cdktf-provider-aws-go/aws/v21/lbtargetgroupattachment"
	"github.com/cdktf/cdktf-provider-aws-go/aws/v21/provider"
	"github.com/cdktf/cdktf-provider-aws-go/aws/v21/route53record"
	"github.com/cdktf/cdktf-provider-aws-go/aws/v21/route53zone"
	"github.com/cdktf/cdktf-provider-aws-go/aws/v21/ssmparameter"
	"github.com/cdktf/cdktf-provider-aws-go/aws/v21/subnet"
	"github.com/cdktf/cdktf-provider-aws-go/aws/v21/vpc"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
)

const (
	domain = "example.com"
	region = "eu-west-1"
)

// The private half of this sample was thrown away. Put your own .pub file in its place.
//
//go:embed deploy.pub
var publicKey string

func main() {
	app := cdktf.NewApp(nil)
	stack := cdktf.NewTerraformStack(app, jsii.String("bindings"))

	aws := provider.NewAwsProvider(stack, jsii.String("aws"), &provider.AwsProviderConfig{Region: jsii.String(region)})
	zone := route53zone.NewRoute53Zone(stack, jsii.String("zone"), &route53zone.Route53ZoneConfig{Name: new(domain)})
	user := iamuser.NewIamUser(stack, jsii.String("user"), &iamuser.IamUserConfig{Name: jsii.String("deploy")})
	network := vpc.NewVpc(stack, jsii.String("vpc"), &vpc.VpcConfig{CidrBlock: jsii.String("10.0.0.0/16")})
	newSubnet := func(letter, addresses string) subnet.Subnet {
		return subnet.NewSubnet(stack, jsii.String("subnet-"+letter), &subnet.SubnetConfig{
			VpcId:            network.Id(),
			AvailabilityZone: jsii.String(region + letter),
			CidrBlock:        jsii.String(addresses),
		})
	}
	a, b := newSubnet("a", "10.0.1.0/24"), newSubnet("b", "10.0.2.0/24")

	// The bindings' values go into the constructs. Provider may be left out, since this is the default one.
	site := constructs.NewValidatedCertificate(stack, "site", &constructs.ValidatedCertificateProps{
		DomainName:              domain,
		SubjectAlternativeNames: []string{"*." + domain},
		// zone.Name() would be a token, and the name is part of the records' address.
		Zones:    []constructs.HostedZone{{Name: domain, ID: *zone.ZoneId(), Provider: aws}},
		Provider: aws,
	})
	web := constructs.NewBurstableInstance(stack, "web", &constructs.BurstableInstanceProps{
		InstanceType: "t4g.nano",
		SubnetID:     *a.Id(),
		Provider:     aws,
	})
	key := constructs.NewManagedSSHKey(stack, "deploy", &constructs.ManagedSSHKeyProps{
		UserName:  *user.Name(),
		PublicKey: publicKey,
		Provider:  aws,
		DependsOn: []cdktf.ITerraformDependable{user},
	})

	// The constructs' values go into the bindings.
	balancer := lb.NewLb(stack, jsii.String("balancer"), &lb.LbConfig{
		Internal: jsii.Bool(true),
		Subnets:  &[]*string{a.Id(), b.Id()},
	})
	targets := lbtargetgroup.NewLbTargetGroup(stack, jsii.String("targets"), &lbtargetgroup.LbTargetGroupConfig{
		VpcId:    network.Id(),
		Port:     jsii.Number(80),
		Protocol: jsii.String("HTTP"),
	})
	lbtargetgroupattachment.NewLbTargetGroupAttachment(stack, jsii.String("target"),
		&lbtargetgroupattachment.LbTargetGroupAttachmentConfig{
			TargetGroupArn: targets.Arn(),
			TargetId:       web.ID(),
		})
	lblistener.NewLbListener(stack, jsii.String("https"), &lblistener.LbListenerConfig{
		LoadBalancerArn: balancer.Arn(),
		Port:            jsii.Number(443),
		Protocol:        jsii.String("HTTPS"),
		CertificateArn:  site.ARN(),
		DefaultAction:   []*lblistener.LbListenerDefaultAction{{Type: jsii.String("forward"), TargetGroupArn: targets.Arn()}},
	})
	route53record.NewRoute53Record(stack, jsii.String("web-address"), &route53record.Route53RecordConfig{
		ZoneId:  zone.ZoneId(),
		Name:    jsii.String("web." + domain),
		Type:    jsii.String("A"),
		Ttl:     jsii.Number(300),
		Records: &[]*string{web.PrivateIP()},
	})
	ssmparameter.NewSsmParameter(stack, jsii.String("ssh-user"), &ssmparameter.SsmParameterConfig{
		Name:          jsii.String("/deploy/ssh-user"),
		Type:          jsii.String("String"),
		InsecureValue: key.ID(),
	})

	if err := constructs.Synth(app); err != nil {
		log.Fatal(err)
	}
}
