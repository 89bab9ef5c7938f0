package scenarios

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/internal/command/review"
	"github.com/steady/steady/internal/logicalid"
	"github.com/steady/steady/internal/names"
	"github.com/steady/steady/internal/testkit/fixtures"
	"github.com/steady/steady/test/internal/scenario"
)

type pairProps = constructs.KeyPairProps

// livePair is what EC2 says of a key pair. The key has no comment.
type livePair struct {
	ID, Key string
	Tags    map[string]string
}

// keyPairsIn returns the pairs by name.
func keyPairsIn(t *testing.T, s *scenario.Scenario) map[string]livePair {
	t.Helper()
	out, err := s.EC2(scenario.Region).DescribeKeyPairs(t.Context(), &ec2.DescribeKeyPairsInput{IncludePublicKey: new(true)})
	s.Check(err)
	all := map[string]livePair{}
	for _, pair := range out.KeyPairs {
		all[*pair.KeyName] = livePair{*pair.KeyPairId, strings.Join(strings.Fields(*pair.PublicKey)[:2], " "), ec2Tags(pair.Tags)}
	}
	return all
}

func importKeyPair(t *testing.T, s *scenario.Scenario, name, key string) {
	t.Helper()
	_, err := s.EC2(scenario.Region).ImportKeyPair(t.Context(), &ec2.ImportKeyPairInput{KeyName: &name, PublicKeyMaterial: []byte(key)})
	s.Check(err)
}

func addKeyed(stack cdktf.TerraformStack, id, keyPairName string, system constructs.OperatingSystem) *constructs.BurstableInstance {
	return constructs.NewBurstableInstance(stack, id, &instanceProps{
		InstanceType: "t3.micro", KeyPairName: keyPairName, System: system, Tags: map[string]string{"Name": id},
	})
}

func addHandWrittenMachine(stack cdktf.TerraformStack, id, keyName string) constructs.Resource {
	return constructs.NewResource(stack, id, "aws_instance", map[string]any{
		"ami": "ami-0123456789abcdef0", "instance_type": "t3.micro", "key_name": keyName, "tags": map[string]string{"Name": id},
	})
}

func TestCoreANewKeyReplacesNoMachineAndReachesTheNextOne(t *testing.T) {
	s := scenario.New(t)
	old, fresh := fixtures.PublicKey(1), fixtures.Ed25519Key(2)
	other := s.Stack("other")
	synth := func(key, suffix string, system constructs.OperatingSystem) {
		s.SynthApp(func(app cdktf.App) {
			stack, far := cdktf.NewTerraformStack(app, new(scenario.MainStack)), cdktf.NewTerraformStack(app, new("other"))
			addDefaultProvider(stack)
			addDefaultProvider(far)
			pair := func(id string, props pairProps) string {
				if suffix != "" {
					props.RenamedFrom = id
				}
				return *constructs.NewKeyPair(stack, id+suffix, &props).Name()
			}
			secret := cdktf.NewTerraformVariable(stack, new("key"), &cdktf.TerraformVariableConfig{Default: key + " a@b\r\n", Sensitive: new(true)})
			plain, first := pair("plain", pairProps{PublicKey: key}), pair("first", pairProps{PublicKey: *secret.StringValue(), Name: "ops"})
			// Renamed by cdktf's own means, a machine loses all that it remembers.
			kept := constructs.NewBurstableInstance(stack, "kept"+suffix, &instanceProps{
				InstanceType: "t3.micro", KeyPairName: plain, Tags: map[string]string{"Name": "kept"},
			})
			kept.Resource().OverrideLogicalId(new("kept"))
			addKeyed(stack, "renewed", plain, system)
			addHandWrittenMachine(stack, "hand", plain)
			addConsumer(stack, "user", addKeyed(stack, "first_kept", first, "").ID())
			addConsumer(stack, "user2", addKeyed(stack, "first_renewed", first, system).ID())
			addKeyed(far, "far", first, "")

			algorithm := map[string]string{old: "RSA", fresh: "ED25519"}[key]
			made := constructs.NewResource(stack, "made", "tls_private_key", map[string]any{"algorithm": algorithm})
			addKeyed(stack, "tls_kept", pair("tls", pairProps{PublicKey: *made.Ref("public_key_openssh")}), "")
		})
	}
	synth(old, "", "")
	s.Apply(parallelism)
	other.Apply()
	before := machines(t, s)
	wantEC2(t, "the first name under create_before_destroy", *before["first_kept"].KeyName, "ops")
	wantFailure(t, "replacing what a pair is named after",
		s.TryPlan("-replace=terraform_data."+logicalid.Of([]string{"plain", names.KeyPairKey})), "would get another name")

	synth(fresh, "", "")
	report := reviewOf(t, s.PlanJSON())
	for pair, want := range map[string][]string{"plain": {"hand", "kept", "renewed"}, "first": {"first_kept", "first_renewed"}, "tls": {"tls_kept"}} {
		at := slices.IndexFunc(report.Findings, func(f review.Finding) bool { return f.Address == "aws_key_pair."+pair })
		if at < 0 || strings.Count(report.Findings[at].Message, "aws_instance.") != len(want) ||
			slices.ContainsFunc(want, func(name string) bool { return !strings.Contains(report.Findings[at].Message, before[name].id) }) {
			t.Errorf("the review does not name just %q for the pair %s:\n%+v", want, pair, report.Findings)
		}
	}
	s.Apply(parallelism)
	if changes := other.Plan(); len(changes) > 0 {
		t.Errorf("the new key changes the other stack:\n%s", changes)
	}
	wantReplacedMachines(t, before, machines(t, s))
	pairs := keyPairsIn(t, s)
	wantEC2(t, "the number of pairs", len(pairs), 3)
	wantEC2(t, "the generated key's type", strings.Fields(pairs[*before["tls_kept"].KeyName].Key)[0], "ssh-ed25519")

	synth(fresh, "_new", constructs.Debian13)
	s.Apply(parallelism)
	s.Settles()
	after := machines(t, s)
	wantReplacedMachines(t, before, after, "renewed", "first_renewed")
	wantEC2(t, "the pairs after their rename", keyPairsIn(t, s), pairs)
	for _, name := range []string{"renewed", "first_renewed"} {
		wantEC2(t, "the key of "+name, pairs[*after[name].KeyName].Key, fresh)
	}
	s.Destroy(parallelism)
	wantEC2(t, "the pairs that are left", len(keyPairsIn(t, s)), 0)
}

