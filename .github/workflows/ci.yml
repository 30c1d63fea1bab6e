name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: "cargo test --locked --test cli -- codex::the_report diff:: matrix::versions"
      - name: The README's first command
        if: "!cancelled()"
        shell: bash
        run: |
          command=$(sed -n 's/^[$] cargo run/cargo run/p' README.md | head -n 1)
          code=0
          bash -c "$command" >output.txt || code=$?
          cat output.txt
          [ "$code" = 1 ] && grep -q 'crashed: It ended with exit code 1' output.txt
      - name: A sound guard
        if: "!cancelled()"
        shell: bash
        run: cargo run -q -- check examples/portable-guard --runtime claude@latest --blocks 'echo deploy-prod'
      - name: Seatbelt
        if: "!cancelled() && runner.os == 'macOS'"
        run: "cargo test --locked --test cli -- hooks::confinement:: hooks::project:: hooks::services::"
