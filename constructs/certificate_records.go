package constructs

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/steady/steady/internal/tf"
)

// sharedZone is a zone as the first certificate of the stack to name it gave it. All others must agree.
type sharedZone struct {
	*zone
	lookup        *tf.DataSource
	mayHavePrefix bool
}

// recordSet is the one resource that holds a stack's validation records in a zone, keyed by base name.
//
// ACM's record depends only on the account and the base name, and Route 53 deletes a record whoever wrote
// it. So a record must have one owner, and must never be replaced: under a create_before_destroy consumer,
// Terraform writes the new one and then deletes it as the old one.
type recordSet struct {
	// suffix ends the names of the resource and its locals.
	suffix   string
	zone     *sharedZone
	resource *tf.Resource
	users    []*ValidatedCertificate
	writers  map[string]writer // by base name, as far as that is known at synth
	// crossesProviders is set if certificates with different providers may share a name.
	crossesProviders bool
	// hasTokens is set if a user's names are not known at synth, and hasProviders if the users have several.
	hasTokens, hasProviders bool
}

// writer is the first certificate to need a record.
type writer struct {
	*ValidatedCertificate
	record neededRecord
}

const recordSetPrefix = "acm_validation_"

// suffix names the record set that the certificate has, or would have, in a zone.
func (v *ValidatedCertificate) suffix(z *zone) string {
	return strings.TrimSuffix(z.label()+"__"+v.spec.account, "__")
}

// joinRecordSets adds the certificate to the record sets of its zones, and declares those that are new.
func (v *ValidatedCertificate) joinRecordSets() {
	stack := v.core.stack
	for _, z := range v.spec.zones {
		if stack.zones[z.key] == nil {
			stack.zones[z.key] = &sharedZone{zone: z}
		}
	}
	v.sets = map[*zone]*recordSet{}
	for _, z := range v.spec.writtenZones() {
		suffix := v.suffix(z)
		set := stack.recordSets[suffix]
		if set == nil {
			set = &recordSet{suffix: suffix, zone: stack.zones[z.key], writers: map[string]writer{}}
			set.declare(v.core)
			stack.recordSets[suffix] = set
		}
		set.users = append(set.users, v)
		v.sets[z] = set
		for _, r := range set.knownRecords([]*ValidatedCertificate{v}) {
			set.writers[r.base] = cmp.Or(set.writers[r.base], writer{v, r})
		}
	}
}

func (s *recordSet) name() string { return recordSetPrefix + s.suffix }

// fqdns is a local, because a plan builds the whole resource's value anew for each reference to it.
func (s *recordSet) fqdns() tf.Expr { return tf.Expr("local.acm_fqdns_" + s.suffix) }

func (s *recordSet) declare(first *core) {
	stack := first.stack
	s.zone.declareLookup(stack)
	// A new certificate makes the record's name unknown at plan, although it will be the same.
	lifecycle := tf.Lifecycle{IgnoreChanges: []string{"name"}}
	s.holdZone(first, &lifecycle)
	s.resource = stack.NewResource(stack.Construct, s.name(), tf.Config{
		Type:      "aws_route53_record",
		Provider:  s.zone.provider,
		ForEach:   tf.Expr("local." + s.name()),
		Lifecycle: lifecycle,
		Body: func() tf.Block {
			return tf.Block{
				"zone_id":         s.zone.idValue(),
				"name":            tf.Expr("each.value.name"),
				"type":            "CNAME", // the option's type is unknown at plan
				"records":         []tf.Expr{"each.value.value"},
				"ttl":             tf.Expr("each.value.ttl"),
				"allow_overwrite": true,
			}
		},
	})
	stack.resources = append(stack.resources, ownedResource{s.resource, first})
}

