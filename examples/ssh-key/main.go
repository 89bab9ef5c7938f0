// This app gives an IAM user an SSH key for CodeCommit, and prints the lines for her ~/.ssh/config.
package main

import (
	_ "embed"
	"log"

	"github.com/aws/jsii-runtime-go"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
)

// The private half of this sample was thrown away. Put your own .pub file in its place.
//
//go:embed jane.pub
var publicKey string

func main() {
	app := cdktf.NewApp(nil)
	stack := cdktf.NewTerraformStack(app, jsii.String("ssh-key"))
	constructs.NewAWSProvider(stack, "aws", &constructs.AWSProviderProps{Region: "us-east-1"})

	user := constructs.NewResource(stack, "user", "aws_iam_user", map[string]any{"name": "jane"})
	key := constructs.NewManagedSSHKey(stack, "laptop", &constructs.ManagedSSHKeyProps{
		UserName:  *user.Ref("name"),
		PublicKey: publicKey,
	})

	cdktf.NewTerraformOutput(stack, new("fingerprint"), &cdktf.TerraformOutputConfig{Value: key.FingerprintSHA256()})
	cdktf.NewTerraformOutput(stack, jsii.String("ssh_config"), &cdktf.TerraformOutputConfig{
		Value: key.SSHConfig("~/.ssh/codecommit_rsa"),
	})

	if err := constructs.Synth(app); err != nil {
		log.Fatal(err)
	}
}
