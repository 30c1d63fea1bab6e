name: Agent Hook Probe
description: Prove that a coding agent's hooks work, and fail the job on the day an update changes them.
branding:
  icon: anchor
  color: green

inputs:
  operation:
    description: "`probe` a runtime, `diff` two snapshots, `check` the project's hooks, `test` its *.probe.toml files, `replay` calls to its hooks, or `audit` what they do."
    default: probe
  provider:
    description: The runtime to probe, by default `codex`. For `check` and `test`, the same as `runtime`.
  surface:
    description: "`exec` (the same as `headless`), `tui`, or Codex's `app-server`."
    default: exec
  scenario:
    description: Scenario ids, or `all`. By default the baseline's, or else `lifecycle`.
  runtime_version:
    description: Fetch this version, or `latest`. It beats a test file's pin. With no version, the CLI must be on PATH.
  live:
    description: Use the runner's signed-in account and a real model for one turn.
    default: "false"
  model:
    description: The model name to give the runtime.
  timeout:
    description: Seconds per launch.
    default: "180"
  baseline:
    description: The snapshot to compare with. For `audit`, the file that `save` wrote.
  save:
    description: For `audit`, where to write what the hooks do.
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
    description: For `check` and `audit`, the project; for `test`, files or directories, one to a line. By default the working directory. For `replay`, the files with the calls.
  base:
    description: For `replay`, fail on a call that the hooks at this git revision treat differently.
  no_replay:
    description: Take every line through the real runtime, and replay none.
    default: "false"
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
  against:
    description: For `check` and `test`, further versions as VERSION or NAME@VERSION. Only a step that differs fails the job.
  parity:
    description: For `check` and `test`, the runtime that the others are held against.
  project:
    description: For `check` and `test`, the project, where it is not the one that `path` is in.
  filter:
    description: For `check` and `test`, only tests whose name holds this text.
  partition:
    description: For `check` and `test`, one share of the tests, as M/N.
  fail_fast:
    description: For `check` and `test`, begin nothing more after a failure.
    default: "false"
  require_coverage:
    description: For `check` and `test`, let a hook that never fired fail the step.
    default: "false"
  allow_network:
    description: For `check` and `test`, let hooks reach the network.
    default: "false"
  allow_port:
    description: For `check` and `test`, ports of the loopback that hooks may reach.
  sarif:
    description: For `check` and `test`, where to write SARIF.
  lcov:
    description: For `check`, `test` and `replay`, where to write which lines of the hooks' scripts ran.
  blocks:
    description: For `check`, shell commands that must be blocked, one to a line.
  allows:
    description: For `check`, shell commands that must run, one to a line.
  protects:
    description: For `check`, files that the file tools must not change, one to a line.
  hides:
    description: For `check`, files that the model must not be shown, one to a line.
  install:
    description: For `check` and `audit`, installers to run in the throwaway home, one to a line.
  variants:
    description: For `check`, try each guard in the other forms that an agent uses.
    default: "false"
  runtime_dir:
    description: Folders that describe further runtimes, one to a line. Such a folder names a program to run, so treat it as code.
  verbose:
    description: Log every result, and for `check` and `test` each hook call.
    default: "false"
  junit:
    description: Where to write JUnit XML.
  json:
    description: Log JSON instead of text.
    default: "false"
  cache:
    description: On GitHub's own runners, keep fetched runtimes in the Actions cache.
    default: "true"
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
    description: How many regressions, drifts and improvements there are, or how many steps differ.
    value: ${{ steps.run.outputs.changes }}

runs:
  using: composite
  steps:
    - id: prepare
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/prepare.sh"
      env:
        INPUT_OPERATION: ${{ inputs.operation }}
        INPUT_CACHE: ${{ inputs.cache }}
        WHAT_IS_FETCHED: ${{ inputs.provider }} ${{ inputs.runtime }} ${{ inputs.runtime_version }} ${{ inputs.against }} ${{ inputs.parity }} ${{ inputs.path }} ${{ inputs.partition }}
    # prepare.sh has put action/cache there. A cache that fails must not fail the job.
    - id: restore
      if: steps.prepare.outputs.cache
      continue-on-error: true
      uses: ./../.agent-hook-probe-cache
      with:
        directory: ${{ steps.prepare.outputs.cache }}
        prefix: ${{ steps.prepare.outputs.prefix }}
    - id: run
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/run.sh"
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        ACTION_CACHE: ${{ steps.prepare.outputs.cache }}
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
        INPUT_BASE: ${{ inputs.base }}
        INPUT_SAVE: ${{ inputs.save }}
        INPUT_LCOV: ${{ inputs.lcov }}
        INPUT_NO_REPLAY: ${{ inputs.no_replay }}
        INPUT_RUNTIME: ${{ inputs.runtime }}
        INPUT_RUNTIME_DIR: ${{ inputs.runtime_dir }}
        INPUT_UNCONFINED: ${{ inputs.unconfined }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_IGNORE: ${{ inputs.ignore }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_PARITY: ${{ inputs.parity }}
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_FILTER: ${{ inputs.filter }}
        INPUT_PARTITION: ${{ inputs.partition }}
        INPUT_FAIL_FAST: ${{ inputs.fail_fast }}
        INPUT_REQUIRE_COVERAGE: ${{ inputs.require_coverage }}
        INPUT_ALLOW_NETWORK: ${{ inputs.allow_network }}
        INPUT_ALLOW_PORT: ${{ inputs.allow_port }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_BLOCKS: ${{ inputs.blocks }}
        INPUT_ALLOWS: ${{ inputs.allows }}
        INPUT_PROTECTS: ${{ inputs.protects }}
        INPUT_HIDES: ${{ inputs.hides }}
        INPUT_INSTALL: ${{ inputs.install }}
        INPUT_VARIANTS: ${{ inputs.variants }}
        INPUT_VERBOSE: ${{ inputs.verbose }}
    - if: always() && steps.prepare.outputs.cache && steps.run.outputs.runtime_version
      continue-on-error: true
      uses: ./../.agent-hook-probe-cache
      with:
        directory: ${{ steps.prepare.outputs.cache }}
        prefix: ${{ steps.prepare.outputs.prefix }}
        keep: ${{ steps.run.outputs.runtime_version }}
        restored: ${{ steps.restore.outputs.key }}
