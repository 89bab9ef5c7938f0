package constructs

import (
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
	remember := func(c *core, suffix, fix string) tf.Block {
		address := c.main.Address()
		_, region := providerOf(c.provider)
		// The two differ if the provider's was changed before this was remembered. A count of zero gives no ARN.
		regions := tf.Exprf(`concat([%s], try([for arn in %s[*].arn : split(":", arn)[3]], []))`, region, tf.Expr(address))
		stays := tf.Exprf("length(self.input) == 1 || contains(self.input, %s)", region)
		place := tf.Block{"input": regions, "lifecycle": keeping(stays,
			"The provider is now in another region, and "+address+" cannot follow it. "+fix+
				" To move, add a construct with another id there, and remove this one.")}
		if c.main.HasOverride("region") {
			place["lifecycle"] = tf.Block{}
		}
		if !c.main.MovesAway {
			blocks.Plain[companion(address, suffix)] = place
			moveCompanion(blocks, chainTo(address, movedFrom), suffix)
		}
		return place
	}
	for _, i := range s.instances {
		remember(i.core, "_stays_in_its_region", "Give it a Provider in its own region.")
	}
	for _, v := range s.certificates {
		place := remember(v.core, "_stays_in_its_region_and_zones", "Give it its own Region, or a Provider there.")
		if v.spec.region != "" { // which the provider follows
			place["input"], place["lifecycle"] = []any{v.spec.region, v.spec.region}, tf.Block{}
		}
		alias, _ := providerOf(v.spec.provider)
		v.rememberRecordSets(place, alias)
	}
}

// rememberRecordSets refuses an edit that would give the records of a zone another address: Terraform would write
// them at the new one, and delete them at the old. A further zone adds an instance, which knows of it.
func (v *ValidatedCertificate) rememberRecordSets(place tf.Block, alias string) {
	ids, tokens := map[string]any{}, map[string]any{} // by record set
	var after []tf.Keyword
	for _, z := range v.spec.writtenZones() {
		set := v.sets[z]
		ids[set.suffix] = []any{set.zone.idValue(), alias}
		if standIn := v.core.stack.standIn(z.id); standIn != z.id {
			tokens[set.suffix] = []any{standIn, alias}
		}
		if set.crossesProviders { // if the set refuses the certificate, that needs an Account after all
			after = append(after, tf.Keyword(set.resource.Address()))
		}
	}
	place["count"], place["triggers_replace"] = max(len(ids), 1), []any{ids, tokens}
	place.Set("depends_on", after)

	lifecycle := place["lifecycle"].(tf.Block)
	ignored, _ := lifecycle["ignore_changes"].([]tf.Keyword)
	conditions, _ := lifecycle["postcondition"].([]tf.Block)
	lifecycle["ignore_changes"] = append(ignored, "triggers_replace")
	for at, now := range []map[string]any{ids, tokens} {
		if len(now) > 0 {
			conditions = append(conditions, tf.Block{
				"condition": tf.Exprf("alltrue([for set, zone in self.triggers_replace[%s] : "+
					"!contains(values(%s), zone) if !contains(%s, set)])", at, now, sortedKeys(ids)),
				"error_message": "Another Account, or another Key or Name for the same zone, would delete the " +
					"validation records of " + v.core.main.Address() + ". Keep them as they were.",
			})
		}
	}
	lifecycle.Set("postcondition", conditions)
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
