package constructs

import (
	"slices"

	"github.com/steady/steady/internal/dnsname"
	"github.com/steady/steady/internal/tf"
)

// handOverRecords has Terraform forget, and not delete, any record of the stack's that is now someone else's.
func (s *stackState) handOverRecords(blocks *tf.Blocks) {
	for _, v := range s.certificates {
		for _, z := range v.spec.zones {
			if !z.external && len(v.spec.names.external) == 0 {
				continue
			}
			set := s.recordSets[v.suffix(z)]
			address := "aws_route53_record." + s.LogicalID(s.Construct, recordSetPrefix+v.suffix(z))
			if set != nil {
				address = set.resource.Address()
			} else if z.external {
				blocks.Forgotten[address] = true
				continue
			}
			for _, base := range v.spec.names.external {
				_, within := dnsname.Match(base, []string{z.name})
				if (within || tf.HasToken(z.name)) && !set.mayWrite(base) {
					// A removed block takes no key, so the one record first moves to a resource that is not declared.
					gone := "aws_route53_record.acm_handed_over_" + v.suffix(z)
					blocks.Moved[tf.WithKey(address, base)], blocks.Forgotten[gone] = tf.WithKey(gone, base), true
				}
			}
		}
	}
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
