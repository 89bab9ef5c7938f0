#!/bin/sh
# Runs a command once for each engine and provider, and prints a table of the results.
set -u
. "$(dirname "$0")/../internal/sandbox/toolchain/versions.env"

table="| engine | provider $PROVIDER_OLDEST | provider $PROVIDER |
|---|---|---|"
status=0
for engine in "terraform-$TERRAFORM_OLDEST" "terraform-$TERRAFORM" "opentofu-$OPENTOFU"; do
	table="$table
| $engine |"
	for provider in "$PROVIDER_OLDEST" "$PROVIDER"; do
		echo "== $engine, provider $provider"
		# With CI=true a missing tool fails, so a skipped run is never shown as a pass.
		if CI=true STEADY_ENGINE=$engine STEADY_PROVIDER=$provider "$@"; then
			table="$table pass |"
		else
			table="$table FAIL |"
			status=1
		fi
	done
done
printf '\n%s\n' "$table"
exit $status
