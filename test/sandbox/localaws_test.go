package sandbox

import (
	"strings"
	"testing"
)

func TestAKMSKeySettlesOnlyByItsARN(t *testing.T) {
	t.Parallel()
	dir := folder(t, files{"main.tf": `
		resource "aws_instance" "web" {
			for_each = {
				id    = "1234abcd-12ab-34cd-56ef-1234567890ab"
				alias = "alias/disks"
				arn   = "arn:aws:kms:us-east-1:111111111111:key/1234abcd-12ab-34cd-56ef-1234567890ab"
			}
			ami           = "ami-0123456789abcdef0"
			instance_type = "t3.micro"
			root_block_device {
				encrypted  = true
				kms_key_id = each.value
			}
		}
		resource "aws_ebs_volume" "data" {
			availability_zone = "us-east-1a"
			size              = 8
			encrypted         = true
			kms_key_id        = "arn:aws:kms:us-east-1:111111111111:alias/disks"
		}`})
	out := expect(t, command(t, dir, "check"), 1, "It does not settle", `replace aws_instance.web["id"]`,
		`replace aws_instance.web["alias"]`, "replace aws_ebs_volume.data", `-> "alias/disks" (forces replacement)`)
	if _, answer, _ := strings.Cut(out, "It does not"); strings.Contains(answer, `web["arn"]`) || strings.Contains(answer, "moto") {
		t.Error("it blames the key's ARN, or moto")
	}
}

func TestRenamingAnAttachedSecurityGroupFails(t *testing.T) {
	t.Parallel()
	stack := func(name string) string {
		return `resource "aws_security_group" "web" { name = "` + name + `" }
		resource "aws_instance" "web" {
			ami                    = "ami-0123456789abcdef0"
			instance_type          = "t3.micro"
			vpc_security_group_ids = [aws_security_group.web.id]
		}`
	}
	dir := folder(t, files{"old/main.tf": stack("web"), "new/main.tf": stack("site")})
	// Left alone, the provider retries for longer than a check may take, which would be exit 2.
	expect(t, command(t, dir, "check", "--from-dir", "old", "new"), 1,
		"will fail", "DependencyViolation", "it is attached to i-", "would retry this for minutes")
}

func TestAnOutputThatLagsBehindSettlesAndOneThatKeepsChangingDoesNot(t *testing.T) {
	t.Parallel()
	dir := folder(t, files{"lagging/main.tf": `
		resource "aws_security_group" "web" {}
		resource "aws_vpc_security_group_egress_rule" "all" {
			security_group_id = aws_security_group.web.id
			ip_protocol       = "-1"
			cidr_ipv4         = "0.0.0.0/0"
		}
		output "rules" { value = length(aws_security_group.web.egress) }`,
		"changing/main.tf": `output "at" { value = plantimestamp() }`,
	})
	expect(t, command(t, dir, "check", "lagging"), 0, "It settles", "only after a refresh: output.rules")
	expect(t, command(t, dir, "check", "changing"), 1, "It does not settle", "update output.at")
}
