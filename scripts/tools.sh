#!/bin/sh
# Installs pinned tools into .tools/, each in a folder of its own, and links the programs into .tools/bin.
#
#   tools.sh [GROUP...]    base (the default), oldest, matrix, lint
#
# Exits with 3, having installed nothing, if a tool is missing and there is no conda client.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
tools=$root/.tools
. "$root/internal/sandbox/toolchain/versions.env"

conda_client() {
	command -v micromamba || command -v mamba || command -v conda
}

# install NAME VERSION [FLAG...] puts a conda-forge package into .tools/pkgs/NAME-VERSION and sets $prefix.
install() {
	name=$1 version=$2
	shift 2
	prefix=$tools/pkgs/$name-$version
	# The mark is written last, so an interrupted install starts again.
	[ -e "$prefix/.installed" ] && return
	client=$(conda_client) || exit 3
	echo "tools: installing $name $version"
	rm -rf "$prefix"
	mkdir -p "$tools/pkgs" "$tools/bin"
	"$client" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
		"$@" "$name=$version" >"$tools/install.log" 2>&1 || fail "$name"
	touch "$prefix/.installed"
}

fail() {
	cat "$tools/install.log" >&2
	echo "tools: could not install $1" >&2
	exit 1
}

link() {
	ln -sf "$1" "$tools/bin/"
}

install_cdktf() {
	prefix=$tools/pkgs/cdktf-cli-$1
	[ -e "$prefix/.installed" ] && return
	echo "tools: installing cdktf-cli $1"
	rm -rf "$prefix"
	mkdir -p "$prefix"
	PATH=$node_bin:$PATH npm install --prefix "$prefix" --no-audit --no-fund "cdktf-cli@$1" \
		>"$tools/install.log" 2>&1 || fail cdktf-cli
	touch "$prefix/.installed"
}

[ $# -gt 0 ] || set -- base
for group; do
	case $group in
	base)
		install terraform "$TERRAFORM"
		link "$prefix/bin/terraform"
		install terraform-provider-aws "$PROVIDER" --no-deps
		install moto 5.1.22
		link "$prefix/bin/moto_server"
		# cdktf-cli's node-pty has no build for Node 23 or later.
		install nodejs 22
		node_bin=$prefix/bin
		link "$node_bin/node"
		install_cdktf 0.21.0
		link "$prefix/node_modules/.bin/cdktf"
		;;
	oldest)
		install terraform "$TERRAFORM_OLDEST"
		install terraform-provider-aws "$PROVIDER_OLDEST" --no-deps
		;;
	matrix)
		install opentofu "$OPENTOFU"
		;;
	lint)
		install golangci-lint 2.12.2
		link "$prefix/bin/golangci-lint"
		;;
	*)
		echo "tools: no group named $group; there are base, oldest, matrix and lint" >&2
		exit 2
		;;
	esac
done
