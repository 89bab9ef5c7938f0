// This app is halfway through rotating an SSH key. A rotation is three edits, with a deploy after each,
// and the new key's id stays the same throughout.
package main

import (
	_ "embed"
	"log"

	"github.com/aws/jsii-runtime-go"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
)

// The private halves of these samples were thrown away. Put your own .pub files in their place.
var (
	//go:embed old.pub
	oldKey string
	//go:embed new.pub
	newKey string
)

func main() {
	app := cdktf.NewApp(nil)
	stack := cdktf.NewTerraformStack(app, jsii.String("ssh-key-rotation"))
	constructs.NewAWSProvider(stack, "aws", &constructs.AWSProviderProps{Region: "us-east-1"})
	user := constructs.NewResource(stack, "user", "aws_iam_user", map[string]any{"name": "build"}).Ref("name")

	// Edit 1: add the new key, under an id that it can keep, and give its stanza to the clients.
	key := constructs.NewManagedSSHKey(stack, "key-2026",
		&constructs.ManagedSSHKeyProps{UserName: *user, PublicKey: newKey})
	cdktf.NewTerraformOutput(stack, jsii.String("ssh_config"), &cdktf.TerraformOutputConfig{
		Value: key.SSHConfig("~/.ssh/codecommit_2026"),
	})

	// Edit 3, still to come: delete this construct, once nobody has missed its key.
	constructs.NewManagedSSHKey(stack, "key-2025", &constructs.ManagedSSHKeyProps{
		UserName:  *user,
		PublicKey: oldKey,
		Status:    constructs.KeyInactive, // Edit 2. Undo it, and the key works again with the id that it had.
	})

	if err := constructs.Synth(app); err != nil {
		log.Fatal(err)
	}
}
