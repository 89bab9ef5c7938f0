package review

import (
	"strings"
	"testing"
)

func TestWhatGoes(t *testing.T) {
	const attachment = `'role': 'r', 'policy_arn': 'p'`
	wantVerdicts(t, []verdict{
		{"nothing changes", of(res("aws_instance.a", "no-op", ``, ``)), "", "ok: judged harmless 0, not judged 0, new 0"},
		{"something new", of(res("aws_instance.a", "create", ``, ``)), "", ""},
		{"a volume", of(res("aws_ebs_volume.a", "delete", `'final_snapshot': false`, ``)), "loses aws_ebs_volume.a", "no final snapshot"},
		{"a type that is not known", of(res("acme_rule.a", "delete", ``, ``)), "loses acme_rule.a", "does not know"},
		{"an attachment", of(res("aws_iam_role_policy_attachment.a", "delete create", attachment, ``)), "", ""},
		{"what is only in the state", of(res("terraform_data.a", "delete", ``, ``), res("aws_ec2_instance_state.a", "delete create", `'instance_id': 'i', 'state': 'running'`, ``)), "", ""},
		{"a data source", of(res("aws_instance.a", "delete", ``, ``, `'mode': 'data'`)), "", ""},
		{"forgotten", of(res("aws_instance.a", "forget", ``, ``), res("aws_eip.a", "create forget", ``, ``)), "", ""},
		{"left standing", of(res("aws_cloudwatch_log_group.a", "delete", `'skip_destroy': true`, ``)), "", ""},
		{"skip_destroy comes in the same edit", of(res("aws_cloudwatch_log_group.a", "delete create", `'skip_destroy': false`, `'skip_destroy': true`)), "loses aws_cloudwatch_log_group.a", ""},
		{"a machine made first still loses its disk", of(res("aws_instance.a", "create delete", `'ami': 'a'`, `'ami': 'b'`, `'replace_paths': [['ami']]`)), "loses aws_instance.a ami", `ami changes from "a" to "b"`},
		{"a cause in a block", of(res("aws_instance.a", "delete create", `'root': [{'encrypted': false}]`, `'root': [{'encrypted': true}]`, `'replace_paths': [['root', 0, 'encrypted']]`)), "loses aws_instance.a root[0].encrypted", "from false to true"},
		{"a cause that is unknown", of(res("aws_ebs_volume.a", "delete create", `'kms_key_id': 'k'`, `'kms_key_id': '?'`, `'replace_paths': [['kms_key_id']]`)), "loses aws_ebs_volume.a kms_key_id", "-target"},
		{"tainted", of(res(`aws_instance.a["b"]`, "delete create", ``, ``, `'action_reason': 'replace_because_tainted'`)), `loses aws_instance.a["b"]`, `terraform untaint 'aws_instance.a["b"]'`},
		{"a remembered value of ours", of(res("aws_instance.web", "delete create", ``, ``, `'action_reason': 'replace_by_triggers'`), res("terraform_data.web_ImageSource_66049B04", "update", `'input': 'ami'`, `'input': 'debian-13'`)), "loses aws_instance.web replace_triggered_by", "System or AMI"},
		{"a move to nowhere", of(res("aws_eip.typo", "delete", ``, ``, `'action_reason': 'delete_because_no_move_target', 'previous_address': 'aws_eip.a'`)), "loses aws_eip.typo", "to which aws_eip.a is moved"},
		{"a destroy plan", of(res("aws_eip.a", "delete", ``, ``, `'action_reason': ''`)), "loses aws_eip.a", "-destroy"},
		{"a deposed machine", of(res("aws_instance.a", "no-op", ``, ``), res("aws_instance.a", "delete", ``, ``, `'deposed': '0a'`)), "loses aws_instance.a", "deposed 0a"},
		{"imported at another address", of(res("aws_security_group.a", "delete", `'id': 'sg'`, ``), res("aws_security_group.b", "no-op", `'id': 'sg'`, ``, `'importing': {'id': 'sg'}`)), "loses aws_security_group.a", "imports it as aws_security_group.b"},
		{"an attachment made first goes with the old one", of(res("aws_iam_role_policy_attachment.a", "create delete", attachment, ``)), "loses aws_iam_role_policy_attachment.a", "create_before_destroy"},
		{"so does one that is deposed", of(res("aws_iam_role_policy_attachment.a", "no-op", attachment, ``), res("aws_iam_role_policy_attachment.a", "delete", attachment, ``, `'deposed': '0a'`)), "loses aws_iam_role_policy_attachment.a", "apply again"},
		{"but not one of another policy", of(res("aws_iam_role_policy_attachment.a", "create delete", attachment, `'policy_arn': '?'`, `'replace_paths': [['policy_arn']]`), res("aws_iam_policy.new", "create", ``, ``)), "", "taken to be a new aws_iam_policy"},
		{"an unknown policy may be the same if none is made", of(res("aws_iam_role_policy_attachment.a", "create delete", attachment, `'policy_arn': '?'`, `'replace_paths': [['policy_arn']]`)), "loses aws_iam_role_policy_attachment.a policy_arn", "not known until the apply"},
		{"policies and rules of other services", of(res("aws_iam_user_policies_exclusive.a", "delete", ``, ``), res("aws_api_gateway_rest_api_policy.a", "delete", ``, ``), res("aws_ec2_client_vpn_authorization_rule.a", "delete", ``, ``)), "", ""},
		{"an object that the code holds", of(res("aws_s3_object.a", "delete", `'source': 'a.html'`, ``), res("aws_s3_object.b", "delete", ``, ``)), "loses aws_s3_object.b", ""},
		{"a secret's next version", of(res("aws_secretsmanager_secret_version.a", "delete create", ``, ``), res("aws_secretsmanager_secret_version.b", "delete", ``, ``)), "loses aws_secretsmanager_secret_version.b", ""},
		{"a listener made first goes with the old one", of(res("aws_lb_listener.a", "create delete", `'port': 443, 'load_balancer_arn': 'a'`, ``)), "loses aws_lb_listener.a", "same thing in AWS"},
		{"a listener that is renamed", of(res("aws_lb_listener.a", "delete", `'port': 443, 'load_balancer_arn': 'a'`, ``), res("aws_lb_listener.b", "create", ``, `'port': 443, 'load_balancer_arn': 'a'`)), "loses aws_lb_listener.a", "moved"},
		{"a listener made first on a new balancer stays", of(res("aws_lb_listener.a", "create delete", `'port': 443, 'load_balancer_arn': 'a'`, `'load_balancer_arn': '?'`, `'replace_paths': [['load_balancer_arn']]`)), "", ""},
		{"a service, unless it is made first", of(res("aws_nat_gateway.a", "delete create", ``, ``), res("aws_nat_gateway.b", "create delete", ``, ``)), "interrupts aws_nat_gateway.a", ""},
		{"an action that is not known", of(res("aws_instance.a", "melt", ``, ``)), "cannot_tell aws_instance.a", "melt"},
	})
}

