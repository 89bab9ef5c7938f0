package review

import (
	"slices"

	"github.com/steady/steady/internal/names"
	"github.com/steady/steady/internal/terraform/address"
)

// destroyed judges what goes with an object that is destroyed or replaced. It reports whether, short of a finding, that
// is known to do no harm.
func (j *judge) destroyed(c *change) (judged bool) {
	if c.Creates() && c.Type != "aws_api_gateway_rest_api" { // whose id changes
		j.takesAlong(c, "")
	}
	switch twin := j.existing[object{c.Type, c.At("id").Was()}]; {
	case c.Type == "aws_cloudfront_distribution" && leftStanding(c):
		j.lose(c, "With retain_on_delete it stays in AWS, but is disabled.")
	case leftStanding(c):
	case j.shared().twins[c] != nil:
		j.sharedRuleDeleted(c)
	case twin != nil && twin != c && twin.Importing != nil && !stateOnly[c.Type]:
		j.lose(c, "The plan also imports it as "+twin.Address+", which does not save it.")
	case c.Type == "aws_route53_record":
		j.recordDestroyed(c)
	case c.Type == "aws_volume_attachment":
		j.detached(c)
	case c.Type == "aws_key_pair":
		j.keyPairDestroyed(c)
	case ruleTypes[c.Type] || c.Type == pluralRule:
		return j.ruleDestroyed(c)
	case j.leavesItsUser(c):
		j.lose(c, j.users()[c.At("id").Was()].address+" stays, and loses what the group's rules allowed.")
	case links[c.Type] != "":
		j.unlinked(c)
	case j.undoesSuccessor(c):
		j.deletedLast(c, "The new one is made first, but it is the same thing in AWS, so it goes with the old one.")
	case j.removesShared(c):
	case isRelease(c):
		j.released(c)
	case j.turnsToNewGroup(c) != "":
		j.interrupt(c, j.turnsToNewGroup(c)+" turns to a new target group, in which no target is healthy yet.",
			"Make the new group beside it first, and turn to that in a later apply.")
	case j.isDisposable(c):
		j.interrupt(c, "Its root disk goes, which the program has given up, and it serves nothing until the new one is up.",
			pickATime)
	case services[c.Type] || serving[c.Type] || guarding[c.Type] || settings[c.Type]:
		j.settingDestroyed(c)
		return false
	case !j.harmless(c):
		j.lose(c, consequence(c))
	default:
		return c.Type != "aws_s3_object" && c.Type != "aws_s3_bucket_object" &&
			(!stateOnly[c.Type] || !j.Plan.HasProvisioners)
	}
	return true
}

// settingDestroyed is for the types that the code describes in full, so that putting it back restores them.
func (j *judge) settingDestroyed(c *change) {
	forGood := c.Is("delete") && c.Deposed == "" && !j.renames()[c].needless && !j.goesWithOwner(c)
	switch {
	case forGood && guarding[c.Type]:
		j.lose(c, "What it protects or copies is left without that.")
	case forGood && !settings[c.Type]:
		j.lose(c, "What it serves stops for good.")
	case c.Creates() && !settings[c.Type] && !j.goesWithOwner(c) && slices.ContainsFunc(covering, func(name string) bool {
		v := c.At(name)
		return v.Known() && (losesMembers(v) || v.Was() != "" && v.Changes())
	}):
		j.lose(c, "The new one leaves out something that this one serves, protects or copies.")
	case c.Creates() && stores[c.Type].effects != nil: // as each edit of a registry's lifecycle policy does
		j.addHarms(c, slices.DeleteFunc(j.walk(c, stores[c.Type]),
			func(f harmed) bool { return f.kind != Loses && (f.name != "policy" || j.isPolicyAsItWas(c, f)) }))
	case services[c.Type] && !c.CreatesFirst() && c.Deposed == "":
		j.interrupt(c, "What it serves stops while it is gone.", pickATime)
	case !services[c.Type]:
		j.madeAgain(c)
	}
}

// lostIDs are the ids and ARNs of the objects that go for good, and are a loss of their own.
type lostIDs map[string]bool

// goesWithOwner reports whether c is a part of such an object.
func (j *judge) goesWithOwner(c *change) bool {
	lost := once(j, func() lostIDs {
		found := lostIDs{}
		for _, other := range j.Plan.Changes {
			if losses[other.Type] != "" && other.Is("delete") && !leftStanding(other) {
				found[other.At("id").Was()], found[other.At("arn").Was()] = true, true
			}
		}
		delete(found, "")
		return found
	})
	return slices.ContainsFunc(ownerArguments, func(name string) bool { return lost[c.At(name).Was()] })
}

// isDisposable reports whether c replaces a machine of ours that was deployed with its root disk given up. Before root
// disks were kept, each went with its machine unasked.
func (j *judge) isDisposable(c *change) bool {
	if c.Type != "aws_instance" || !c.Creates() || c.Module != "" ||
		c.At("root_block_device", 0, "delete_on_termination").Before != true {
		return false
	}
	declared := j.current["terraform_data."+c.Name+names.InstanceSettings+address.Named(names.InstanceDeclared).String()]
	return declared != nil && declared.Before != nil
}

