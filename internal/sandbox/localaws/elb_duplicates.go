package localaws

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
)

var listenerSetting = regexp.MustCompile(`^(Port|Protocol|SslPolicy|Certificates|DefaultActions)\b`)

func listenerSettings(r *request) url.Values {
	settings := maps.Clone(r.form)
	maps.DeleteFunc(settings, func(name string, _ []string) bool { return !listenerSetting.MatchString(name) })
	return settings
}

// sameListener answers the making of a second listener on a port: with the first if the two are alike, as AWS does.
// https://github.com/hashicorp/terraform-provider-aws/issues/35121
func (c *Cloud) sameListener(r *request) *reply {
	for arn, l := range c.listeners {
		if l.loadBalancer != r.form.Get("LoadBalancerArn") || l.settings.Get("Port") != r.form.Get("Port") {
			continue
		}
		if !maps.EqualFunc(l.settings, listenerSettings(r), slices.Equal) {
			refuse("DuplicateListener", "A listener already exists on this port for this load balancer")
		}
		return c.editXML(r.sibling("DescribeListeners", "ListenerArns.member.1", arn), func(root *element) {
			root.Tag, child(root, "DescribeListenersResult").Tag = r.Action+"Response", r.Action+"Result"
		})
	}
	return nil
}