func TestKeyPairsAreTakenOverAndMachinesGoOverToThem(t *testing.T) {
	s := scenario.New(t)
	key := fixtures.PublicKey(1)
	importKeyPair(t, s, "console", key+" console\n")
	importKeyPair(t, s, "spare", key)
	importKeyPair(t, s, "leaked", fixtures.PublicKey(2))
	// Each machine is named after the pairs that it has in turn.
	synth := func(declare func(stack cdktf.TerraformStack) map[string]string, turn int) {
		s.Synth(func(stack cdktf.TerraformStack) {
			addDefaultProvider(stack)
			names := declare(stack)
			names["literal"], names["spare"], names["deleted"] = "console", "spare", "leaked"
			for _, id := range []string{
				"moved-moved-moved", "literal-imported-imported", "spare-made-made", "none-made-spare", "spare-named-made",
				"spare-spare-imported", "literal-literal-imported", "deleted-again-again",
			} {
				addKeyed(stack, id, names[strings.Split(id, "-")[turn]], "")
			}
		})
	}
	pairs := func(moved, imported pairProps) func(cdktf.TerraformStack) map[string]string {
		return func(stack cdktf.TerraformStack) map[string]string {
			names, all := map[string]string{}, map[string]pairProps{
				"moved": moved, "imported": imported, "made": {PublicKey: key}, "named": {PublicKey: key, Name: "named"},
				"again": {PublicKey: key, Name: "leaked"},
			}
			for _, id := range slices.Sorted(maps.Keys(all)) {
				names[id] = *constructs.NewKeyPair(stack, id, new(all[id])).Name()
			}
			return names
		}
	}
	synth(func(stack cdktf.TerraformStack) map[string]string {
		pair := constructs.NewResource(stack, "old", "aws_key_pair", map[string]any{"key_name": "deploy", "public_key": key + " jane@laptop"})
		return map[string]string{"moved": *pair.Ref("key_name")}
	}, 0)
	s.Apply(parallelism)
	// A new pair under a name that a machine has is a new key.
	_, err := s.EC2(scenario.Region).DeleteKeyPair(t.Context(), &ec2.DeleteKeyPairInput{KeyName: new("leaked")})
	s.Check(err)
	first, had := machines(t, s), keyPairsIn(t, s)

	moved := pairProps{PublicKey: key, Name: "deploy", MovedFrom: "aws_key_pair.old"}
	imported := pairProps{PublicKey: key, ImportID: "console", Tags: map[string]string{"Team": "web"}}
	// The machine of "deploy" goes over to another pair in the very deploy that takes that one over.
	synth(func(stack cdktf.TerraformStack) map[string]string {
		names := pairs(moved, imported)(stack)
		constructs.NewKeyPair(stack, "wrong", &pairProps{PublicKey: fixtures.PublicKey(2), ImportID: "spare", Tags: imported.Tags})
		names["moved"] = names["imported"]
		return names
	}, 1)
	failure := s.TryPlan()
	wantFailure(t, "taking a pair over with another key", failure, "-replace=aws_key_pair.wrong")
	wantFailure(t, "another pair that is being taken over", failure, "-replace=aws_instance.moved-moved-moved")

	synth(pairs(moved, imported), 1)
	s.Apply(parallelism)
	second, has := machines(t, s), keyPairsIn(t, s)
	wantReplacedMachines(t, first, second, "spare-made-made", "none-made-spare", "spare-named-made")
	for name, pair := range had {
		wantEC2(t, "the id of "+name, has[name].ID, pair.ID)
	}

	// MovedFrom and ImportID are taken out, and the pair that was imported gets a new key.
	synth(pairs(pairProps{PublicKey: key + " again\n"}, pairProps{PublicKey: fixtures.PublicKey(2)}), 2)
	s.Apply(parallelism)
	s.Settles()
	wantReplacedMachines(t, second, machines(t, s), "none-made-spare", "spare-named-made", "spare-spare-imported")
	has = keyPairsIn(t, s)
	wantEC2(t, "the id of the moved pair", has["deploy"].ID, had["deploy"].ID)
	wantEC2(t, "the key under the imported name", has["console"].Key, fixtures.PublicKey(2))
}

