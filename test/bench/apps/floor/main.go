// Floor is the least that a cdktf app can be: one untyped resource, and no library.
package main

import "github.com/hashicorp/terraform-cdk-go/cdktf"

func main() {
	app := cdktf.NewApp(nil)
	stack := cdktf.NewTerraformStack(app, new("bench"))
	zone := cdktf.NewTerraformResource(stack, new("zone"),
		&cdktf.TerraformResourceConfig{TerraformResourceType: new("aws_route53_zone")})
	zone.AddOverride(new("name"), "example.com")
	app.Synth()
}
