package scenarios

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/internal/sandbox/localaws"
	"github.com/steady/steady/test/internal/scenario"
)

// authorityIn returns the ARN of a CA that the local AWS takes to exist.
func authorityIn(account localaws.Account, id string) string {
	return "arn:aws:acm-pca:" + scenario.Region + ":" + account.ID + ":certificate-authority/" + id
}

// addAuthority declares a root CA, and returns its ARN. With an id that ends in _new, it is moved from the one without.
func addAuthority(stack cdktf.TerraformStack, id string, activate bool) string {
	name, renamed := strings.CutSuffix(id, "_new")
	ca := constructs.NewResource(stack, id, "aws_acmpca_certificate_authority", map[string]any{
		"type": "ROOT", "certificate_authority_configuration": constructs.Block{
			"key_algorithm": "RSA_2048", "signing_algorithm": "SHA256WITHRSA", "subject": constructs.Block{"common_name": name},
		},
		"lifecycle": constructs.Block{"ignore_changes": []string{"usage_mode"}}, // which moto drops
		"timeouts":  constructs.Block{"create": "20m"},                          // the provider waits for one minute, which a busy machine can take to answer
	})
	if activate {
		root := constructs.NewResource(stack, name+"_root", "aws_acmpca_certificate", map[string]any{
			"certificate_authority_arn": ca.Ref("arn"), "certificate_signing_request": ca.Ref("certificate_signing_request"),
			"signing_algorithm": "SHA256WITHRSA", "template_arn": "arn:aws:acm-pca:::template/RootCACertificate/V1",
			"validity": constructs.Block{"type": "YEARS", "value": "5"},
		})
		constructs.NewResource(stack, name+"_active", "aws_acmpca_certificate_authority_certificate", map[string]any{
			"certificate_authority_arn": ca.Ref("arn"), "certificate": root.Ref("certificate"),
		})
	}
	if renamed {
		ca.MoveFromId(new("aws_acmpca_certificate_authority." + name))
	}
	return *ca.Ref("arn")
}

// issuers returns the CA of each certificate by its first name, which is empty for a public one.
func issuers(t *testing.T, s *scenario.Scenario) map[string]string {
	t.Helper()
	all := map[string]string{}
	for _, cert := range certificatesIn(t, s, s.Clients, scenario.Region) {
		if _, twice := all[*cert.DomainName]; twice || cert.Status != "ISSUED" {
			t.Fatalf("a certificate of %s is left over, or is %s", *cert.DomainName, cert.Status)
		}
		all[*cert.DomainName] = aws.ToString(cert.CertificateAuthorityArn)
	}
	return all
}

