#!/usr/bin/env bash
# Removes the builds that the run did not use, such as yesterday's `latest`, and gives the key for those that stay.
set -euo pipefail
shopt -s nullglob

kept=
for build in "${DIRECTORY:?}"/runtimes/*/*/; do
  version=$(basename "$build")
  if grep -qFw -- "$version" <<<"$KEEP"; then kept+=${version}_; else rm -rf "$build"; fi
done
[ -z "$kept" ] || echo "key=$PREFIX${kept%_}" >>"$GITHUB_OUTPUT"
