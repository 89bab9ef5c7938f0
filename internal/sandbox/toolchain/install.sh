# Installs the groups of tools that its arguments name into the working directory. Both scripts/tools.sh and
# `steady tools` run this, after versions.env.
set -eu

tools=$PWD

conda_client() {
	command -v micromamba || command -v mamba || command -v conda
}

# install NAME VERSION [FLAG...] puts a conda-forge package into pkgs/NAME-VERSION and sets $prefix.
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

# What the sandbox needs with any engine and AWS provider.
install_common() {
	install terraform-provider-null "$PROVIDER_NULL" --no-deps
	install terraform-provider-random "$PROVIDER_RANDOM" --no-deps
	install terraform-provider-time "$PROVIDER_TIME" --no-deps
	install terraform-provider-tls "$PROVIDER_TLS" --no-deps
	install moto "$MOTO"
	link "$prefix/bin/moto_server"
	# cdktf-cli's node-pty has no build for Node 23 or later.
	install nodejs 22
	node_bin=$prefix/bin
	link "$node_bin/node"
	install_cdktf 0.21.0
	link "$prefix/node_modules/.bin/cdktf"
}

for group; do
	case $group in
	base)
		install terraform "$TERRAFORM"
		link "$prefix/bin/terraform"
		install terraform-provider-aws "$PROVIDER" --no-deps
		install_common
		;;
	chosen)
		install "${STEADY_ENGINE%-*}" "${STEADY_ENGINE##*-}"
		install terraform-provider-aws "$STEADY_PROVIDER" --no-deps
		install_common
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
