package localaws_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/acm"
	"github.com/aws/aws-sdk-go-v2/service/acm/types"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	dns "github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/steady/steady/internal/sandbox/localaws"
)

const pending, issued = types.CertificateStatusPendingValidation, types.CertificateStatusIssued

func (c client) acm() *acm.Client { return acm.NewFromConfig(c.config()) }

func (c client) request(names ...string) string {
	c.t.Helper()
	return *ok(c.acm().RequestCertificate(ctx, &acm.RequestCertificateInput{
		DomainName: &names[0], SubjectAlternativeNames: names, ValidationMethod: "DNS",
	}))(c.t).CertificateArn
}

func (c client) describe(arn string) *types.CertificateDetail {
	c.t.Helper()
	return ok(c.acm().DescribeCertificate(ctx, &acm.DescribeCertificateInput{CertificateArn: &arn}))(c.t).Certificate
}

func (c client) deleteCertificate(arn string) string {
	return code(c.acm().DeleteCertificate(ctx, &acm.DeleteCertificateInput{CertificateArn: &arn}))
}

func (c client) cname(arn, name string) *dns.ResourceRecordSet {
	c.t.Helper()
	for _, option := range c.describe(arn).DomainValidationOptions {
		if *option.DomainName == name {
			return record("CNAME", *option.ResourceRecord.Name, *option.ResourceRecord.Value)
		}
	}
	c.t.Fatalf("%s has no option for %s", arn, name)
	return nil
}

func (c client) issue(name string) string {
	c.t.Helper()
	arn := c.request(name)
	set := c.cname(arn, name)
	c.SetExternalCNAME(*set.Name, *set.ResourceRecords[0].Value)
	return arn
}

func TestCertificateIsIssuedByItsLastCNAMEAndStaysIssued(t *testing.T) {
	c := newCloud(t)
	zone := c.zone("example.com")
	arn := c.request("example.com", "*.example.com", "www.example.com")
	c.write(zone, "CREATE", c.cname(arn, "example.com"))
	equal(t, "with one of two", c.describe(arn).Status, pending)
	c.write(zone, "CREATE", c.cname(arn, "www.example.com"))
	sets := ok(c.route53().ListResourceRecordSets(ctx, &route53.ListResourceRecordSetsInput{HostedZoneId: &zone}))(t)
	equal(t, "records: NS, SOA and a CNAME for each base name", len(sets.ResourceRecordSets), 4)
	equal(t, "a later certificate", c.describe(c.request("example.com")).Status, issued)
	c.write(zone, "DELETE", c.cname(arn, "www.example.com"))
	equal(t, "after both stood, unobserved", c.describe(arn).Status, issued)
}

func TestOnlyTheAnsweringPublicZoneCounts(t *testing.T) {
	for name, test := range map[string]struct {
		place func(client, *dns.ResourceRecordSet)
		want  types.CertificateStatus
	}{
		"parent with no child": {func(c client, set *dns.ResourceRecordSet) { c.write(c.zone("example.com"), "CREATE", set) }, issued},
		"zone of another account": {func(c client, set *dns.ResourceRecordSet) {
			other := c.as(c.SecondAccount)
			other.write(other.zone("dev.example.com"), "CREATE", set)
		}, issued},
		"outside host": {func(c client, set *dns.ResourceRecordSet) {
			c.SetExternalCNAME(strings.ToUpper(*set.Name), *set.ResourceRecords[0].Value)
		}, issued},
		"parent of a child zone": {func(c client, set *dns.ResourceRecordSet) {
			c.as(c.SecondAccount).zone("dev.example.com")
			c.write(c.zone("example.com"), "CREATE", set)
		}, pending},
		"second zone of the name": {func(c client, set *dns.ResourceRecordSet) {
			c.zone("example.com")
			c.write(c.zone("example.com"), "CREATE", set)
		}, pending},
		"wrong value": {func(c client, set *dns.ResourceRecordSet) {
			c.write(c.zone("example.com"), "CREATE", record("CNAME", *set.Name, "_0.acm-validations.aws."))
		}, pending},
		"zone of another cloud": {func(c client, set *dns.ResourceRecordSet) {
			other := newCloud(c.t)
			other.write(other.zone("example.com"), "CREATE", set)
		}, pending},
		"private zone": {func(c client, set *dns.ResourceRecordSet) {
			c.write(*ok(c.route53().CreateHostedZone(ctx, &route53.CreateHostedZoneInput{
				Name: new("example.com"), CallerReference: new("private"), VPC: &dns.VPC{VPCId: new("vpc-1"), VPCRegion: region},
			}))(c.t).HostedZone.Id, "CREATE", set)
		}, pending},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCloud(t)
			arn := c.request("api.dev.example.com")
			test.place(c, c.cname(arn, "api.dev.example.com"))
			equal(t, "status", c.describe(arn).Status, test.want)
		})
	}
}

func TestRecordDependsOnAccountAndBaseNameAlone(t *testing.T) {
	c := newCloud(t)
	recordOf := func(c client, name string) [2]string {
		set := c.cname(c.request(name), name)
		label, _, _ := strings.Cut(*set.Name, ".")
		return [2]string{label, *set.ResourceRecords[0].Value}
	}
	apex := recordOf(c, "example.com")
	equal(t, "wildcard in another region", recordOf(c.in("us-east-1"), "*.example.com"), apex)
	for _, other := range [][2]string{recordOf(c, "www.example.com"), recordOf(c.as(c.SecondAccount), "example.com")} {
		if other[0] == apex[0] || other[1] == apex[1] {
			t.Errorf("%v shares a part with %v", other, apex)
		}
	}
}

