package localaws

import (
	"cmp"
	"maps"
	"net/url"
)

var elbBehaviours = map[string]behaviour{
	"CreateListener":             (*Cloud).writeListener,
	"ModifyListener":             (*Cloud).writeListener,
	"AddListenerCertificates":    (*Cloud).setListenerCertificates,
	"RemoveListenerCertificates": (*Cloud).setListenerCertificates,
	"DescribeTargetHealth":       (*Cloud).describeTargetHealth,
	"DeleteListener":             (*Cloud).deleteListeners,
	"DeleteLoadBalancer":         (*Cloud).deleteListeners,
}

const listenerCertificates = "Certificates.member.%d.CertificateArn"

// listener records the certificates in use: moto notes only the first, and never lets go of it.
type listener struct {
	loadBalancer string
	certificate  string
	extra        map[string]bool
	targetGroup  string     // the default action's
	settings     url.Values // as the calls so far have given them
}

// usableCertificates returns the request's certificates, and refuses one that is not issued.
// The error is as users report it: https://github.com/hashicorp/terraform-provider-aws/issues/41789
func (c *Cloud) usableCertificates(r *request) []string {
	arns := r.list(listenerCertificates)
	for _, arn := range arns {
		switch cert := c.certificates[arn]; {
		case cert == nil:
		case !cert.visibleTo(r):
			refuse("CertificateNotFound", "Certificate '%s' not found", arn)
		case !cert.issued():
			refuse("UnsupportedCertificate", "The certificate '%s' must have a fully-qualified domain name, "+
				"a supported signature, and a supported key size. (It is not issued yet.)", arn)
		}
	}
	return arns
}

func (c *Cloud) writeListener(r *request) *reply {
	arns := c.usableCertificates(r)
	if same := c.sameListener(r); same != nil {
		return same
	}
	return c.editXML(r, func(root *element) {
		arn := text(root, "//ListenerArn")
		if c.listeners[arn] == nil {
			c.listeners[arn] = &listener{
				loadBalancer: text(root, "//LoadBalancerArn"), extra: map[string]bool{}, settings: url.Values{},
			}
		}
		l := c.listeners[arn]
		l.targetGroup = text(root, "//TargetGroupArn")
		maps.Copy(l.settings, listenerSettings(r))
		switch protocol := r.form.Get("Protocol"); {
		case len(arns) > 0:
			l.certificate = arns[0]
		case protocol != "" && protocol != "HTTPS" && protocol != "TLS":
			l.certificate = ""
			clear(l.extra)
		}
	})
}

func (c *Cloud) setListenerCertificates(r *request) *reply {
	used := r.Action == "AddListenerCertificates"
	if used {
		c.usableCertificates(r)
	}
	out := c.forward(r)
	if l := c.listeners[r.form.Get("ListenerArn")]; l != nil {
		for _, arn := range r.list(listenerCertificates) {
			l.extra[arn] = used
		}
	}
	return out
}

// deleteListeners forgets one listener, or all those of a load balancer.
func (c *Cloud) deleteListeners(r *request) *reply {
	return c.forwardThen(r, func() {
		maps.DeleteFunc(c.listeners, func(arn string, l *listener) bool {
			return arn == r.form.Get("ListenerArn") || l.loadBalancer == r.form.Get("LoadBalancerArn")
		})
	})
}

var cloudFrontBehaviours = map[string]behaviour{
	"CreateDistribution": (*Cloud).writeDistribution,
	"GetDistribution":    (*Cloud).getDistribution,
	"UpdateDistribution": (*Cloud).writeDistribution,
	"DeleteDistribution": (*Cloud).deleteDistribution,
}

const viewerCertificate = "//ViewerCertificate/ACMCertificateArn"

func distributionARN(account, id string) string {
	return "arn:aws:cloudfront::" + account + ":distribution/" + id
}

// writeDistribution takes only an issued certificate of the account in us-east-1, and marks it in use.
// https://docs.aws.amazon.com/AmazonCloudFront/latest/DeveloperGuide/cnames-and-https-requirements.html
func (c *Cloud) writeDistribution(r *request) *reply {
	arn := text(r.xml, viewerCertificate)
	cert := c.certificates[arn]
	if cert != nil && (!cert.issued() || cert.region != "us-east-1" || cert.account != r.Account) {
		refuse("InvalidViewerCertificate", "%s is not an issued certificate of this account in us-east-1", arn)
	}
	return c.editXML(r, func(root *element) {
		c.distributions[distributionARN(r.Account, cmp.Or(r.resource, text(root, "Id")))] = r.xml
	})
}

// getDistribution takes out the settings that moto makes up, with which no distribution would settle.
func (c *Cloud) getDistribution(r *request) *reply {
	return c.editXML(r, func(root *element) {
		written := c.distributions[distributionARN(r.Account, r.resource)]
		for _, path := range []string{
			"//DefaultCacheBehavior/ForwardedValues",
			"//DefaultCacheBehavior/CachePolicyId",
			"//DefaultCacheBehavior/OriginRequestPolicyId",
			"//DefaultCacheBehavior/ResponseHeadersPolicyId",
			"//ViewerCertificate/CloudFrontDefaultCertificate",
		} {
			if shown := root.FindElement(path); shown != nil && written != nil && blank(written.FindElement(path)) {
				shown.Parent().RemoveChild(shown)
			}
		}
	})
}

// blank reports whether a setting was left out or sent empty, which moto gives back as "None".
func blank(e *element) bool { return e == nil || len(e.Child) == 0 }

func (c *Cloud) deleteDistribution(r *request) *reply {
	return c.forwardThen(r, func() { delete(c.distributions, distributionARN(r.Account, r.resource)) })
}
