#!/bin/sh
# Generates Go bindings for the AWS provider with `cdktf get`, as a stand-in for the prebuilt module
# github.com/cdktf/cdktf-provider-aws-go/aws/v21, and prints their folder. Needs `make tools`.
#
#   bindings.sh cut     only the types named below: seconds
#   bindings.sh full    every type: about a quarter of an hour and 8 GB of memory
set -eu

kind=${1:?usage: bindings.sh cut|full}
. "$(dirname "$0")/../internal/sandbox/toolchain/versions.env"
provider=$PROVIDER
module=github.com/cdktf/cdktf-provider-aws-go/aws/v21
types='aws_acm_certificate aws_acm_certificate_validation aws_eip aws_iam_user aws_iam_user_ssh_key aws_instance
aws_lb aws_lb_listener aws_lb_target_group aws_lb_target_group_attachment aws_route53_record aws_route53_zone
aws_ssm_parameter aws_subnet aws_vpc'
[ "$kind" = cut ] || types=

tools=$(cd "$(dirname "$0")/.." && pwd)/.tools
out=$tools/bindings/$kind-$provider-$(echo "$types" | cksum | cut -d' ' -f1)
if [ -e "$out/go.mod" ]; then
	echo "$out"
	exit
fi

mkdir -p "$tools/bindings"
work=$(mktemp -d "$tools/bindings/work.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"
export PATH="$tools/bin:$PATH" TF_CLI_CONFIG_FILE="$work/terraformrc" CHECKPOINT_DISABLE=1 DISABLE_VERSION_CHECK=1
export CDKTF_EXPERIMENTAL_PROVIDER_SCHEMA_CACHE_PATH="$work/schemas" NODE_OPTIONS=--max-old-space-size=14000

cat >terraformrc <<END
provider_installation {
  filesystem_mirror { path = "$tools/pkgs/terraform-provider-aws-$provider/plugins" }
}
END
echo 'provider "aws" {}' >main.tf
terraform init >&2
terraform providers schema -json >schema.json

# cdktf reads a provider's schema from its cache if it is there, which is how it gets a smaller one.
mkdir schemas
node - "$provider" "$types" <<'END'
const fs = require("fs"), [version, names] = process.argv.slice(2), keep = names.split(/\s+/);
const address = "registry.terraform.io/hashicorp/aws", all = JSON.parse(fs.readFileSync("schema.json"));
const aws = all.provider_schemas[address];
for (const kind of names ? ["resource_schemas", "data_source_schemas"] : [])
  aws[kind] = Object.fromEntries(Object.entries(aws[kind]).filter(([type]) => keep.includes(type)));
all.provider_versions = { [address]: version };
fs.writeFileSync(`schemas/aws@${version}.json`, JSON.stringify(all));
END

printf 'module standin\n\ngo 1.26.0\n' >go.mod
cat >cdktf.json <<END
{"language": "go", "app": "true", "codeMakerOutput": "generated", "sendCrashReports": "false",
 "terraformProviders": ["hashicorp/aws@$provider"]}
END
cdktf get >&2

cd generated/hashicorp/aws
find . -name '*.go' -exec sed -i.bak "s#\"standin/generated/hashicorp/aws#\"$module#" {} +
find . -name '*.bak' -delete
printf 'module %s\n\ngo 1.26.0\n' "$module" >go.mod
rm -rf "$out"
mv "$PWD" "$out"
echo "$out"
