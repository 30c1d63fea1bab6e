#!/usr/bin/env bash
# Shows that `diff` from a good version to a bad one names each bug in tests/data/known-bugs.tsv.
# It fetches about 6 GB, into AGENT_HOOK_PROBE_CACHE if that is set. Name runtimes to try only their rows.
set -euo pipefail
cd "$(dirname "$0")/.."

probe=${PROBE:-target/debug/agent-hook-probe}
[ -n "${PROBE:-}" ] || cargo build --quiet
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export AGENT_HOOK_PROBE_CACHE=${AGENT_HOOK_PROBE_CACHE:-$work/cache}

missed=0
while IFS=$'\t' read -r runtime good bad scenario name _; do
  if [ $# -gt 0 ] && [[ " $* " != *" $runtime "* ]]; then continue; fi
  rm -f "$work"/*.json
  for version in "$good" "$bad"; do
    "$probe" "$runtime" --runtime-version "$version" --scenario "$scenario" --save-snapshot "$work/$version.json" >/dev/null || true
  done
  code=0
  "$probe" diff "$work/$good.json" "$work/$bad.json" >"$work/diff" || code=$?
  if [ "$code" = 1 ] && line=$(grep -E "^(regressed +$name: PASS -> FAIL|behaviour_changed +$name: )" "$work/diff"); then
    echo "found   $runtime $good -> $bad  $line"
  else
    echo "MISSED  $runtime $good -> $bad  $name"
    missed=1
  fi
done < <(tail -n +2 tests/data/known-bugs.tsv)
exit "$missed"
