#!/usr/bin/env bash
# Runs the Action, green and red, under act in host mode: no Docker. Needs act on PATH and `cargo build` done.
set -euo pipefail
cd "$(dirname "$0")/.."

binary=$PWD/target/debug/agent-hook-probe
cache=${AGENT_HOOK_PROBE_CACHE:-$PWD/target/tmp/cache}
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT

# act's home has no npm settings, so the builds are fetched first. The older one fails, with exit 1.
for version in 0.140.0 0.141.0; do
  AGENT_HOOK_PROBE_CACHE=$cache "$binary" codex --runtime-version "$version" >/dev/null || [ $? = 1 ]
done

if ! env -i HOME="$home" PATH="$PATH" ACT_DISABLE_VERSION_CHECK=1 act push --workflows tests/action/workflow.yml \
  --platform ubuntu-latest=-self-hosted --no-cache-server --action-offline-mode --container-daemon-socket - --json \
  --env "BINARY=$binary" --env "AGENT_HOOK_PROBE_CACHE=$cache" >"$home/log" 2>&1; then
  cat "$home/log"
  exit 1
fi
for sign in '"command":"summary"' '| Status | REGRESSION |' '::error title=SessionStart::regressed'; do
  grep -qF -- "$sign" "$home/log" || { cat "$home/log"; echo "The log lacks $sign"; exit 1; }
done
echo "The Action behaved as expected under act."
