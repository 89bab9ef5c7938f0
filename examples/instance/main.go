// A small web server in the default VPC: a fixed address, a disk that outlives the machine, a shell through
// Session Manager, and an alarm for when it runs out of CPU credits.
package main

import (
	"log"

	"github.com/aws/jsii-runtime-go"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
)

const setup = `#!/bin/bash
dnf install -y nginx
echo "Hello from ${HOSTNAME}" >/usr/share/nginx/html/index.html
systemctl enable --now nginx
`

func main() {
	app := cdktf.NewApp(nil)
	stack := cdktf.NewTerraformStack(app, jsii.String("instance"))
	constructs.NewAWSProvider(stack, "aws", &constructs.AWSProviderProps{Region: "eu-west-1"})

	anywhere := []string{"0.0.0.0/0"}
	group := constructs.NewResource(stack, "web", "aws_security_group", nil)
	constructs.NewResource(stack, "http", "aws_security_group_rule", map[string]any{
		"security_group_id": group.Ref("id"), "type": "ingress", "protocol": "tcp",
		"from_port": 80, "to_port": 80, "cidr_blocks": anywhere,
	})
	outbound := constructs.NewResource(stack, "outbound", "aws_security_group_rule", map[string]any{
		"security_group_id": group.Ref("id"), "type": "egress", "protocol": "-1",
		"from_port": 0, "to_port": 0, "cidr_blocks": anywhere,
	})

	server := constructs.NewBurstableInstance(stack, "server", &constructs.BurstableInstanceProps{
		InstanceType:     "t4g.micro",
		CPUCredits:       constructs.CreditsStandard,
		CreditAlarm:      &constructs.CreditAlarm{},
		AvailabilityZone: "eu-west-1a",
		SecurityGroupIDs: []string{*group.Ref("id")},
		ElasticIP:        true,
		Role:             &constructs.InstanceRole{},
		DataVolumes:      map[string]constructs.DataVolume{"data": {Device: "/dev/sdf", SizeGiB: 10}},
		State:            constructs.InstanceRunning,
		UserData:         setup,
		Tags:             map[string]string{"Name": "web"},
		DependsOn:        []cdktf.ITerraformDependable{outbound},
	})
	cdktf.NewTerraformOutput(stack, jsii.String("id"), &cdktf.TerraformOutputConfig{Value: server.ID()})
	cdktf.NewTerraformOutput(stack, jsii.String("address"), &cdktf.TerraformOutputConfig{Value: server.PublicIP()})

	if err := constructs.Synth(app); err != nil {
		log.Fatal(err)
	}
}