// holdZone keeps the records where they are for as long as the zone's id, however it is written, stays the same.
func (s *recordSet) holdZone(first *core, l *tf.Lifecycle) {
	stack, z := first.stack, s.zone
	held := stack.mayTurnUnknown(z.id) || z.id == "" && tf.HasToken(z.name)
	// The provider takes an id with /hostedzone/ in front, as a variable may have it, for another zone.
	variable := stack.isVariable(z.id)
	if !held && !variable {
		return
	}
	z.mayHavePrefix = z.id != ""
	same := tf.Later(func() tf.Expr { return tf.Exprf("basename(self.zone_id) == %s", z.idValue()) })
	holdWhile(l, same, "the ID of the zone "+z.key, "zone_id")
	if variable {
		id := stack.NewResource(stack.Construct, "acm_zone_id_"+s.suffix, tf.Config{
			Type: "terraform_data", Body: func() tf.Block { return tf.Block{"input": z.idValue()} },
		})
		stack.resources = append(stack.resources, ownedResource{id, first})
		l.ReplaceTriggeredBy = []*tf.Resource{id}
	}
}

func (s *stackState) addCertificateLocals(blocks *tf.Blocks) {
	for _, v := range s.certificates {
		if p, ok := v.placement.(terraformPlacement); ok {
			blocks.Locals[p.name] = p.value
		}
	}
	for suffix, set := range s.recordSets {
		blocks.Locals[set.name()] = set.forEach()
		if set.crossesProviders {
			blocks.Locals[set.sameAccountName()] = set.sameAccount()
		}
		blocks.Locals["acm_fqdns_"+suffix] = tf.Exprf("{for b, r in %s : b => r.fqdn}", tf.Expr(set.resource.Address()))
	}
}

// forEach returns the records. Of the certificates that share a name, the one with the shortest
// TTL and then the first address gives the record, so the order of declaration does not matter.
func (s *recordSet) forEach() any {
	users := slices.SortedFunc(slices.Values(s.users), func(a, b *ValidatedCertificate) int {
		return cmp.Or(b.spec.ttlSeconds-a.spec.ttlSeconds, cmp.Compare(b.core.main.Address(), a.core.main.Address()))
	})
	// No more than is needed: Terraform walks the whole map again for each record.
	return s.records(users, func(v *ValidatedCertificate) string {
		return fmt.Sprintf("{name = o.resource_record_name, value = o.resource_record_value, ttl = %d}", v.spec.ttlSeconds)
	})
}

// records returns a map from each base name that users need of the set to a value that record makes of the option o.
func (s *recordSet) records(users []*ValidatedCertificate, record func(*ValidatedCertificate) string) any {
	known := map[string]any{}
	for v, r := range s.knownRecords(users) {
		known[r.base] = r.pick(v.options(), record(v))
	}
	var parts []any
	for _, v := range users {
		if p, ok := v.placement.(terraformPlacement); ok {
			parts = append(parts, p.each(v.options(), record(v), tf.Exprf("z == %s", s.zone.label())))
		}
	}
	if parts == nil {
		return known
	}
	return tf.Exprf("merge(%s...)", append(parts, known))
}

// knownRecords yields the records that users need of the set, as far as they are known at synth.
func (s *recordSet) knownRecords(users []*ValidatedCertificate) iter.Seq2[*ValidatedCertificate, neededRecord] {
	return func(yield func(*ValidatedCertificate, neededRecord) bool) {
		for _, v := range users {
			for _, r := range v.spec.records {
				if v.sets[r.zone] == s && !yield(v, r) {
					return
				}
			}
		}
	}
}

// declareLookup adds the data source that a zone without an id needs. It never gets a depends_on, which
// would make the id unknown at plan, and so replace the records.
func (z *sharedZone) declareLookup(stack *stackState) {
	if z.id != "" || z.lookup != nil {
		return
	}
	z.lookup = stack.NewDataSource(stack.Construct, "acm_zone_"+z.label(), tf.Config{
		Type:     "aws_route53_zone",
		Provider: z.provider,
		Body:     func() tf.Block { return tf.Block{"name": normalName(z.name), "private_zone": false} },
	})
}

// idValue returns the zone's id, for use in its stack.
func (z *sharedZone) idValue() any {
	if z.lookup != nil {
		return z.lookup.Attr("zone_id")
	}
	if z.mayHavePrefix {
		return tf.Exprf("basename(%s)", z.id)
	}
	return z.id
}
