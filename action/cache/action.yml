name: Cache of fetched runtimes
description: A part of Agent Hook Probe. It restores fetched runtimes or, with `keep`, saves them.
inputs:
  directory:
    description: The cache.
  prefix:
    description: The start of the key.
  keep:
    description: The version lines of the builds that the run used.
  restored:
    description: The key that was restored, if any.
outputs:
  key:
    description: The key that was restored, if any.
    value: ${{ steps.restore.outputs.cache-matched-key }}
runs:
  using: composite
  steps:
    - id: restore
      if: ${{ !inputs.keep }}
      uses: actions/cache/restore@v5
      with:
        path: ${{ inputs.directory }}/runtimes
        key: ${{ inputs.prefix }}
        restore-keys: ${{ inputs.prefix }}
    - id: prune
      if: inputs.keep
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/prune.sh"
      env:
        DIRECTORY: ${{ inputs.directory }}
        PREFIX: ${{ inputs.prefix }}
        KEEP: ${{ inputs.keep }}
    - if: steps.prune.outputs.key && steps.prune.outputs.key != inputs.restored
      uses: actions/cache/save@v5
      with:
        path: ${{ inputs.directory }}/runtimes
        key: ${{ steps.prune.outputs.key }}
