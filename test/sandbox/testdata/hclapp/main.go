// An app that writes HCL, in which one stack reads the output of another's local module.
package main

import (
	"github.com/aws/jsii-runtime-go"
	"github.com/hashicorp/terraform-cdk-go/cdktf"
)

func main() {
	defer jsii.Close()
	app := cdktf.NewApp(&cdktf.AppConfig{HclOutput: new(true)})
	names := cdktf.NewTerraformStack(app, new("names"))
	cdktf.NewS3Backend(names, &cdktf.S3BackendConfig{Bucket: new("no-such-bucket"), Key: new("names")})
	module := cdktf.NewTerraformHclModule(names, new("name"), &cdktf.TerraformHclModuleConfig{Source: new("../namemodule")})
	reader := cdktf.NewDataResource(cdktf.NewTerraformStack(app, new("readers")), new("reader"), nil)
	reader.SetInput(&map[string]any{"name": module.GetString(new("name"))})
	app.Synth()
}
