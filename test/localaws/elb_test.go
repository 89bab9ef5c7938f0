package localaws_test

import (
	"testing"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
)

func TestListenerWantsAnIssuedCertificateAndHoldsIt(t *testing.T) {
	const inUse = "ResourceInUseException"
	c := newCloud(t)
	api := elb.NewFromConfig(c.config())
	balancer := ok(api.CreateLoadBalancer(ctx, &elb.CreateLoadBalancerInput{
		Name: new("web"), Subnets: []string{c.defaultSubnet("a"), c.defaultSubnet("b")},
	}))(t).LoadBalancers[0].LoadBalancerArn
	only := func(arn string) []types.Certificate { return []types.Certificate{{CertificateArn: &arn}} }
	listen := func(arn string) (*elb.CreateListenerOutput, error) {
		return api.CreateListener(ctx, &elb.CreateListenerInput{
			LoadBalancerArn: balancer, Port: new(int32(443)), Protocol: "HTTPS", Certificates: only(arn),
			DefaultActions: []types.Action{{Type: "fixed-response", FixedResponseConfig: &types.FixedResponseActionConfig{
				StatusCode: new("200"), ContentType: new("text/plain"),
			}}},
		})
	}
	equal(t, "pending", code(listen(c.request("pending.example.com"))), "UnsupportedCertificate")
	equal(t, "other region", code(listen(c.in("us-east-1").issue("far.example.com"))), "CertificateNotFound")

	first, second, extra := c.issue("a.example.com"), c.issue("b.example.com"), c.issue("c.example.com")
	listener := ok(listen(first))(t).Listeners[0].ListenerArn
	equal(t, "alike", *ok(listen(first))(t).Listeners[0].ListenerArn, *listener)
	equal(t, "on the same port", code(listen(second)), "DuplicateListener")
	equal(t, "users", c.describe(first).InUseBy, []string{*balancer})
	equal(t, "in use", c.deleteCertificate(first), inUse)
	c.SetExternalCNAME(*c.cname(first, "a.example.com").Name, "")
	equal(t, "gap is in use", c.Gaps()[0].InUse, true)

	ok(api.ModifyListener(ctx, &elb.ModifyListenerInput{ListenerArn: listener, Certificates: only(second)}))(t)
	equal(t, "switched from", c.deleteCertificate(first), "")
	equal(t, "switched to", c.deleteCertificate(second), inUse)

	ok(api.AddListenerCertificates(ctx, &elb.AddListenerCertificatesInput{ListenerArn: listener, Certificates: only(extra)}))(t)
	equal(t, "added", c.deleteCertificate(extra), inUse)
	ok(api.RemoveListenerCertificates(ctx, &elb.RemoveListenerCertificatesInput{ListenerArn: listener, Certificates: only(extra)}))(t)
	equal(t, "removed", c.deleteCertificate(extra), "")

	ok(api.DeleteLoadBalancer(ctx, &elb.DeleteLoadBalancerInput{LoadBalancerArn: balancer}))(t)
	equal(t, "balancer gone", c.deleteCertificate(second), "")
}
