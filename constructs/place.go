package constructs

import (
	"slices"
	"strings"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/internal/tf"
)

// companion returns the address of a terraform_data that is named after a resource.
func companion(address, suffix string) string {
	_, name, _ := strings.Cut(address, ".")
	return "terraform_data." + name + suffix
}

// moveCompanion has a companion follow its resource, whose addresses go from the latest to the earliest.
func moveCompanion(blocks *tf.Blocks, addresses []string, suffix string) {
	for at, from := range addresses[1:] {
		if _, name, _ := strings.Cut(from, "."); !tf.IsIdentifier(name) {
			return
		}
		blocks.Moved[companion(from, suffix)] = companion(addresses[at], suffix)
	}
}

// keeping returns the lifecycle of a terraform_data that keeps its first input, and compares that in each plan.
func keeping(holds tf.Expr, message any) tf.Block {
	return tf.Block{
		"ignore_changes": []tf.Keyword{"input"},
		"postcondition":  []tf.Block{{"condition": holds, "error_message": message}},
	}
}

// rememberPlaces refuses another region for what exists. Provider 6 would plan nothing, and a later replacement would
// move a machine away from its address. Provider 5 would make everything anew, and lose track of the old.
func (s *stackState) rememberPlaces(blocks *tf.Blocks, movedFrom map[string]string) {
	providerOf := s.providerPlaces(blocks)
	remember := func(c *core, addresses []string, suffix, fix string) tf.Block {
		address := c.main.Address()
		_, region := providerOf(c.provider)
		// The two differ if the provider's was changed before this was remembered. A count of zero gives no ARN.
		regions := tf.Exprf(`concat([%s], try([for arn in %s[*].arn : split(":", arn)[3]], []))`, region, tf.Expr(address))
		stays := tf.Exprf("length(self.input) == 1 || contains(self.input, %s)", region)
		place := tf.Block{"input": regions, "lifecycle": keeping(stays,
			"The provider is now in another region, and "+address+" cannot follow it. "+fix+
				" To move, add a construct with another id there, and remove this one while its provider is still here.")}
		if c.main.HasOverride("region") {
			place["lifecycle"] = tf.Block{}
		}
		if !c.main.MovesAway {
			blocks.Plain[companion(addresses[0], suffix)] = place
			moveCompanion(blocks, addresses, suffix)
		}
		return place
	}
	for _, i := range s.instances {
		remember(i.core, chainTo(i.core.main.Address(), movedFrom), "_stays_in_its_region",
			"Give it a Provider in its own region.")
	}
	for _, v := range s.certificates {
		addresses := v.plainAddresses(movedFrom)
		place := remember(v.core, addresses, certificatePlace, "Give it its own Region, or a Provider there.")
		alias, region := providerOf(v.spec.provider)
		if v.spec.region != "" { // which the provider follows
			region = tf.Exprf("coalesce(%s, %s)", v.spec.region, region)
			place["input"], place["lifecycle"] = []any{region, region}, tf.Block{}
		}
		v.rememberRecordSets(place, companion(addresses[0], certificatePlace), alias)
	}
}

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

// providerPlaces returns a function that gives the alias and the region of the provider that a Provider prop stands
// for. If the region is not written out, Terraform looks it up, with no call to AWS.
func (s *stackState) providerPlaces(blocks *tf.Blocks) func(cdktf.TerraformProvider) (alias string, region any) {
	settingsOf := s.providerSettings()
	return func(given cdktf.TerraformProvider) (string, any) {
		settings := settingsOf(given)
		alias, _ := settings["alias"].(string)
		if region, _ := settings["region"].(string); regionCode.MatchString(region) {
			return alias, region
		}
		lookup := strings.TrimSuffix("data.aws_region.steady_"+alias, "_")
		blocks.Plain[lookup] = tf.Block{"provider": tf.Keyword(strings.TrimSuffix("aws."+alias, "."))}
		// Provider 5 lacks the attribute region, and 6 deprecates name.
		return alias, tf.Exprf(`split(".", %s.endpoint)[1]`, tf.Expr(lookup))
	}
}
