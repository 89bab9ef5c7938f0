package localaws_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

const (
	linuxX86 = "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64"
	linuxARM = "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-arm64"
	windows  = "/aws/service/ami-windows-latest/Windows_Server-2025-English-Full-Base"
)

func (c client) getParameter(name string) (int, string) {
	return c.post("ssm", "/", "AmazonSSM.GetParameter", `{"Name":"`+name+`"}`)
}

func (c client) image(parameter string) *string {
	c.t.Helper()
	var out struct{ Parameter struct{ Value string } }
	_, answer := c.getParameter(parameter)
	if err := json.Unmarshal([]byte(answer), &out); err != nil || out.Parameter.Value == "" {
		c.t.Fatalf("%s: %s", parameter, answer)
	}
	return &out.Parameter.Value
}

func TestImageParametersNameImagesThatEC2Knows(t *testing.T) {
	c := newCloud(t).in("ap-south-1")
	for parameter, want := range map[string]string{
		linuxX86: "x86_64 /dev/xvda",
		linuxARM: "arm64 /dev/xvda",
		windows:  "x86_64 /dev/sda1",
		"/aws/service/canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id": "x86_64 /dev/sda1",
		"/aws/service/canonical/ubuntu/server/26.04/stable/current/arm64/hvm/ebs-gp3/ami-id": "arm64 /dev/sda1",
		"/aws/service/debian/release/12/latest/amd64":                                        "x86_64 /dev/xvda",
		"/aws/service/debian/release/13/latest/arm64":                                        "arm64 /dev/xvda",
	} {
		image := ok(c.ec2().DescribeImages(ctx, &ec2.DescribeImagesInput{ImageIds: []string{*c.image(parameter)}}))(t).Images[0]
		equal(t, parameter, string(image.Architecture)+" "+*image.RootDeviceName, want)
	}
	if _, answer := c.getParameter("/aws/service/debian/release/12/latest/x86_64"); !strings.Contains(answer, "ParameterNotFound") {
		t.Errorf("Debian with Amazon's word for the architecture: %s", answer)
	}
}

func TestPublishedImageAppearsInOneCloudOnly(t *testing.T) {
	c := newCloud(t)
	listed := func() int {
		return len(ok(c.ec2().DescribeImages(ctx, &ec2.DescribeImagesInput{
			Owners: []string{"amazon"}, Filters: []types.Filter{{Name: new("name"), Values: []string{"al2023-ami-2023*-x86_64"}}},
		}))(t).Images)
	}
	old := *c.image(linuxX86)
	equal(t, "images before", listed(), 1)
	newer := ok(c.PublishImage(linuxX86))(t)
	equal(t, "images after", listed(), 2)
	equal(t, "is new", newer != old, true)
	equal(t, "parameter", *c.image(linuxX86), newer)
	equal(t, "in another cloud", ok(newCloud(t).Image(linuxX86))(t), old)
}

func TestUnknownImageIsTakenToExist(t *testing.T) {
	c := newCloud(t)
	const id = "ami-0123456789abcdef0"
	image := ok(c.ec2().DescribeImages(ctx, &ec2.DescribeImagesInput{ImageIds: []string{id}}))(t).Images[0]
	instance := c.instance(c.launch(ec2.RunInstancesInput{ImageId: new(id), InstanceType: "t4g.nano"}))
	equal(t, "root device", *instance.BlockDeviceMappings[0].DeviceName, *image.RootDeviceName)
}
