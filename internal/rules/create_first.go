package rules

import "cmp"

// CreatedFirstBy returns, for each address in a stack's JSON that has create_before_destroy, the resource that it has
// that from: its construct's path, or else its address.
func CreatedFirstBy(config map[string]any) map[string]string {
	users := map[string]string{}
	for _, b := range newStack(config).blocks {
		if user := b.createdFirstBy(); user != nil {
			users[b.address] = cmp.Or(user.path, user.address)
		}
	}
	return users
}
