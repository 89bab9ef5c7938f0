#!/bin/sh
# Installs pinned tools into .tools/, each in a folder of its own, and links the programs into .tools/bin.
#
#   tools.sh [GROUP...]    base (the default), oldest, matrix, lint
#
# Exits with 3, having installed nothing, if a tool is missing and there is no conda client.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$root/.tools"
cd "$root/.tools"
[ $# -gt 0 ] || set -- base
. "$root/internal/sandbox/toolchain/versions.env"
. "$root/internal/sandbox/toolchain/install.sh"
