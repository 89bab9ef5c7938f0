package localaws_test

import (
	"path"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/route53"
)

func TestALiteralIDStandsForASeededOneInCallsAndAnswers(t *testing.T) {
	c := newCloud(t)
	const subnet, image, zone = "subnet-0abc", "ami-0123456789abcdef0", "Z0LITERAL"
	equal(t, "before", code(c.run(ec2.RunInstancesInput{SubnetId: new(subnet)})), "InvalidSubnetID.NotFound")
	for literal, madeUp := range map[string]string{subnet: c.defaultSubnet("b"), image: *c.image(linuxARM), zone: path.Base(c.zone("example.com"))} {
		equal(t, literal, c.Alias(literal, madeUp), nil)
	}

	instance := c.instance(c.launch(ec2.RunInstancesInput{SubnetId: new(subnet), ImageId: new(image), InstanceType: "t4g.nano"}))
	equal(t, "instance", []string{*instance.SubnetId, *instance.ImageId, *instance.Placement.AvailabilityZone, string(instance.Architecture)},
		[]string{subnet, image, region + "b", "arm64"})
	equal(t, "a longer id", code(c.run(ec2.RunInstancesInput{SubnetId: new(subnet + "d")})), "InvalidSubnetID.NotFound")

	c.write(zone, "CREATE", record("A", "example.com", "192.0.2.1"))
	equal(t, "zone", *ok(c.route53().GetHostedZone(ctx, &route53.GetHostedZoneInput{Id: new(zone)}))(t).HostedZone.Id, "/hostedzone/"+zone)
	equal(t, "inventory", c.inventory()[zone+"_example.com_A"].Name, "A example.com")
}

func TestAnAliasIsOneIDForOneID(t *testing.T) {
	c := newCloud(t)
	for _, test := range []struct{ literal, madeUp, want string }{
		{"sg-1", "sg-a", ""},
		{"sg-1", "sg-a", ""},
		{"sg-2", "sg-a", "sg-1 and sg-2 both stand for sg-a; give each a resource of its own"},
		{"sg-1", "sg-b", "sg-1 stands for both sg-a and sg-b; keep one of them"},
		{"sg-3", "arn:aws:sg", `"arn:aws:sg" is not an id, which has only letters, digits and hyphens`},
		{"sg-3", "", `"" is not an id, which has only letters, digits and hyphens`},
	} {
		equal(t, test.literal+" for "+test.madeUp, code(0, c.Alias(test.literal, test.madeUp)), test.want)
	}
}
