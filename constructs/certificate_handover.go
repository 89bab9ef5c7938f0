package constructs

import (
	"slices"
	"strings"

	"github.com/steady/steady/internal/tf"
)

// handOverRecords has Terraform forget, and not delete, any record of the stack's that is now someone else's.
func (s *stackState) handOverRecords(blocks *tf.Blocks) {
	address := func(suffix string) string {
		if set := s.recordSets[suffix]; set != nil {
			return set.resource.Address()
		}
		return "aws_route53_record." + s.LogicalID(s.Construct, recordSetPrefix+suffix)
	}
	for _, v := range s.certificates {
		for _, z := range v.spec.zones {
			if z.external && s.recordSets[v.suffix(z)] == nil {
				blocks.Forgotten[address(v.suffix(z))] = true
			}
		}
		for _, base := range v.spec.names.external {
			for _, z := range v.zonesThatMayHave(base) {
				if suffix := v.suffix(z); !s.recordSets[suffix].mayWrite(base) {
					// A removed block takes no key, so the one record first moves to a resource that is not declared.
					gone := "aws_route53_record.acm_handed_over_" + suffix
					blocks.Moved[tf.WithKey(address(suffix), base)], blocks.Forgotten[gone] = tf.WithKey(gone, base), true
				}
			}
		}
	}
}

// zonesThatMayHave returns the zones in which the stack may have written a name's record. Those are not only the
// certificate's own: the edit that hands a zone's last name over may drop the zone too.
func (v *ValidatedCertificate) zonesThatMayHave(base string) (zones []*zone) {
	for domain := base; strings.Contains(domain, "."); _, domain, _ = strings.Cut(domain, ".") {
		zones = append(zones, &zone{zoneProps: zoneProps{key: domain}})
	}
	for _, z := range v.spec.zones {
		if z.key != z.name {
			zones = append(zones, z)
		}
	}
	return zones
}

// mayWrite reports whether a certificate still has the set write a name's record. Terraform would refuse to move that.
func (s *recordSet) mayWrite(base string) bool {
	if s == nil {
		return false
	}
	_, known := s.writers[base]
	return known || slices.ContainsFunc(s.users, func(v *ValidatedCertificate) bool {
		return v.spec.records == nil && !slices.Contains(v.spec.names.external, base)
	})
}
