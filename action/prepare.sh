#!/usr/bin/env bash
# Readies one of GitHub's throwaway runners. A machine of the user's own is left as it is, and keeps its own cache.
set -euo pipefail
# shellcheck source=action/digests.sh
. "$GITHUB_ACTION_PATH/action/digests.sh"

[ "${RUNNER_ENVIRONMENT:-}" = github-hosted ] && [ "$INPUT_OPERATION" != diff ] || exit 0

# Where this fails, hooks are still confined, by Landlock.
allow_sandboxes() {
  sudo -n sysctl -qw kernel.apparmor_restrict_unprivileged_userns=0 || true
  case $INPUT_OPERATION in check | test | replay | audit) ;; *) return ;; esac
  command -v bwrap >/dev/null || install_bubblewrap || { sudo -n apt-get update -qq && install_bubblewrap; } ||
    echo "Bubblewrap could not be installed."
}

install_bubblewrap() {
  sudo -n apt-get install -y -qq bubblewrap
}

# A runner fetches every action that action.yml names, even for a step that it skips, and fails the job if it cannot. So
# the steps that need actions/cache are a local action. That must be named by a fixed path from the workspace.
offer_cache() {
  local name
  name=$(sha256 <<<"$WHAT_IS_FETCHED" | cut -c 1-16)
  mkdir -p "$GITHUB_WORKSPACE/../.agent-hook-probe-cache" &&
    cp "$GITHUB_ACTION_PATH"/action/cache/* "$GITHUB_WORKSPACE/../.agent-hook-probe-cache/" || return 0
  {
    echo "cache=$RUNNER_TEMP/agent-hook-probe-cache-$name"
    echo "prefix=agent-hook-probe-$RUNNER_OS-$RUNNER_ARCH-$name-"
  } >>"$GITHUB_OUTPUT"
}

[ "$RUNNER_OS" != Linux ] || allow_sandboxes
[ "$INPUT_CACHE" = false ] || [ -n "${AGENT_HOOK_PROBE_CACHE:-}" ] || offer_cache
