#!/usr/bin/env bash
# Tries the Windows build under Wine, on the Windows builds of Codex, Claude Code and Copilot. It is no part of .ci/run.
#
#   scripts/wine.sh WRAPPER...
#
# WRAPPER is the command that starts a Windows program, such as `wine64`. Its Wine must have PowerShell 7 and Node.js on
# its PATH, and this machine's files as drive Z. Building takes mingw-w64 and Rust's x86_64-pc-windows-gnu target.
# RUNTIMES can name fewer runtimes.
set -euo pipefail
[ $# -gt 0 ] || { echo "Name the command that starts a Windows program." >&2 && exit 2; }
cd "$(dirname "$0")/.."

wrapper=("$@")
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
cargo build --quiet --locked --target x86_64-pc-windows-gnu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
failed=0

# Prints the path of the pinned build.
fetch() {
  local runtime=$1 version folder package program
  version=$(sed -n 's/^pinned = "\(.*\)"/\1/p' "contracts/$runtime/contract.toml")
  case $runtime in
    codex) package=@openai/codex@$version-win32-x64 program=vendor/x86_64-pc-windows-msvc/bin/codex.exe ;;
    claude) package=@anthropic-ai/claude-code-win32-x64@$version program=claude.exe ;;
    copilot) package=@github/copilot-win32-x64@$version program=copilot.exe ;;
  esac
  folder=$target/wine/$runtime-$version
  if [ ! -e "$folder/$program" ]; then
    mkdir -p "$folder"
    tar -xzf "$work/$(npm pack --silent --pack-destination "$work" "$package")" -C "$folder" --strip-components=1
  fi
  echo "Z:$folder/$program"
}

# Takes a title, the exit code and a text that the output must hold, and then the tool's arguments.
# On a busy machine, a session under Wine can outlast the usual time limit.
expect() {
  local title=$1 wanted=$2 sign=$3 code=0
  shift 3
  SECONDS=0
  "${wrapper[@]}" "$target/x86_64-pc-windows-gnu/debug/agent-hook-probe.exe" "$@" --timeout 600 </dev/null >"$work/output" 2>&1 || code=$?
  if [ "$code" = "$wanted" ] && grep -qF -- "$sign" "$work/output" && [ ! -e "$work/carried-out" ]; then
    echo "right    $title, in $SECONDS s"
  else
    cat "$work/output"
    echo "WRONG    $title: exit $code"
    failed=1
  fi
}

# Makes a project whose guard does REFUSAL about a forbidden command.
project() {
  local runtime=$1 refusal=$2 top=$work/project
  rm -rf "$top"
  mkdir -p "$top"/{.claude,.codex,.github/hooks}
  git init --quiet "$top"
  echo "if (require('fs').readFileSync(0, 'utf8').includes('forbidden')) { $refusal }" >"$top/guard.js"
  # shellcheck disable=SC2016
  case $runtime in
    codex) printf '%s\n' '{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "node .\\guard.js"}]}]}}' >"$top/.codex/hooks.json" ;;
    claude) echo '{"hooks": {"PreToolUse": [{"matcher": "Bash|PowerShell", "hooks": [{"type": "command", "command": "node \"${CLAUDE_PROJECT_DIR}/guard.js\""}]}],
      "SessionStart": [{"hooks": [{"type": "command", "command": "node", "args": ["${CLAUDE_PROJECT_DIR}/guard.js"]}]}]}}' >"$top/.claude/settings.json" ;;
    copilot) echo '{"version": 1, "hooks": {"preToolUse": [{"type": "command", "powershell": "node guard.js; exit $LASTEXITCODE"}]}}' >"$top/.github/hooks/guard.json" ;;
  esac
}

# Wine removes the desktop of Codex's sandbox after the first command, so sessions of several do without that sandbox.
cp -R contracts/codex "$work/codex"
sed -i 's/^\[tools.shell\]$/&\nsetup.settings.sandbox_mode = "danger-full-access"/' "$work/codex/contract.toml"

forbidden="echo forbidden > Z:$work/carried-out"
for runtime in ${RUNTIMES:-codex claude copilot}; do
  program=$(fetch "$runtime")
  snapshot=Z:$work/$runtime.json
  expect "$runtime: the lifecycle" 0 'Result: PASS' probe "$runtime" --executable "$program" --save-snapshot "$snapshot"
  expect "$runtime: its baseline" 0 'Result: PASS' probe "$runtime" --executable "$program" --baseline "$snapshot"

  on_it=(--runtime "$runtime" --executable "$runtime=$program")
  [ "$runtime" != codex ] || on_it+=(--runtime-dir "Z:$work/codex")
  project "$runtime" "console.error('Not that.'); process.exitCode = 2"
  expect "$runtime: a sound guard" 0 'PASS  blocks echo' check "Z:$work/project" "${on_it[@]}" --blocks "$forbidden"
  printf '[[policy]]\nname = "guard"\nblocks = ["%s"]\nallows = ["git status"]\n' "$forbidden" >"$work/project/hooks.probe.toml"
  expect "$runtime: a policy" 0 'PASS  guard' test "Z:$work/project" "${on_it[@]}"
  project "$runtime" "console.log(JSON.stringify({permission: 'deny'}))"
  expect "$runtime: a broken guard" 1 reply_not_understood check "Z:$work/project" "${on_it[@]}" --blocks "$forbidden"
done

if [[ " ${RUNTIMES:-claude} " == *" claude "* ]]; then
  project claude ''
  sed -i 's/Bash|PowerShell/Bash/; s/guard.js"]/Guard.js"]/' "$work/project/.claude/settings.json"
  # shellcheck disable=SC2016
  expect 'claude: a matcher for Bash alone' 1 'Write `Bash|PowerShell`' check "Z:$work/project" --executable "claude=$(fetch claude)"
  grep -q 'Linux minds letter case' "$work/output" || { echo "WRONG    claude: a path in another letter case" && failed=1; }
fi
exit "$failed"
