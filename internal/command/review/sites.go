package review

import (
	"slices"
	"strings"
)

// replacedCertificates has the certificates that are replaced, by each name that they had.
type replacedCertificates map[string][]*change

func (j *judge) findReplacedCertificates() replacedCertificates {
	found := replacedCertificates{}
	for _, c := range j.Plan.Changes {
		if c.Type == "aws_acm_certificate" && c.Creates() && c.At("domain_name").Known() &&
			c.At("subject_alternative_names").Known() {
			for _, name := range namesOn(c.Before) {
				found[name] = append(found[name], c)
			}
		}
	}
	return found
}

// outrunsCertificate reports a record that sends visitors elsewhere in the apply that takes its name off a certificate.
func (j *judge) outrunsCertificate(c *change) {
	if !slices.Contains([]string{"A", "AAAA", "CNAME"}, c.At("type").Was()) ||
		!c.At("records").Changes() && !c.At("alias", 0, "name").Changes() {
		return
	}
	name, replaced := fullName(c), once(j, j.findReplacedCertificates)
	_, parent, _ := strings.Cut(name, ".")
	for _, certificate := range slices.Concat(replaced[name], replaced["*."+parent]) {
		if next := namesOn(certificate.After); !slices.Contains(next, name) && !slices.Contains(next, "*."+parent) {
			arguments, _ := j.changed(c, "alias", "records")
			j.add(c, Interrupts, arguments, "The name moves in the apply that takes it off "+certificate.Address+
				". Until resolvers have the new record, visitors reach a server whose certificate lacks the name.", pickATime)
			return
		}
	}
}

// turning has the listeners and rules that get a target group which is not known yet, by each group that they had.
type turning map[string]string

var (
	targetGroups = set(`aws_lb_target_group aws_alb_target_group`)
	actionsOf    = byType(map[string]string{
		"default_action": `aws_lb_listener aws_alb_listener`, "action": `aws_lb_listener_rule aws_alb_listener_rule`,
	})
)

func (j *judge) findTurning() turning {
	found := turning{}
	for _, c := range j.Plan.Changes {
		if actionsOf[c.Type] == "" || !c.Is("update") {
			continue
		}
		actions := c.At(actionsOf[c.Type])
		for i, action := range list(actions.Before) {
			if !actions.At(i, "target_group_arn").Known() || !actions.At(i, "forward", 0, "target_group").Known() {
				leaves(action, func(arn any) { found[text(arn)] = c.Address })
			}
		}
	}
	delete(found, "")
	return found
}

// turnsToNewGroup returns the listener or rule that leaves the target group c for one that the plan makes, or "". To
// destroy the group before that fails.
func (j *judge) turnsToNewGroup(c *change) string {
	if !targetGroups[c.Type] || !j.made[c.Type] || c.Is("delete", "create") {
		return ""
	}
	return once(j, j.findTurning)[usedAs(c)]
}
