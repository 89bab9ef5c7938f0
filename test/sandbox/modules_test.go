package sandbox

import (
	"strings"
	"testing"
)

func TestLocalAndFetchedModulesSettle(t *testing.T) {
	t.Parallel()
	repository := folder(t, files{
		"live/main.tf": `terraform {
			  backend "s3" { bucket = "no-such-bucket" }
			}
			module "site" {
			  source   = "../modules/site"
			  for_each = toset(["a", "b"])
			}`,
		"modules/site/main.tf": `module "label" {
			  source  = "example/label/null"
			  version = "~> 1.0"
			}
			resource "terraform_data" "page" {
			  lifecycle {
			    precondition {
			      condition     = "${path.module} ${file("${path.module}/../motto.txt")} ${module.label.text}" == "../modules/site motto <.terraform/modules/old>"
			      error_message = "a path has changed"
			    }
			  }
			}`,
		"modules/motto.txt": "motto",
		"live/.terraform/modules/modules.json": `{"Modules": [
			{"Key": "old", "Source": "registry.terraform.io/example/label/null", "Version": "1.4.0", "Dir": ".terraform/modules/old"}]}`,
		"live/.terraform/modules/old/label.tftpl": "<${path}>",
		"live/.terraform/modules/old/main.tf": `terraform { required_version = "< 1.0" }
			output "text" { value = templatefile("${path.module}/label.tftpl", { path = path.module }) }`,
	})
	expect(t, command(t, repository, "check", "live"), 2, "--any-version")
	expect(t, command(t, repository, "check", "--any-version", "live"), 0, `module.site["b"].terraform_data.page`, "It settles")
}

func TestAnErrorNamesTheUsersFileAndLineButNotAModulesSecret(t *testing.T) {
	t.Parallel()
	dir := folder(t, files{
		"main.tf":   "only Terraform would read this",
		"main.tofu": `module "m" { source = "./m" }`,
		"m/main.tofu": `terraform {
			  encryption {
			    key_provider "pbkdf2" "a" {}
			  }
			}
			resource "terraform_data" "a" { input = file(nonsensitive(var.pin)) }
			variable "pin" {
			  sensitive = true
			  default   = 73914682
			}`,
	})
	if out := expect(t, command(t, dir, "check"), 1, "m/main.tofu:6:", "ignoring encryption"); strings.Contains(out, "73914682") {
		t.Error("the output shows the pin")
	}
}

func TestAnAppWithHCLOutputAndALocalModuleSettles(t *testing.T) {
	t.Parallel()
	expect(t, command(t, "testdata", "check", "hclapp"), 0, "module.name.terraform_data.name", "terraform_data.reader", "It settles")
}