func TestWhatIsRefused(t *testing.T) {
	const protected, group = `'disable_api_termination': true`, `'id': 'sg', 'name': 'web', 'vpc_id': 'v'`
	user := func(actions, after string) obj {
		return res("aws_instance.user", actions, `'vpc_security_group_ids': ['sg']`, after)
	}
	wantVerdicts(t, []verdict{
		{"protection that the same edit switches off", of(res("aws_instance.a", "delete create", protected+`, 'force_destroy': false`, `'disable_api_termination': false`)), "loses aws_instance.a; will_fail aws_instance.a disable_api_termination", "an apply of its own"},
		{"protection under an older provider", of(res("aws_instance.a", "delete", protected, ``)), "loses aws_instance.a; will_fail aws_instance.a disable_api_termination", "older than 6.8"},
		{"protection with force_destroy", of(res("aws_instance.a", "delete", protected+`, 'force_destroy': true`, ``)), "loses aws_instance.a", ""},
		{"a protected pool", of(res("aws_cognito_user_pool.a", "delete", `'deletion_protection': 'ACTIVE'`, ``)), "loses aws_cognito_user_pool.a; will_fail aws_cognito_user_pool.a deletion_protection", ""},
		{"a final snapshot with no name", of(res("aws_db_instance.a", "delete", `'skip_final_snapshot': false`, ``)), "loses aws_db_instance.a; will_fail aws_db_instance.a final_snapshot_identifier", ""},
		{"a final snapshot with a name", of(res("aws_db_instance.a", "delete", `'skip_final_snapshot': false, 'final_snapshot_identifier': 'f'`, ``)), "loses aws_db_instance.a", "but for a final snapshot"},
		{"a name that is taken", of(res("aws_security_group.a", "create delete", group, `'vpc_id': '?'`)), "will_fail aws_security_group.a name", ""},
		{"the same name in another network or region", of(res("aws_security_group.a", "create delete", group, `'vpc_id': 'w'`), res("aws_security_group.b", "create delete", group+`, 'region': 'a'`, `'region': 'b'`)), "", ""},
		{"a name from a prefix", of(res("aws_security_group.a", "create delete", group, `'name': '?'`), user("update", `'vpc_security_group_ids': '?'`)), "", ""},
		{"a private address that is taken", of(res("aws_instance.a", "create delete", `'private_ip': '10.0.0.9'`, ``)), "loses aws_instance.a; will_fail aws_instance.a private_ip", ""},
		{"a key in another encoding", of(res("aws_iam_user_ssh_key.a", "create delete", `'username': 'u', 'encoding': 'SSH', 'public_key': 'a'`, `'encoding': 'PEM', 'public_key': 'b'`)), "loses aws_iam_user_ssh_key.a; will_fail aws_iam_user_ssh_key.a username", ""},
		{"and of a user that is looked up late", of(res("aws_iam_user_ssh_key.a", "create delete", `'username': 'u', 'encoding': 'SSH'`, `'username': '?', 'encoding': 'PEM'`)), "loses aws_iam_user_ssh_key.a; will_fail aws_iam_user_ssh_key.a username", ""},
		{"a group that is destroyed first while in use", of(res("aws_security_group.a", "delete create", group, ``), user("update", `'vpc_security_group_ids': '?'`)), "will_fail aws_security_group.a", "aws_instance.user uses it"},
		{"a group that stays in use", of(res("aws_security_group.a", "delete", group, ``), user("no-op", ``)), "will_fail aws_security_group.a", "Take it off"},
		{"a group whose user goes too", of(res("aws_security_group.a", "delete create", group, ``), user("delete create", ``)), "loses aws_instance.user", ""},
	})
}

