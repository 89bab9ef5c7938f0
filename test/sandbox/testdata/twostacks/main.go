// An app without our constructs. Its first stack by name depends on its second, which looks up a zone
// and keeps its state in S3.
package main

import (
	"github.com/aws/jsii-runtime-go"
	"github.com/hashicorp/terraform-cdk-go/cdktf"
)

func main() {
	defer jsii.Close()
	app := cdktf.NewApp(nil)

	consumer := cdktf.NewTerraformStack(app, jsii.String("consumer"))
	producer := cdktf.NewTerraformStack(app, jsii.String("producer"))

	cdktf.NewS3Backend(producer, &cdktf.S3BackendConfig{Bucket: new("no-such-bucket"), Key: new("producer")})
	producer.AddOverride(jsii.String("data.aws_route53_zone.site.name"), app.Node().TryGetContext(jsii.String("zone")))
	producer.AddOverride(jsii.String("variable.prefix.type"), "string")
	name := cdktf.NewTerraformLocal(producer, jsii.String("name"), "${var.prefix}.${data.aws_route53_zone.site.name}")

	cdktf.NewTerraformLocal(consumer, jsii.String("received"), name.AsString())
	consumer.AddOverride(jsii.String("variable.expected.type"), "string")
	consumer.AddOverride(jsii.String("resource.terraform_data.proof.lifecycle.precondition"), map[string]any{
		"condition":     "${local.received == var.expected}",
		"error_message": "The value did not cross between the stacks.",
	})

	app.Synth()
}
