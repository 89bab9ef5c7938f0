package review

import (
	"strings"
	"testing"

	"github.com/steady/steady/internal/logicalid"
)

const (
	oldKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIIqI4910CfGV/VLbLTy6XXLKZwm/HZQSG/N0iAG0D29c"
	newKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIIE5dw6ofRdfVqNUZsNMfszLjYqRtO43ol32D1uPybOU"
	suffix = "-next-20260101000000000000000001"
)

func keyed(address, actions, name, region, more string) obj {
	return res(address, actions, `'key_name': '`+name+`', 'arn': 'arn:aws:ec2:`+region+`:1:x'`+more, ``)
}

func pair(name, after string) obj {
	return res("aws_key_pair.a", "delete create", `'key_name': '`+name+`', 'arn': 'arn:aws:ec2:r:1:x', 'public_key': '`+oldKey+`'`, after)
}

func TestTheMachinesThatStillTrustAKey(t *testing.T) {
	rotated, web := `'public_key': '`+newKey+`'`, keyed("aws_instance.web", "no-op", "ops", "r", `, 'id': 'i-1'`)
	const lost, nobody = "loses aws_key_pair.a", "none that stays is in the plan"
	wantVerdicts(t, []verdict{
		{"running and stopped", of(pair("ops", rotated), web, keyed("aws_instance.db", "update", "ops", "r", `, 'id': 'i-2', 'instance_state': 'stopped'`)),
			lost, "one: aws_instance.web (i-1); aws_instance.db (i-2, stopped)."},
		{"a key that is unknown", of(pair("ops", `'public_key': '?'`), web), lost, "authorized_keys"},
		{"an earlier pair of the name", of(pair("ops"+suffix, rotated), web), lost, "aws_instance.web"},
		{"a pair that is only deleted", of(keyed("aws_key_pair.a", "delete", "ops", "r", ``), web), lost, "aws_instance.web"},
		{"a pair that was deleted by hand", of(res("aws_key_pair.a", "create", ``, `'key_name': 'ops'`), web), "", "at their launch: aws_instance.web (i-1)"},
		{"a comment", of(pair("ops", `'public_key': '`+oldKey+` jane'`), web), lost, "has the same key"},
		{"a machine that is replaced too", of(pair("ops", rotated), keyed("aws_instance.web", "delete create", "ops", "r", ``)), lost + "; loses aws_instance.web", nobody},
		{"another name or region", of(pair("op", rotated), web, keyed("aws_instance.db", "no-op", "op", "far", ``)), lost, nobody},
		{"two names that the provider made", of(pair("terraform-20260101000000000000000001", rotated), keyed("aws_instance.web", "no-op", "terraform-20260101000000000000000002", "r", ``)), lost, nobody},
	})

	stacks := []Stack{{Name: "app", Plan: planOf(t, nil, web)}, {Name: "none"}, {Name: "keys", Plan: planOf(t, nil, pair("ops", rotated))}}
	allowed, _ := ParseAllowance("aws_key_pair.a")
	if text := written(t, Review(stacks, []Allowance{allowed}), Text); !strings.Contains(text, "app:aws_instance.web (i-1)") {
		t.Errorf("an allowed rotation does not name the machine of another stack:\n%s", text)
	}
}

