package scenarios

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/test/internal/scenario"
)

func TestCoreRecordsThatTwoStacksWriteAreHandedOverByAnEdit(t *testing.T) {
	s := scenario.New(t)
	// The leaver gives up one name of the first zone, the second with its only name, and all of the third.
	var zones zoneList
	for _, name := range []string{"example.com", "example.net", "example.org"} {
		zones = append(zones, existingZone(t, s, s.Clients, name))
	}
	shared := []string{"example.com", "example.net", "example.org"}
	synth := func(handOver bool) {
		s.SynthApp(func(app cdktf.App) {
			keeper, leaver := cdktf.NewTerraformStack(app, new("keeper")), cdktf.NewTerraformStack(app, new("leaver"))
			addDefaultProvider(keeper)
			addCertificate(keeper, "site", zones, shared...)

			addDefaultProvider(leaver)
			props := &certProps{DomainName: "own.example.com", SubjectAlternativeNames: shared, Zones: zones}
			if handOver {
				props.ExternalNames, props.Zones = shared[:2], zoneList{zones[0], {Name: zones[2].Name, External: true}}
			}
			addConsumer(leaver, "user", constructs.NewValidatedCertificate(leaver, "site", props).ARN())
		})
	}
	keeper, leaver := s.Stack("keeper"), s.Stack("leaver")
	synth(false)
	keeper.Apply()
	leaver.Apply()
	if len(s.Warnings()) == 0 {
		t.Error("nothing warns of the records that both stacks write")
	}

	synth(true)
	if len(s.Warnings()) > 0 {
		t.Errorf("still warned: %q", s.Warnings())
	}
	wantNothingDestroyed(t, inAWS(leaver.Apply()))
	leaver.Settles()
	leaver.Destroy()
	wantIssued(t, s, scenario.Region, strings.Join(shared, " "))
	wantRecords(t, s, s.Clients, byZone{"example.com": shared[:1], "example.net": shared[1:2], "example.org": shared[2:]})
	keeper.Settles()
}

func TestACertificateOfAnotherAccountNeverChangesALiveRecord(t *testing.T) {
	t.Parallel()
	// The first address gives a shared record its value, so that of the added certificate is the first.
	for name, ids := range map[string][]string{"declared first": {"added", "live"}, "declared last": {"live", "added"}, "in a variable": {"live", "variable"}} {
		t.Run(name, func(t *testing.T) {
			s := scenario.New(t)
			zones := zoneList{existingZone(t, s, s.Clients, "example.com")}
			synth := func(added bool, account string) {
				s.Synth(func(stack cdktf.TerraformStack) {
					addDefaultProvider(stack)
					other := constructs.NewAWSProvider(stack, "other", &constructs.AWSProviderProps{
						Alias: "other", Region: scenario.Region, AssumeRoleARN: "arn:aws:iam::" + s.Cloud.SecondAccount.ID + ":role/deploy",
					})
					for _, id := range ids {
						if id == "live" {
							domain := "example.com"
							if ids[1] == "variable" {
								domain = knownAtPlan(stack, "live_name", domain)
							}
							addCertificate(stack, id, zones, domain)
						} else if added {
							props := &certProps{DomainName: "example.com", Zones: zones, Provider: other, Account: account}
							if id == "variable" {
								props.DomainName = knownAtPlan(stack, "added_name", props.DomainName)
							}
							constructs.NewValidatedCertificate(stack, "added", props)
						}
					}
				})
			}
			synth(false, "")
			s.Apply()
			synth(true, "")
			if failure := s.TryApply(); !strings.Contains(strings.Join(strings.Fields(failure), " "), "are in different accounts") {
				t.Errorf("the deploy's failure is %q", failure)
			}
			synth(true, "second")
			s.Apply()
			s.Settles()
			wantIssued(t, s, scenario.Region, "example.com")
		})
	}
}