func TestUpdatesInPlace(t *testing.T) {
	const machine, db = `'instance_type': 't3.micro', 'user_data': null`, `'engine': 'mysql', 'engine_version': '8.0.35', 'identifier': 'a'`
	update := func(address, before, after string) []obj { return of(res(address, "update", before, after)) }
	wantVerdicts(t, []verdict{
		{"a tag", update("aws_instance.a", machine, `'tags': {'a': 'b'}, 'user_data': ''`), "", ""},
		{"volume_tags go", update("aws_instance.a", `'volume_tags': {'a': 'b'}, 'ebs_block_device': [{'volume_id': 'v'}]`, `'volume_tags': null`), "loses aws_instance.a volume_tags", "import it"},
		{"volume_tags go, with no data volume", update("aws_instance.a", `'volume_tags': {'a': 'b'}, 'ebs_block_device': []`, `'volume_tags': null`), "", ""},
		{"a resize", update("aws_instance.a", machine, `'instance_type': 't3.small'`), "interrupts aws_instance.a instance_type", `"t3.micro" to "t3.small"`},
		{"user data that is unknown", update("aws_instance.a", machine, `'user_data': '?'`), "interrupts aws_instance.a user_data", "not known"},
		{"a resize with an instance store", update("aws_instance.a", `'instance_type': 'c6gd.large'`, `'instance_type': 'c6gd.xlarge'`), "interrupts aws_instance.a instance_type", "instance store"},
		{"a resize of a stopped machine", update("aws_instance.a", machine+`, 'instance_state': 'stopped'`, `'instance_type': 't3.small'`), "", ""},
		{"an unknown type under stop protection", update("aws_instance.a", machine+`, 'disable_api_stop': true`, `'instance_type': '?'`), "cannot_tell aws_instance.a instance_type", "may have to"},
		{"a resize under stop protection", update("aws_instance.a", machine+`, 'disable_api_stop': true`, `'instance_type': 't3.small'`), "will_fail aws_instance.a instance_type", ""},
		{"stopping", update("aws_ec2_instance_state.a", `'instance_id': 'i', 'state': 'running'`, `'state': 'stopped'`), "interrupts aws_ec2_instance_state.a state", ""},
		{"a smaller volume", update("aws_ebs_volume.a", `'size': 20`, `'size': 10`), "will_fail aws_ebs_volume.a size", "from 20 to 10"},
		{"a larger volume, and one of unknown size", of(res("aws_ebs_volume.a", "update", `'size': 20`, `'size': 100`), res("aws_ebs_volume.b", "update", `'size': 20`, `'size': '?'`)), "cannot_tell aws_ebs_volume.b size", ""},
		{"a smaller root volume", update("aws_instance.a", `'root_block_device': [{'volume_size': 20}]`, `'root_block_device': [{'volume_size': 8}]`), "will_fail aws_instance.a root_block_device[0].volume_size", ""},
		{"a smaller database", update("aws_db_instance.a", `'allocated_storage': 50`, `'allocated_storage': 20`), "will_fail aws_db_instance.a allocated_storage", ""},
		{"a database's class", update("aws_db_instance.a", db, `'instance_class': 'b', 'apply_immediately': false`), "interrupts aws_db_instance.a instance_class", "maintenance window"},
		{"a minor version", update("aws_db_instance.a", db, `'engine_version': '8.0.36'`), "interrupts aws_db_instance.a engine_version", ""},
		{"a major version", update("aws_db_instance.a", db, `'engine_version': '8.4'`), "will_fail aws_db_instance.a engine_version", "allow_major"},
		{"a major version that is allowed", update("aws_db_instance.a", db, `'engine_version': '8.4', 'allow_major_version_upgrade': true`), "interrupts aws_db_instance.a engine_version", ""},
		{"an older version", update("aws_rds_cluster.a", db, `'engine_version': '5.7'`), "will_fail aws_rds_cluster.a engine_version", "older"},
		{"a database's name", update("aws_db_instance.a", db, `'identifier': 'b'`), "loses aws_db_instance.a identifier", "endpoint"},
		{"no more backups", update("aws_db_instance.a", `'backup_retention_period': 7`, `'backup_retention_period': 0`), "loses aws_db_instance.a backup_retention_period", ""},
		{"logs no longer kept for ever", update("aws_cloudwatch_log_group.a", `'retention_in_days': 0`, `'retention_in_days': 30`), "loses aws_cloudwatch_log_group.a retention_in_days", ""},
		{"logs kept for ever", update("aws_cloudwatch_log_group.a", `'retention_in_days': 30`, `'retention_in_days': 0`), "", ""},
		{"no more point-in-time recovery", update("aws_dynamodb_table.a", `'point_in_time_recovery': [{'enabled': true}]`, `'point_in_time_recovery': [{'enabled': false}]`), "loses aws_dynamodb_table.a point_in_time_recovery[0].enabled", ""},
		{"a key switched off", update("aws_kms_key.a", `'is_enabled': true`, `'is_enabled': false`), "interrupts aws_kms_key.a is_enabled", ""},
		{"a certificate's export", update("aws_acm_certificate.a", `'options': [{'export': 'DISABLED'}]`, `'options': [{'export': 'ENABLED'}]`), "will_fail aws_acm_certificate.a options[0].export", ""},
	})
}

