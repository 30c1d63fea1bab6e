#!/usr/bin/env bash
# Builds dist/agent-hook-probe-TARGET.tar.gz for this machine, with the checksum file that the Action expects.
set -euo pipefail
cd "$(dirname "$0")/.."

target=$(rustc -vV | sed -n 's/^host: //p')
name=agent-hook-probe
case $target in
  # Linked statically, it runs on any distribution. At a fixed address too, the recorder and the tap start much sooner.
  *-linux-gnu) cargo rustc --release --locked -- -C target-feature=+crt-static -C relocation-model=static ;;
  *-windows-*) cargo build --release --locked && name=$name.exe ;;
  *) cargo build --release --locked ;;
esac

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cp "${CARGO_TARGET_DIR:-target}/release/$name" README.md LICENSE "$stage"
mkdir -p "$stage/completions" dist
for shell in bash zsh fish powershell; do
  "$stage/$name" completions "$shell" >"$stage/completions/agent-hook-probe.$shell"
done
"$stage/$name" man >"$stage/agent-hook-probe.1"

archive=agent-hook-probe-$target.tar.gz
(cd "$stage" && tar -cz -- *) >"dist/$archive"
cd dist
if command -v sha256sum >/dev/null; then sha256sum "$archive"; else shasum -a 256 "$archive"; fi >"$archive.sha256"
