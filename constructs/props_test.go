package constructs_test

import (
	"crypto/ed25519"
	"encoding/pem"
	"math"
	"strings"
	"testing"

	base "github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"
	"golang.org/x/crypto/ssh"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/internal/testkit/fixtures"
	"github.com/steady/steady/internal/testkit/synthtest"
)

func TestAPrivateKeyInTheWrongPropIsAProblemAndIsNotShown(t *testing.T) {
	block, err := ssh.MarshalPrivateKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), "")
	if err != nil {
		t.Fatal(err)
	}
	key := string(pem.EncodeToMemory(block))
	lines := strings.Split(key, "\n")
	body := strings.Join(lines[1:len(lines)-2], "")

	r := synthtest.Stack(t, func(stack cdktf.TerraformStack) {
		constructs.NewBurstableInstance(stack, "web", &constructs.BurstableInstanceProps{
			InstanceType: key,
			RootVolume:   constructs.RootVolume{Tags: map[string]string{"key": body}},
			Connection:   &constructs.Connection{HostKey: key, Password: key, PrivateKey: *cdktf.Fn_Trimspace(&key)},
			Provisioners: []constructs.Provisioner{constructs.RemoteExec{Commands: []string{"true"}}},
		})
		constructs.NewBurstableInstance(stack, "db", &constructs.BurstableInstanceProps{
			InstanceType: "t3.micro",
			Connection:   &constructs.Connection{PrivateKeyFile: body},
			Provisioners: []constructs.Provisioner{constructs.RemoteExec{Commands: []string{"true"}}},
		})
		constructs.NewValidatedCertificate(stack, "site", certOf(zoneList{{Name: "example.com", ID: key}}, "example.com", key))
		constructs.NewKeyPair(stack, "login", &constructs.KeyPairProps{PublicKey: fixtures.PublicKey(1), Name: key})
		constructs.NewSecurityGroup(stack, "firewall", &groupProps{
			Description: key, ForgetRules: []string{key}, RenamedRules: map[string]string{key: key},
			Ingress: ruleList{{Protocol: key, CIDRs: []string{key}}},
		}).AddEgress(groupRule{Port: 1, Self: true, Description: body})
		constructs.NewLoadBalancer(stack, "front", &constructs.LoadBalancerProps{
			DomainNames: []string{key}, Zones: exampleZone, HealthPath: key,
		})
		constructs.NewServerGroup(stack, "pool", &constructs.ServerGroupProps{InstanceType: "t3.micro", TargetGroupARNs: []string{key}})
		constructs.NewAWSProvider(stack, "other", &constructs.AWSProviderProps{Alias: "other", Profile: key})
		constructs.NewAWSProvider(stack, "first", &constructs.AWSProviderProps{Alias: key})
		constructs.NewAWSProvider(stack, "second", &constructs.AWSProviderProps{Alias: key})
	})
	for _, field := range []string{"InstanceType", "RootVolume.Tags", "Connection.HostKey", "Connection.Password", "Connection.PrivateKey",
		"Connection.PrivateKeyFile", "Zones[0].ID", "SubjectAlternativeNames", "Profile", "Name", "Description", "ForgetRules",
		"RenamedRules", "Ingress[0].Protocol", "Ingress[0].CIDRs", "AddEgress[0].Description", "DomainNames", "HealthPath", "TargetGroupARNs"} {
		r.WantProblem(field, "key", "would be written")
	}
	if text := strings.ToLower(r.Err.Error()); strings.Contains(text, strings.ToLower(body[:12])) {
		t.Errorf("a message shows part of the key:\n%s", text)
	}
}

func TestAListTokenWhereAStringBelongsIsAProblem(t *testing.T) {
	r := synthtest.Stack(t, func(stack cdktf.TerraformStack) {
		list := *(*cdktf.NewTerraformVariable(stack, new("v"), &cdktf.TerraformVariableConfig{}).ListValue())[0]
		constructs.NewBurstableInstance(stack, "web", &constructs.BurstableInstanceProps{InstanceType: "t3.micro", SubnetID: list, SecurityGroupIDs: []string{list}})
		constructs.NewManagedSSHKey(stack, "key", &constructs.ManagedSSHKeyProps{UserName: "jane", PublicKey: list})
		constructs.NewValidatedCertificate(stack, "site", certOf(zoneList{{Name: "example.com", ID: list}}, list, "www."+list))
		constructs.NewKeyPair(stack, "login", &constructs.KeyPairProps{PublicKey: fixtures.PublicKey(1), Name: list})
		constructs.NewSecurityGroup(stack, "firewall", &groupProps{VPCID: list, Ingress: ruleList{{Port: 1, CIDRs: []string{list}}}}).
			AddEgress(groupRule{Port: 1, SecurityGroupIDs: []string{list}, Description: list}, groupRule{Port: 2, CIDRs: []string{list + "/32"}})
		constructs.NewLoadBalancer(stack, "front", &constructs.LoadBalancerProps{
			DomainNames: []string{"a.example.org"}, Zones: zoneList{{Name: "example.org"}}, HealthPath: list,
		})
		constructs.NewServerGroup(stack, "pool", &constructs.ServerGroupProps{InstanceType: "t3.micro", UserData: list})
	})
	fields := []string{"SubnetID", "PublicKey", "DomainName", "SubjectAlternativeNames", "Zones[0].ID", "Name", "VPCID",
		"AddEgress[0].Description", "AddEgress[1].CIDRs", "HealthPath", "UserData"}
	for _, field := range fields {
		r.WantProblem(field, "token of a list")
	}
	if len(r.Problems) != len(fields) {
		t.Errorf("problems:\n%v", r.Err)
	}
}

