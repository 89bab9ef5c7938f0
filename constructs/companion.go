package constructs

import (
	"strings"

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
