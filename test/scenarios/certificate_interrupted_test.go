package scenarios

import (
	"slices"
	"strings"
	"testing"

	acmtypes "github.com/aws/aws-sdk-go-v2/service/acm/types"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/internal/sandbox/localaws"
	"github.com/steady/steady/test/internal/scenario"
)

// liveCertificate deploys a certificate under a listener, and synthesizes the edit that adds a name to it.
func liveCertificate(t *testing.T) *scenario.Scenario {
	t.Helper()
	s := scenario.New(t)
	zones := zoneList{existingZone(t, s, s.Clients, "example.com")}
	synth := func(names ...string) {
		s.Synth(func(stack cdktf.TerraformStack) {
			addDefaultProvider(stack)
			addListener(stack, addCertificate(stack, "site", zones, names...).ARN())
		})
	}
	synth("example.com")
	s.Apply()
	synth("example.com", "www.example.com")
	return s
}

func TestACertificateEditThatStopsPartWayIsFinishedByTheNextDeploy(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]struct {
		service, action string
		kill            bool
	}{
		"fails after the certificate":  {"route53", "ChangeResourceRecordSets", false},
		"killed after the certificate": {"route53", "ChangeResourceRecordSets", true},
		"fails after the records":      {"elasticloadbalancing", "ModifyListener", false},
		"killed after the records":     {"elasticloadbalancing", "ModifyListener", true},
	} {
		t.Run(name, func(t *testing.T) {
			s := liveCertificate(t)
			if stop.kill {
				hold := s.Cloud.Hold(stop.service, stop.action, 1)
				run := s.Start()
				run.Until(hold.Arrived())
				run.Kill()
				hold.Drop()
			} else {
				s.Cloud.Fail(stop.service, stop.action, 1)
				if failure := s.TryApply(); !strings.Contains(failure, localaws.FailureCode) {
					t.Fatalf("the apply's failure is %q", failure)
				}
			}
			s.Apply()
			s.Settles()
			wantRecords(t, s, s.Clients, byZone{"example.com": {"example.com", "www.example.com"}})
			wantNoGapFor(t, s, "example.com", "www.example.com")

			// A killed Terraform may not have saved the certificate that it had requested.
			all, used := certificatesIn(t, s, s.Clients, scenario.Region), listenerCertificate(t, s)
			if len(all) != 1 && !stop.kill {
				t.Errorf("%d certificates are left", len(all))
			}
			for _, cert := range all {
				if len(cert.SubjectAlternativeNames) != 2 || *cert.CertificateArn == used && cert.Status != acmtypes.CertificateStatusIssued {
					t.Errorf("the certificate of %v is left, and is %s", cert.SubjectAlternativeNames, cert.Status)
				}
			}
		})
	}
}

// Terraform taints a record that was written but not seen to take effect, and would replace it: under a
// create_before_destroy consumer, that deletes it. The manual gives this way out.
func TestATaintedRecordIsKeptByForgettingItFirst(t *testing.T) {
	s := liveCertificate(t)
	const record = `aws_route53_record.acm_validation_example_com["www.example.com"]`
	s.Cloud.Fail("route53", "GetChange", 1)
	if failure := s.TryApply(); !strings.Contains(failure, localaws.FailureCode) {
		t.Fatalf("the apply's failure is %q", failure)
	}
	if s.Plan().Destructive().Of(record).Action == "" {
		t.Fatal("the record is not tainted")
	}
	s.StateRm(record)
	s.Apply()
	wantIssued(t, s, scenario.Region, "example.com www.example.com")
	wantNoGapFor(t, s, "example.com", "www.example.com")
	s.Settles()
}

// wantSecondDeploy applies while ACM has published only some records, and again when it has published all.
func wantSecondDeploy(t *testing.T, s *scenario.Scenario, certificates int) {
	t.Helper()
	publish := s.Cloud.DelayRecords()
	if failure := s.TryApply(); strings.Count(failure, "Deploy again") != certificates || strings.Contains(failure, "null") {
		t.Errorf("the first apply ended in %q", failure)
	}
	publish()
	requests := func() int {
		return len(slices.DeleteFunc(s.Cloud.Calls(), func(c localaws.Call) bool { return c.Action != "RequestCertificate" }))
	}
	before := requests()
	s.Apply()
	s.Settles()
	if requests() != before {
		t.Error("the second apply requested another certificate")
	}
}

func TestLateRecordsOfANewCertificateAskForASecondDeploy(t *testing.T) {
	s := scenario.New(t)
	zones := zoneList{existingZone(t, s, s.Clients, "example.com")}
	s.Synth(func(stack cdktf.TerraformStack) {
		addDefaultProvider(stack)
		addCertificate(stack, "site", zones, "example.com", "*.example.com", "www.example.com")
		addCertificate(stack, "tokens", zones, "a.example.com", knownAtPlan(stack, "name", "b.example.com"))
		// Nothing but its output reads the records of this one.
		constructs.NewValidatedCertificate(stack, "outside", &certProps{
			DomainName: "example.org", SubjectAlternativeNames: []string{"www.example.org"},
			Zones: zoneList{{Name: "example.org", External: true}}, SkipWait: true,
		})
		// This one is pending and never has a record.
		constructs.NewValidatedCertificate(stack, "email", &certProps{
			DomainName: "example.net", Zones: zoneList{{Name: "example.net", External: true}}, SkipWait: true,
		}).Resource().AddOverride(new("validation_method"), "EMAIL")
	})
	wantSecondDeploy(t, s, 3)
	wantRecords(t, s, s.Clients, byZone{"example.com": {"example.com", "www.example.com", "a.example.com", "b.example.com"}})
}

func TestLateRecordsOfAReplacementAskForASecondDeploy(t *testing.T) {
	s := liveCertificate(t)
	wantSecondDeploy(t, s, 1)
	if arns := wantIssued(t, s, scenario.Region, "example.com www.example.com"); arns[0] != listenerCertificate(t, s) {
		t.Error("the listener does not have the new certificate")
	}
	wantNoGapFor(t, s, "example.com", "www.example.com")
}
