package terraform

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	tfjson "github.com/hashicorp/terraform-json"
)

// Plan is what an apply would do.
type Plan struct {
	// Changes are to resources and outputs. There are none if the configuration has settled.
	Changes Changes
	// JSON is the whole plan, sensitive values included. It is nil if there are no changes, which
	// saves a second command.
	JSON *tfjson.Plan
}

// Plan refreshes and plans, with further arguments such as -var and -replace. It leaves the state as it is.
func (r *Runner) Plan(ctx context.Context, args ...string) (*Plan, error) {
	dir, err := os.MkdirTemp("", "steady-plan-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	file := filepath.Join(dir, "plan")

	_, err = r.stream(ctx, append([]string{"plan", "-json", "-detailed-exitcode", "-out=" + file}, args...))
	if err == nil {
		return &Plan{}, nil
	}
	if !errors.Is(err, errNotEmpty) {
		return nil, err
	}
	plan := &tfjson.Plan{}
	plan.UseJSONNumber(true)
	if err := r.decode(ctx, plan, "show", "-json", file); err != nil {
		return nil, err
	}
	changes := changesOf(plan)
	if len(changes) == 0 {
		return nil, errors.New("terraform plan: the plan is not empty, but it names no change")
	}
	return &Plan{Changes: changes, JSON: plan}, nil
}

func changesOf(plan *tfjson.Plan) Changes {
	var changes Changes
	for _, rc := range plan.ResourceChanges {
		c := changeOf(rc.Address, "", rc.Change)
		c.MovedFrom, c.Imported = rc.PreviousAddress, rc.Change.Importing != nil
		switch {
		case c.Action != "":
		case c.Imported:
			c.Action = Import
		case c.MovedFrom != "":
			c.Action = Move
		default:
			continue
		}
		changes = append(changes, c)
	}
	for name, output := range plan.OutputChanges {
		if c := changeOf("output."+name, "value", output); c.Action != "" {
			changes = append(changes, c)
		}
	}
	changes.sort()
	return changes
}

// changeOf leaves the action empty if there is nothing to do. The paths of attributes start at root.
func changeOf(address, root string, change *tfjson.Change) Change {
	c := Change{Address: address}
	switch {
	case change.Actions.NoOp():
	case len(change.Actions) > 1:
		c.Action = Replace
	default:
		c.Action = Action(change.Actions[0])
	}
	if c.Action == Update || c.Action == Replace {
		c.Attributes = differences(root, change)
	}
	return c
}
