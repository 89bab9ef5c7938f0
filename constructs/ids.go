package constructs

import (
	"strings"

	"github.com/steady/steady/internal/tf"
)

// checkAddresses returns the construct at each address.
//
// cdktf makes a top-level name by dropping characters from the id, and merges resources whose names come
// out the same, so that one of them would vanish from the stack. That is reported here.
func (s *stackState) checkAddresses() (owners map[string]*core) {
	owners = map[string]*core{}
	for _, r := range s.resources {
		address := r.Address()
		switch _, name, _ := strings.Cut(address, "."); {
		case strings.Contains(name, "TfToken"):
			r.owner.problem("id", "or a parent's id holds a token, whose text changes from synth to synth, "+
				"and with it the address; write the id out")
		case !tf.IsIdentifier(name):
			r.owner.problem("id", "gives the Terraform name %q, which must start with a letter or an underscore; "+
				"choose another id", name)
		case owners[address] == r.owner:
			r.owner.problem("OverrideLogicalId", "gives two resources the address %s; give each its own name", address)
		case owners[address] != nil:
			r.owner.problem("id", "gives the address %s, as does %s; make the ids differ in a letter, a digit, _ or -",
				address, owners[address].path())
		default:
			owners[address] = r.owner
		}
	}
	return owners
}