func TestRulesThatAreRevoked(t *testing.T) {
	const in, ssh = "aws_vpc_security_group_ingress_rule.", `'security_group_id': 'sg', 'ip_protocol': 'tcp', 'from_port': 22, 'to_port': 22, 'cidr_ipv4': '10.0.0.0/16'`
	const fromPeer = ssh + `, 'cidr_ipv4': null, 'referenced_security_group_id': 'peer'`
	gone, lost := res(in+"a", "delete", ssh, ``), "loses "+in+"a"
	made := func(after string) obj { return res(in+"b", "create", ``, ssh+`, `+after) }
	group := func(actions string) obj {
		return res("aws_security_group.g", actions, `'id': 'sg', 'name_prefix': 'g', 'ingress': [{}]`, `'id': '?'`)
	}
	user := func(groups string) obj {
		return res("aws_instance.web", "update", `'vpc_security_group_ids': ['sg']`, `'vpc_security_group_ids': `+groups)
	}
	successor := res("aws_security_group.h", "create", ``, `'name': 'h', 'description': 'h'`)
	wantVerdicts(t, []verdict{
		{"taken out", of(gone), lost, "tcp 22 from 10.0.0.0/16"},
		{"a sensitive peer", of(res(in+"a", "delete", ssh, ``, `'before_sensitive': {'cidr_ipv4': true}`)), lost, "did: (sensitive)."},
		{"another port", of(gone, made(`'from_port': 2222, 'to_port': 2222`)), lost, "Put the rule back"},
		{"a narrower range", of(gone, made(`'cidr_ipv4': '10.0.0.0/24'`)), lost, ""},
		{"another protocol", of(gone, made(`'ip_protocol': 'udp'`)), lost, ""},
		{"the other direction", of(gone, res("aws_vpc_security_group_egress_rule.a", "create", ``, ssh)), lost, ""},
		{"the same in a new group, while its own stays", of(gone, made(`'security_group_id': '?'`)), lost, ""},
		{"a wider range", of(gone, made(`'cidr_ipv4': '10.0.0.0/8'`)), "", ""},
		{"more ports", of(gone, made(`'ip_protocol': '6', 'from_port': 20`)), "", ""},
		{"all protocols, in a rule that stays", of(gone, res(in+"b", "no-op", ssh+`, 'ip_protocol': '-1'`, ``)), "", ""},
		{"every ICMP type", of(res(in+"a", "update", ssh+`, 'ip_protocol': 'icmp', 'from_port': 8, 'to_port': 0`, `'from_port': -1, 'to_port': -1`)), "", ""},
		{"made again", of(res(in+"a", "delete create", ssh, ``)), "", ""},
		{"only renamed", of(gone, made(`'description': null`)), "interrupts " + in + "a", "moved {"},
		{"narrowed in place", of(res(in+"a", "update", ssh, `'cidr_ipv4': '10.0.0.0/24'`)), lost + " cidr_ipv4", "10.0.0.0/24"},
		{"a peer that turns unknown, and a description", of(res(in+"a", "update", ssh, `'cidr_ipv4': '?', 'description': 'a'`)), "", ""},
		{"replaced with its group", of(group("create delete"), user(`'?'`), res(in+"a", "create delete", ssh, `'security_group_id': '?'`)), "", ""},
		{"dropped as its group is replaced", of(group("create delete"), user(`'?'`), gone), lost, ""},
		{"in a group under a new id", of(group("delete"), successor, user(`'?'`), gone, made(`'security_group_id': '?'`)), "", ""},
		{"in the group that its user goes over to", of(group("delete"), user(`['other']`), gone, res(in+"b", "no-op", ssh+`, 'security_group_id': 'other'`, ``)), "", ""},
		{"a group that is taken off its user", of(group("delete"), user(`['other']`), gone), lost, ""},
		{"such a group with inline rules", of(group("delete"), user(`['other']`)), "loses aws_security_group.g", "aws_instance.web stays"},
		{"a group that nobody uses", of(group("delete"), gone), "", ""},
		{"a peer that goes", of(res("aws_security_group.p", "delete", `'id': 'peer'`, ``), res(in+"a", "delete", fromPeer, ``)), "", ""},
		{"a peer under a new id", of(res("aws_security_group.p", "delete", `'id': 'peer'`, ``), successor, res(in+"a", "delete", fromPeer, ``),
			res(in+"b", "create", ``, fromPeer+`, 'referenced_security_group_id': '?'`)), "", ""},
	})
}

