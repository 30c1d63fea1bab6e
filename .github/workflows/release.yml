name: Release
on:
  push:
    # Not moving tags such as v1.
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - run: scripts/archive.sh
      # With zig, the wheel does not need this image's glibc.
      - run: pipx run --spec 'maturin[patchelf,zig]' maturin build --release --locked --zig --out dist
        if: runner.os == 'Linux'
      - run: pipx run maturin build --release --locked --out dist
        if: runner.os != 'Linux'
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}
          path: dist
  publish:
    needs: build
    # What could be built is published. The Action compiles on a platform that has no archive.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - run: ls dist/*.tar.gz
      # By this, an Action that is pinned to a commit knows that the release is its own.
      - run: |
          # shellcheck source=/dev/null
          . action/digests.sh && source_digest >dist/source.sha256
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