func TestNamesComeInANewOrderOnEachCall(t *testing.T) {
	c := newCloud(t)
	arn := c.request("a.example.com", "B.example.com")
	var last []string
	for range 5 {
		detail := c.describe(arn)
		names := detail.SubjectAlternativeNames
		equal(t, "names", slices.Sorted(slices.Values(names)), []string{"a.example.com", "b.example.com"})
		equal(t, "first option", *detail.DomainValidationOptions[0].DomainName, names[0])
		if slices.Equal(names, last) {
			t.Errorf("%v came twice running", names)
		}
		last = names
	}
}

func TestGapIsRememberedAfterItCloses(t *testing.T) {
	c := newCloud(t)
	zone := c.zone("example.com")
	c.request("never-issued.example.com")
	arn := c.request("*.example.com")
	set := c.cname(arn, "*.example.com")
	c.write(zone, "CREATE", set)
	ok(c.change(zone, change("DELETE", set), change("CREATE", set)))(t)
	equal(t, "gaps after one atomic batch", c.Gaps(), nil)
	c.write(zone, "DELETE", set)
	c.write(zone, "CREATE", set)
	equal(t, "gaps", c.Gaps(), []localaws.Gap{{CertificateARN: arn, Domain: "example.com"}})
	c.deleteCertificate(arn)
	equal(t, "gaps once deleted", c.Gaps(), []localaws.Gap{{CertificateARN: arn, Domain: "example.com", Deleted: true}})
}

func TestAlgorithmAndOptionsReadBackAndExportIsFixed(t *testing.T) {
	c := newCloud(t)
	arn := ok(c.acm().RequestCertificate(ctx, &acm.RequestCertificateInput{
		DomainName: new("example.com"), ValidationMethod: "DNS", KeyAlgorithm: "EC_secp384r1",
		Options: &types.CertificateOptions{Export: "ENABLED"},
	}))(t).CertificateArn
	equal(t, "changing export", code(c.acm().UpdateCertificateOptions(ctx, &acm.UpdateCertificateOptionsInput{
		CertificateArn: arn, Options: &types.CertificateOptions{Export: "DISABLED"},
	})), "InvalidStateException")
	detail := c.describe(*arn)
	equal(t, "algorithm", detail.KeyAlgorithm, "EC_secp384r1")
	equal(t, "export", detail.Options.Export, "ENABLED")
	equal(t, "from another region", c.in("us-east-1").deleteCertificate(*arn), "ResourceNotFoundException")

	c.issue("issued.example.com")
	list := func(in acm.ListCertificatesInput) (names []string) {
		for _, summary := range ok(c.acm().ListCertificates(ctx, &in))(t).CertificateSummaryList {
			names = append(names, *summary.DomainName)
		}
		return names
	}
	equal(t, "issued", list(acm.ListCertificatesInput{CertificateStatuses: []types.CertificateStatus{issued}}), []string{"issued.example.com"})
	equal(t, "by key type", list(acm.ListCertificatesInput{Includes: &types.Filters{KeyTypes: []types.KeyAlgorithm{"EC_secp384r1"}}}), []string{"example.com"})
}

func TestRequestsThatACMRefuses(t *testing.T) {
	c := newCloud(t)
	for name, in := range map[string]acm.RequestCertificateInput{
		"one label":       {DomainName: new("localhost")},
		"inner wildcard":  {DomainName: new("a.*.example.com")},
		"not ASCII":       {DomainName: new("münchen.example")},
		"long first name": {DomainName: new(strings.Repeat("a", 53) + ".example.com")},
		"algorithm":       {DomainName: new("example.com"), KeyAlgorithm: "RSA_4096"},
	} {
		equal(t, name, code(c.acm().RequestCertificate(ctx, &in)), "ValidationException")
	}
}

func TestDelayedRecordsShowOneNameUntilTheyArePublished(t *testing.T) {
	c := newCloud(t)
	publish := c.DelayRecords()
	arn := c.request("example.com", "www.example.com", "api.example.com")
	shown := func() int {
		return len(slices.DeleteFunc(c.describe(arn).DomainValidationOptions, func(o types.DomainValidation) bool { return o.ResourceRecord == nil }))
	}
	equal(t, "at first", shown(), 1)
	publish()
	equal(t, "in the end", shown(), 3)
}

func TestTheWaitForAnEmailIsCutOnceNothingElseHappens(t *testing.T) {
	c := newCloud(t)
	byDNS := c.request("a.example.com")
	byEmail := *ok(c.acm().RequestCertificate(ctx, &acm.RequestCertificateInput{
		DomainName: new("b.example.com"), ValidationMethod: "EMAIL",
	}))(t).CertificateArn
	poll := func(arn string) (codes [2]string) {
		for i := range codes {
			codes[i] = code(c.acm().DescribeCertificate(ctx, &acm.DescribeCertificateInput{CertificateArn: &arn}))
		}
		return codes
	}
	equal(t, "by default", poll(byEmail), [2]string{})
	c.CutRetries(time.Nanosecond)
	equal(t, "by email", poll(byEmail), [2]string{"", localaws.NotModelledCode})
	equal(t, "by DNS", poll(byDNS), [2]string{})
}
