package scenarios

import (
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/test/internal/scenario"
)

func TestCoreAnotherRegionIsRefusedUnlessItCameBeforeTheUpgrade(t *testing.T) {
	s := scenario.New(t)
	zone, subnet := existingZone(t, s, s.Clients, "example.org"), *newSubnet(t, s).SubnetId
	synth := func(region string) {
		s.Synth(func(stack cdktf.TerraformStack) {
			constructs.NewAWSProvider(stack, "aws", &constructs.AWSProviderProps{Region: knownAtPlan(stack, "region", region)})
			addServer(stack, "", subnet)
			addCertificate(stack, "site", zoneList{zone}, zone.Name)
			constructs.NewBurstableInstance(stack, "off", &constructs.BurstableInstanceProps{InstanceType: "t3.nano"}).Resource().SetCount(0)
		})
	}
	memories := []string{"terraform_data.web_stays_in_its_region", "terraform_data.site_stays_in_its_region_and_zones"}
	synth(scenario.Region)
	s.Apply()
	synth("eu-west-1")
	failure := s.TryApply()
	wantFailure(t, "another region", failure, "aws_instance.web cannot follow it")
	wantFailure(t, "another region", failure, "aws_acm_certificate.site cannot follow it")
	synth(scenario.Region)
	s.Settles()
	if !s.HasProvider6() { // which would have made everything anew
		return
	}

	// The first release remembered no region, and let the edit pass.
	s.StateRm(memories...)
	for _, region := range []string{"eu-west-1", scenario.Region} {
		synth(region)
		if changes := inAWS(s.Apply()); len(changes) > 0 {
			t.Errorf("the provider in %s changed AWS:\n%s", region, changes)
		}
	}
	synth("us-west-2")
	wantFailure(t, "a third region", s.TryPlan(), "aws_instance.web cannot follow it")
}

func TestARegionThatIsUnknownAtFirstTakesASecondDeploy(t *testing.T) {
	s := scenario.New(t)
	if !s.HasProvider6() {
		t.Skip("Region needs provider 6")
	}
	zone := existingZone(t, s, s.Clients, "example.org")
	s.Synth(func(stack cdktf.TerraformStack) {
		addDefaultProvider(stack)
		constructs.NewValidatedCertificate(stack, "site", &certProps{
			DomainName: zone.Name, Zones: zoneList{zone}, Region: knownAfterApply(stack, "region", "eu-west-1"),
		})
	})
	wantFailure(t, "the first deploy", s.TryApply(), "invalid new value for .region")
	s.Apply()
	s.Settles()
	wantIssued(t, s, "eu-west-1", zone.Name)
	wantIssued(t, s, scenario.Region)
}

func TestAZonesKeyIsChangedByForgettingItsRecordsFirst(t *testing.T) {
	s := scenario.New(t)
	zone := existingZone(t, s, s.Clients, "example.net")
	synth := func() {
		s.Synth(func(stack cdktf.TerraformStack) {
			addDefaultProvider(stack)
			held := zone
			held.ID = *cdktf.NewTerraformLocal(stack, new("zone"), zone.ID).AsString()
			addConsumer(stack, "user", addCertificate(stack, "site", zoneList{held}, zone.Name).ARN())
		})
	}
	synth()
	s.Apply()
	zone = existingZone(t, s, s.Clients, "example.org") // a real change of domain passes, and is remembered
	synth()
	s.Apply()
	zone.Key = "main"
	synth()
	const memory = "terraform_data.site_stays_in_its_region_and_zones"
	wantFailure(t, "another key", s.TryApply(), "terraform state rm on the zone's aws_route53_record and on "+memory)
	s.StateRm("aws_route53_record.acm_validation_example_org", memory)
	s.Apply()
	s.Settles()
	wantIssued(t, s, scenario.Region, zone.Name)
}
