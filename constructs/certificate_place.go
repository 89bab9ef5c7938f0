package constructs

import (
	"slices"

	"github.com/steady/steady/internal/tf"
)

const certificatePlace = "_stays_in_its_region_and_zones"

// plainAddresses returns the certificate's address and those before it, as they are without Exportable, so that what
// is remembered outlasts a switch of that.
func (v *ValidatedCertificate) plainAddresses(movedFrom map[string]string) []string {
	s, main := v.core.stack, v.core.main
	addresses := chainTo(main.Address(), movedFrom)
	if v.spec.exportable {
		_ = recovered(func() { // the id Default gives no name
			plain := []string{main.Type() + "." + s.LogicalID(v, mainID)}
			if path := v.core.renamedPath(); path != nil {
				plain = append(plain, s.addressAt(path, child{mainID, main}))
			}
			if _, taken := movedFrom[plain[0]]; !taken {
				addresses = slices.Compact(plain)
			}
		})
	}
	return addresses
}

// rememberRecordSets refuses an edit that would give the records of a zone another address: Terraform would write
// them at the new one, and delete them at the old.
//
// Each instance keeps the record sets as they were when it was made. There is one for each zone, so that a new zone is
// remembered, and one that outlasts a zone's Name.
func (v *ValidatedCertificate) rememberRecordSets(place tf.Block, address, alias string) {
	keys, sets, sameZone := []any{"first"}, map[string]any{}, []tf.Expr{"a.id == b.id"}
	var after []tf.Keyword
	for _, z := range v.spec.writtenZones() {
		set := v.sets[z]
		entry := map[string]any{"id": set.zone.idValue(), "account": v.spec.account, "provider": alias}
		if standIn := v.core.stack.standIn(z.id); standIn != z.id {
			// Under the same names, the same held token is the same zone. That is known even if its id is not.
			entry["held"] = []any{standIn, normalNames(v.spec.names.all())}
			sameZone = append(sameZone[:1], `try(a.held == b.held, false)`)
		}
		key := normalName(z.name)
		if p, ok := v.placement.(terraformPlacement); ok { // as with literals, a zone without a name has none
			key = tf.Exprf(`contains(values(%s), %s) ? %s : "first"`, p.local(), z.label(), key)
		}
		keys, sets[set.suffix] = append(keys, key), entry
		if set.crossesProviders { // if the set refuses the certificate, that needs an Account after all
			after = append(after, tf.Keyword(set.resource.Address()))
		}
	}
	place["for_each"], place["triggers_replace"] = tf.Exprf("toset(%s)", keys), sets
	place.Set("depends_on", after)

	lifecycle := place["lifecycle"].(tf.Block)
	ignored, _ := lifecycle["ignore_changes"].([]tf.Keyword)
	conditions, _ := lifecycle["postcondition"].([]tf.Block)
	for _, same := range sameZone {
		// Another Account is in order if it comes with another provider.
		moves := tf.Exprf("[for set, a in self.triggers_replace : [for b in %s : %s "+
			"if a.account == b.account || a.provider == b.provider] if !contains(%s, set)]", sets, same, sortedKeys(sets))
		conditions = append(conditions, tf.Block{
			"condition": tf.Exprf("!anytrue(flatten(%s))", moves),
			"error_message": "Another Account, or another Key or Name for the same zone, would delete the validation " +
				"records of " + v.core.main.Address() + ". Keep them as they were, or first run terraform state rm on " +
				"the zone's aws_route53_record and on " + address + ".",
		})
	}
	lifecycle["ignore_changes"], lifecycle["postcondition"] = append(ignored, "triggers_replace"), conditions
}
