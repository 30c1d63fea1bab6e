#!/usr/bin/env bash
# The launches that take too long for .ci/run. With no arguments it does both jobs, for every runtime.
#
#   scripts/live.sh catalogues [RUNTIME[:SURFACE]...]   holds each whole catalogue to its snapshot
#   scripts/live.sh old-builds [RUNTIME...]             shows that `diff` names each bug in tests/data/known-bugs.tsv
#
# VERSION=latest tries that in place of each pinned version. SAVE_TO names a directory for the new snapshots.
set -euo pipefail
cd "$(dirname "$0")/.."

probe=${PROBE:-target/debug/agent-hook-probe}
[ -n "${PROBE:-}" ] || cargo build --quiet
export AGENT_HOOK_PROBE_CACHE=${AGENT_HOOK_PROBE_CACHE:-$PWD/target/tmp/cache} PATH=$PWD/target/tools/bin:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
failed=0

catalogues() {
  local runtime pinned surface version
  while read -r runtime pinned surface; do
    version=${VERSION:-$pinned}
    SECONDS=0
    if "$probe" probe "$runtime" --runtime-version "$version" --surface "$surface" --scenario all \
      --baseline "snapshots/$runtime-$surface.json" --fail-on change \
      --overwrite-snapshot --save-snapshot "${SAVE_TO:-$work}/$runtime-$surface-$version.json" >"$work/output" 2>&1; then
      echo "same     $runtime $version $surface, in $SECONDS s"
    else
      cat "$work/output"
      echo "CHANGED  $runtime $version $surface"
      failed=1
    fi
  done < <(scripts/surfaces.sh "$probe" "$@")
}

# Old builds are large, so each is removed after its row.
old-builds() {
  local runtime good bad scenario name version code line
  while IFS=$'\t' read -r runtime good bad scenario name _; do
    if [ $# -gt 0 ] && [[ " $* " != *" $runtime "* ]]; then continue; fi
    rm -f "$work"/{good,bad}.json
    for version in good bad; do
      AGENT_HOOK_PROBE_CACHE=$work/cache "$probe" probe "$runtime" --runtime-version "${!version}" --scenario "$scenario" \
        --save-snapshot "$work/$version.json" >/dev/null || true
    done
    rm -rf "$work/cache"
    code=0
    "$probe" diff "$work/good.json" "$work/bad.json" >"$work/diff" || code=$?
    if [ "$code" = 1 ] && line=$(grep -E "^(regressed +$name: PASS -> FAIL|behaviour_changed +$name: )" "$work/diff"); then
      echo "found    $runtime $good -> $bad  $line"
    else
      echo "MISSED   $runtime $good -> $bad  $name"
      failed=1
    fi
  done < <(tail -n +2 tests/data/known-bugs.tsv)
}

case ${1:-both} in
  catalogues | old-builds) "$@" ;;
  both) catalogues "${@:2}" && old-builds "${@:2}" ;;
  *) echo "There is no job called $1." >&2 && exit 2 ;;
esac
exit "$failed"
