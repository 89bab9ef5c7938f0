package sandbox

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/steady/steady/internal/command/review"
	"github.com/steady/steady/internal/sandbox/toolchain"
)

// diffCommand has the chosen engine first on PATH.
func diffCommand(t *testing.T, dir string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := command(t, dir, append([]string{"diff"}, args...)...)
	cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(toolchain.Require(t).Engine())+":"+os.Getenv("PATH"))
	return cmd
}

// wantDiff wants the findings but for interruptions, each as "kind address", and each text somewhere in the answer.
func wantDiff(t *testing.T, dir, flags, want string, texts ...string) {
	t.Helper()
	status := 0
	if strings.Contains(want, "loses") || strings.Contains(want, "will_fail") {
		status = 1
	} else if strings.Contains(want, "cannot_tell") {
		status = 2
	}
	out := expect(t, diffCommand(t, dir, append(strings.Fields(flags), "--format", "json")...), status, texts...)
	var report struct{ Findings []review.Finding }
	must(t, json.Unmarshal([]byte(out[strings.Index(out, "{"):]), &report))
	var got []string
	for _, f := range report.Findings {
		if f.Kind != review.Interrupts && !f.Allowed {
			got = append(got, strings.TrimSpace(string(f.Kind)+" "+f.Address))
		}
	}
	if strings.Join(got, "; ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// change is an edit in one text: what stands in "«old»new»" goes from old to new.
func change(text string) (old, next string) {
	for i, part := range strings.FieldsFunc(strings.NewReplacer("«", "\x00<", "»", "\x00>").Replace(">"+text), func(r rune) bool { return r == 0 }) {
		if i%3 != 2 {
			old += part[1:]
		}
		if i%3 != 1 {
			next += part[1:]
		}
	}
	return old, next
}

func changed(t *testing.T, content files) string {
	t.Helper()
	old, next := files{}, files{}
	for name, text := range content {
		old[name], next[name] = change(text)
	}
	return edited(t, old, next)
}

// hcl lets a test write a block on one line, with ";" for a line break.
var hcl = strings.NewReplacer("; ", "\n", "{ ", "{\n", " }", "\n}").Replace

const (
	unsetEnv   = `variable "env" { type = string }; `
	lookedUp   = `data "aws_ami" "x" { owners = ["self"] }; `
	remoteRead = `data "terraform_remote_state" "x" { backend = "s3"; config = { bucket = "b"; key = "k" } }; `
)

func queue(arguments string) string { return `resource "aws_sqs_queue" "q" { ` + arguments + ` }; ` }

func machine(arguments string) string {
	return `resource "aws_instance" "m" { ` + arguments + ` }; `
}

func TestDiffOfOneFile(t *testing.T) {
	t.Parallel()
	const q, m = "aws_sqs_queue.q", "aws_instance.m"
	for _, tt := range []struct{ name, text, flags, want, says string }{
		{"a comment", unsetEnv + queue(`name = var.env«» # a comment»`), "", "", ""},
		{"in place", queue(`name = "a"; delay_seconds = «1»2»`), "", "", "delay_seconds"},
		{"a name", queue(`name = "«a»b»"`), "", "loses " + q, ""},
		{"allowed", queue(`name = "«a»b»"`), "--allow " + q, "", ""},
		{"ignored", queue(`name = "«a»b»"; lifecycle { ignore_changes = [name] }`), "", "", ""},
		{"prevent_destroy", queue(`name = "«a»b»"; lifecycle { prevent_destroy = true }`), "", "loses " + q + "; will_fail " + q, ""},
		{"renamed", `resource "aws_sqs_queue" "«q»r»" { name = "a" }`, "", "loses " + q, "moved"},
		{"moved", `resource "aws_sqs_queue" "«q»r»" { name = "a" }«»; moved { from = aws_sqs_queue.q; to = aws_sqs_queue.r }»`, "", "", ""},
		{"forgotten", `«` + queue(`name = "a"`) + `»removed { from = aws_sqs_queue.q; lifecycle { destroy = false } }»`, "", "", "forgotten"},
		{"what reads a replaced one", `resource "aws_iam_policy" "p" { name = "«a»b»"; policy = "{}" }; ` + queue(`name = aws_iam_policy.p.policy_id`), "", "loses " + q, ""},
		{"a policy that only waits", `resource "aws_s3_bucket" "b" { tags = { a = "«a»b»" } }; data "aws_iam_policy_document" "d" { statement { resources = [aws_s3_bucket.b.arn] } }; ` +
			`resource "aws_s3_bucket_policy" "p" { bucket = aws_s3_bucket.b.id; policy = data.aws_iam_policy_document.d.json }`, "", "", ""},
		{"a lookup that waits", `resource "aws_s3_bucket" "b" { tags = { a = "«a»b»" } }; data "aws_ami" "x" { depends_on = [aws_s3_bucket.b] }; ` +
			machine(`ami = data.aws_ami.x.id; instance_type = "t3.nano"`), "", "loses " + m, "not known until the apply"},
		{"a restore", `resource "aws_ebs_volume" "v" { availability_zone = "a"; size = 1«»; snapshot_id = "snap-1"» }`, "", "loses aws_ebs_volume.v", "restore"},
		{"another provider's random", `resource "random_password" "p" { length = «8»9» }`, "", "loses random_password.p", ""},

		// The provider asks AWS.
		{"another processor", machine(`ami = "ami-1"; instance_type = "«t3»t4g».nano"`), "", "loses " + m, ""},
		{"another size", machine(`ami = "ami-1"; instance_type = "t3.«nano»micro»"`), "", "", "stopped and started"},
		{"an older OpenSearch", `resource "aws_opensearch_domain" "d" { domain_name = "abc"; engine_version = "OpenSearch_«2.11»1.3»" }`, "", "cannot_tell aws_opensearch_domain.d", ""},
		{"a table's key", `resource "aws_dynamodb_table" "t" { name = "abc"; billing_mode = "PAY_PER_REQUEST"; hash_key = "«a»b»"; attribute { name = "«a»b»"; type = "S" } }`, "", "loses aws_dynamodb_table.t", ""},
		{"a state with a date", `resource "aws_elasticache_serverless_cache" "c" { name = "a"; engine = "valkey"; tags = { a = "«a»b»" } }`, "", "", ""},
		{"an OpenSearch's tag", `resource "aws_opensearch_domain" "d" { domain_name = "abc"; tags = { a = "«a»b»" } }`, "", "", ""},
		{"a state with a version", `resource "aws_elasticache_cluster" "c" { cluster_id = "c"; engine = "redis"; num_cache_nodes = 1; node_type = "cache.t3.«micro»small»" }`, "", "", ""},
		{"a state with a choice", `provider "aws" { default_tags { tags = { a = "«a»b»" } } }; resource "aws_dynamodb_table" "t" { name = "abc"; billing_mode = "PAY_PER_REQUEST"; hash_key = "a"; attribute { name = "a"; type = "S" }; ` +
			`global_secondary_index { name = "idx"; projection_type = "ALL"; key_schema { attribute_name = "a"; key_type = "HASH" } } }`, "", "", ""},
		{"an error of the provider's", `resource "aws_dynamodb_table" "t" { name = "abc"; billing_mode = "PAY_PER_REQUEST"; hash_key = "a"; attribute { name = "«a»b»"; type = "S" } }`, "", "cannot_tell aws_dynamodb_table.t", "the provider says"},
		{"an import", `«»import { to = aws_sqs_queue.q; id = "a" }; ` + queue(`name = "a"`) + "»", "", "cannot_tell " + q, ""},
		{"what AWS chose", machine(`ami = "ami-1"; instance_type = "t3.nano"«»; associate_public_ip_address = false»`), "", "cannot_tell " + m, ""},

		// Stand-ins.
		{"beside a stand-in", unsetEnv + queue(`name = "${var.env}-«a»b»"`), "", "loses " + q, ""},
		{"a stand-in that is not reached", lookedUp + machine(`ami = data.aws_ami.x.id; instance_type = "t3.nano"; tags = { a = "«a»b»" }`), "", "", ""},
		{"a branch not taken", unsetEnv + queue(`name = var.env == "prod" ? "«a»b»" : "c"`), "", "cannot_tell " + q, "--var env="},
		{"that branch, given", unsetEnv + queue(`name = var.env == "prod" ? "«a»b»" : "c"`), "--var env=prod", "loses " + q, ""},
		{"the other branch, given", unsetEnv + queue(`name = var.env == "prod" ? "«a»b»" : "c"`), "--var env=test", "", ""},
		{"a harmless doubt", unsetEnv + queue(`name = "a"; tags = { a = var.env == "prod" ? "«a»b»" : "c" }`), "", "", ""},
		{"a literal becomes a variable", unsetEnv + queue(`name = «"a"»var.env»`), "", "cannot_tell " + q, ""},
		{"one flag for another", `variable "a" { type = bool }; variable "b" { type = bool }; ` + queue(`fifo_queue = var.«a»b»`), "", "cannot_tell " + q, ""},
		{"another lookup", `data "aws_ami" "x" { owners = ["«self»amazon»"] }; ` + machine(`ami = data.aws_ami.x.id; instance_type = "t3.nano"`), "", "cannot_tell " + m, ""},
		{"a lookup renamed", `data "aws_ami" "«x»y»" { owners = ["self"] }; ` + machine(`ami = data.aws_ami.«x»y».id; instance_type = "t3.nano"`), "", "", ""},
		{"another output", remoteRead + queue(`name = data.terraform_remote_state.x.outputs.«a»b»`), "", "cannot_tell " + q, ""},
		{"a count that a stand-in empties", unsetEnv + queue(`count = var.env == "prod" ? 1 : 0; name = "«a»b»"`), "", "cannot_tell " + q + "[0]", ""},
		{"a for_each that a stand-in empties", unsetEnv + queue(`for_each = toset(var.env == "prod" ? ["a"] : []); name = "«a»b»"`), "", "cannot_tell " + q + `["standin"]`, ""},
		{"a count that gains a stand-in", `variable "on" { type = bool }; ` + queue(`«»count = var.on ? 1 : 0; »name = "a"`), "", "cannot_tell " + q + "[0]", ""},
		{"a count that loses one", unsetEnv + queue(`«count = var.env == "test" ? 1 : 0; »»name = "a"`), "", "", ""},
		{"a new key beside stand-ins", unsetEnv + queue(`for_each = { a = var.env«»; b = "${var.env}b"» }; name = replace(each.value, "_", "-")`), "", "", ""},
		{"a repaired expression", unsetEnv + queue(`name = split("-", var.env)[«1»2»]`), "", "cannot_tell " + q, ""},
		{"its input", unsetEnv + `locals { at = «1»2» }; ` + queue(`name = split("-", var.env)[local.at]`), "", "cannot_tell " + q, ""},
		{"beside it", unsetEnv + queue(`name = split("-", var.env)[1]; delay_seconds = «1»2»`), "", "", ""},
		{"a replacement behind a branch", unsetEnv + `resource "aws_iam_policy" "p" { name = "«a»b»"; policy = "{}" }; ` +
			queue(`name = var.env == "prod" ? aws_iam_policy.p.policy_id : "a"`), "", "cannot_tell " + q, ""},
		{"a block that a stand-in hides", unsetEnv + machine(`ami = "a"; instance_type = "t3.nano"; dynamic "root_block_device" { `+
			`for_each = var.env == "prod" ? [1] : []; content { encrypted = «false»true» } }`), "", "cannot_tell " + m, ""},
		{"a stand-in that decides", `variable "keep" { type = bool }; ` + machine(`ami = "a"; instance_type = "t3.nano"; user_data = "«a»b»"; user_data_replace_on_change = !var.keep`), "", "cannot_tell " + m, "var.keep"},
		{"one that decides the other way", `variable "anew" { type = bool }; ` + machine(`ami = "a"; instance_type = "t3.nano"; user_data = "«a»b»"; user_data_replace_on_change = var.anew`), "", "cannot_tell " + m, "var.anew"},
		{"a stand-in that protects", `variable "on" { type = bool }; ` + machine(`ami = "«a»b»"; instance_type = "t3.nano"; disable_api_stop = var.on`), "", "loses " + m, ""},
		{"a function that a stand-in does not show", unsetEnv + queue(`name = «var.env»lower(var.env)»`), "", "cannot_tell " + q, ""},
		{"a text in that function", unsetEnv + queue(`name = lower("${var.env}-«a»b»")`), "", "loses " + q, ""},
		{"a separator", `variable "l" { type = list(string) }; ` + queue(`name = join("«-»_»", var.l)`), "", "cannot_tell " + q, ""},
		{"a list becomes a set", `variable "l" { type = «list»set»(string) }; ` + queue(`name = join("-", var.l)`), "", "cannot_tell " + q, ""},
		{"other keys", `variable "m" { type = map(string) }; ` + queue(`for_each = {for k, v in var.m : «k»lower(k)» => v}`), "", "cannot_tell " + q + `["standin"]`, ""},
		{"another order of a merge", `variable "m" { type = map(string) }; locals { d = { a = "a" } }; ` + queue(`name = merge(«var.m, local.d»local.d, var.m»).a`), "", "cannot_tell " + q, ""},
		{"that merge, whole", `variable "m" { type = map(string) }; locals { d = { a = "a" } }; ` + queue(`name = md5(jsonencode(merge(«var.m, local.d»local.d, var.m»)))`), "", "cannot_tell " + q, ""},
		{"an index that a stand-in hides", `variable "n" { type = number }; ` + queue(`count = var.n; name = "a«${count.index}»0»"`), "", "cannot_tell " + q + "[0]", ""},
		{"another attribute", `resource "aws_s3_bucket" "b" { bucket = "b" }; ` + queue(`name = aws_s3_bucket.b.«id»bucket»`), "", "cannot_tell " + q, ""},
		{"another kind of state", `data "terraform_remote_state" "x" { backend = "«s3»gcs»"; config = { bucket = "b" } }; ` + queue(`name = data.terraform_remote_state.x.outputs.a`), "", "cannot_tell " + q, ""},
		{"one setting of a workspace's", `locals { all = { prod = { name = "a"; delay = «1»2» } }; own = local.all[terraform.workspace] }; ` + queue(`name = local.own.name; delay_seconds = local.own.delay`), "", "", ""},

		// Conditions and errors.
		{"a condition on a stand-in", `variable "env" { validation { condition = var.env == "prod"; error_message = "No." } }; ` + queue(`name = var.env; delay_seconds = «1»2»`), "", "", ""},
		{"a condition on literals", `locals { n = "«a»bb»" }; ` + queue(`delay_seconds = length(local.n); lifecycle { precondition { condition = length(local.n) < 2; error_message = "Too long." } }`), "", "will_fail " + q, "Too long."},
		{"a condition that is plainly false", `locals { n = «1»2» }; ` + queue(`delay_seconds = local.n; lifecycle { precondition { condition = local.n < 2; error_message = "Too long." } }`), "", "will_fail " + q, "Too long."},
		{"a condition that a deploy must meet", `variable "n" { default = ""; validation { condition = length(var.n) > 0; error_message = "No." } }; ` + queue(`name = var.n; delay_seconds = «1»2»`), "", "", ""},
		{"a condition on what a stand-in has left", unsetEnv + queue(`name = «var.env»"a"»; lifecycle { ignore_changes = [name]; postcondition { condition = self.name == "a"; error_message = "No." } }`), "", "", ""},
		{"a reference to nothing", queue(`name = "a"; delay_seconds = «1»local.nothing»`), "", "will_fail " + q, ""},
		{"an argument that is none", queue(`name = "a"«»; delay = 1»`), "", "cannot_tell " + q, ""},
		{"a broken file", queue(`name = "a"«» "b"»`), "", "cannot_tell terraform.state", "main.tf:2"},

		// Providers.
		{"an alias's region", `provider "aws" { region = "us-east-1" }; provider "aws" { alias = "b"; region = "eu-west-«1»2»" }; ` +
			queue(`provider = aws.b`) + `resource "aws_sqs_queue" "r" {}; resource "aws_iam_user" "u" { provider = aws.b; name = "a" }`, "", "loses " + q, ""},
		{"another account", `provider "aws" { assume_role { role_arn = "arn:aws:iam::«1»2»11111111111:role/a" } }; ` + queue(""), "", "loses " + q, ""},
		{"another profile", `provider "aws" { profile = "«a»b»" }; ` + queue(""), "", "cannot_tell " + q, ""},
		{"another name for the provider", `terraform { required_providers { amazon = { source = "hashicorp/aws" } } }; provider "amazon" { region = "eu-west-«1»2»" }; ` + queue(`provider = amazon`), "", "loses " + q, ""},
		{"another provider's setting", `provider "github" { owner = "«a»b»" }; resource "github_repository" "r" {}`, "", "", "owner of the provider github"},
		{"a default tag", `provider "aws" { default_tags { tags = { a = "«a»b»" } } }; ` + queue(""), "", "", "tags_all"},
		{"another backend", `terraform { backend "s3" { bucket = "b"; key = "«a»b»" } }; ` + queue(""), "", "loses terraform.state", ""},
		{"an update of another provider's", `resource "github_repository" "r" { name = "«a»b»"; pages { cname = "a" } }`, "", "", "not_judged"},
		{"a rename of another provider's", `resource "github_repository" "«r»s»" { name = "a" }`, "", "loses github_repository.r", "moved"},
		{"a module that is not installed", `module "vpc" { source = "a/b/aws"; cidr = "«a»b»" }`, "", "cannot_tell module.vpc", "terraform get"},
		{"that module, allowed", `module "vpc" { source = "a/b/aws"; version = "«1»2».0.0" }`, "--allow module.vpc", "", ""},
		{"that module, renamed", `module "«vpc»net»" { source = "a/b/aws" }`, "", "loses module.vpc", ""},
		{"that module's second provider", `provider "aws" { alias = "b"; region = "eu-west-«1»2»" }; module "vpc" { source = "a/b/aws"; providers = { aws.peer = aws.b } }`, "", "cannot_tell module.vpc", "providers"},
		{"a move out of that module", `module "vpc" { source = "a/b/aws" }«»; moved { from = module.vpc.aws_vpc.a; to = aws_vpc.typo }»`, "", "cannot_tell module.vpc", ""},
		{"a move into that module", `«` + queue("") + `»module "vpc" { source = "a/b/aws" }; moved { from = aws_sqs_queue.q; to = module.vpc.aws_sqs_queue.q }»`, "", "cannot_tell module.vpc." + q, "terraform get"},
		{"beside that module", `module "vpc" { source = "a/b/aws" }; ` + queue(`name = module.vpc.name; delay_seconds = «1»2»`), "", "", ""},
		{"a version that is not at hand", `terraform { required_providers { aws = { version = "~> 4.0" } } }; ` + queue(`name = "«a»b»"`), "--any-version", "loses " + q, ""},

		// What the review needs of resources that the edit does not reach.
		{"a validation record", `resource "aws_acm_certificate" "c" { domain_name = "a.example"; validation_method = "DNS" }; «resource "aws_route53_record" "r" { ` +
			`for_each = {for o in aws_acm_certificate.c.domain_validation_options : o.domain_name => o}; zone_id = "Z"; ttl = 60; ` +
			`name = each.value.resource_record_name; type = each.value.resource_record_type; records = [each.value.resource_record_value] }»»`,
			"", `loses aws_route53_record.r["a.example"]`, "aws_acm_certificate.c"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			wantDiff(t, changed(t, files{"main.tf": hcl(tt.text)}), tt.flags, tt.want, tt.says)
		})
	}
}

func TestDiffOfSeveralFiles(t *testing.T) {
	t.Parallel()
	const q = "aws_sqs_queue.q"
	named := `variable "name" { default = "x" }; ` + queue(`name = var.name`)
	state := func(key string) string { return `terraform { backend "s3" { bucket = "b"; key = "` + key + `" } }; ` }
	for _, tt := range []struct {
		name              string
		content           files
		flags, want, says string
	}{
		{"a module's instance", files{"main.tf": `module "m" { source = "./m"; for_each = toset(["a"«, "b"»»]); name = each.key }`, "m/main.tf": named}, "", `loses module.m["b"].` + q, ""},
		{"a module's inside", files{"a/main.tf": `module "m" { source = "../m" }`, "b/main.tf": named, "m/main.tf": queue(`name = "«a»b»"`)}, "", "loses module.m." + q, `"stack": "a"`},
		{"one of many roots", files{"a/main.tf": queue(`name = "«a»b»"`), "b/main.tf": queue(`name = "«a»b»"`)}, "--stack b", "loses " + q, `"stack": "b"`},
		{"a broken root that is not reached", files{"a/main.tf": queue(`delay_seconds = «1»2»`), "b/main.tf": "{"}, "", "", ""},
		{"a setting that is handed on by a doubtful argument", files{"main.tf": unsetEnv + `resource "terraform_data" "p" { input = lower(«var.env»"b"»); triggers_replace = "«a»b»" }; ` +
			queue(`name_prefix = terraform_data.p.input == "b" ? "«a»b»" : "c"; lifecycle { create_before_destroy = true }`)}, "", "cannot_tell " + q, "var.env"},
		{"a flag in a block, which AWS had chosen", files{"main.tf": `provider "aws" { region = "eu-west-1" }; resource "aws_instance" "a" { ami = "ami-1"; ` +
			`instance_type = "t3.micro"; root_block_device { volume_type = "gp3"«»; encrypted = true» } }`}, "", "cannot_tell aws_instance.a", "encrypted"},
		{"a condition on a value that was made up", files{"main.tf": unsetEnv + queue(`name = «var.env»"a"»; `+
			`lifecycle { ignore_changes = [name]; postcondition { condition = self.name == «var.env»"a"»; error_message = "no" } }`)}, "", "", ""},
		{"a condition on a kept value that another resource gave", files{"main.tf": unsetEnv + `resource "aws_kms_key" "k" {}; ` +
			queue(`kms_master_key_id = «aws_kms_key.k.arn»"a"»; name = «var.env»"a"»; lifecycle { ignore_changes = [kms_master_key_id]; `+
				`postcondition { condition = self.kms_master_key_id == «aws_kms_key.k.arn»"a"»; error_message = "no" } }`)},
			"", "cannot_tell " + q, "var.env"},
		{"a condition on that value alone", files{"main.tf": `resource "aws_kms_key" "k" {}; ` +
			queue(`kms_master_key_id = «aws_kms_key.k.arn»"a"»; lifecycle { ignore_changes = [kms_master_key_id]; `+
				`postcondition { condition = self.kms_master_key_id == «aws_kms_key.k.arn»"a"»; error_message = "no" } }`)},
			"", "", ""},
		{"a template", files{"main.tf": queue(`name = templatefile("${path.module}/n.tpl", {})`), "n.tpl": "«a»b»"}, "", "loses " + q, ""},
		{"a file by its key", files{"main.tf": queue(`for_each = toset(["a"]); name = file("names/${each.key}")`), "names/a": "«a»b»"}, "", "loses " + q + `["a"]`, ""},
		{"a file that a module is given", files{"main.tf": `module "m" { source = "./m" }`, "m/main.tf": queue(`for_each = { a = "n/a"; b = "n/b" }; name = file(each.value)`), "n/a": "«a»b»", "n/b": "c"}, "", "loses module.m." + q + `["a"]`, ""},
		{"a file above the root", files{"a/main.tf": queue(`name = file(abspath("${path.module}/../name"))`), "name": "«a»b»"}, "", "loses " + q, ""},
		{"a text beside a file that is not known", files{"main.tf": `variable "path" {}; ` + queue(`name = file(var.path)`), "README.md": "«a»b»"}, "", "", ""},
		{"a default in place of null", files{"main.tf": unsetEnv + `module "m" { source = "./m"; name = var.env }`, "m/main.tf": `variable "name" { nullable = false; default = "«a»b»" }; ` + queue(`name = var.name`)}, "", "cannot_tell module.m." + q, ""},
		{"a root that its example calls", files{"a/main.tf": named, "a/terraform.tfvars": `name = "«a»b»"`, "a/example/main.tf": `module "m" { source = "./.." }`}, "", "loses " + q, ""},
		{"a backend's file", files{"main.tf": `terraform { backend "s3" {} }; ` + named, "prod.tfbackend": `key = "«a»b»"`}, "", "loses terraform.state", ""},
		{"another setting in that", files{"main.tf": `terraform { backend "s3" {} }; ` + named, "prod.tfbackend": `key = "a"«»; encrypt = true»`}, "", "", ""},
		{"an automatic tfvars", files{"main.tf": named, "terraform.tfvars": `name = "«a»b»"`}, "", "loses " + q, ""},
		{"another tfvars", files{"main.tf": named, "prod.tfvars": `name = "«a»b»"`}, "", "cannot_tell " + q, "--var-file prod.tfvars"},
		{"that tfvars, given", files{"main.tf": named, "prod.tfvars": `name = "«a»b»"`}, "--var-file prod.tfvars", "loses " + q, ""},
		{"that tfvars, over an automatic one", files{"main.tf": named, "terraform.tfvars": `name = "c"`, "prod.tfvars": `name = "«a»b»"`}, "", "cannot_tell " + q, "--var-file prod.tfvars"},
		{"that tfvars, under a flag", files{"main.tf": named, "prod.tfvars": `name = "«a»b»"`}, "--var name=c", "", ""},
		{"that tfvars, beside a backend", files{"main.tf": named, "prod/backend.tf": state("k"), "prod/prod.tfvars": `name = "«a»b»"`}, "", "cannot_tell " + q, ""},
		{"Terragrunt's local", files{"main.tf": named, "terragrunt.hcl": `locals { n = "«a»b»" }; inputs = { name = local.n }`}, "", "cannot_tell " + q, ""},
		{"Terragrunt's input from above", files{"a/main.tf": named, "a/terragrunt.hcl": `include { path = find_in_parent_folders("root.hcl") }`, "root.hcl": `inputs = { name = "«a»b»" }`}, "", "cannot_tell " + q, ""},
		{"Terragrunt's comment", files{"main.tf": named, "terragrunt.hcl": `locals { n = "a"«» # a comment» }; inputs = { name = local.n }`}, "", "", ""},
		{"Terragrunt's input", files{"main.tf": queue(`name = var.name`), "terragrunt.hcl": `inputs = { name = "«a»b»" }`}, "", "cannot_tell " + q, ""},
		{"a line that allows it", files{"main.tf": queue(`name = "«a»b»"`), "steady.allow": "«»" + q + " # it is empty»"}, "", "", "it is empty"},
		{"a line that is old", files{"main.tf": queue(`name = "«a»b»"`), "steady.allow": q + " # it is empty"}, "", "loses " + q, ""},
		{"another root's output", files{
			"a/main.tf": state("k") + `output "name" { value = "«a»b»" }`,
			"b/main.tf": state("l") + remoteRead + queue(`name = data.terraform_remote_state.x.outputs.name`),
		}, "", "loses " + q, ""},
		{"another root's replacement", files{
			"a/main.tf": state("k") + `resource "aws_iam_policy" "p" { name = "«a»b»"; policy = "{}" }; output "name" { value = aws_iam_policy.p.policy_id }`,
			"b/main.tf": state("l") + remoteRead + queue(`name = data.terraform_remote_state.x.outputs.name`),
		}, "", "cannot_tell " + q, ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			for name, text := range tt.content {
				tt.content[name] = hcl(text)
			}
			wantDiff(t, changed(t, tt.content), tt.flags, tt.want, tt.says)
		})
	}
}