func TestVolumeAttachments(t *testing.T) {
	attachment := func(actions, after string) obj {
		return res("aws_volume_attachment.a", actions, `'instance_id': 'i', 'volume_id': 'v', 'device_name': 'f', 'stop_instance_before_detaching': true`, after)
	}
	machine := func(actions, after string) obj {
		return res("aws_instance.a", actions, `'id': 'i', 'availability_zone': 'a'`, after)
	}
	state := func(actions string) obj {
		return res("aws_ec2_instance_state.a", actions, `'instance_id': 'i', 'state': 'running'`, ``)
	}
	volume := res("aws_ebs_volume.a", "no-op", `'id': 'v', 'availability_zone': 'a'`, ``)
	wantVerdicts(t, []verdict{
		{"another device", of(attachment("delete create", `'device_name': 'g'`), machine("no-op", ``), state("delete create")), "interrupts aws_volume_attachment.a", "started again"},
		{"nothing starts the machine", of(attachment("delete", ``), machine("no-op", ``)), "interrupts aws_volume_attachment.a", "nothing in the plan starts"},
		{"its state is not set again", of(attachment("delete", ``), machine("no-op", ``), state("no-op")), "will_fail aws_volume_attachment.a", "-replace=aws_ec2_instance_state.a"},
		{"its state is made first, and waits for nothing", of(attachment("delete", ``), machine("no-op", ``), state("create delete")), "interrupts aws_volume_attachment.a", ""},
		{"it follows a new machine", of(attachment("delete create", `'instance_id': '?'`), machine("delete create", ``), volume), "loses aws_instance.a", ""},
		{"it cannot follow to another zone", of(attachment("delete create", `'instance_id': '?'`), machine("delete create", `'availability_zone': 'b'`), volume), "loses aws_instance.a; will_fail aws_volume_attachment.a availability_zone", ""},
		{"made first on a new machine", of(attachment("create delete", `'instance_id': '?'`), machine("create delete", ``)), "loses aws_instance.a; will_fail aws_volume_attachment.a volume_id", ""},
		{"made first on another device", of(attachment("create delete", `'device_name': 'g'`), machine("no-op", ``)), "will_fail aws_volume_attachment.a volume_id", ""},
		{"made first with another volume", of(attachment("create delete", `'volume_id': '?'`), machine("no-op", ``)), "will_fail aws_volume_attachment.a device_name", ""},
	})
	t.Run("its state is made first, and so set before the detaching", func(t *testing.T) {
		resources := of(obj{"address": "aws_ec2_instance_state.a", "depends_on": []string{"aws_volume_attachment.a"}})
		plan := planOf(t, obj{"prior_state": obj{"values": obj{"root_module": obj{"resources": resources}}}},
			attachment("delete", ``), machine("no-op", ``), state("create delete"))
		if got := brief(Review([]Stack{{Plan: plan}}, nil)); got != "will_fail aws_volume_attachment.a" {
			t.Errorf("got %q", got)
		}
	})
}

