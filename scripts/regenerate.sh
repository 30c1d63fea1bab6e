#!/usr/bin/env bash
# Runs the catalogue on the pinned runtimes, and rewrites snapshots/, their recorded evidence, schemas/ and the generated docs.
# Usage: scripts/regenerate.sh [RUNTIME[:SURFACE]...]. A name that fits no runtime, such as `none`, launches nothing.
set -euo pipefail
cd "$(dirname "$0")/.."

probe=${PROBE:-target/debug/agent-hook-probe}
[ -n "${PROBE:-}" ] || cargo build --quiet
export AGENT_HOOK_PROBE_CACHE=${AGENT_HOOK_PROBE_CACHE:-$PWD/target/tmp/cache} PATH=$PWD/target/tools/bin:$PATH

record() {
  local launch
  for launch in "$1"/*/; do
    jq -r --arg title "$(cat "$launch/title")" --arg fixture "$1" --arg cache "$AGENT_HOOK_PROBE_CACHE" \
      --from-file scripts/evidence.jq "$launch/evidence.json"
  done | sort
}

while read -r runtime version surface; do
  # A runtime's bug is a FAIL, which is exit 1 and belongs in the snapshot.
  report=$("$probe" probe "$runtime" --runtime-version "$version" --surface "$surface" --scenario all --json --keep-fixture \
    --overwrite-snapshot --save-snapshot "snapshots/$runtime-$surface.json") || [ $? = 1 ] || { jq .errors <<<"$report" && exit 2; }
  fixture=$(jq -r .fixture_path <<<"$report")
  record "$fixture" >"tests/recorded/catalogues/$runtime-$surface.jsonl"
  rm -rf "$fixture"
done < <(scripts/surfaces.sh "$probe" "$@")

for format in audit audit-baseline replay report results runtime snapshot test-file user-hooks; do
  "$probe" schema "$format" >"schemas/$format.schema.json"
done
"$probe" explain --all >docs/reference/catalogue.md
"$probe" explain --causes >docs/reference/causes.md
"$probe" matrix snapshots --markdown docs/runtimes/compatibility.md

# What `explain RUNTIME` shows is built in, so its data comes first and the runtimes' pages after it.
cargo test --quiet --bin agent-hook-probe what_explain_shows >/dev/null 2>&1 || scripts/accept.sh contracts
cargo test --quiet --test cli each_runtimes_page >/dev/null 2>&1 || scripts/accept.sh docs/runtimes

# The manual's examples name the pinned versions. Until it is rewritten below, the README's table has the earlier ones.
while read -r runtime version _; do
  earlier=$(awk -F ' *[|] *' -v id="\`$runtime\`" '$3 == id { print $6 }' README.md)
  [ -n "$earlier" ] || continue
  for page in README.md docs/guide/*.md; do
    text=$(sed -E "s/($runtime(@| | [(]| --runtime-version ))${earlier//./[.]}([^0-9]|$)/\\1$version\\3/g" "$page")
    printf '%s\n' "$text" >"$page"
  done
done < <(scripts/surfaces.sh "$probe")
readme=$(TABLE=$("$probe" list --markdown) awk '/^\| Runtime \| Id / { print ENVIRON["TABLE"]; old = 1 } !/^\|/ { old = 0 } !old' README.md)
printf '%s\n' "$readme" >README.md
