package review

import "testing"

func TestANameThatMovesAsItLeavesACertificateInterrupts(t *testing.T) {
	const interrupts = "interrupts aws_route53_record.a "
	certificate := func(from, to string) obj {
		return res("aws_acm_certificate.a", "create delete", `'domain_name': 'x.com', 'subject_alternative_names': `+from,
			`'subject_alternative_names': `+to)
	}
	record := func(before, after string) obj {
		return res("aws_route53_record.a", "update", `'fqdn': 'www.a.com', 'type': 'A', `+before, after)
	}
	drops, moves := certificate(`['www.a.com']`, `[]`), record(`'records': ['192.0.2.1']`, `'records': ['192.0.2.2']`)
	const alias = `'alias': [{'name': 'one', 'evaluate_target_health': true}]`
	wantVerdicts(t, []verdict{
		{"an address", of(drops, moves), interrupts + "records", "lacks the name"},
		{"an alias", of(drops, record(alias, `'alias': '?'`)), interrupts + "alias", ""},
		{"its wildcard goes", of(certificate(`['*.a.com']`, `[]`), moves), interrupts + "records", ""},
		{"it is on the next", of(certificate(`['*.a.com']`, `['WWW.a.com']`), moves), "", ""},
		{"a wildcard comes", of(certificate(`['www.a.com']`, `['*.a.com']`), moves), "", ""},
		{"it stays where it is", of(drops, record(alias, `'alias': [{'name': 'one'}]`)), "", ""},
		{"text", of(drops, record(`'type': 'TXT', 'records': ['a']`, `'records': ['b']`)), "", ""},
	})
}

func TestAListenerThatTurnsToANewTargetGroupInterrupts(t *testing.T) {
	const at = "aws_lb_target_group.a"
	group := func(actions string) obj { return res(at, actions, `'id': 'a', 'port': 80`, `'id': '?', 'port': 81`) }
	listener := func(actions, after string) obj {
		return res("aws_lb_listener.a", actions, `'default_action': [{'target_group_arn': 'a'}]`, `'default_action': `+after)
	}
	turns := listener("update", `'?'`)
	wantVerdicts(t, []verdict{
		{"made first", of(group("create delete"), turns), "interrupts " + at, "aws_lb_listener.a turns"},
		{"another", of(group("delete"), res("aws_lb_target_group.b", "create", ``, ``), turns), "interrupts " + at, ""},
		{"destroyed first", of(group("delete create"), turns), "will_fail " + at, ""},
		{"one that is there", of(group("create delete"), listener("update", `[{'target_group_arn': 'b'}]`)), "", ""},
		{"with its listener", of(group("create delete"), listener("create delete", `'?'`)), "", ""},
	})
}
