name: Nightly
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
env:
  PROBE: ./agent-hook-probe
jobs:
  build:
    runs-on: ubuntu-latest
    outputs:
      surfaces: ${{ steps.registry.outputs.surfaces }}
    steps:
      - uses: actions/checkout@v6
      - run: scripts/archive.sh
      - id: registry
        run: |
          tar -xzf dist/*.tar.gz agent-hook-probe
          surfaces=$(scripts/surfaces.sh "$PROBE" | jq --raw-input 'split(" ") | {runtime: .[0], surface: .[2]}' | jq -sc)
          echo "surfaces=$surfaces" >>"$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v7
        with:
          name: tool
          path: dist
  slow-tests:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/test.sh -- --ignored
  old-builds:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v7
        with:
          name: tool
      - run: |
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          tar -xzf agent-hook-probe-*.tar.gz agent-hook-probe
          scripts/live.sh old-builds
  catalogue:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        target: ${{ fromJSON(needs.build.outputs.surfaces) }}
        version: [pinned, latest]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v7
        with:
          name: tool
      - run: |
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          tar -xzf agent-hook-probe-*.tar.gz agent-hook-probe
          scripts/install-tools.sh
          scripts/live.sh catalogues "$TARGET"
        env:
          TARGET: ${{ matrix.target.runtime }}:${{ matrix.target.surface }}
          VERSION: ${{ matrix.version == 'latest' && 'latest' || '' }}
          SAVE_TO: nightly
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: snapshot-${{ matrix.target.runtime }}-${{ matrix.target.surface }}-${{ matrix.version }}
          path: nightly
  publish:
    needs: catalogue
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: artifacts
      - run: |
          tar -xzf artifacts/tool/*.tar.gz agent-hook-probe
          ./agent-hook-probe matrix artifacts --html matrix/index.html --markdown matrix/compatibility.md
      - uses: actions/upload-pages-artifact@v5
        with:
          path: matrix
      - id: pages
        uses: actions/deploy-pages@v5
