package review

import "slices"

func judge(stack Stack) (findings []Finding, notes []string) {
	if stack.Plan != nil {
		for _, c := range stack.Plan.Changes {
			if slices.Contains(c.Actions, "delete") && c.Type != "terraform_data" {
				findings = append(findings, Finding{Kind: Loses, Address: c.Address, Message: "is destroyed"})
			}
		}
	}
	findings = append(findings, stack.Findings...)
	for i := range findings {
		findings[i].Stack = stack.Name
	}
	return findings, nil
}
