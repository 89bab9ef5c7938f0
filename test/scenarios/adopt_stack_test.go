package scenarios

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"strings"
	"testing"

	"github.com/steady/steady/internal/testkit/fixtures"
	"github.com/steady/steady/test/internal/scenario"
)

type body = map[string]any

// oldStack makes up a stack as people write them by hand.
type oldStack struct {
	*rand.Rand
	decks   map[string][]int
	modules map[string]body // by folder; the root's is empty
	in      string          // the module that is being written
	// scripts has each machine's user data, by its name. left has the names of what no construct is to take over.
	scripts map[string]string
	left    []string
}

// deal returns each number below n before it repeats one, so that even a small stack has every shape.
func (o *oldStack) deal(deck string, n int) int {
	if len(o.decks[deck]) == 0 {
		o.decks[deck] = o.Perm(n)
	}
	card := o.decks[deck][0]
	o.decks[deck] = o.decks[deck][1:]
	return card
}

// with adds one of the variants to a body.
func (o *oldStack) with(b body, deck string, variants ...body) body {
	maps.Copy(b, variants[o.deal(deck, len(variants))])
	return b
}

func (o *oldStack) put(value any, path ...string) {
	if o.modules[o.in] == nil {
		o.modules[o.in] = body{}
	}
	at := o.modules[o.in]
	for _, key := range path[:len(path)-1] {
		if at[key] == nil {
			at[key] = body{}
		}
		at = at[key].(body)
	}
	at[path[len(path)-1]] = value
}

// repeat gives a block a count, a for_each or neither, and returns the key of its one instance.
func (o *oldStack) repeat(b body, deck string) string {
	key := []string{"", "[0]", `["a b, \"c\".d"]`}[o.deal(deck, 3)]
	if key == "[0]" {
		b["count"] = 1
	} else if key != "" {
		b["for_each"] = "${toset(" + key + ")}"
	}
	return key
}

// add declares a resource, and returns a function that refers to its attributes.
func (o *oldStack) add(resourceType, name string, b body) func(attribute string) string {
	if o.in != "" {
		name = strings.Replace(name, o.in, "this", 1)
	}
	address := resourceType + "." + name + o.repeat(b, resourceType)
	o.put(b, "resource", resourceType, name)
	return func(attribute string) string { return "${" + address + "." + attribute + "}" }
}

// within has write add to the root or to a module of its own.
func (o *oldStack) within(name string, write func()) {
	if o.deal("module", 2) == 0 {
		call := body{"source": "./" + name, "shared": "${local.shared}"}
		o.repeat(call, "call")
		o.put(call, "module", name)
		o.in = name
		o.put(body{}, "variable", "shared")
		o.put("${var.shared}", "locals", "shared")
	}
	write()
	o.in = ""
}

const (
	oddText     = "${HOME} $${a} %{if} `b` \"c\" \\n é ${TfToken[TOKEN.0]} #{TfToken[TOKEN.1]} -8.109562212591386e+298 $"
	adoptSecret = "hunter2-hunter2"
)

// literal gets text into Terraform by another way than the one that is tested.
func literal(text string) string {
	return `${base64decode("` + base64.StdEncoding.EncodeToString([]byte(text)) + `")}`
}

func policyOf(statement body) string {
	text, _ := json.Marshal(body{"Version": "2012-10-17", "Statement": []body{statement}}) // it is plain data
	return literal(string(text))
}

