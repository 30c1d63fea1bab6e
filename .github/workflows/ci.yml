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
      - name: Seatbelt
        if: runner.os == 'macOS'
        run: "cargo test --locked --test cli -- hooks::confinement:: hooks::project:: hooks::services::"
