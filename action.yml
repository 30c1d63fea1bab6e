name: Agent Hook Probe
description: Prove that a coding agent's hooks work, and fail the job on the day an update changes them.
branding:
  icon: anchor
  color: green

inputs:
  operation:
    description: "`probe` a runtime, `diff` two snapshots, `check` the project's hooks, or `test` its *.probe.toml files."
    default: probe
  provider:
    description: The runtime to probe.
    default: codex
  surface:
    description: "`exec` (the same as `headless`), `tui`, or Codex's `app-server`."
    default: exec
  scenario:
    description: Scenario ids, or `all`. By default the baseline's, or else `lifecycle`.
  runtime_version:
    description: Fetch this npm version, or `latest`. Without it nothing is installed, and the CLI must be on PATH.
  live:
    description: Use the runner's signed-in account and a real model for one turn.
    default: "false"
  model:
    description: The model name to give the runtime.
  timeout:
    description: Seconds per launch.
    default: "180"
  baseline:
    description: The snapshot to compare with.
  current:
    description: For `diff`, the newer snapshot.
  fail_on:
    description: With a baseline, `any` (the default for `probe`), `change` (the default for `diff`) or `regression`.
  save_snapshot:
    description: Where to save the result as a snapshot.
  overwrite_snapshot:
    description: Let `save_snapshot` replace a file.
    default: "false"
  path:
    description: For `check`, the project; for `test`, files or directories, one to a line. By default the working directory.
  runtime:
    description: For `check` and `test`, runtimes as NAME or NAME@VERSION. A version is fetched.
  unconfined:
    description: For `check` and `test`, do without confinement.
    default: "false"
  strict:
    description: For `check` and `test`, let a warning fail the step.
    default: "false"
  ignore:
    description: For `check` and `test`, the causes whose warnings are dropped.
  junit:
    description: Where to write JUnit XML.
  json:
    description: Log JSON instead of text.
    default: "false"
  binary:
    description: An agent-hook-probe executable to use, instead of the release that matches this action's ref.

outputs:
  status:
    description: PASS, FAIL or ERROR; with a baseline UNCHANGED, IMPROVED, DRIFT or REGRESSION, or FAIL if known failures fail the step.
    value: ${{ steps.run.outputs.status }}
  provider:
    description: The runtime.
    value: ${{ steps.run.outputs.provider }}
  mode:
    description: The surface.
    value: ${{ steps.run.outputs.mode }}
  runtime_version:
    description: The current runtime's version.
    value: ${{ steps.run.outputs.runtime_version }}
  changes:
    description: How many regressions, drifts and improvements there are.
    value: ${{ steps.run.outputs.changes }}

runs:
  using: composite
  steps:
    - id: run
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/run.sh"
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        INPUT_OPERATION: ${{ inputs.operation }}
        INPUT_PROVIDER: ${{ inputs.provider }}
        INPUT_SURFACE: ${{ inputs.surface }}
        INPUT_SCENARIO: ${{ inputs.scenario }}
        INPUT_RUNTIME_VERSION: ${{ inputs.runtime_version }}
        INPUT_LIVE: ${{ inputs.live }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_CURRENT: ${{ inputs.current }}
        INPUT_FAIL_ON: ${{ inputs.fail_on }}
        INPUT_SAVE_SNAPSHOT: ${{ inputs.save_snapshot }}
        INPUT_OVERWRITE_SNAPSHOT: ${{ inputs.overwrite_snapshot }}
        INPUT_JUNIT: ${{ inputs.junit }}
        INPUT_JSON: ${{ inputs.json }}
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_RUNTIME: ${{ inputs.runtime }}
        INPUT_UNCONFINED: ${{ inputs.unconfined }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_IGNORE: ${{ inputs.ignore }}
