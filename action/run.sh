#!/usr/bin/env bash
# Gets an agent-hook-probe executable and hands over to it. The Action's logic is in `agent-hook-probe action`.
set -euo pipefail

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

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# Returns 1 when this ref has no archive for this runner. An archive that cannot be verified is an error.
download() {
  local name url
  [ -n "${ACTION_REPOSITORY:-}" ] && [ -n "${ACTION_REF:-}" ] && name=$(target) || return 1
  url=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF/agent-hook-probe-$name.tar.gz
  curl --fail --silent --location --retry 3 --max-time 300 --output "$work/archive" "$url" || return 1
  curl --fail --silent --location --retry 3 --max-time 60 --output "$work/checksum" "$url.sha256" ||
    fail "The release archive has no checksum."
  [ "$(sha256 <"$work/archive")" = "$(cut -d ' ' -f 1 "$work/checksum")" ] ||
    fail "The release archive does not match its checksum."
  (cd "$work" && tar -xzf archive) || fail "The release archive could not be unpacked."
}

binary=${INPUT_BINARY:-}
if [ -z "$binary" ]; then
  work=$(mktemp -d "$RUNNER_TEMP/agent-hook-probe.XXXXXX")
  binary=$work/agent-hook-probe
  if ! download; then
    echo "No release archive matches this ref and runner; building from source."
    (cd "$GITHUB_ACTION_PATH" && cargo build --release --locked --target-dir "$RUNNER_TEMP/agent-hook-probe-build") ||
      fail "The build from source failed. It needs Rust and a C compiler."
    binary=$RUNNER_TEMP/agent-hook-probe-build/release/agent-hook-probe
  fi
elif [ -f "$binary" ] && [ "$binary" = "${binary##*/}" ]; then
  binary=./$binary
fi
"$binary" --version >/dev/null 2>&1 || fail "The agent-hook-probe executable does not run."
exec "$binary" action
