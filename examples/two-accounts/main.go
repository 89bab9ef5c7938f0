// This app validates one certificate through a zone of its own account and a zone of another.
package main

import (
	"log"

	"github.com/aws/jsii-runtime-go"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
)

func main() {
	app := cdktf.NewApp(nil)
	stack := cdktf.NewTerraformStack(app, jsii.String("two-accounts"))
	constructs.NewAWSProvider(stack, "aws", &constructs.AWSProviderProps{Region: "eu-west-1"})

	dns := constructs.NewAWSProvider(stack, "dns", &constructs.AWSProviderProps{
		Alias:         "dns",
		Region:        "eu-west-1",
		AssumeRoleARN: "arn:aws:iam::222222222222:role/dns",
	})
	ours := constructs.NewResource(stack, "ours", "aws_route53_zone", map[string]any{"name": "example.net"})
	theirs := constructs.NewResource(stack, "theirs", "aws_route53_zone",
		map[string]any{"name": "example.com", "provider": dns})

	cert := constructs.NewValidatedCertificate(stack, "site", &constructs.ValidatedCertificateProps{
		DomainName:              "shop.example.com",
		SubjectAlternativeNames: []string{"shop.example.net"},
		Zones: []constructs.HostedZone{
			{Name: "example.net", ID: *ours.Ref("zone_id")},
			{Name: "example.com", ID: *theirs.Ref("zone_id"), Provider: dns},
		},
	})
	cdktf.NewTerraformOutput(stack, jsii.String("certificate_arn"), &cdktf.TerraformOutputConfig{Value: cert.ARN()})

	if err := constructs.Synth(app); err != nil {
		log.Fatal(err)
	}
}
