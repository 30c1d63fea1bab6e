#!/usr/bin/env bash
# Prints each pinned runtime's id, version and surface, a surface to a line. Usage: scripts/surfaces.sh EXECUTABLE [RUNTIME[:SURFACE]...]
set -euo pipefail

PATH=/nonexistent "$1" list --json | jq -r '
  .runtimes[] | select(.pinned) | . as {$id, $pinned} | .surfaces[]
  | select($ARGS.positional == [] or ([$id, "\($id):\(.)"] - $ARGS.positional | length < 2))
  | "\($id) \($pinned) \(.)"' --args "${@:2}"
