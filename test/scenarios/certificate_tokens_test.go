package scenarios

import (
	"path"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/jsii-runtime-go"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/test/internal/scenario"
)

func addVariable(stack cdktf.TerraformStack, name string, value any) cdktf.TerraformVariable {
	return cdktf.NewTerraformVariable(stack, &name, &cdktf.TerraformVariableConfig{Default: value})
}

func TestCoreNamesAndZonesFromVariablesAndResourcesSettle(t *testing.T) {
	s := scenario.New(t)
	existingZone(t, s, s.Clients, "dev.example.com")
	synth := func(tokens, unrelated bool) {
		s.Synth(func(stack cdktf.TerraformStack) {
			addDefaultProvider(stack)
			if unrelated {
				addVariable(stack, "unrelated", "x").StringValue() // renumbers every later token
			}
			made := constructs.NewResource(stack, "made", "aws_route53_zone", map[string]any{"name": "example.com"})
			com, dev, more := "example.com", "dev.example.com", []string{"*.example.com", "example.com", "api.dev.example.com", "notdev.example.com"}
			if tokens {
				com = *made.Ref("name")
				dev = *addVariable(stack, "dev", "Dev.Example.com.").StringValue()
				more = []string{*(*addVariable(stack, "names", []string{"*.Example.com", " example.com.", "api.dev.example.com", "notdev.example.com"}).ListValue())[0], com}
			}
			zones := zoneList{{Name: com, Key: "example.com", ID: *made.Ref("zone_id")}, {Name: dev, Key: "dev.example.com"}}
			addConsumer(stack, "user", addCertificate(stack, "site", zones, append([]string{"www." + com}, more...)...).ARN())
			addCertificate(stack, "sharer", zones, "example.com")
		})
	}
	const names = "www.example.com *.example.com example.com api.dev.example.com notdev.example.com"
	synth(true, false)
	s.Apply()
	wantIssued(t, s, scenario.Region, names, "example.com")
	wantRecords(t, s, s.Clients, byZone{
		"example.com": {"example.com", "www.example.com", "notdev.example.com"}, "dev.example.com": {"api.dev.example.com"},
	})
	synth(true, true)
	s.Settles()

	if failure := s.TryPlan(`-var=dev=test.example.com`); !strings.Contains(failure, "aws_route53_zone") {
		t.Errorf("with a zone that does not exist, the plan's failure is %q", failure)
	}
	synth(false, false) // the same values, written out
	s.Settles()
}

func TestNamesThatCannotWorkFailThePlan(t *testing.T) {
	s := scenario.New(t)
	zones := zoneList{existingZone(t, s, s.Clients, "example.com")}
	for want, name := range map[string]func(cdktf.TerraformStack) string{
		"none of the certificate's zones: api.example.net": func(stack cdktf.TerraformStack) string {
			return *addVariable(stack, "name", "api.example.net").StringValue()
		},
		"Invalid for_each argument": func(stack cdktf.TerraformStack) string {
			return *constructs.NewResource(stack, "late", "terraform_data", nil).Ref("id") + ".example.com"
		},
	} {
		s.Synth(func(stack cdktf.TerraformStack) {
			addDefaultProvider(stack)
			addCertificate(stack, "site", zones, "example.com", name(stack))
		})
		if failure := s.TryPlan(); !strings.Contains(failure, want) {
			t.Errorf("the plan's failure is %q, want %q in it", failure, want)
		}
		if want == "Invalid for_each argument" {
			s.Apply("-target=terraform_data.late")
			wantEC2(t, "the next plan", s.Plan().Of("aws_acm_certificate.site").Action, "create")
		}
	}
}