func TestATokenInAnIDIsAProblem(t *testing.T) {
	r := synthtest.Stack(t, func(stack cdktf.TerraformStack) {
		id := "web-" + certVariable(stack, "stage")
		constructs.NewBurstableInstance(stack, id, &constructs.BurstableInstanceProps{InstanceType: "t3.micro"})
		declarers["aws_security_group"](stack, "group-"+id)
		declarers["aws_key_pair"](stack, "pair-"+id)
		constructs.NewResource(base.NewConstruct(stack, new("a"+id)), "user", "aws_iam_user", nil)
	})
	r.WantProblem("id", "holds a token")
	if len(r.Problems) != 4 {
		t.Errorf("problems:\n%v", r.Err)
	}
}

func TestAProviderOfAnotherStackIsAProblem(t *testing.T) {
	r := synthtest.App(t, func(app cdktf.App) {
		props, stack := certOf(exampleZone, "example.com"), synthtest.NewStack(app, "eu")
		props.Provider = constructs.NewAWSProvider(cdktf.NewTerraformStack(app, new("us")), "aws", nil)
		constructs.NewValidatedCertificate(stack, "site", props)
		constructs.NewSecurityGroup(stack, "firewall", &groupProps{Provider: props.Provider})
		constructs.NewKeyPair(stack, "login", &constructs.KeyPairProps{PublicKey: fixtures.PublicKey(1), Provider: props.Provider})
		constructs.NewLoadBalancer(stack, "front", &constructs.LoadBalancerProps{
			DomainNames: []string{"a.example.com"}, Zones: exampleZone, Provider: props.Provider,
		})
		constructs.NewServerGroup(stack, "pool", &constructs.ServerGroupProps{InstanceType: "t3.micro", Provider: props.Provider})
	})
	r.WantProblem("Provider", "us/aws", "another stack")
	if len(r.Problems) != 5 {
		t.Errorf("want one problem for each construct; got:\n%v", r.Err)
	}
}

func TestAlikeTokensFromDifferentStacksDiffer(t *testing.T) {
	synthtest.App(t, func(app cdktf.App) {
		stack := synthtest.NewStack(app, synthtest.StackName)
		for _, id := range []string{"a", "b"} {
			source := synthtest.NewStack(app, id)
			user, zone := constructs.NewResource(source, "user", "aws_iam_user", nil), constructs.NewResource(source, "zone", "aws_route53_zone", nil)
			constructs.NewManagedSSHKey(stack, "key-"+id, &constructs.ManagedSSHKeyProps{UserName: *user.Ref("name"), PublicKey: fixtures.PublicKey(1)})
			constructs.NewValidatedCertificate(stack, id, certOf(zoneList{{Name: *zone.Ref("name"), ID: *zone.Ref("id"), Key: id}}, *zone.Ref("name")))
			constructs.NewKeyPair(stack, "pair-"+id, &constructs.KeyPairProps{Name: *user.Ref("name"), PublicKey: fixtures.PublicKey(1)})
		}
	}).Text()
}

func TestValuesThatJSONWouldLose(t *testing.T) {
	synth := func(value any) *synthtest.Result {
		return synthtest.Stack(t, func(stack cdktf.TerraformStack) {
			constructs.NewResource(stack, "x", "terraform_data", map[string]any{"input": value})
		})
	}
	synth(math.NaN()).WantProblem("input", "NaN")
	synth(map[string]string{"//": "kept"}).Want(`{"${\"//\"}": "kept"}`, "resource", "terraform_data", "x", "input")
}

func TestAVolumesTagsWinWhenTheyAreAToken(t *testing.T) {
	synthtest.Stack(t, func(stack cdktf.TerraformStack) {
		tags := map[string]string{}
		for key, value := range *cdktf.Token_AsStringMap(cdktf.NewTerraformVariable(stack, new("v"), &cdktf.TerraformVariableConfig{}).Value(), nil) {
			tags[key] = *value
		}
		constructs.NewBurstableInstance(stack, "web", &constructs.BurstableInstanceProps{
			InstanceType: "t3.micro", Tags: map[string]string{"Name": "web"}, RootVolume: constructs.RootVolume{Tags: tags, Disposable: true},
		})
	}).Want(`"${merge({\"Name\" = \"web\"}, merge(\"${var.v}\", {}))}"`, "resource", "aws_instance", "web", "root_block_device", "tags")
}
