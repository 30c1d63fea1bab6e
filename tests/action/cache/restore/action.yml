name: A stand-in for actions/cache/restore
description: It puts the builds that the test names into the folder.
inputs:
  path:
    description: The folder.
  key:
    description: Not used.
  restore-keys:
    description: Not used.
runs:
  using: composite
  steps:
    - shell: bash
      run: mkdir -p "$FOLDER/claude" && for version in $VERSIONS; do cp -a "$BUILDS/$version" "$FOLDER/claude/"; done
      env:
        FOLDER: ${{ inputs.path }}