func TestCoreAZoneIDThatTurnsUnknownAndStaysTheSameKeepsItsRecords(t *testing.T) {
	s := scenario.New(t)
	old := existingZone(t, s, s.Clients, "example.com")
	synth := func(id, version string, relayed bool) {
		s.Synth(func(stack cdktf.TerraformStack) {
			addDefaultProvider(stack)
			// Its output is unknown whenever the version changes.
			relay := constructs.NewResource(stack, "relay", "terraform_data", map[string]any{"input": id, "triggers_replace": version})
			if relayed {
				id = *relay.Ref("output")
			}
			addConsumer(stack, "user", addCertificate(stack, "site", zoneList{{Name: "example.com", ID: id}}, "example.com").ARN())
		})
	}
	synth(old.ID, "1", true)
	s.Apply()
	synth(old.ID, "2", true)
	s.Apply()
	wantIssued(t, s, scenario.Region, "example.com")
	wantRecords(t, s, s.Clients, byZone{"example.com": {"example.com"}})
	s.Settles()

	// A real change is not passed over in silence, and the message's way out works.
	next, err := s.Route53().CreateHostedZone(t.Context(), &route53.CreateHostedZoneInput{Name: &old.Name, CallerReference: jsii.String("next")})
	s.Check(err)
	synth(*next.HostedZone.Id, "2", true)
	if failure := s.TryApply(); !strings.Contains(failure, "deploy once with the new value written out") {
		t.Fatalf("with another zone, the deploy's failure is %q", failure)
	}
	wantRecords(t, s, s.Clients, byZone{"example.com": {"example.com"}})
	synth(*next.HostedZone.Id, "2", false)
	s.Apply()
	if got := s.Attribute(`aws_route53_record.acm_validation_example_com["example.com"]`, "zone_id"); "/hostedzone/"+got != *next.HostedZone.Id {
		t.Errorf("the record is in %s, want %s", got, *next.HostedZone.Id)
	}
	synth(*next.HostedZone.Id, "2", true)
	s.Settles()
}

func TestAZoneAndAnARNCrossStacks(t *testing.T) {
	s := scenario.New(t)
	s.SynthApp(func(app cdktf.App) {
		stack := func(id string) cdktf.TerraformStack {
			stack := cdktf.NewTerraformStack(app, &id)
			addDefaultProvider(stack)
			return stack
		}
		zone := constructs.NewResource(stack("dns"), "zone", "aws_route53_zone", map[string]any{"name": "example.com"})
		zones := zoneList{{Name: *zone.Ref("name"), Key: "main", ID: *zone.Ref("zone_id")}}
		cert := addCertificate(stack("certs"), "site", zones, "www."+*zone.Ref("name"))
		addListener(stack("web"), cert.ARN())
	})
	for _, name := range []string{"dns", "certs", "web"} {
		s.Stack(name).Apply()
	}
	if arn := wantIssued(t, s, scenario.Region, "www.example.com")[0]; listenerCertificate(t, s) != arn {
		t.Errorf("the other stack's listener does not have %s", arn)
	}
	s.Stack("certs").Settles()
	s.Stack("web").Settles()
}

func TestAZoneIDInAVariableMovesTheRecordsOnlyWhenTheZoneChanges(t *testing.T) {
	s := scenario.New(t)
	zone := existingZone(t, s, s.Clients, "example.com") // its ID starts with /hostedzone/
	synth := func(id func(cdktf.TerraformStack) string) {
		s.Synth(func(stack cdktf.TerraformStack) {
			addDefaultProvider(stack)
			addConsumer(stack, "user", addCertificate(stack, "site", zoneList{{Name: zone.Name, ID: id(stack)}}, zone.Name).ARN())
		})
	}
	literal := func(cdktf.TerraformStack) string { return zone.ID }
	variable := func(stack cdktf.TerraformStack) string { return knownAtPlan(stack, "zone", zone.ID) }
	synth(literal)
	s.Apply()
	synth(variable)
	wantNothingDestroyed(t, s.Apply())
	s.Settles("-var=zone=" + path.Base(zone.ID))

	next, err := s.Route53().CreateHostedZone(t.Context(), &route53.CreateHostedZoneInput{Name: &zone.Name, CallerReference: new("next")})
	s.Check(err)
	const record = `aws_route53_record.acm_validation_example_com["example.com"]`
	s.Apply("-var=zone=" + *next.HostedZone.Id)
	if got := s.Attribute(record, "zone_id"); got != path.Base(*next.HostedZone.Id) {
		t.Errorf("the record is in %s, want %s", got, *next.HostedZone.Id)
	}
	zone.ID = *next.HostedZone.Id
	synth(literal)
	if action := s.Plan().Of(record).Action; action != "" {
		t.Errorf("writing the id out again would %s the record", action)
	}
}
