package scenario

import tfjson "github.com/hashicorp/terraform-json"

// WholePlan is [Deployment.Plan] with all that the engine says of the plan. It is nil if nothing changes.
func (d *Deployment) WholePlan(args ...string) *tfjson.Plan {
	d.t.Helper()
	plan, err := d.runner.Plan(d.context(), args...)
	check(d.t, err)
	return plan.JSON
}

// ValidateStrictly is [Deployment.Validate] that also fails the test on a warning about the configuration,
// such as a deprecation.
func (d *Deployment) ValidateStrictly() {
	d.t.Helper()
	warnings, err := d.runner.Validate(d.context())
	check(d.t, err)
	for _, w := range warnings {
		if w.Range != nil { // the warning about the overridden provider has no place
			d.t.Errorf("stack %s: %s:%d: %s\n%s", d.name, w.Range.Filename, w.Range.Start.Line, w.Summary, w.Detail)
		}
	}
}

// Schemas returns the providers' own schemas of the types that the scenario mentions.
func (d *Deployment) Schemas() *tfjson.ProviderSchemas {
	d.t.Helper()
	schemas, err := d.runner.Schemas(d.context())
	check(d.t, err)
	return schemas
}
