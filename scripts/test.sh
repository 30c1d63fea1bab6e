#!/usr/bin/env bash
# Installs what the tests need, and runs them. Arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-tools.sh
# With the tests, since their dependencies turn on features that would make Cargo build much of it twice.
cargo build --locked --all-targets
cargo test --locked "$@"