func TestDiffTakesTheWorkspaceFromTheEnvironment(t *testing.T) {
	t.Parallel()
	dir := changed(t, files{"main.tf": hcl(queue(`name = terraform.workspace == "prod" ? "«a»b»" : "c"`))})
	for workspace, status := range map[string]int{"": 2, "prod": 1, "test": 0} {
		cmd := diffCommand(t, dir)
		cmd.Env = append(cmd.Env, "TF_WORKSPACE="+workspace)
		expect(t, cmd, status)
	}
}

func TestDiffOfARootThatMovesOrGoes(t *testing.T) {
	t.Parallel()
	dir := edited(t, files{"a/main.tf": hcl(`terraform { backend "s3" { bucket = "b"; key = "k" } }; ` + queue("")), "c/main.tf": ""}, nil)
	shell(t, dir, "mv a b")
	wantDiff(t, dir, "", "")
	shell(t, dir, "rm -r b")
	wantDiff(t, dir, "", "loses terraform.state")
}

func TestDiffRunsNothingOfTheRepositoryAndPrintsNoSecret(t *testing.T) {
	t.Parallel()
	ran := filepath.Join(t.TempDir(), "ran")
	dir := changed(t, files{
		"main.tf": hcl(`variable "key" { sensitive = true }; data "external" "x" { program = ["touch", "` + ran + `"] }; ` +
			queue(`name = "${var.key}«a»b»"; tags = data.external.x.result; provisioner "local-exec" { command = "touch `+ran+`" }`) +
			`resource "github_actions_variable" "v" { text = "«hunter-two»hunter-three»" }`),
		"bin/terraform": "#!/bin/sh\ntouch " + ran, "bin/git": "#!/bin/sh\ntouch " + ran, "terraform.tfstate": "not a state",
	})
	shell(t, dir, "chmod +x bin/*")
	cmd := diffCommand(t, dir, "--var", "key=hunter-one")
	cmd.Env = append(cmd.Env, strings.Replace(cmd.Env[len(cmd.Env)-1], "=", "="+dir+"/bin:bin:", 1))
	if out := expect(t, cmd, 1, "aws_sqs_queue.q", "text changes"); strings.Contains(out, "hunter") {
		t.Error("a secret is printed")
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("a program of the repository's has run")
	}
}

