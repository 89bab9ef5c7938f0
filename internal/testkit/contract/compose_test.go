package contract

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	base "github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/internal/testkit/fixtures"
	"github.com/steady/steady/internal/testkit/synthtest"
)

// service is a construct as a user would write one.
type service struct {
	constructs.Construct
	certificate *constructs.ValidatedCertificate
	machine     *constructs.BurstableInstance
	key         *constructs.ManagedSSHKey
	firewall    *constructs.SecurityGroup
	login       *constructs.KeyPair
	front       *constructs.LoadBalancer
}

// URL is the exported method that jsii wants of a subclass.
func (s *service) URL() *string { return new("https://" + s.certificate.Names()[0]) }

func newService(scope constructs.Construct, name, instanceType string) *service {
	s := &service{}
	base.NewConstruct_Override(s, scope, &name)
	s.certificate = constructs.NewValidatedCertificate(s, "site", &constructs.ValidatedCertificateProps{
		DomainName: name + ".example.com", Zones: []constructs.HostedZone{{Name: "example.com"}},
	})
	s.firewall = constructs.NewSecurityGroup(s, "firewall", &constructs.SecurityGroupProps{
		Name: name, Ingress: []constructs.SecurityGroupRule{{Port: 443, Self: true}},
	})
	s.login = constructs.NewKeyPair(s, "login", &constructs.KeyPairProps{PublicKey: fixtures.PublicKey(1)})
	s.machine = constructs.NewBurstableInstance(s, "web", &constructs.BurstableInstanceProps{
		InstanceType: instanceType, ElasticIP: true, SecurityGroupIDs: []string{*s.firewall.ID()}, KeyPairName: *s.login.Name(),
	})
	s.key = constructs.NewManagedSSHKey(s, "key", &constructs.ManagedSSHKeyProps{UserName: name, PublicKey: fixtures.PublicKey(1)})
	s.front = constructs.NewLoadBalancer(s, "front", &constructs.LoadBalancerProps{
		DomainNames: []string{name + ".example.org"}, Zones: []constructs.HostedZone{{Name: "example.org"}},
	})
	constructs.NewServerGroup(s, "pool", &constructs.ServerGroupProps{
		InstanceType: "t3.small", TargetGroupARNs: []string{*s.front.TargetGroupARN()},
		SecurityGroupIDs: []string{*s.front.TargetSecurityGroupID()},
	})
	return s
}

func TestAUsersConstructCanBeUsedTwice(t *testing.T) {
	r := synthtest.Stack(t, func(stack cdktf.TerraformStack) {
		newService(stack, "shop", "t3.small")
		newService(base.NewConstruct(stack, new("deeper")), "blog", "t3.small")
	})
	for kind, want := range map[string]int{
		"aws_acm_certificate": 4, "aws_instance": 2, "aws_iam_user_ssh_key": 2, "aws_route53_record": 3,
		"aws_security_group": 6, "aws_vpc_security_group_ingress_rule": 6, "aws_key_pair": 2, "aws_lb": 2, "aws_autoscaling_group": 2,
	} {
		if got, _ := r.Get("resource", kind).(map[string]any); len(got) != want {
			t.Errorf("got %d of %s, want %d", len(got), kind, want)
		}
	}
	for _, name := range []string{"shop.example.com", "blog.example.com"} {
		if r.Get("locals", "acm_validation_example_com", name) == nil {
			t.Errorf("the zone's shared records lack %s", name)
		}
	}
}

func TestAProblemInsideAUsersConstructHasTheWholePath(t *testing.T) {
	r := synthtest.Stack(t, func(stack cdktf.TerraformStack) { newService(stack, "shop", "m5.large") })
	r.WantProblem("InstanceType", "m5.large")
	if len(r.Problems) != 1 || r.Problems[0].Path != "test/shop/web" {
		t.Errorf("got %v, want one problem at test/shop/web", r.Problems)
	}
}

func TestConstructsWorkUnderCdktfTesting(t *testing.T) {
	stack := synthtest.NewStack(cdktf.Testing_App(nil), "test")
	newService(stack, "shop", "t3.small")
	text := cdktf.Testing_Synth(stack, new(true))
	for kind, properties := range map[string]map[string]any{
		"aws_acm_certificate":  {"domain_name": "shop.example.com"},
		"aws_instance":         {"instance_type": "t3.small"},
		"aws_iam_user_ssh_key": {"username": "shop"},
		"aws_route53_record":   {"type": "CNAME"},
		"aws_security_group":   {"name_prefix": "shop-"},
		"aws_key_pair":         {},
	} {
		if !*cdktf.Testing_ToHaveResourceWithProperties(text, &kind, &properties) {
			t.Errorf("found no %s with %v", kind, properties)
		}
	}
	if !*cdktf.Testing_ToHaveProviderWithProperties(text, new("aws"), &map[string]any{"region": "eu-west-1"}) {
		t.Error("found no provider")
	}
	if hcl := fmt.Sprint(cdktf.Testing_SynthHcl(stack, new(true), nil)); !strings.Contains(hcl, "credit_specification {") {
		t.Errorf("Testing_SynthHcl gave:\n%s", hcl)
	}
}