func TestKeysThatCannotWorkAreRefusedAtPlanAndNotShown(t *testing.T) {
	s := scenario.New(t)
	const secret = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQ"
	s.Synth(func(stack cdktf.TerraformStack) {
		addDefaultProvider(stack)
		given := cdktf.NewTerraformVariable(stack, new("given"), &cdktf.TerraformVariableConfig{})
		constructs.NewKeyPair(stack, "private", &pairProps{PublicKey: *given.StringValue()})
		constructs.NewKeyPair(stack, "cut", &pairProps{PublicKey: knownAtPlan(stack, "cut_key", fixtures.Ed25519Key(1)[:70])})
		pair := constructs.NewKeyPair(stack, "ed", &pairProps{PublicKey: knownAtPlan(stack, "ed_key", fixtures.Ed25519Key(1))})
		addKeyed(stack, "windows", *pair.Name(), constructs.WindowsServer2022)
	})
	failure := s.TryPlan("-var=given=-----BEGIN OPENSSH PRIVATE KEY-----\n" + secret + "\n-----END OPENSSH PRIVATE KEY-----")
	wantFailure(t, "Ed25519 for Windows", failure, "which EC2 refuses for Windows")
	if strings.Count(strings.Join(strings.Fields(failure), " "), "PublicKey must be one public key") != 2 || strings.Contains(failure, secret) {
		t.Errorf("want two keys refused and none shown:\n%s", failure)
	}
}

// A comment replaces the pair, and with a generated name the machine. A fixed name cannot be made first.
func TestControlAHandWrittenKeyPairReplacesItsMachineOrFailsAsADuplicate(t *testing.T) {
	s := scenario.New(t)
	synth := func(comment string) {
		s.Synth(func(stack cdktf.TerraformStack) {
			addDefaultProvider(stack)
			key := fixtures.PublicKey(1) + comment
			generated := constructs.NewResource(stack, "generated", "aws_key_pair", map[string]any{"key_name_prefix": "a-", "public_key": key})
			addHandWrittenMachine(stack, "web", *generated.Ref("key_name"))
			fixed := constructs.NewResource(stack, "fixed", "aws_key_pair", map[string]any{"key_name": "deploy", "public_key": key})
			addConsumer(stack, "user", fixed.Ref("key_name"))
		})
	}
	synth(" jane@laptop")
	s.Apply()
	before := machines(t, s)
	synth(" jane@desktop")
	wantFailure(t, "a fixed name under create_before_destroy", s.TryApply(), "InvalidKeyPair.Duplicate")
	wantReplacedMachines(t, before, machines(t, s), "web")
}
