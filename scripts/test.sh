#!/usr/bin/env bash
# Installs what the tests need, and runs them. Arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-tools.sh
cargo build --locked
cargo test --locked "$@"
