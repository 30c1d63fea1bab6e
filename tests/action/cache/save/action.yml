name: A stand-in for actions/cache/save
description: It logs the end of the key and the builds that would be saved.
inputs:
  path:
    description: The folder.
  key:
    description: The key.
runs:
  using: composite
  steps:
    - shell: bash
      run: cd "$FOLDER/claude" && echo "Saved as ${KEY##*-}:" "$(echo *)."
      env:
        FOLDER: ${{ inputs.path }}
        KEY: ${{ inputs.key }}
