package scenarios

import (
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/acm"
	acmtypes "github.com/aws/aws-sdk-go-v2/service/acm/types"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/google/go-cmp/cmp"

	"github.com/steady/steady/internal/sandbox/localaws"
	"github.com/steady/steady/test/internal/scenario"
)

// The options are a set, which Terraform lists in an order of its own and not in that of the names.
func TestControlRecordsPickedByPositionLandInTheWrongZones(t *testing.T) {
	s := scenario.New(t)
	s.Copy("testdata/controls/records-by-position.tf.json")
	failure := s.TryApply(
		`-var=names=["example.com", "*.example.com", "api.dev.example.com", "example.co.uk", "www.example.co.uk"]`,
		`-var=zones=["example.com", "example.com", "dev.example.com", "example.co.uk", "example.co.uk"]`)
	if !strings.Contains(failure, "aws_acm_certificate_validation.site") {
		t.Errorf("the apply's failure is %q, want one of the validation", failure)
	}

	wantControlCertificate(t, s, acmtypes.CertificateStatusPendingValidation, map[string]string{
		"*.example.com":       "example.com",
		"example.com":         "example.com",
		"api.dev.example.com": "example.com", // but dev.example.com answers for it
		"example.co.uk":       "",            // it went into dev.example.com, whose name the provider appended
		"www.example.co.uk":   "example.co.uk",
	})
}

func TestControlRecordsPickedByPositionWriteTheRecordOfAWildcardTwice(t *testing.T) {
	s := scenario.New(t)
	s.Copy("testdata/controls/records-by-position.tf.json")
	// One at a time, or both writes could pass Route 53's check for an existing record together.
	failure := s.TryApply("-parallelism=1", `-var=names=["example.com", "*.example.com"]`, `-var=zones=["example.com", "example.com"]`)
	if !strings.Contains(failure, "aws_route53_record.validation[") || !strings.Contains(failure, "already exists") {
		t.Errorf("the apply's failure is %q, want a record that already exists", failure)
	}
}

// The listener's create_before_destroy spreads to the records. Each is replaced, so it is written anew and
// then deleted as the old one.
func TestControlTheDocumentedPatternLosesRecordsWhenANameIsAdded(t *testing.T) {
	s := scenario.New(t)
	s.Copy("testdata/controls/documented-pattern.tf.json")
	s.Apply()
	wantControlCertificate(t, s, acmtypes.CertificateStatusIssued, map[string]string{
		"example.com": "example.com", "www.example.com": "example.com",
	})

	s.Apply(`-var=alternative_names=["www.example.com", "api.example.com"]`)
	wantControlCertificate(t, s, acmtypes.CertificateStatusIssued, map[string]string{
		"example.com": "", "www.example.com": "", "api.example.com": "example.com",
	})
}

// Only the old certificate lacks the records, and it is gone by the time that anyone looks.
func TestControlARecordLostDuringAReplacementIsSeenUnlessItsNameIsRetired(t *testing.T) {
	s := scenario.New(t)
	client := s.ACM(scenario.Region)
	old, err := client.RequestCertificate(t.Context(), &acm.RequestCertificateInput{
		DomainName: new("example.com"), SubjectAlternativeNames: []string{"retired.example.com"}, ValidationMethod: acmtypes.ValidationMethodDns,
	})
	s.Check(err)
	options := certificatesIn(t, s, s.Clients, scenario.Region)[0].DomainValidationOptions
	for _, option := range options {
		s.Cloud.SetExternalCNAME(*option.ResourceRecord.Name, *option.ResourceRecord.Value)
	}
	for _, option := range options {
		s.Cloud.SetExternalCNAME(*option.ResourceRecord.Name, "")
	}
	_, err = client.DeleteCertificate(t.Context(), &acm.DeleteCertificateInput{CertificateArn: old.CertificateArn})
	s.Check(err)

	want := []localaws.Gap{{CertificateARN: *old.CertificateArn, Domain: "example.com", Deleted: true}}
	if diff := cmp.Diff(want, lostRecords(s, "*.example.com new.example.com")); diff != "" {
		t.Errorf("lost records (-want +got):\n%s", diff)
	}
}

func TestControlRemovingOneOfTwoOwnersOfARecordTakesItFromTheOther(t *testing.T) {
	s := scenario.New(t)
	s.Copy("testdata/controls/record-owned-twice.tf.json")
	s.Apply()
	wantControlCertificate(t, s, acmtypes.CertificateStatusIssued, map[string]string{"example.com": "example.com"})

	removed := s.Destroy("-target=aws_acm_certificate.europe")
	if strings.Contains(removed.String(), "america") {
		t.Fatalf("the other certificate's resources were touched:\n%s", removed)
	}
	wantControlCertificate(t, s, acmtypes.CertificateStatusIssued, map[string]string{"example.com": ""})
}

// wantControlCertificate checks the one certificate of the scenario's region: its status, and for each of its
// names the zone that holds the CNAME that ACM asks for, or "" if none does.
func wantControlCertificate(t *testing.T, s *scenario.Scenario, status acmtypes.CertificateStatus, holders map[string]string) {
	t.Helper()
	client := s.ACM(scenario.Region)
	list, err := client.ListCertificates(t.Context(), &acm.ListCertificatesInput{})
	s.Check(err)
	if n := len(list.CertificateSummaryList); n != 1 {
		t.Fatalf("there are %d certificates, want 1", n)
	}
	out, err := client.DescribeCertificate(t.Context(), &acm.DescribeCertificateInput{CertificateArn: list.CertificateSummaryList[0].CertificateArn})
	s.Check(err)
	if out.Certificate.Status != status {
		t.Errorf("the certificate is %s, want %s", out.Certificate.Status, status)
	}

	zones, err := s.Route53().ListHostedZones(t.Context(), &route53.ListHostedZonesInput{})
	s.Check(err)
	zonesOf := map[string][]string{}
	for _, zone := range zones.HostedZones {
		records, err := s.Route53().ListResourceRecordSets(t.Context(), &route53.ListResourceRecordSetsInput{HostedZoneId: zone.Id})
		s.Check(err)
		for _, record := range records.ResourceRecordSets {
			zonesOf[*record.Name] = append(zonesOf[*record.Name], strings.TrimSuffix(*zone.Name, "."))
		}
	}
	got := map[string]string{}
	for _, option := range out.Certificate.DomainValidationOptions {
		got[*option.DomainName] = strings.Join(slices.Sorted(slices.Values(zonesOf[*option.ResourceRecord.Name])), " ")
	}
	if diff := cmp.Diff(holders, got); diff != "" {
		t.Errorf("the zone that holds each name's CNAME (-want +got):\n%s", diff)
	}
}
