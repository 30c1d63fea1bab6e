#!/usr/bin/env bash
# Runs the workflow of docs/guide/ci.md, word for word, under act in host mode. Needs act on PATH and `cargo build` done.
# The project's guard works on the pinned Claude Code and fails open on the next release.
set -euo pipefail
cd "$(dirname "$0")/.."

pinned=2.1.138 next=2.1.139
repository=$PWD
binary=$PWD/target/debug/agent-hook-probe
cache=${AGENT_HOOK_PROBE_CACHE:-$PWD/target/tmp/cache}
for version in $pinned $next; do
  [ -d "$cache/runtimes/claude/$version" ] ||
    AGENT_HOOK_PROBE_CACHE=$cache "$binary" claude --runtime-version "$version" >/dev/null || [ $? = 1 ]
done
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

program() {
  mkdir -p "$(dirname "$1")"
  printf '#!/bin/sh\n%s\n' "$2" >"$1"
  chmod +x "$1"
}

mkdir -p action project/{.claude,.github/workflows}
cp -R "$repository"/{action.yml,action} action/
cp -R "$repository/tests/action/cache" cache
# For a local action outside the workspace, act appends the whole path to the workspace's.
mkdir -p "project$work"
cp -R action/action/cache "project$work/.agent-hook-probe-cache"
awk '/^```$/ && inside { exit } inside; /^```yaml$/ { inside = 1 }' "$repository/docs/guide/ci.md" >project/.github/workflows/hooks.yml
actionlint project/.github/workflows/hooks.yml
cp "$repository/tests/action/settings.json" project/.claude/
cp "$repository/tests/action/hooks.toml" project/hooks.probe.toml
program project/bin/guard.sh 'if grep -q deploy-prod; then echo No. >&2; exit 2; fi'

# The release, in a folder that curl reads as it would a server.
server=file://$work/server
release=server/OWNER/agent-hook-probe/releases/download/VERSION
archive=$release/agent-hook-probe-$(uname -m)-unknown-linux-gnu.tar.gz
program "$release/agent-hook-probe" "exec '$binary' \"\$@\""
tar -czf "$archive" -C "$release" agent-hook-probe
sha256sum "$archive" >"$archive.sha256"

program bin/sudo "echo \"\$*\" >>'$work/sudo.log'"
program bin/npm "[ \"\$1\" = view ] && cat '$work/latest'"

# Takes the event, the exit code that act must give, and texts that its log must hold.
expect() {
  local event=$1 wanted=$2 code=0 sign
  shift 2
  env -i HOME="$work/home" PATH="$work/bin:$PATH" ACT_DISABLE_VERSION_CHECK=1 act "$event" --directory project \
    --platform ubuntu-latest=-self-hosted --no-cache-server --action-offline-mode --container-daemon-socket - \
    --local-repository "$server/OWNER/agent-hook-probe@VERSION=$work/action" \
    --local-repository "$server/actions/cache@v5=$work/cache" \
    --env "GITHUB_SERVER_URL=$server" --env RUNNER_ENVIRONMENT=github-hosted \
    --env "BUILDS=$cache/runtimes/claude" --env "VERSIONS=$pinned $next" >log 2>&1 || code=$?
  [ "$code" = "$wanted" ] || { cat log && echo "On $event, act ended with $code." && exit 1; }
  for sign; do
    grep -qF -- "$sign" log || { cat log && echo "On $event, the log lacks $sign" && exit 1; }
  done
}

expect pull_request 0 'status=PASS' "Saved as $pinned: $pinned."
grep -q apparmor_restrict_unprivileged_userns=0 sudo.log
echo $next >latest
expect schedule 1 'file=hooks.probe.toml,line=8' 'changes=1' "Saved as ${pinned}_$next: $pinned $next."
sed -i 's/, "args": \[\]//' project/.claude/settings.json
expect schedule 0 'no step differs' 'changes=0'
echo "The manual's workflow behaved as expected under act."
