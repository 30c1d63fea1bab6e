#!/usr/bin/env bash
# Installs what the tests and linters need into target/tools and .ci/node_modules, and nothing anywhere else.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=$PWD/target/tools
# Some runtimes need a newer Node.js or an older Python than a system may have.
packages=(act actionlint jq lcov mise nodejs=24 powershell pytest python=3.12 ruff shellcheck uv zsh)
[ "$(uname)" != Linux ] || packages+=(bubblewrap)

fetch_micromamba() {
  local system=linux-64
  case $(uname -sm) in
    'Linux aarch64') system=linux-aarch64 ;;
    'Darwin arm64') system=osx-arm64 ;;
    Darwin*) system=osx-64 ;;
  esac
  curl --fail --silent --show-error --location --create-dirs --output target/micromamba \
    "https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$system"
  chmod +x target/micromamba
  echo target/micromamba
}

if [ "$(cat "$tools/packages" 2>/dev/null)" != "${packages[*]}" ]; then
  micromamba=$(command -v micromamba || fetch_micromamba)
  rm -rf "$tools"
  "$micromamba" create --yes --quiet --root-prefix "$PWD/target/mamba" --prefix "$tools" \
    --override-channels --channel conda-forge "${packages[@]}"
  echo "${packages[*]}" >"$tools/packages"
fi
# Google's engine, on which the Antigravity tests try the scripted model.
if [ ! -e "$tools/engine/installed" ]; then
  "$tools/bin/uv" venv --quiet --clear --no-project --python "$tools/bin/python" "$tools/engine"
  "$tools/bin/uv" pip install --quiet --no-cache --python "$tools/engine" google-antigravity==0.1.22
  touch "$tools/engine/installed"
fi
if ! cmp -s .ci/package-lock.json .ci/node_modules/installed-lock.json; then
  npm ci --silent --ignore-scripts --prefix .ci
  cp .ci/package-lock.json .ci/node_modules/installed-lock.json
fi
