package localaws_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func TestDistributionWantsAnIssuedCertificateInUSEast1AndHoldsIt(t *testing.T) {
	c := newCloud(t).in("us-east-1")
	create := func(arn string) (int, string) {
		return c.post("cloudfront", "/2020-05-31/distribution", "", `<DistributionConfig>
			<CallerReference>test</CallerReference><Comment>test</Comment><Enabled>false</Enabled>
			<Origins><Quantity>1</Quantity><Items><Origin><Id>o</Id><DomainName>origin.example.com</DomainName></Origin></Items></Origins>
			<DefaultCacheBehavior><TargetOriginId>o</TargetOriginId><ViewerProtocolPolicy>https-only</ViewerProtocolPolicy><OriginRequestPolicyId/></DefaultCacheBehavior>
			<ViewerCertificate><ACMCertificateArn>`+arn+`</ACMCertificateArn></ViewerCertificate>
		</DistributionConfig>`)
	}
	for name, arn := range map[string]string{"pending": c.request("a.example.com"), "other region": c.in(region).issue("b.example.com")} {
		if _, answer := create(arn); !strings.Contains(answer, "InvalidViewerCertificate") {
			t.Errorf("%s: got %s", name, answer)
		}
	}
	arn := c.issue("example.com")
	status, answer := create(arn)
	if status >= http.StatusMultipleChoices {
		t.Fatal(answer)
	}
	id := regexp.MustCompile(`distribution/(\w+)`).FindStringSubmatch(answer)[1]
	_, answer = c.send(http.MethodGet, "cloudfront", "/2020-05-31/distribution/"+id, "", "")
	if !strings.Contains(answer, arn) || regexp.MustCompile("ForwardedValues|PolicyId|CloudFrontDefaultCertificate").MatchString(answer) {
		t.Errorf("does not read back as written: %s", answer)
	}
	equal(t, "in use", c.deleteCertificate(arn), "ResourceInUseException")
}
