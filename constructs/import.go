package constructs

import "github.com/steady/steady/internal/tf"

// rememberImports declares, once a stack, a resource that keeps the address of each imported object.
//
// An import that is left in the code runs again when its address changes. Terraform would then manage one object at
// two addresses, and delete it at the old one. Taking the import out drops its key, and a move renews it.
func (s *stackState) rememberImports(first *core) {
	if s.imports != nil {
		return
	}
	s.imports = s.NewResource(s.Construct, "steady_imported", tf.Config{
		Type: "terraform_data",
		ForEach: tf.Later(func() tf.Expr {
			all := map[string]map[string]string{}
			for _, c := range s.constructs {
				if c.origin.importID != "" {
					move := c.origin.renamedFrom + tf.MovedFrom(c.main)
					all[c.origin.imported] = map[string]string{"address": c.main.Address(), "move": move}
				}
			}
			return tf.ExprOf(all)
		}),
		Lifecycle: tf.Lifecycle{IgnoreChanges: []string{"input"}, Postconditions: []tf.Condition{{
			Holds: "self.input == each.value.address",
			Message: tf.Exprf("format(%s, each.key, self.input, each.value.address)", "%s was imported to %s. "+
				"Importing it again to %s would delete it. If the construct has been renamed, set RenamedFrom. "+
				"Otherwise take out its ImportID or ImportARN, which has done its work."),
		}}},
		Body: func() tf.Block {
			return tf.Block{"input": tf.Expr("each.value.address"), "triggers_replace": tf.Expr("each.value.move")}
		},
	})
	s.resources = append(s.resources, ownedResource{s.imports, first})
}