func TestRecordsAndCertificates(t *testing.T) {
	const plain = `'zone_id': 'Z', 'name': 'www', 'fqdn': 'www.a.com', 'type': 'A', 'allow_overwrite': true`
	const lost = "loses aws_route53_record.a"
	record := func(actions, after string, more ...string) obj {
		return res("aws_route53_record.a", actions, `'zone_id': 'Z', 'name': '_x.a.com', 'type': 'CNAME', 'records': ['_y.acm-validations.aws.'], 'allow_overwrite': true`, after, more...)
	}
	certificate := func(actions, after string) obj {
		return res("aws_acm_certificate.a", actions, `'id': 'arn', 'domain_name': 'a.com', 'domain_validation_options': [{'resource_record_name': '_X.a.com.', 'resource_record_value': '_y.acm-validations.aws.'}]`, after)
	}
	stays, other := certificate("no-op", ``), res("aws_acm_certificate.b", "no-op", `'domain_name': 'a.com', 'domain_validation_options': [{'resource_record_name': '_other.a.com.'}]`, ``)
	wantVerdicts(t, []verdict{
		{"a record", of(res("aws_route53_record.a", "delete", plain, ``)), lost, "no longer resolves"},
		{"another name", of(res("aws_route53_record.a", "delete create", plain, `'name': 'web'`)), lost, ""},
		{"written again", of(res("aws_route53_record.a", "delete create", plain, ``)), "interrupts aws_route53_record.a", ""},
		{"written again, in a zone that is looked up late", of(res("aws_route53_record.a", "delete create", plain, `'zone_id': '?'`)), "interrupts aws_route53_record.a", ""},
		{"a CNAME in place of an address", of(res("aws_route53_record.a", "delete create", plain, `'type': 'CNAME'`)), "interrupts aws_route53_record.a", "until it is written again"},
		{"a CNAME beside text", of(res("aws_route53_record.a", "delete create", plain, `'type': 'CNAME'`), res("aws_route53_record.b", "no-op", `'name': 'www', 'fqdn': 'www.a.com', 'type': 'TXT'`, ``)), lost, "refuses the CNAME"},
		{"beside text that is new", of(res("aws_route53_record.a", "delete create", plain, `'type': 'CNAME'`), res("aws_route53_record.b", "create", ``, `'zone_id': 'Z', 'name': 'www', 'fqdn': '?', 'type': 'TXT'`)), lost, "refuses the CNAME"},
		{"beside text that is forgotten", of(res("aws_route53_record.a", "delete create", plain, `'type': 'CNAME'`), res("aws_route53_record.b", "forget", plain+`, 'type': 'TXT'`, ``)), lost, "refuses the CNAME"},
		{"but another zone may have the name", of(res("aws_route53_record.a", "delete create", plain, `'type': 'CNAME'`), res("aws_route53_record.b", "no-op", plain+`, 'zone_id': 'PRIVATE'`, ``), res("aws_route53_zone.z", "no-op", `'zone_id': 'Y', 'name': 'www.a.com'`, ``)), "interrupts aws_route53_record.a", ""},
		{"a refused CNAME that is made first loses nothing", of(res("aws_route53_record.a", "create delete", plain+`, 'name': '', 'fqdn': 'a.com'`, `'type': 'CNAME'`)), "will_fail aws_route53_record.a name", ""},
		{"a CNAME in place of both addresses", of(res("aws_route53_record.a", "delete create", plain, `'type': 'CNAME'`), res("aws_route53_record.b", "delete", `'fqdn': 'www.a.com', 'type': 'AAAA'`, ``)), "loses aws_route53_record.b; interrupts aws_route53_record.a", ""},
		{"a CNAME at the apex of a zone", of(res("aws_route53_record.a", "delete create", plain, `'type': 'CNAME'`), res("aws_route53_zone.z", "no-op", `'zone_id': 'Z', 'name': 'WWW.a.com.'`, ``)), lost, ""},
		{"a CNAME for a whole domain", of(res("aws_route53_record.a", "delete create", `'zone_id': 'Z', 'name': 'a.com', 'fqdn': 'a.com', 'type': 'A'`, `'type': 'CNAME'`)), lost, ""},
		{"a CNAME with no name of its own", of(res("aws_route53_record.a", "delete create", plain+`, 'name': '', 'fqdn': 'a.co.uk'`, `'type': 'CNAME'`)), lost, ""},
		{"made first, beside the address", of(res("aws_route53_record.a", "create delete", plain, `'type': 'CNAME'`)), "will_fail aws_route53_record.a name", "refuses a second"},
		{"text in place of an address", of(res("aws_route53_record.a", "delete create", plain, `'type': 'TXT'`)), lost, ""},
		{"it goes to a zone that is new", of(res("aws_route53_record.a", "delete create", plain, `'zone_id': '?'`), res("aws_route53_zone.new", "create", ``, ``)), lost, "no longer resolves"},
		{"written first, under the same name in other words", of(res("aws_route53_record.a", "create delete", plain, `'name': 'WWW.a.com.', 'zone_id': '/hostedzone/Z'`)), lost, "removes the new one"},
		{"written first, without allow_overwrite", of(res("aws_route53_record.a", "create delete", plain, `'allow_overwrite': false`)), "will_fail aws_route53_record.a name", ""},
		{"a validation record that is needed", of(stays, record("delete", ``)), lost, "aws_acm_certificate.a still needs it"},
		{"needed by a forgotten certificate", of(certificate("forget", ``), record("delete", ``)), lost, ""},
		{"needed by the next certificate's wildcard", of(certificate("create delete", `'domain_name': 'b.com', 'subject_alternative_names': ['*.a.com']`), record("delete", ``)), lost, ""},
		{"needed by names that are unknown", of(certificate("create delete", `'domain_name': '?'`), record("delete", ``)), lost, ""},
		{"its name is dropped", of(certificate("create delete", `'domain_name': 'b.com'`), record("delete", ``)), "", ""},
		{"it goes with its certificate", of(certificate("delete", ``), record("delete", ``)), "loses aws_acm_certificate.a", ""},
		{"it is not that of the plan's certificate", of(other, record("delete", ``)), "", "one elsewhere may"},
		{"the plan has no certificate", of(record("delete", ``)), lost, "does not show"},
		{"the documented pattern", of(certificate("create delete", ``), record("delete create", `'name': '?', 'type': '?'`)), "", ""},
		{"that pattern under create_before_destroy", of(certificate("create delete", ``), record("create delete", `'name': '?', 'type': '?'`)), lost, "removes the new one"},
		{"a deposed record", of(stays, record("no-op", ``), record("delete", ``, `'deposed': '0a'`)), lost, "apply again"},
		{"it goes to another zone", of(stays, record("delete create", `'zone_id': 'Y'`)), lost, ""},
		{"it goes to a new zone", of(stays, record("delete create", `'zone_id': '?'`), res("aws_route53_zone.new", "create", ``, ``)), lost, ""},
		{"it gets another value", of(stays, record("update", `'records': ['_z.acm-validations.aws']`)), lost + " records", ""},
		{"it gets another TTL", of(stays, record("update", `'ttl': 5`)), "", ""},
		{"a certificate that is destroyed first", of(certificate("delete create", ``)), "loses aws_acm_certificate.a", ""},
		{"and is in use", of(certificate("delete create", ``), res("aws_lb_listener.a", "update", `'certificate_arn': 'arn'`, `'certificate_arn': '?'`)), "loses aws_acm_certificate.a; will_fail aws_acm_certificate.a", "Set create_before_destroy"},
		{"ours becomes exportable", of(res("aws_acm_certificate.vpn", "delete", ``, ``), res("aws_acm_certificate.vpn_Exportable_C3EB81A2", "create", ``, ``), res(`terraform_data.vpn_stays_in_its_region_and_zones["first"]`, "no-op", ``, ``)), "", ""},
	})
	t.Run("another stack needs it", func(t *testing.T) {
		report := Review([]Stack{{Name: "dns", Plan: planOf(t, nil, other, record("delete", ``))}, {Name: "app", Plan: planOf(t, nil, stays)}}, nil)
		if brief(report) != "loses dns:aws_route53_record.a" || !strings.Contains(report.Findings[0].Message, "app:aws_acm_certificate.a") {
			t.Errorf("got %+v", report.Findings)
		}
	})
}

