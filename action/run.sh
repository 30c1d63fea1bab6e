#!/usr/bin/env bash
# Gets an agent-hook-probe executable and hands over to it. The Action's logic is in `agent-hook-probe action`.
set -euo pipefail
# shellcheck source=action/digests.sh
. "$GITHUB_ACTION_PATH/action/digests.sh"

fail() {
  echo "::error title=Agent Hook Probe::$1"
  printf 'status=ERROR\nchanges=0\n' >>"$GITHUB_OUTPUT"
  printf '## Agent Hook Probe\n\nERROR: %s\n' "$1" >>"$GITHUB_STEP_SUMMARY"
  exit 2
}

target() {
  case "$RUNNER_OS-$RUNNER_ARCH" in
    Linux-X64) echo x86_64-unknown-linux-gnu ;;
    Linux-ARM64) echo aarch64-unknown-linux-gnu ;;
    macOS-X64) echo x86_64-apple-darwin ;;
    macOS-ARM64) echo aarch64-apple-darwin ;;
    Windows-X64) echo x86_64-pc-windows-msvc ;;
    *) return 1 ;;
  esac
}

# Prints the tag of this source's own version, if that release was built from this very source.
release_of_this_source() {
  local tag released
  tag=v$(sed -n 's/^version = "\(.*\)"$/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
  released=$(curl --fail --silent --location --retry 3 --max-time 60 "$releases/$tag/source.sha256") || return 1
  [ "$released" = "$(cd "$GITHUB_ACTION_PATH" && source_digest)" ] && echo "$tag"
}

# Returns 1 when this tag has no archive for this runner. An archive that cannot be verified is an error.
download() {
  local name url
  name=$(target) || return 1
  url=$releases/$1/agent-hook-probe-$name.tar.gz
  curl --fail --silent --location --retry 3 --max-time 300 --output "$work/archive" "$url" || return 1
  curl --fail --silent --location --retry 3 --max-time 60 --output "$work/checksum" "$url.sha256" ||
    fail "The release archive has no checksum."
  [ "$(sha256 <"$work/archive")" = "$(cut -d ' ' -f 1 "$work/checksum")" ] ||
    fail "The release archive does not match its checksum."
  (cd "$work" && tar -xzf archive) || fail "The release archive could not be unpacked."
}

download_release() {
  local tag
  [ -n "${ACTION_REPOSITORY:-}" ] && [ -n "${ACTION_REF:-}" ] || return 1
  releases=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download
  download "$ACTION_REF" || { tag=$(release_of_this_source) && download "$tag"; }
}

binary=${INPUT_BINARY:-}
if [ -z "$binary" ]; then
  work=$(mktemp -d "$RUNNER_TEMP/agent-hook-probe.XXXXXX")
  binary=$work/agent-hook-probe
  if ! download_release; then
    echo "No release archive matches this ref and runner; building from source."
    (cd "$GITHUB_ACTION_PATH" && cargo build --release --locked --target-dir "$RUNNER_TEMP/agent-hook-probe-build") ||
      fail "The build from source failed. It needs Rust and a C compiler."
    binary=$RUNNER_TEMP/agent-hook-probe-build/release/agent-hook-probe
  fi
elif [ -f "$binary" ] && [ "$binary" = "${binary##*/}" ]; then
  binary=./$binary
fi
"$binary" --version >/dev/null 2>&1 || fail "The agent-hook-probe executable does not run."
[ -z "${ACTION_CACHE:-}" ] || export AGENT_HOOK_PROBE_CACHE=$ACTION_CACHE
exec "$binary" action
