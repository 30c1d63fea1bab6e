#!/usr/bin/env bash
# Takes over the expected outputs and recordings that the last tests proposed. Read `git diff` afterwards.
# Usage: scripts/accept.sh [FOLDER]. With a folder, the other proposals are dropped.
set -euo pipefail
cd "$(dirname "$0")/.."

proposed=${CARGO_TARGET_DIR:-target}/proposed
[ -d "$proposed/${1:-.}" ] || { echo "No test has proposed a change." >&2 && exit 1; }
mkdir -p "${1:-.}"
cp -R "$proposed/${1:-.}/." "${1:-.}"
rm -r "$proposed"
git status --short