func TestWhatAPlanLeavesOut(t *testing.T) {
	for _, tt := range []struct {
		name   string
		top    obj
		status int
		says   string
	}{
		{"targeted", obj{"complete": false}, 0, "note: prod: the plan is partial"},
		{"deferred", obj{"complete": false, "deferred_changes": of(obj{"reason": "instance_count_unknown", "resource_change": obj{"address": "aws_eip.a"}})}, 2, "cannot tell: prod:aws_eip.a"},
		{"an error", obj{"errored": true, "complete": false}, 2, "ended in an error"},
		{"an action", obj{"action_invocations": of(obj{"address": "action.aws_lambda_invoke.a", "type": "aws_lambda_invoke"})}, 0, "not judged"},
		{"an action that stops a machine", obj{"action_invocations": of(obj{"address": "action.aws_ec2_stop_instance.a", "type": "aws_ec2_stop_instance"})}, 0, "interrupts: "},
	} {
		report := Review([]Stack{{Name: "prod", Plan: planOf(t, tt.top)}}, nil)
		if text := written(t, report, Text); report.Status() != tt.status || !strings.Contains(text, tt.says) {
			t.Errorf("%s: got the status %d and\n%s", tt.name, report.Status(), text)
		}
	}
}

func TestATypeIsOfOneSort(t *testing.T) {
	sorts := map[string]int{}
	for _, types := range []map[string]bool{stateOnly, settings, services, serving, guarding} {
		for name := range types {
			if sorts[name]++; sorts[name] > 1 || losses[name] != "" {
				t.Errorf("%s is in two tables", name)
			}
		}
	}
}
