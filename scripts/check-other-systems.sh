#!/usr/bin/env bash
# Type-checks the tool for Windows and macOS. Nothing is linked, so the libraries' C code is not compiled either.
set -euo pipefail
cd "$(dirname "$0")/.."

targets=(x86_64-pc-windows-gnu aarch64-apple-darwin)
rustup --quiet target add "${targets[@]}"
arguments=()
for target in "${targets[@]}"; do
  arguments+=(--target "$target")
  export "CC_${target//-/_}=true" "AR_${target//-/_}=true"
  for library in git2 z; do
    arguments+=(--config "target.$target.$library.rustc-link-lib=[]")
  done
done
cargo clippy --locked "${arguments[@]}" -- -D warnings