func TestDiffHasTerraformInstallTheLockedProvider(t *testing.T) {
	t.Parallel()
	random := toolchain.Require(t).Providers()[2]
	mirror, _, _ := strings.Cut(random.Program, "/registry.terraform.io/")
	lock := func(version string) files {
		return files{".terraform.lock.hcl": hcl(`provider "registry.terraform.io/hashicorp/random" { version = "` + version + `" }`)}
	}
	dir, home := edited(t, files{"main.tf": password("8")}, files{"main.tf": password("9")}), t.TempDir()
	put(t, home, files{"rc": hcl(`provider_installation { filesystem_mirror { path = "` + mirror + `" } }`)})
	run := func(status int, text string, flags ...string) {
		t.Helper()
		cmd := diffCommand(t, dir, flags...)
		cmd.Env = append(cmd.Env, "STEADY_TOOLS="+home, "TF_CLI_CONFIG_FILE="+home+"/rc",
			"PATH="+filepath.Dir(toolchain.RequirePair(t, toolchain.Newest()).Engine())+":"+os.Getenv("PATH"))
		expect(t, cmd, status, text)
	}
	put(t, dir, lock("3.0.0"))
	run(2, "--any-version")
	put(t, dir, lock(random.Version))
	run(1, "random_password.db")
	put(t, dir, lock("3.0.0"))
	run(1, "random_password.db", "--any-version")
}

func TestDiffOfAnAppWithTwoStacks(t *testing.T) {
	t.Parallel()
	stacks := func(name string) files {
		return app(t, files{
			"one": `{"resource": {"aws_sqs_queue": {"q": {"name": "${file(\"../../../name\")}"}}}}`,
			name:  `{"resource": {"aws_sqs_queue": {"q": {}}}}`,
		})
	}
	old, next := stacks("two"), stacks("three")
	old["name"], next["name"] = "a", "b"
	wantDiff(t, edited(t, old, next), "", "loses aws_sqs_queue.q; loses terraform.state")
}