func TestBackupsThatStop(t *testing.T) {
	details := func(tag, name, retain string) string {
		return `'policy_details': [{'resource_types': ['VOLUME'], 'target_tags': {'backup': '` + tag + `'}, 'schedule': [{'name': '` + name + `', 'retain_rule': [{` + retain + `}]}]}]`
	}
	const at, week, rule = "aws_dlm_lifecycle_policy.a", `'count': 0, 'interval': 7, 'interval_unit': 'DAYS'`, " policy_details[0].schedule[0]"
	policy := func(actions, after string) obj {
		return res(at, actions, `'state': 'ENABLED', `+details("a", "s", week), after)
	}
	volume := func(after string) obj {
		return res("aws_ebs_volume.a", "update", `'tags': {'backup': 'a'}, 'tags_all': {'backup': 'a'}`, after)
	}
	const untagged = `'tags': {'Name': 'a'}, 'tags_all': {'Name': 'a'}`
	root := res("aws_instance.a", "update", `'root_block_device': [{'tags': {'backup': 'a'}, 'tags_all': {'backup': 'a'}}]`, `'root_block_device': [{'tags_all': {'backup': 'a'}}]`)
	wantVerdicts(t, []verdict{
		{"deleted, with the tag", of(policy("delete", ``), volume(untagged)), "loses " + at, "future backups"},
		{"disabled", of(policy("update", `'state': 'DISABLED'`), volume(``)), "loses " + at + " state", ""},
		{"a shorter age", of(policy("update", details("a", "s", `'interval': 3, 'interval_unit': 'DAYS'`))), "loses " + at + rule + ".retain_rule", "from now on"},
		{"a longer age, in a larger unit", of(policy("update", details("a", "s", `'interval': 2, 'interval_unit': 'WEEKS'`)), volume(``)), "", ""},
		{"a smaller count", of(res(at, "update", details("a", "s", `'count': 7`), details("a", "s", `'count': 2`))), "loses " + at + rule + ".retain_rule", "oldest"},
		{"by age in place of by count", of(res(at, "update", details("a", "s", `'count': 7`), details("a", "s", week))), "will_fail " + at + rule + ".retain_rule", ""},
		{"a renamed schedule", of(policy("update", details("a", "t", week))), "loses " + at + " policy_details[0].schedule", "never expire"},
		{"a volume loses the tag", of(policy("no-op", ``), volume(untagged)), "loses aws_ebs_volume.a tags", at},
		{"a root volume loses the tag", of(policy("no-op", ``), root), "loses aws_instance.a root_block_device[0].tags", ""},
		{"the policy picks another tag", of(policy("update", details("b", "s", week)), volume(``)), "loses aws_ebs_volume.a tags", ""},
		{"both get another tag", of(policy("update", details("b", "s", week)), volume(`'tags': {'backup': 'b'}, 'tags_all': '?'`)), "", ""},
		{"tags that are unknown", of(policy("no-op", ``), volume(`'tags': '?', 'tags_all': '?'`)), "", ""},
		{"a default tag that stays", of(policy("no-op", ``), res("aws_ebs_volume.a", "update", `'tags_all': {'backup': 'a'}`, `'tags': {'Name': 'a'}`)), "", ""},
	})
}

func TestPermissionsAddressesAndSpot(t *testing.T) {
	const (
		allowed, ca     = "aws_acmpca_permission.a", `'certificate_authority_arn': 'ca'`
		linked, address = "aws_eip_association.a", `'allocation_id': 'eip', 'instance_id': 'i'`
		spot            = `'instance_type': 't3.micro', 'instance_lifecycle': 'spot'`
		source          = "terraform_data.web_ImageSource_66049B04"
	)
	triggered := res("aws_instance.web", "delete create", spot, ``, `'action_reason': 'replace_by_triggers'`)
	wantVerdicts(t, []verdict{
		{"a permission is deleted", of(res(allowed, "delete", ca, ``)), "loses " + allowed, "renew"},
		{"it is forgotten", of(res(allowed, "forget", ca, ``)), "", ""},
		{"it is made again", of(res(allowed, "delete create", ca, ``)), "", ""},
		{"it is made again first", of(res(allowed, "create delete", ca, ``)), "will_fail " + allowed + " certificate_authority_arn", ""},
		{"it goes to another CA", of(res(allowed, "delete create", ca, `'certificate_authority_arn': 'other'`)), "loses " + allowed, ""},
		{"an address is taken off", of(res(linked, "delete", address, ``)), "interrupts " + linked, "stays allocated"},
		{"another address", of(res(linked, "delete create", address, `'allocation_id': 'other'`)), "interrupts " + linked, ""},
		{"it follows its machine", of(res(linked, "delete create", address, `'instance_id': '?'`)), "", ""},
		{"it is released too", of(res(linked, "delete", address, ``), res("aws_eip.a", "delete", `'id': 'eip'`, ``)), "loses aws_eip.a", ""},
		{"a Spot machine may be resized", of(res("aws_instance.a", "update", spot, `'instance_type': '?'`)), "cannot_tell aws_instance.a instance_type", "may have to"},
		{"a Spot machine is resized", of(res("aws_instance.a", "update", spot, `'instance_type': 't3.small'`)), "will_fail aws_instance.a instance_type", "-replace"},
		{"stop protection ends with a resize", of(res("aws_instance.a", "update", `'disable_api_stop': true`, `'disable_api_stop': false, 'instance_type': 't3.small'`)), "will_fail aws_instance.a instance_type", ""},
		{"Spot is switched off", of(triggered, res(source, "delete create", `'input': 'ami', 'triggers_replace': 'spot'`, `'triggers_replace': null`)), "loses aws_instance.web replace_triggered_by", "because Spot changes"},
		{"a machine gets its first KeyPair", of(res("aws_instance.web", "delete create", ``, `'tenancy': '?'`, `'replace_paths': [['tenancy']]`), res(source, "no-op", ``, ``),
			res("terraform_data."+logicalid.Of([]string{"web", "KeyPair"}), "create", ``, ``)), "loses aws_instance.web key_name", "KeyPairName"},
	})
}
