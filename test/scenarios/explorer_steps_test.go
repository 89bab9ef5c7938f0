package scenarios

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/internal/terraform"
	"github.com/steady/steady/internal/testkit/edits"
	"github.com/steady/steady/test/internal/scenario"
)

// A step is what a user does about a message. take gets the pattern's first group.
type step struct {
	says *regexp.Regexp
	take func(e exploration, v *version, named string)
}

func on(says string, take func(e exploration, v *version, named string)) step {
	return step{regexp.MustCompile(says), take}
}

// state gives the props whose path has a part the values that AWS has, which are those of the case's other version.
func (v *version) state(part string) {
	before, after := v.Props()
	if v.isEdited {
		after = before
	}
	v.props = maps.Clone(v.props)
	for path, value := range after {
		if strings.Contains(path, part) {
			v.props[path] = value
		}
	}
}

var steps = []step{
	on(`terraform apply (-(?:replace|target)=\S+)`, func(_ exploration, v *version, flag string) { v.flags = append(v.flags, flag) }),
	on(`call_Discard\w+\["([^"]+)"\]`, func(_ exploration, v *version, address string) {
		if v.Edit["RenamedFrom"] != nil {
			v.props = v.props.With(edits.Props{"RenamedFrom": "#_new"})
		} else if !slices.Contains(v.discards, address) {
			v.discards = append(v.discards, address)
		}
	}),
	on(`cannot be smaller()`, func(_ exploration, v *version, _ string) { v.state("SizeGiB") }),
	on(`(\w+) has been taken out`, func(_ exploration, v *version, prop string) { v.state(prop) }),
	on(`(\w+) is not that of the data volume`, func(_ exploration, v *version, prop string) { v.state(prop) }),
	on(`with_(StopProtection)Off`, func(_ exploration, v *version, prop string) { v.props = v.props.With(edits.Props{prop: "off"}) }),
	on(`deploy_an_empty_(Logins)`, func(_ exploration, v *version, prop string) {
		v.props = v.props.With(edits.Props{prop: map[string]constructs.Login{}})
	}),
	on(`first give (InstanceType) the type`, func(_ exploration, v *version, prop string) { v.state(prop) }),
	on(`Give that as its (Device)`, func(_ exploration, v *version, prop string) { v.state(prop) }),
	on(`Permission(AlreadyExists)`, func(_ exploration, v *version, _ string) { v.state("ExternalAuthorityARNs") }), // an exception
	on(`start-instances --instance-ids (\S+)`, func(e exploration, _ *version, id string) {
		done(e.EC2(scenario.Region).StartInstances(e.t.Context(), &ec2.StartInstancesInput{InstanceIds: []string{id}}))
	}),
}

// cannotBeReplaced matches the flags and the refusal of a -replace: AWS takes no second of a thing that is made first, a
// key pair keeps its name, and to replace only the record of a launch is to say that the launch has failed.
var cannotBeReplaced = regexp.MustCompile(
	`would get another name|AWS refuses a second|EntityAlreadyExists|DuplicateSSHPublicKey|AlreadyExistsException|` +
		`(?s)^\[\S+_Key_\w+\].*InvalidKeyPair.Duplicate|^\[\S+_launched_with\["values"\]\].*that made it failed`)

// furtherTarget matches what Terraform asks to add to a -target, which must cover all that has moved.
var furtherTarget = regexp.MustCompile(`-target="[\w.-]+"`)

// recover deploys a version of each case, and takes the steps that messages name, until that settles. It returns the
// versions as they have ended. A message that names no step gets one more deploy.
func (e exploration) recover(pick func(version) version) map[string]*version {
	e.t.Helper()
	now, stuck := map[string]*version{}, map[string]int{}
	for _, v := range e.batch {
		now[v.id] = new(pick(v))
	}
	last := ""
	for range 8 {
		e.dropFailed()
		flags, state := nextFlags(now), e.StateFile()
		current := func(v version) version { return *now[v.id] }
		_, failure := e.deployAll(current, flags...)
		if more := furtherTarget.FindAllString(failure, -1); more != nil {
			_, failure = e.deployAll(current, append(strings.Fields(strings.ReplaceAll(strings.Join(more, " "), `"`, "")), flags...)...)
		}
		applied, blamed := state != e.StateFile() || failure == "", false
		var unsettled terraform.Changes
		if failure == "" && flags == nil {
			if unsettled, failure = e.TryPlanChanges(parallelism); len(unsettled) == 0 && failure == "" {
				return now
			}
		}
		for _, v := range now {
			own := errorsOf(*v, failure)
			if own != "" && len(v.flags) > 0 && !cannotBeReplaced.MatchString(fmt.Sprint(v.flags, own)) {
				e.fail(*v, "%s is refused: %.900s", v.flags, own)
			}
			v.flags = slices.DeleteFunc(v.flags, func(flag string) bool { return own != "" || applied && slices.Contains(flags, flag) })
			left := changesOf(*v, unsettled)
			if blamed = blamed || own != ""; own == "" && len(left) == 0 || e.takeSteps(v, own) {
				continue
			}
			if stuck[v.id]++; stuck[v.id] > 1 {
				e.fail(*v, "it does not settle, and no step is named: %.900s", cmp.Or(own, left.String()))
			}
		}
		if failure != "" && !blamed {
			e.t.Fatal(failure)
		}
		last = failure
	}
	e.t.Fatalf("the steps do not end: %s", last)
	return nil
}

// nextFlags returns the targets alone, if there are any.
func nextFlags(all map[string]*version) (flags []string) {
	for _, v := range all {
		flags = append(flags, v.flags...)
	}
	isOther := func(flag string) bool { return !strings.HasPrefix(flag, "-target") }
	if targets := slices.DeleteFunc(slices.Clone(flags), isOther); len(targets) > 0 {
		return targets
	}
	return flags
}

// takeSteps reports whether a failure names a step that the case has not just taken for it.
func (e exploration) takeSteps(v *version, failure string) (taken bool) {
	if failure == v.answered {
		return false
	}
	for _, s := range steps {
		for _, match := range s.says.FindAllStringSubmatch(failure, -1) {
			s.take(e, v, match[1])
			v.answered, taken = failure, true
		}
	}
	return taken
}

// dropFailed takes the cases that have failed off the stage, where one refusal would stop all.
func (e exploration) dropFailed() {
	var addresses []string
	for address := range e.Resources() {
		if id := caseID.FindString(address); e.failed[id] {
			addresses = append(addresses, address)
		}
	}
	if maps.Copy(e.dropped, e.failed); addresses != nil {
		e.StateRm(addresses...)
	}
}

// judgeEnd checks that a case has what its version says, and has lost only what it may.
func (e exploration) judgeEnd(v version, before, after holdings, may ...edits.Thing) {
	if e.failed[v.id] {
		return
	}
	for _, thing := range slices.Compact(after.lost(before)) {
		if !slices.Contains(may, thing) {
			e.fail(v, "it lost %s", thing)
		}
	}
	if v.lostRoot(before, after) {
		e.fail(v, "it lost a root volume")
	}
	for _, difference := range e.differences(v, after) {
		e.fail(v, "%s", difference)
	}
}

// lostRoot reports whether a root volume is gone that no version of the case gave up.
func (v version) lostRoot(before, after holdings) bool {
	for id, thing := range before.things {
		if thing == edits.RootDisk && after.things[id] == "" {
			was, is := v.Props()
			return !givesUpRoot(was) && !givesUpRoot(is)
		}
	}
	return false
}
