package localaws_test

import (
	"crypto/rand"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"
)

func (c client) route53() *route53.Client { return route53.NewFromConfig(c.config()) }

func (c client) zone(name string) string {
	c.t.Helper()
	return *ok(c.route53().CreateHostedZone(ctx, &route53.CreateHostedZoneInput{Name: &name, CallerReference: new(rand.Text())}))(c.t).HostedZone.Id
}

func record(kind types.RRType, name string, values ...string) *types.ResourceRecordSet {
	set := &types.ResourceRecordSet{Name: &name, Type: kind, TTL: new(int64(60))}
	for _, value := range values {
		set.ResourceRecords = append(set.ResourceRecords, types.ResourceRecord{Value: &value})
	}
	return set
}

func change(action types.ChangeAction, set *types.ResourceRecordSet) types.Change {
	return types.Change{Action: action, ResourceRecordSet: set}
}

func (c client) change(zone string, changes ...types.Change) (*route53.ChangeResourceRecordSetsOutput, error) {
	return c.route53().ChangeResourceRecordSets(ctx, &route53.ChangeResourceRecordSetsInput{
		HostedZoneId: &zone, ChangeBatch: &types.ChangeBatch{Changes: changes},
	})
}

func (c client) write(zone string, action types.ChangeAction, set *types.ResourceRecordSet) {
	c.t.Helper()
	ok(c.change(zone, change(action, set)))(c.t)
}

func TestChangeBatch(t *testing.T) {
	const refused = "InvalidChangeBatch"
	a, b := record("CNAME", "www.example.com", "a"), record("CNAME", "www.example.com", "b")
	otherTTL := record("CNAME", "www.example.com", "a")
	*otherTTL.TTL++
	type batch = []types.Change
	for name, test := range map[string]struct {
		before, batch batch
		code          string
		want          []string
	}{
		"create of a standing record":    {batch{change("UPSERT", a)}, batch{change("CREATE", b)}, refused, []string{"a"}},
		"create after delete":            {batch{change("CREATE", a), change("DELETE", a), change("CREATE", record("CNAME", "zzz.example.com", "z"))}, batch{change("CREATE", a)}, "", []string{"a", "z"}},
		"upsert in other letter case":    {batch{change("CREATE", a)}, batch{change("UPSERT", record("CNAME", "WWW.example.com.", "b"))}, "", []string{"b"}},
		"delete with an earlier value":   {batch{change("CREATE", a), change("UPSERT", b)}, batch{change("DELETE", a)}, refused, []string{"b"}},
		"delete with another TTL":        {batch{change("CREATE", a)}, batch{change("DELETE", otherTTL)}, refused, []string{"a"}},
		"delete twice":                   {batch{change("CREATE", a), change("DELETE", a)}, batch{change("DELETE", a)}, refused, nil},
		"delete with values reordered":   {batch{change("CREATE", record("TXT", "example.com", `"1"`, `"2"`))}, batch{change("DELETE", record("TXT", "example.com", `"2"`, `"1"`))}, "", nil},
		"delete and create in one batch": {batch{change("CREATE", a)}, batch{change("DELETE", a), change("CREATE", b)}, "", []string{"b"}},
		"all or nothing":                 {nil, batch{change("CREATE", a), change("CREATE", record("CNAME", "notexample.com", "b"))}, refused, nil},
		"CNAME at the apex":              {nil, batch{change("CREATE", record("CNAME", "example.com", "a"))}, refused, nil},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCloud(t)
			zone := c.zone("example.com")
			for _, earlier := range test.before {
				ok(c.change(zone, earlier))(t)
			}
			equal(t, "code", code(c.change(zone, test.batch...)), test.code)
			var values []string
			for _, set := range ok(c.route53().ListResourceRecordSets(ctx, &route53.ListResourceRecordSetsInput{HostedZoneId: &zone}))(t).ResourceRecordSets {
				if set.Type != "NS" && set.Type != "SOA" {
					values = append(values, *set.ResourceRecords[0].Value)
				}
			}
			equal(t, "values", values, test.want)
		})
	}
}

func TestOnlyAnEmptyZoneCanBeDeleted(t *testing.T) {
	c := newCloud(t)
	zone := c.zone("example.com")
	remove := func(c client) string {
		return code(c.route53().DeleteHostedZone(ctx, &route53.DeleteHostedZoneInput{Id: &zone}))
	}
	delegation := record("NS", "dev.example.com", "ns.example.net")
	c.write(zone, "CREATE", delegation)
	equal(t, "with a delegation", remove(c), "HostedZoneNotEmpty")
	c.write(zone, "DELETE", delegation)
	equal(t, "from another account", remove(c.as(c.SecondAccount)), "NoSuchHostedZone")
	equal(t, "empty", remove(c), "")
}
