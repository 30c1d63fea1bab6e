# Run by scripts/test-action.sh, under act.
name: Action
on: push
jobs:
  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - id: probe-green
        uses: ./
        with:
          binary: ${{ env.BINARY }}
          runtime_version: 0.141.0
          save_snapshot: ${{ runner.temp }}/good.json
      - id: probe-red
        continue-on-error: true
        uses: ./
        with:
          binary: ${{ env.BINARY }}
          runtime_version: 0.140.0
          baseline: ${{ runner.temp }}/good.json
          save_snapshot: ${{ runner.temp }}/bad.json
      - id: diff-green
        uses: ./
        with:
          binary: ${{ env.BINARY }}
          operation: diff
          baseline: ${{ runner.temp }}/bad.json
          current: ${{ runner.temp }}/good.json
      - id: diff-red
        continue-on-error: true
        uses: ./
        with:
          binary: ${{ env.BINARY }}
          operation: diff
          baseline: ${{ runner.temp }}/good.json
          current: ${{ runner.temp }}/bad.json
      - name: Compare outcomes and outputs
        env:
          SEEN: |
            ${{ steps.probe-green.outcome }} ${{ steps.probe-green.outputs.status }} ${{ steps.probe-green.outputs.runtime_version }}
            ${{ steps.probe-red.outcome }} ${{ steps.probe-red.outputs.status }} ${{ steps.probe-red.outputs.provider }}
            ${{ steps.diff-green.outcome }} ${{ steps.diff-green.outputs.status }} ${{ steps.diff-green.outputs.changes }}
            ${{ steps.diff-red.outcome }} ${{ steps.diff-red.outputs.status }} ${{ steps.diff-red.outputs.mode }}
          WANTED: |
            success PASS codex-cli 0.141.0
            failure REGRESSION codex
            success IMPROVED 8
            failure REGRESSION exec
        run: diff <(echo "$WANTED") <(echo "$SEEN")