func TestCoreACertificateInUseGoesPrivateAndBackAndNoRenewalEnds(t *testing.T) {
	s := scenario.New(t)
	zones := zoneList{existingZone(t, s, s.Clients, "example.com")}
	shared, foreign := authorityIn(s.Cloud.Account, "5a"), authorityIn(s.Cloud.SecondAccount, "f0")
	public := certProps{DomainName: "www.example.com", Zones: zones, ExpiryAlarm: &constructs.ExpiryAlarm{}}
	private := certProps{DomainName: "www.example.com", CertificateAuthorityARN: shared, ExpiryAlarm: &constructs.ExpiryAlarm{}}
	ownID := "ca"
	synth := func(site certProps, others map[string]string) {
		s.SynthApp(func(app cdktf.App) {
			stack, second := cdktf.NewTerraformStack(app, new(scenario.MainStack)), cdktf.NewTerraformStack(app, new("second"))
			addDefaultProvider(stack)
			addDefaultProvider(second)
			constructs.GuardApp(app, nil)
			addListener(stack, constructs.NewValidatedCertificate(stack, "site", &site).ARN())
			for id, arn := range others {
				if id == "far" {
					arn = *cdktf.NewTerraformVariable(stack, new("far_ca"), &cdktf.TerraformVariableConfig{Default: arn, Sensitive: new(true)}).StringValue()
				}
				constructs.NewValidatedCertificate(stack, id, &certProps{DomainName: id + ".internal", CertificateAuthorityARN: arn})
			}
			constructs.NewValidatedCertificate(stack, "own", &certProps{DomainName: "own.internal", CertificateAuthorityARN: addAuthority(stack, ownID, true)})

			constructs.NewValidatedCertificate(second, "vpn", &certProps{
				DomainName: "vpn.internal", CertificateAuthorityARN: shared, ExternalAuthorityARNs: []string{shared},
			})
		})
		wantEC2(t, "the warnings", s.Warnings(), nil)
	}
	synth(public, map[string]string{"api": shared, "far": foreign})
	s.Apply()
	s.Stack("second").Apply()
	own := s.Attribute("aws_acmpca_certificate_authority.ca", "arn")
	want := func(issued map[string]string, records byZone) {
		t.Helper()
		issued["own.internal"], issued["vpn.internal"] = own, shared
		wantEC2(t, "the issuers", issuers(t, s), issued)
		wantEC2(t, "the certificate in use", listenerCertificate(t, s), s.Attribute("aws_acm_certificate.site", "arn"))
		wantEC2(t, "the CAs that renew", s.Cloud.RenewingAuthorities(), slices.Sorted(slices.Values([]string{own, shared})))
		wantRecords(t, s, s.Clients, records)
	}
	want(map[string]string{"www.example.com": "", "api.internal": shared, "far.internal": foreign}, byZone{"example.com": {"www.example.com"}})

	// The certificate that the permission came with goes, and so does that of the other account's CA. Ours is renamed.
	ownID = "ca_new"
	synth(private, nil)
	s.Apply()
	s.Settles()
	want(map[string]string{"www.example.com": shared}, nil)

	// The stack's last certificate of the shared CA goes, but the second stack renews by its permission.
	synth(public, nil)
	s.Apply()
	s.Settles()
	want(map[string]string{"www.example.com": ""}, byZone{"example.com": {"www.example.com"}})
	if slices.ContainsFunc(s.Cloud.Calls(), func(c localaws.Call) bool { return c.Action == "DeletePermission" }) {
		t.Error("a permission was deleted")
	}

	s.Destroy()
	wantEC2(t, "the CAs that renew after a destroy", s.Cloud.RenewingAuthorities(), []string{shared})
}

func TestAPrivateCertificateOutlastsARewiredCAAndOneThatDoesNotIssue(t *testing.T) {
	s := scenario.New(t)
	first, second := authorityIn(s.Cloud.Account, "1a"), authorityIn(s.Cloud.Account, "2b")
	// The issuer and the external CAs are "pending", "token" or an ARN. The token is unknown while its value is new.
	synth := func(id, behindToken, issuer string, external ...string) {
		s.Synth(func(stack cdktf.TerraformStack) {
			addDefaultProvider(stack)
			arns := map[string]string{"pending": addAuthority(stack, "ca", false), "token": knownAfterApply(stack, "token", behindToken)}
			props := &certProps{DomainName: "api.internal", CertificateAuthorityARN: cmp.Or(arns[issuer], issuer)}
			for _, ca := range external {
				props.ExternalAuthorityARNs = append(props.ExternalAuthorityARNs, cmp.Or(arns[ca], ca))
			}
			addConsumer(stack, "user", constructs.NewValidatedCertificate(stack, id, props).ARN())
		})
	}
	wantIssuer := func(ca string) {
		t.Helper()
		wantEC2(t, "the issuers", issuers(t, s), map[string]string{"api.internal": ca})
		wantEC2(t, "the CAs that renew", s.Cloud.RenewingAuthorities(), []string{ca})
	}
	synth("api", first, "token")
	s.Apply()
	arn := s.Attribute("aws_acm_certificate.api", "arn")

	// A new value is held, also where a new certificate could take it and the permission could not.
	synth("renamed", second, "token")
	wantFailure(t, "the deploy of a new value", s.TryApply(), "The value behind CertificateAuthorityARN")
	wantIssuer(first)

	synth("api", second, "pending")
	wantFailure(t, "the deploy", s.TryApply(), "has not issued this certificate")
	wantEC2(t, "the certificate in use", s.Attribute("terraform_data.user", "output"), arn)
	wantEC2(t, "its CA renews", slices.Contains(s.Cloud.RenewingAuthorities(), first), true)

	synth("api", second, second)
	s.Apply()
	wantIssuer(second)

	for _, external := range [][]string{nil, {"token"}} {
		synth("api", second, "token", external...)
		wantFailure(t, "the plan with a token", s.TryPlan(), "names the same CA in another way")
	}
	arn = s.Attribute("aws_acm_certificate.api", "arn")
	synth("api", second, "token", "token", second)
	s.Apply()
	wantIssuer(second)
	wantEC2(t, "the certificate", s.Attribute("aws_acm_certificate.api", "arn"), arn)
}