var trustsEC2 = policyOf(body{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": body{"Service": "ec2.amazonaws.com"}})

func (o *oldStack) tags(name string) body {
	return o.with(body{"Name": name}, "tags", body{}, body{"Team": "other"}, body{"Odd": literal(oddText), "Empty": ""},
		body{literal("${TfToken[TOKEN.2]} %{"): "key"})
}

// newOldStack makes what lies outside the stack, and writes the stack's files.
func newOldStack(t *testing.T, s *scenario.Scenario, seed uint64) *oldStack {
	zones := map[string]string{}
	for _, name := range []string{"example.com", "example.org"} {
		zones[name] = path.Base(existingZone(t, s, s.Clients, name).ID)
	}
	address, err := s.EC2(scenario.Region).AllocateAddress(t.Context(), nil)
	s.Check(err)
	o := &oldStack{
		Rand: rand.New(rand.NewPCG(seed, 0)), decks: map[string][]int{}, modules: map[string]body{}, scripts: map[string]string{},
	}
	provider := o.with(body{"region": scenario.Region}, "provider", body{},
		body{"default_tags": body{"tags": body{"Team": "web", "Stage": "live"}}})
	o.put([]body{provider, {"alias": "eu_west_1", "region": "eu-west-1"}}, "provider", "aws")
	o.put(body{"name": amazonLinuxX86}, "data", "aws_ssm_parameter", "image")
	o.put(body{"name": "example.com"}, "data", "aws_route53_zone", "known")

	role := o.add("aws_iam_role", "shared", body{"name": "shared", "assume_role_policy": trustsEC2})
	o.put(body{"name": "jane"}, "resource", "aws_iam_user", "declared")
	for i := range int64(2) {
		o.add("aws_iam_user_ssh_key", fmt.Sprint("key", i), o.with(body{
			"username": "${aws_iam_user.declared.name}", "encoding": "SSH", "public_key": fixtures.PublicKey(i) + " jane@laptop",
		}, "status", body{}, body{"status": "Inactive", "encoding": "PEM", "public_key": sshKeyAsPEM(s, fixtures.PublicKey(i))}))
	}
	front, back := o.groups()
	o.put(body{
		"image": "${data.aws_ssm_parameter.image.value}", "groups": []string{front, back}, "subnet": *newSubnet(t, s).SubnetId,
		"address": *address.AllocationId,
		"profile": o.add("aws_iam_instance_profile", "shared", body{"name": "shared", "role": role("name")})("name"),
		"key": o.add("aws_key_pair", "login", o.with(body{"public_key": fixtures.Ed25519Key(1) + " me", "tags": o.tags("login")},
			"key name", body{"key_name": "login"}, body{"key_name_prefix": "login-"}))("key_name"),
	}, "locals", "shared")
	o.put(body{"value": front}, "output", "Front")
	o.left = []string{"aws_iam_instance_profile.shared", "aws_iam_role.shared", "aws_iam_user.declared",
		"aws_security_group.shared", "aws_security_group_rule.spread"}
	// No construct can state this group's rule, so half of a block is to be forgotten.
	o.put(body{"name": "shared"}, "resource", "aws_security_group", "shared")
	o.put(body{
		"count": 2, "type": "ingress", "protocol": "icmp", "from_port": "${count.index == 0 ? 3 : 0}", "to_port": 0, "self": true,
		"security_group_id": `${["` + back + `", aws_security_group.shared.id][count.index]}`,
	}, "resource", "aws_security_group_rule", "spread")

	for i := range 6 {
		name := fmt.Sprint("server", i)
		o.within(name, func() { o.server(name) })
	}
	for i, names := range [][]string{{"example.com", "*.example.com"}, {"example.com", "shop.example.org"}} {
		name := fmt.Sprint("site", i)
		o.within(name, func() { o.certificate(name, names, zones, "aws") })
	}
	o.certificate("abroad", []string{"*.a.example.org", "b.example.org"}, zones, "aws.eu_west_1")
	elsewhere := body{"domain_name": "example.net", "validation_method": "DNS"}
	if s.HasProvider6() {
		o.with(elsewhere, "export", body{}, body{"options": body{"export": "ENABLED"}})
	}
	o.add("aws_acm_certificate", "elsewhere", elsewhere)
	o.put(body{"source": "./ca"}, "module", "ca")
	o.add("aws_acm_certificate", "private", body{"domain_name": "inside.example.com", "certificate_authority_arn": "${module.ca.arn}"})
	o.left = append(o.left, "module.ca.aws_acmpca_certificate.a", "module.ca.aws_acmpca_certificate_authority.a",
		"module.ca.aws_acmpca_certificate_authority_certificate.a")
	files := scenario.Files{"ca/main.tf": oldAuthority}
	for folder, module := range o.modules {
		text, _ := json.Marshal(module)
		files[strings.TrimPrefix(folder+"/main.tf.json", "/")] = string(text)
	}
	s.Write(files)
	return o
}

const oldAuthority = `
resource "aws_acmpca_certificate_authority" "a" {
  type = "ROOT"
  certificate_authority_configuration {
    key_algorithm     = "RSA_2048"
    signing_algorithm = "SHA256WITHRSA"
    subject { common_name = "a" }
  }
  timeouts { create = "20m" } # the provider waits for one minute, which a busy machine can take to answer
}
resource "aws_acmpca_certificate" "a" {
  certificate_authority_arn   = aws_acmpca_certificate_authority.a.arn
  certificate_signing_request = aws_acmpca_certificate_authority.a.certificate_signing_request
  signing_algorithm           = "SHA256WITHRSA"
  template_arn                = "arn:aws:acm-pca:::template/RootCACertificate/V1"
  validity {
    type  = "YEARS"
    value = 5
  }
}
resource "aws_acmpca_certificate_authority_certificate" "a" {
  certificate_authority_arn = aws_acmpca_certificate_authority.a.arn
  certificate               = aws_acmpca_certificate.a.certificate
}
output "arn" { value = aws_acmpca_certificate_authority_certificate.a.certificate_authority_arn }`

// groups declares one group with inline rules, and two that name each other in resources of their own.
func (o *oldStack) groups() (front, back string) {
	inline := func(b body) body { // JSON has to give every attribute of these
		all := body{"description": "", "cidr_blocks": nil, "ipv6_cidr_blocks": nil, "prefix_list_ids": nil, "security_groups": nil, "self": false}
		maps.Copy(all, b)
		return all
	}
	traffic := func(protocol string) body {
		ports := func(name string, from, to int) body { return body{protocol: name, "from_port": from, "to_port": to} }
		port := 1000 + len(o.decks["traffic"]) + 10*o.IntN(5000)
		return o.with(o.with(body{}, "traffic", ports("tcp", port, port), ports("6", port, port+5), ports("udp", port, port)),
			"description", body{}, body{"description": literal("for ${web} & co")})
	}
	group := func(name string, b body) string {
		return o.add("aws_security_group", name, o.with(b, "group name", body{"name": name, "tags": o.tags(name)},
			body{"name_prefix": name + "-", "description": "the " + name}, body{"revoke_rules_on_delete": true}))("id")
	}
	front, back = group("front", body{}), group("back", body{})
	group("inline", body{
		"ingress": []body{
			inline(o.with(traffic("protocol"), "peers", body{"cidr_blocks": []string{"192.0.2.0/24", "10.0.0.0/8"}, "self": true})),
			inline(body{"protocol": "icmp", "from_port": 8, "to_port": o.IntN(2) - 1, "security_groups": []string{front}}),
			inline(body{"protocol": "icmpv6", "from_port": -1, "to_port": -1, "ipv6_cidr_blocks": []string{"2001:db8::/32"}}),
		},
		"egress": []body{inline(o.with(body{"protocol": "-1", "from_port": 0, "to_port": 0, "cidr_blocks": []string{"0.0.0.0/0"}},
			"world", body{}, body{"ipv6_cidr_blocks": []string{"::/0"}}))},
	})
	for i, pair := range [][2]string{{front, back}, {back, front}, {front, front}, {back, ""}, {front, ""}} {
		way, name := []string{"ingress", "egress"}[o.deal("way", 2)], fmt.Sprint("rule", i)
		resourceType, b, peers := "aws_security_group_rule", traffic("protocol"), body{"cidr_blocks": []string{"192.0.2.7/32"}}
		if b["type"] = way; pair[1] != "" {
			peers = body{"source_security_group_id": pair[1]}
		}
		if o.deal("rule", 2) == 0 {
			resourceType, b, peers = "aws_vpc_security_group_"+way+"_rule", traffic("ip_protocol"), body{"cidr_ipv6": "2001:db8::/32"}
			if b["ip_protocol"] == "6" { // the provider would not settle on it
				b["ip_protocol"] = "tcp"
			}
			if b["tags"] = (body{"Name": name}); pair[1] != "" {
				peers = body{"referenced_security_group_id": pair[1]}
			}
		}
		b["security_group_id"] = pair[0]
		maps.Copy(b, peers)
		o.add(resourceType, name, b)
	}
	return front, back
}

func (o *oldStack) server(name string) {
	m := body{"ami": "${local.shared.image}", "instance_type": "t3.micro", "tags": o.tags(name)}
	o.with(m, "network", body{"subnet_id": "${local.shared.subnet}", "associate_public_ip_address": o.IntN(2) == 0},
		body{"availability_zone": firstZone}, body{"availability_zone": firstZone, "vpc_security_group_ids": "${local.shared.groups}"})
	o.with(m, "key", body{}, body{"key_name": "${local.shared.key}"})
	o.with(m, "type", body{}, body{"instance_type": "t2.small", "monitoring": true}, body{"instance_type": "m5.large"},
		body{"credit_specification": body{"cpu_credits": "standard"}, "ebs_optimized": true},
		body{"cpu_options": body{"core_count": 1, "threads_per_core": 1}, "source_dest_check": false},
		body{"maintenance_options": body{"auto_recovery": "disabled"}, "instance_initiated_shutdown_behavior": "terminate"})
	o.with(m, "metadata", body{}, body{"metadata_options": body{"http_tokens": "required", "http_put_response_hop_limit": 3}},
		body{"metadata_options": body{"http_endpoint": "enabled", "http_protocol_ipv6": "enabled"}},
		body{"metadata_options": body{"http_endpoint": "disabled"}})
	lasting := o.deal("lasting", 6)
	maps.Copy(m, []body{{}, {}, {}, {"disable_api_termination": true}, {"disable_api_stop": true}, {
		"instance_market_options": body{"market_type": "spot", "spot_options": body{
			"instance_interruption_behavior": "stop", "spot_instance_type": "persistent", "max_price": "0.020000",
		}},
	}}[lasting])
	o.userData(name, m)

	root := o.with(body{}, "root", body{}, body{"volume_type": "gp2", "volume_size": 12, "delete_on_termination": false},
		body{"volume_type": "gp3", "encrypted": true, "iops": 3500, "throughput": 200})
	m["root_block_device"] = root
	disks := o.deal("disks", 6)
	switch disks {
	case 0:
		m["ebs_block_device"] = body{"device_name": "/dev/sdg", "volume_size": 4, "volume_type": "gp2", "tags": body{"Kind": "inline"}}
	case 1, 2:
		m["volume_tags"] = body{"Name": name + "-disk", "Kind": "any"}
	default:
		root["tags"] = body{"Kind": "root"}
	}
	if lasting == 5 && (disks == 1 || disks == 3) { // with no volume, it need never be stopped
		m["instance_market_options"] = body{"market_type": "spot"}
	}
	o.role(name, m)
	machine := o.add("aws_instance", name, m)
	for _, device := range [][]string{nil, nil, {"f"}, nil, {"f"}, {"f", "h"}}[disks] {
		volume := o.with(body{"availability_zone": firstZone, "size": 8, "tags": o.tags(name + device)}, "volume", body{"type": "gp2"},
			body{"type": "gp3", "encrypted": true}, body{"type": "io1", "iops": 200, "final_snapshot": true}, body{"type": "gp3", "iops": 3200})
		if m["volume_tags"] != nil {
			volume["tags"] = m["volume_tags"]
		}
		o.add("aws_volume_attachment", name+"_"+device, body{
			"device_name": "/dev/sd" + device, "instance_id": machine("id"), "skip_destroy": o.IntN(2) == 0,
			"volume_id": o.add("aws_ebs_volume", name+"_"+device, volume)("id"),
		})
	}
	switch o.deal("address", 6) {
	case 2:
		o.add("aws_eip_association", name, body{"instance_id": machine("id"), "allocation_id": "${local.shared.address}"})
	case 0:
		o.add("aws_eip", name, body{"instance": machine("id"), "tags": o.tags(name + "-address")})
	case 1:
		o.add("aws_eip_association", name, body{"instance_id": machine("id"), "allocation_id": o.add("aws_eip", name, body{})("id")})
	default:
		if lasting < 4 && disks < 4 && disks != 2 { // it can be stopped, and no volume is being attached meanwhile
			o.add("aws_ec2_instance_state", name, body{"instance_id": machine("id"), "state": "stopped"})
		}
	}
}

func (o *oldStack) userData(name string, m body) {
	script := "#!/bin/sh\necho \"${HOME}\" %{a}\n"
	switch o.deal("user data", 6) {
	case 0:
		return
	case 1:
		m["user_data"], m["user_data_replace_on_change"] = literal(script), true
	case 2:
		script = "#!/bin/sh\r\n" + oddText + "\r\n"
		m["user_data"] = literal(script)
	case 3:
		script += adoptSecret
		m["user_data"] = `${sensitive("` + literal(script) + `")}`
	case 4:
		m["user_data_base64"] = base64.StdEncoding.EncodeToString([]byte(script))
	case 5:
		m["user_data_base64"] = `${base64gzip("` + literal(script) + `")}`
	}
	o.scripts[name] = script
}

func (o *oldStack) role(name string, m body) {
	const s3, ssm = "arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess", "arn:aws:iam::aws:policy/AmazonSSMManagedInstanceCore"
	read := policyOf(body{"Effect": "Allow", "Action": "s3:Get*", "Resource": "arn:aws:s3:::home/${aws:username}/*"})
	b, shape := body{"assume_role_policy": trustsEC2}, o.deal("role", 6)
	switch shape {
	case 0:
		return
	case 1, 2:
		m["iam_instance_profile"] = "${local.shared.profile}"
		return
	case 3:
		b["managed_policy_arns"], b["inline_policy"] = []string{s3, ssm}, body{"name": "read", "policy": read}
	}
	role := o.add("aws_iam_role", name, o.with(b, "role's name", body{"name": name, "tags": body{"Kind": "role"}},
		body{"name_prefix": name, "path": "/servers/", "permissions_boundary": s3, "force_detach_policies": true},
		body{"description": literal(strings.ReplaceAll(oddText, "é", "")), "max_session_duration": 7200}))
	if shape > 3 {
		o.add("aws_iam_role_policy_attachment", name, body{"role": role("name"), "policy_arn": []string{s3, ssm}[shape-4]})
		o.add("aws_iam_role_policy", name, body{"role": role("id"), "policy": read})
	}
	m["iam_instance_profile"] = o.add("aws_iam_instance_profile", name,
		o.with(body{"role": role("name")}, "profile", body{"name": name}, body{"tags": body{"Kind": "profile"}}))("name")
}

func (o *oldStack) certificate(name string, names []string, zones map[string]string, provider string) {
	certificate := o.add("aws_acm_certificate", name, o.with(body{
		"domain_name": names[0], "subject_alternative_names": names[1:], "validation_method": "DNS", "provider": provider,
	}, "certificate", body{"tags": body{"Name": name}}, body{"key_algorithm": "EC_prime256v1"},
		body{"options": body{"certificate_transparency_logging_preference": "DISABLED"}}))
	ttl, fqdns := []int{60, 300}[o.deal("ttl", 2)], []string{}
	for i, domain := range names {
		option := func(attribute string) string {
			return fmt.Sprintf(`${one([for o in "%s" : o.%s if o.domain_name == %q])}`, certificate("domain_validation_options"), attribute, domain)
		}
		fqdns = append(fqdns, o.add("aws_route53_record", fmt.Sprint(name, "_", i), body{
			"zone_id": zones[domain[strings.Index(domain, "example."):]], "type": "CNAME", "ttl": ttl, "allow_overwrite": true,
			"name": option("resource_record_name"), "records": []string{option("resource_record_value")},
		})("fqdn"))
	}
	if o.deal("wait", 2) == 0 {
		o.add("aws_acm_certificate_validation", name, body{
			"certificate_arn": certificate("arn"), "validation_record_fqdns": fqdns, "provider": provider,
		})
	}
}
