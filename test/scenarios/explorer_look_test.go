package scenarios

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/steady/steady/internal/edits"
	"github.com/steady/steady/test/internal/scenario"
)

// holdings are what the local AWS has of one case.
type holdings struct {
	things map[string]edits.Thing // by id
	// facts are what props state, in words, such as "a volume at /dev/sdf".
	facts []string
}

var caseID = regexp.MustCompile(`c\d{4}x`)

// look asks the local AWS, and not the state, what each case has.
func (x *stage) look() map[string]holdings {
	all := map[string]holdings{}
	add := func(owner string, thing edits.Thing, id string, facts ...string) {
		owner = caseID.FindString(owner)
		if all[owner].things == nil {
			all[owner] = holdings{things: map[string]edits.Thing{}}
		}
		all[owner].things[id] = thing
		all[owner] = holdings{all[owner].things, append(all[owner].facts, facts...)}
	}
	x.lookAtMachines(add)
	for _, region := range []string{scenario.Region, "us-east-2", "us-west-2", "eu-west-1"} {
		for _, cert := range certificatesIn(x.t, x.Scenario, x.Clients, region) {
			add(*cert.DomainName, edits.Certificate, *cert.CertificateArn, "a certificate")
		}
	}
	for zone, records := range cnamesIn(x.t, x.Scenario, x.Clients) {
		for name := range records {
			add(name, edits.Record, zone+" "+name, "a record")
		}
	}
	for k := range x.seeds {
		if kind, _, _ := x.seed(k); kind == "aws_iam_user" {
			keys, err := x.IAM().ListSSHPublicKeys(x.t.Context(), &iam.ListSSHPublicKeysInput{UserName: new(k.String())})
			x.Check(err)
			for _, key := range keys.SSHPublicKeys {
				add(k.id, edits.Key, *key.SSHPublicKeyId, "a key that is "+string(key.Status))
			}
		}
	}
	return all
}

func (x *stage) lookAtMachines(add func(owner string, thing edits.Thing, id string, facts ...string)) {
	ctx, client := x.t.Context(), x.EC2(scenario.Region)
	instances, err := client.DescribeInstances(ctx, &ec2.DescribeInstancesInput{})
	x.Check(err)
	roots := map[string]bool{}
	for _, reservation := range instances.Reservations {
		for _, m := range reservation.Instances {
			if m.State.Name == "terminated" {
				continue
			}
			owner := ec2Tags(m.Tags)["Name"]
			facts := []string{fmt.Sprintf("a %s that is %s", m.InstanceType, m.State.Name)}
			for _, mapping := range m.BlockDeviceMappings {
				if roots[*mapping.Ebs.VolumeId] = *mapping.DeviceName == *m.RootDeviceName; !roots[*mapping.Ebs.VolumeId] {
					facts = append(facts, "a volume at "+*mapping.DeviceName)
				}
			}
			add(owner, edits.Machine, *m.InstanceId, facts...)
			if m.IamInstanceProfile == nil {
				continue
			}
			// The profile may have gone with its role.
			profile, err := x.IAM().GetInstanceProfile(ctx, &iam.GetInstanceProfileInput{InstanceProfileName: new(path.Base(*m.IamInstanceProfile.Arn))})
			if err == nil && len(profile.InstanceProfile.Roles) > 0 {
				role, policies := roleOfMachine(x.t, x.Scenario, machine{Instance: m})
				add(owner, edits.Role, role, fmt.Sprintf("a role with %d policies", len(policies)))
			}
		}
	}
	volumes, err := client.DescribeVolumes(ctx, &ec2.DescribeVolumesInput{})
	x.Check(err)
	for _, volume := range volumes.Volumes {
		if !roots[*volume.VolumeId] {
			add(ec2Tags(volume.Tags)["Name"], edits.Volume, *volume.VolumeId)
		}
	}
	addresses, err := client.DescribeAddresses(ctx, &ec2.DescribeAddressesInput{})
	x.Check(err)
	for _, address := range addresses.Addresses {
		add(ec2Tags(address.Tags)["Name"], edits.Address, *address.AllocationId, fmt.Sprint("an address in use: ", aws.ToString(address.InstanceId) != ""))
	}
}

// facts returns what the local AWS must hold once the version is deployed, in the words of [stage.look].
func (v version) facts() (facts []string) {
	text := func(path, zero string) string {
		if value, ok := v.props[path].(string); ok {
			return value
		}
		return zero
	}
	switch {
	case v.props[edits.Removed] != nil:
	case v.Construct.Name == "ManagedSSHKey":
		facts = []string{"a key that is " + text("Status", "Active")}
	case v.Construct.Name == "ValidatedCertificate":
		bases := map[string]bool{text("DomainName", ""): true}
		for _, key := range v.keysBelow("SubjectAlternativeNames") {
			bases[strings.Trim(strings.ToLower(text("SubjectAlternativeNames."+key, "")), "*.")] = true
		}
		facts = append(slices.Repeat([]string{"a record"}, len(bases)), "a certificate")
	default:
		facts = []string{fmt.Sprintf("a %s that is %s", text("InstanceType", ""), text("State", "running"))}
		for _, name := range v.keysBelow("DataVolumes") {
			facts = append(facts, "a volume at "+text("DataVolumes."+name+".Device", ""))
		}
		if slices.Contains(v.keysBelow(""), "Role") {
			facts = append(facts, fmt.Sprintf("a role with %d policies", 1+len(v.keysBelow("Role.PolicyARNs"))))
		}
		if v.props["ElasticIP"] != nil {
			facts = append(facts, "an address in use: true")
		}
	}
	return slices.Sorted(slices.Values(facts))
}

// lost returns the kinds of thing that were there before, and are not now.
func (now holdings) lost(before holdings) []edits.Thing {
	gone := map[edits.Thing]bool{}
	for id, thing := range before.things {
		if now.things[id] == "" {
			gone[thing] = true
		}
	}
	return slices.Sorted(maps.Keys(gone))
}