func (j *judge) harmless(c *change) bool {
	switch c.Type {
	case "aws_acm_certificate":
		return c.CreatesFirst() || c.Deposed != "" || j.exportSwitched(c)
	case "aws_s3_object", "aws_s3_bucket_object":
		return c.At("source").Was()+c.At("content").Was()+c.At("content_base64").Was() != ""
	case "aws_secretsmanager_secret_version":
		return c.Creates() // the secret keeps the old version
	}
	return stateOnly[c.Type] && c.At("force_destroy").Before != true // as a default VPC may have
}

// protections are the arguments, of any provider, with which the cloud refuses to delete an object.
var protections = []string{
	"disable_api_termination", "disable_api_stop", "deletion_protection", "deletion_protection_enabled",
	"enable_deletion_protection", "delete_protection", "termination_protection",
}

// refused judges whether an object can be destroyed, and whether its successor can be made.
func (j *judge) refused(c *change) {
	if c.Creates() {
		j.clashes(c)
	}
	if leftStanding(c) {
		return
	}
	for _, name := range protections {
		if on := c.At(name).Before; on == true || on == "ACTIVE" {
			j.protected(c, name)
			break
		}
	}
	if needsSnapshotName[c.Type] && c.At("skip_final_snapshot").Before == false &&
		empty(c.At("final_snapshot_identifier").Before) {
		j.add(c, WillFail, "final_snapshot_identifier",
			"It cannot be destroyed: it is to leave a final snapshot, which has no name.",
			"Set final_snapshot_identifier"+alone)
	}
	if !usable[c.Type] {
		return
	}
	// A distribution lets go of its firewall only after Terraform has tried to delete that.
	late := c.Is("delete", "create") || c.Type == "aws_wafv2_web_acl" && c.Is("delete")
	if user := j.users()[usedAs(c)]; user.keeps || user.address != "" && late {
		fix := "Set create_before_destroy on it, so that its user gets the new one first."
		if user.keeps {
			fix = "Take it off its user first."
		}
		cause := j.cause(c)
		j.add(c, WillFail, cause.argument, cause.message+" AWS will not delete it while "+user.address+" uses it.", fix)
	}
}

func (j *judge) protected(c *change, name string) {
	message := "It is protected by " + name + ", so the apply stops when it comes to destroy it, " +
		"after what depends on it has gone."
	fix := "Switch " + name + " off" + alone
	if c.Type == "aws_instance" {
		switch c.At("force_destroy").Before {
		case true:
			return
		case nil: // the argument came with 6.8
			message += " A provider older than 6.8 switches the protection off instead, and destroys it."
		}
		if j.isOurs(c) && name == "disable_api_termination" {
			fix = "Switch Protected off" + alone
		}
	}
	j.add(c, WillFail, name, message, fix)
}

// clashes reports a successor that needs what the old object still has.
func (j *judge) clashes(c *change) {
	if c.Type == "aws_volume_attachment" {
		j.reattached(c)
		return
	}
	arguments := unique[c.Type]
	if c.Type == "aws_iam_user_ssh_key" && c.At("encoding").Changes() {
		arguments = []string{"username"} // the same key has another text then
	}
	if arguments == nil || !j.sameAsSuccessor(c, arguments) {
		return
	}
	cause := j.cause(c)
	j.add(c, WillFail, arguments[0],
		cause.message+" The new one is made first, with the same "+arguments[0]+", which AWS refuses.",
		notCreateFirst+" Or give the new one another "+arguments[0]+".")
}

// undoesSuccessor reports whether the object that takes c's place is written over it, and so deleted with it.
func (j *judge) undoesSuccessor(c *change) bool {
	return overwritten[c.Type] != nil && j.sameAsSuccessor(c, overwritten[c.Type])
}

// sameAsSuccessor reports whether c is destroyed after its successor is made, and the arguments may be the same.
func (j *judge) sameAsSuccessor(c *change, arguments []string) bool {
	next := j.current[c.Address]
	if next == nil || !c.CreatesFirst() && c.Deposed == "" ||
		empty(next.At(arguments[0]).After) && !j.exists(next, arguments[0]) {
		return false
	}
	fresh := ""
	for _, name := range append([]string{"region"}, arguments...) {
		v := next.At(name)
		// What is left to AWS, such as the default VPC, is unknown without being a cause of the replacement.
		causes := slices.ContainsFunc(c.ReplacePaths, func(steps []any) bool { return argument(steps) == name })
		if v.Known() && !equal(c.At(name).Before, v.After) {
			return false
		} else if !v.Known() && causes && !j.exists(next, name) {
			fresh = name
		}
	}
	if named[fresh] != "" {
		j.note(c.Address + " is made first, and its " + fresh + " is unknown at plan. It is taken to be a new " +
			named[fresh] + "; if it is the old one, this replacement is not safe")
	}
	return fresh == ""
}
