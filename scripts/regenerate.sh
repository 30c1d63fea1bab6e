#!/usr/bin/env bash
# Regenerates schemas/, snapshots/ and the generated docs from the pinned runtimes. Name runtimes to redo only their snapshots.
set -euo pipefail
cd "$(dirname "$0")/.."

probe=${PROBE:-target/debug/agent-hook-probe}
[ -n "${PROBE:-}" ] || cargo build --quiet
export AGENT_HOOK_PROBE_CACHE=${AGENT_HOOK_PROBE_CACHE:-$PWD/target/tmp/cache}

for format in report results snapshot test-file; do
  "$probe" schema "$format" >"schemas/$format.schema.json"
done

"$probe" explain --all >docs/checks.md
"$probe" explain --causes >docs/causes.md

for contract in contracts/*/contract.toml; do
  runtime=$(basename "$(dirname "$contract")")
  version=$(sed -n 's/^pinned = "\(.*\)"/\1/p' "$contract")
  if [ -z "$version" ] || { [ $# -gt 0 ] && [[ " $* " != *" $runtime "* ]]; }; then continue; fi
  headless=$(sed -n 's/^headless_mode = "\(.*\)"/\1/p' "$contract")
  for surface in $(grep -m 1 '^surfaces = ' "$contract" | cut -d = -f 2 | tr -d '[],"'); do
    snapshot=snapshots/$runtime-${surface/headless/${headless:-headless}}.json
    # A runtime's bug is a FAIL, which is exit 1 and belongs in the snapshot.
    "$probe" "$runtime" --runtime-version "$version" --surface "$surface" --scenario all \
      --overwrite-snapshot --save-snapshot "$snapshot" || [ $? = 1 ]
  done
done

"$probe" matrix snapshots --markdown docs/compatibility.md
