package scenarios

import (
	"maps"
	"slices"
	"strings"

	"github.com/steady/steady/internal/command/review"
	"github.com/steady/steady/internal/testkit/edits"
)

var thingsByType = map[string]edits.Thing{
	"aws_instance": edits.Machine, "aws_ebs_volume": edits.Volume, "aws_eip": edits.Address, "aws_iam_role": edits.Role,
	"aws_iam_user_ssh_key": edits.Key, "aws_acm_certificate": edits.Certificate, "aws_route53_record": edits.Record,
	"aws_security_group": edits.Group, "aws_key_pair": edits.KeyPair, "aws_dlm_lifecycle_policy": edits.Backups, "aws_acmpca_permission": edits.Permission,
	"aws_lb": edits.Balancer, "aws_autoscaling_group": edits.Machines,
	"aws_vpc_security_group_ingress_rule": edits.Rule, "aws_vpc_security_group_egress_rule": edits.Rule,
}

// mayGoUnnamed are the things whose loss can do no harm. A certificate or a group is made before the old one goes, a
// record may be one that no certificate needs, and another rule may allow what a rule did.
var mayGoUnnamed = []edits.Thing{edits.Policy, edits.Certificate, edits.Record, edits.Group, edits.Rule, edits.Machines, edits.Name}

// besideTheTable reports whether a finding is about something that the table's things and effects do not tell of: a
// pair that the case only refers to, backups that are yet to be taken, a disk that is given up but stays, a
// setting that software on the machine may mind, a person's access, fewer machines, an address that stays allocated,
// or a stop that a value which is unknown at plan may ask for.
func besideTheTable(v version, f review.Finding) bool {
	return strings.HasPrefix(f.Address, "aws_key_pair."+v.id+"_pair") ||
		strings.HasSuffix(f.Argument, "retain_rule") && v.Row.Effect == edits.InPlace ||
		strings.HasSuffix(f.Argument, "delete_on_termination") || f.Argument == "final_snapshot" ||
		strings.HasSuffix(f.Argument, "http_tokens") || strings.HasPrefix(f.Message, "Access goes") ||
		strings.HasPrefix(f.Argument, "desired_capacity") ||
		v.Wiring == edits.Lookup && v.Edit["StopProtection"] == "off" && strings.Contains(f.Message, "may have to stop") ||
		strings.HasPrefix(f.Address, "aws_eip_association.") && v.Row.Effect == edits.InPlace &&
			slices.Contains(slices.Collect(maps.Keys(v.Edit)), "ElasticIPAllocationID")
}

// judgeReview holds the review of the explorer's edit to the table.
func (e exploration) judgeReview(old string, count *tally) {
	if e.batch[0].Expect().Stops == edits.AtPlan {
		return
	}
	plan, failure := e.TryPlanJSON(parallelism, "-refresh=false")
	if failure != "" {
		return // the apply fails too, and is blamed
	}
	all := reviewOf(e.t, plan).Findings
	e.judgeDiff(old, all, count)
	for i, f := range all {
		if strings.HasPrefix(f.Address, "aws_acmpca_permission.") { // its name can be a digest, but the CA's has the case's id
			all[i].Address += " " + e.Attribute(f.Address, "certificate_authority_arn")
		}
	}
	for _, v := range e.batch {
		findings := slices.DeleteFunc(slices.Clone(all), func(f review.Finding) bool {
			return !strings.Contains(f.Address, v.id) || besideTheTable(v, f)
		})
		if fault := reviewFault(v.edited(), findings); fault != "" {
			e.t.Errorf("%s %s: the review %s:\n%+v", v.id, v.Case, fault, findings)
		}
	}
}

func reviewFault(v version, findings []review.Finding) string {
	want, kinds := v.Expect(), map[review.Kind]bool{}
	isOfMachines := func(f review.Finding) bool {
		return strings.HasPrefix(f.Address, "aws_autoscaling_group.") && f.Argument != "desired_capacity, max_size"
	}
	switch {
	case v.Row.Gap && len(findings) == 0:
		return "does not name the gap"
	case v.Row.Gap || slices.Contains(want.Loses, edits.Balancer) && len(findings) > 0: // with all that goes with it
		return ""
	case slices.ContainsFunc(findings, isOfMachines):
		return "finds fault with a release"
	}
	var lost []edits.Thing
	for _, f := range findings {
		kind, _, _ := strings.Cut(f.Address, ".")
		if kinds[f.Kind] = true; f.Kind == review.Loses || strings.Contains(f.Message, "has given up") {
			lost = append(lost, thingsByType[kind])
		}
	}
	if want.Stops == edits.InApply {
		foreseeable := want.Says == "cannot be smaller" || want.Says == "DuplicateSSHPublicKey"
		if foreseeable && !kinds[review.WillFail] {
			return "does not say that it will fail"
		}
		return ""
	}
	for _, thing := range want.Loses {
		if !slices.Contains(mayGoUnnamed, thing) && !slices.Contains(lost, thing) {
			return "does not name " + string(thing)
		}
	}
	// A value that is unknown at plan may turn out to restart nothing.
	certain := v.Wiring != edits.Lookup && v.Wiring != edits.Managed
	switch {
	case slices.ContainsFunc(lost, func(thing edits.Thing) bool { return !slices.Contains(want.Loses, thing) }):
		return "names a loss that the table has not"
	case kinds[review.WillFail] || kinds[review.CannotTell]:
		return "doubts an apply that works"
	case want.Effect == edits.Restarts && !kinds[review.Interrupts] && v.props["State"] != "stopped":
		return "does not name the restart"
	case want.Effect < edits.Restarts && len(findings) > 0 && certain && len(want.Loses) == 0 && v.props["State"] != "stopped":
		return "is not silent"
	}
	return ""
}