func TestCdktfTestingReportsProblemsWhenAskedToValidate(t *testing.T) {
	stack := synthtest.NewStack(cdktf.Testing_App(nil), "test")
	newService(stack, "shop", "m5.large")
	defer func() {
		if failure := fmt.Sprint(recover()); !strings.Contains(failure, "test/shop/web: InstanceType") {
			t.Errorf("got %s, want the problem", failure)
		}
	}()
	cdktf.Testing_Synth(stack, new(true))
}

func TestOutputsCrossStacks(t *testing.T) {
	// Each output, by what the producing stack must export for it.
	outputs := map[string]func(*service) *string{
		"aws_instance.*.id":                        func(s *service) *string { return s.machine.ID() },
		"aws_instance.*.private_ip":                func(s *service) *string { return s.machine.PrivateIP() },
		"aws_eip.*.public_ip":                      func(s *service) *string { return s.machine.PublicIP() },
		"aws_iam_user_ssh_key.*.fingerprint":       func(s *service) *string { return s.key.FingerprintMD5() },
		"aws_iam_user_ssh_key.*.ssh_public_key_id": func(s *service) *string { return s.key.ID() },
		"terraform_data.*.input.id":                func(s *service) *string { return s.firewall.ID() },
		"aws_key_pair.*.key_name":                  func(s *service) *string { return s.login.Name() },
		"aws_lb_listener.*.target_group_arn":       func(s *service) *string { return s.front.TargetGroupARN() },
		"*.ssh_public_key_id":                      func(s *service) *string { return s.key.SSHConfig("~/.ssh/id_rsa") },
	}
	for source, output := range outputs {
		r := synthtest.App(t, func(app cdktf.App) {
			shop := newService(synthtest.NewStack(app, "producer"), "shop", "t3.small")
			constructs.NewBurstableInstance(synthtest.NewStack(app, synthtest.StackName), "web", &constructs.BurstableInstanceProps{
				InstanceType: "t3.small", Tags: map[string]string{"From": *output(shop)},
			})
		})
		tag, _ := r.Get("resource", "aws_instance", "web", "tags", "From").(string)
		var producer struct {
			Output map[string]struct{ Value string }
		}
		check(t, json.Unmarshal([]byte(r.Files["producer"]), &producer))
		kind, attribute, _ := strings.Cut(source, "*")
		wired := false
		for name, exported := range producer.Output {
			wired = wired || strings.Contains(tag, "data.terraform_remote_state.") && strings.Contains(tag, ".outputs."+name) &&
				strings.HasPrefix(exported.Value, "${"+kind) && strings.HasSuffix(exported.Value, attribute+"}")
		}
		if !wired {
			t.Errorf("%s: the consumer has %q, and the producer exports %v", source, tag, producer.Output)
		}
	}
}

// The manual's table of what HCL cannot do. If a row stops being true, correct it there.
func TestLimitsOfHCLAreAsTheManualSays(t *testing.T) {
	stack := synthtest.NewStack(cdktf.Testing_App(nil), "test")
	web := constructs.NewBurstableInstance(stack, "web", &constructs.BurstableInstanceProps{InstanceType: "t3.small"})
	web.Resource().AddOverride(new("enclave_options.enabled"), true)
	stack.AddOverride(new("locals.of_the_stack"), 1)
	provider := constructs.NewAWSProvider(stack, "other", &constructs.AWSProviderProps{Alias: "other", AssumeRoleARN: "arn:aws:iam::123456789012:role/a"})
	provider.AddOverride(new("assume_role.0.session_name"), "of_the_provider")

	inJSON, inHCL := *cdktf.Testing_Synth(stack, nil), (*stack.ToHclTerraform())["hcl"].(string)
	if !strings.Contains(inHCL, "enclave_options = {") {
		t.Error("want a new block written as an argument")
	}
	for _, dropped := range []string{"of_the_stack", "of_the_provider"} {
		if !strings.Contains(inJSON, dropped) || strings.Contains(inHCL, dropped) {
			t.Errorf("want %s in the JSON alone", dropped)
		}
	}
}
