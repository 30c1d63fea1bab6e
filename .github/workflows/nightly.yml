name: Nightly
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: scripts/archive.sh
      - uses: actions/upload-artifact@v4
        with:
          name: tool
          path: dist
  slow-tests:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: cargo test --locked -- --ignored
  probe:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        runtime: [codex, claude, copilot, gemini, opencode]
        surface: [headless, tui, app-server]
        version: [pinned, latest]
        exclude:
          - { runtime: claude, surface: app-server }
          - { runtime: copilot, surface: app-server }
          - { runtime: gemini, surface: app-server }
          - { runtime: opencode, surface: app-server }
          - { runtime: opencode, surface: tui }
    runs-on: ubuntu-latest
    env:
      RUNTIME: ${{ matrix.runtime }}
      SURFACE: ${{ matrix.surface }}
      VERSION: ${{ matrix.version }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: tool
      - id: prepare
        run: |
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          tar -xzf agent-hook-probe-*.tar.gz agent-hook-probe
          pinned=$(sed -n 's/^pinned = "\(.*\)"/\1/p' "contracts/$RUNTIME/contract.toml")
          name=$RUNTIME-$SURFACE
          echo "version=${VERSION/pinned/$pinned}" >>"$GITHUB_OUTPUT"
          echo "baseline=snapshots/${name/codex-headless/codex-exec}.json" >>"$GITHUB_OUTPUT"
      - uses: ./
        with:
          binary: ./agent-hook-probe
          provider: ${{ matrix.runtime }}
          surface: ${{ matrix.surface }}
          runtime_version: ${{ steps.prepare.outputs.version }}
          baseline: ${{ steps.prepare.outputs.baseline }}
          fail_on: change
          save_snapshot: nightly/snapshot.json
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: snapshot-${{ matrix.runtime }}-${{ matrix.surface }}-${{ matrix.version }}
          path: nightly
  merge:
    needs: probe
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: artifacts
      - run: |
          tar -xzf artifacts/tool/*.tar.gz agent-hook-probe
          ./agent-hook-probe matrix artifacts --html matrix/index.html --markdown matrix/compatibility.md
      - uses: actions/upload-artifact@v4
        with:
          name: matrix
          path: matrix
