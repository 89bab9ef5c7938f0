package scenario

import (
	"errors"
	"maps"
	"strings"
	"time"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/route53"

	"github.com/steady/steady/internal/sandbox/localaws"
)

// A Site is what a visitor finds behind a name: the balancer that its record leads to, and that one's target group.
type Site struct {
	Balancer, Certificate, HealthPath string
	Port, Healthy                     int
}

// Sites asks the local AWS as any client would, and returns them by name. One that cannot be reached is zero.
func (s *Scenario) Sites(region string) map[string]Site {
	sites, _ := s.sites(region)
	return sites
}

// sites also returns the errors that have made a site zero.
func (s *Scenario) sites(region string) (map[string]Site, error) {
	for {
		aliases, sites, failures := s.aliases(), map[string]Site{}, []error{}
		client, ctx := s.ELB(region), s.t.Context()
		balancers, err := client.DescribeLoadBalancers(ctx, nil)
		if err != nil {
			return nil, err
		}
		for name, alias := range aliases {
			sites[name] = Site{}
			for _, b := range balancers.LoadBalancers {
				if strings.EqualFold(*b.DNSName, alias) {
					sites[name], err = s.site(client, b.LoadBalancerArn)
					failures = append(failures, err)
				}
			}
		}
		if maps.Equal(aliases, s.aliases()) { // or a name has moved meanwhile
			return sites, errors.Join(failures...)
		}
	}
}

func (s *Scenario) aliases() map[string]string {
	all, client := map[string]string{}, s.Route53()
	zones, err := client.ListHostedZones(s.t.Context(), nil)
	if err != nil {
		return nil
	}
	for _, zone := range zones.HostedZones {
		records, err := client.ListResourceRecordSets(s.t.Context(),
			&route53.ListResourceRecordSetsInput{HostedZoneId: zone.Id})
		for i := 0; err == nil && i < len(records.ResourceRecordSets); i++ {
			if r := records.ResourceRecordSets[i]; r.AliasTarget != nil {
				all[strings.TrimSuffix(*r.Name, ".")] = strings.TrimSuffix(*r.AliasTarget.DNSName, ".")
			}
		}
	}
	return all
}

func (s *Scenario) site(client *elb.Client, balancer *string) (site Site, err error) {
	ctx := s.t.Context()
	listeners, err := client.DescribeListeners(ctx, &elb.DescribeListenersInput{LoadBalancerArn: balancer})
	for i := 0; err == nil && i < len(listeners.Listeners); i++ {
		l := listeners.Listeners[i]
		if *l.Port != 443 {
			continue
		}
		arn := l.DefaultActions[0].TargetGroupArn
		groups, err := client.DescribeTargetGroups(ctx, &elb.DescribeTargetGroupsInput{TargetGroupArns: []string{*arn}})
		health, healthErr := client.DescribeTargetHealth(ctx, &elb.DescribeTargetHealthInput{TargetGroupArn: arn})
		if err != nil || healthErr != nil {
			return Site{}, errors.Join(err, healthErr)
		}
		g := groups.TargetGroups[0]
		site = Site{*balancer, *l.Certificates[0].CertificateArn, *g.HealthCheckPath, int(*g.Port), 0}
		for _, target := range health.TargetHealthDescriptions {
			if target.TargetHealth.State == "healthy" {
				site.Healthy++
			}
		}
	}
	return site, err
}

// Watch counts the healthy targets behind each name that is there now, once a second, until the function that it
// returns is called. That gives the first counts and the lowest.
func (s *Scenario) Watch(region string) (stop func() (first, lowest map[string]int)) {
	first := map[string]int{}
	for name, site := range s.Sites(region) {
		first[name] = site.Healthy
	}
	lowest, done, ended := maps.Clone(first), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		for last := false; len(first) > 0 && !last && s.t.Context().Err() == nil; {
			select {
			case <-done:
				last = true
			case <-time.After(time.Second):
			}
			sites, err := s.sites(region)
			// After minutes with no change, the cloud takes these reads for a provider's wait that never ends.
			if err != nil && strings.Contains(err.Error(), localaws.NotModelledCode) {
				continue
			}
			for name := range first {
				lowest[name] = min(lowest[name], sites[name].Healthy)
			}
		}
	}()
	return func() (_, _ map[string]int) {
		close(done)
		<-ended
		return first, lowest
	}
}
