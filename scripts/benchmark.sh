#!/usr/bin/env bash
# Alternates the product and its floor, and prints median ratios. docs/design/performance.md has the method.
# Usage: scripts/benchmark.sh EXECUTABLE [lifecycle|catalogue|user-test|one-liners|check|inside|watch|suite|replay|large-project|tap|recorder|memory|scale]...
# Needs Linux, hyperfine 1.17+, and the tools and pinned runtimes as scripts/test.sh leaves them. RUNTIMES and ROUNDS narrow it.
set -euo pipefail
shopt -s inherit_errexit
probe=$(realpath "$1")
shift
cd "$(dirname "$0")/.."
export AGENT_HOOK_PROBE_CACHE=${AGENT_HOOK_PROBE_CACHE:-$PWD/target/tmp/cache} LC_ALL=C
export PATH=$PWD/target/tools/bin:$PATH
read -ra runtimes <<<"${RUNTIMES:-$(scripts/surfaces.sh "$probe" | cut -d ' ' -f 1 | uniq | xargs)}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

pinned() { sed -n 's/^pinned = "\(.*\)"/\1/p' "contracts/$1/contract.toml"; }
median() { jq -s 'sort | .[length / 2 | floor]'; }
ratio() { jq -n "($1) * 100 | round / 100"; }

# A run that does not exit 0 ends the benchmark, so that speed cannot come from a failure.
seconds() {
  local start=$EPOCHREALTIME
  "$@" >"$work/out" 2>&1 || { cat "$work/out" >&2 && exit 2; }
  jq -n "$EPOCHREALTIME - $start"
}

# The bare turn: a copy of the runtime's folder plays the lifecycle with no hooks, and a wrapper times the CLI alone.
floor() {
  local folder=$work/folders/$1
  if [ ! -d "$folder" ]; then
    mkdir -p "$folder/scenarios"
    cp -R "contracts/$1/." "$folder"
    cat >"$folder/scenarios/lifecycle.toml" <<'CASE'
[[case]]
name = "canary"
steps = [{ call = "canary" }]
variants = ["default"]
observe."probe artifact" = { see = "canary" }
CASE
    cat >"$work/bare-$1" <<WRAPPER
#!/usr/bin/env bash
[ "\$1" = --version ] && echo $(pinned "$1") && exit
start=\$EPOCHREALTIME
"$("$probe" cache fetch "$1" "$(pinned "$1")")" "\$@" || exit
echo "\$EPOCHREALTIME - \$start" >"$work/floor"
WRAPPER
    chmod +x "$work/bare-$1"
  fi
  seconds "$probe" probe "$1" --runtime-dir "$folder" --executable "$work/bare-$1" >/dev/null
  jq -n "$(cat "$work/floor")"
}

# Some runtimes fail a lifecycle check, which is exit 1.
gives_a_verdict() { "$@" || [ $? = 1 ]; }

# Alternates the floor and a command. Sets `bare`, `taken` and `turns`, their ratio, each to its median.
against_floor() {
  local runtime=$1 rounds=${ROUNDS:-$2}
  shift 2
  for _ in $(seq "$rounds"); do
    bare=$(floor "$runtime")
    taken=$(seconds "$@")
    echo "[$bare, $taken]"
  done >"$work/rounds"
  bare=$(jq '.[0]' "$work/rounds" | median)
  taken=$(jq '.[1]' "$work/rounds" | median)
  turns=$(jq '.[1] / .[0]' "$work/rounds" | median)
}

lifecycle() {
  for runtime in "${runtimes[@]}"; do
    against_floor "$runtime" 21 gives_a_verdict "$probe" probe "$runtime" --runtime-version "$(pinned "$runtime")"
    echo "lifecycle $runtime: $(ratio "$turns") bare turns of $(ratio "$bare") s"
  done
}

# Held to the committed snapshot, so that speed cannot come from a dropped case.
catalogue_seconds() {
  seconds "$probe" probe "$1" --runtime-version "$(pinned "$1")" --surface "$2" --baseline "snapshots/$1-$2.json" --fail-on change
}

# A catalogue is long enough to be steady and a bare turn is not, so each round has bare turns before it and after it.
catalogue() {
  local headless count tui
  for runtime in "${runtimes[@]}"; do
    headless=$([ "$runtime" = codex ] && echo exec || echo headless)
    rm -f "$work/bare" "$work/taken"
    for _ in $(seq "${ROUNDS:-3}"); do
      for _ in 1 2 3; do floor "$runtime"; done >>"$work/bare"
      catalogue_seconds "$runtime" "$headless" >>"$work/taken"
      for _ in 1 2; do floor "$runtime"; done >>"$work/bare"
    done
    bare=$(median <"$work/bare")
    taken=$(median <"$work/taken")
    count=$(jq '.report | (.checks | length) + (.behaviours | length)' "snapshots/$runtime-$headless.json")
    echo "catalogue $runtime: $(jq -n "$taken / $bare / $count * 1000 | round / 1000") bare turns of $(ratio "$bare") s" \
      "for each of $count results, $(ratio "$taken") s"
    [ -e "snapshots/$runtime-tui.json" ] || continue
    tui=$(for _ in $(seq "${ROUNDS:-3}"); do catalogue_seconds "$runtime" tui; done | median)
    echo "catalogue $runtime, TUI: $(ratio "$tui / $taken") times the headless one, $(ratio "$tui") s"
  done
}

# Alternates two commands, which `--` parts, and prints the median ratio of the second's time to the first's.
compare() {
  local first=()
  while [ "$1" != -- ]; do first+=("$1") && shift; done
  shift
  for _ in $(seq "${ROUNDS:-21}"); do
    echo "[$("${MEASURE:-seconds}" "${first[@]}"), $("${MEASURE:-seconds}" "$@")]"
  done >"$work/rounds"
  echo "$(ratio "$(jq '.[1] / .[0]' "$work/rounds" | median)") times $(ratio "$(jq '.[0]' "$work/rounds" | median)") s"
}

# A project with one hook before each shell command.
project() {
  mkdir -p "$1"/{.claude,.codex}
  jq -n --arg command "$2" '{hooks: {PreToolUse: [{matcher: "Bash", hooks: [{type: "command", command: $command}]}]}}' |
    tee "$1/.claude/settings.json" >"$1/.codex/hooks.json"
}

# The hook is as cheap as one can be, since its cost is not ours.
user-test() {
  project "$work/project" 'cat reply.json'
  mkdir -p "$work/no-hooks"
  echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","additionalContext":"House rules"}}' >"$work/project/reply.json"
  ten_steps ', sees = "House rules"' >"$work/project/hooks.probe.toml"
  ten_steps '' >"$work/no-hooks/hooks.probe.toml"
  for runtime in claude codex; do
    build=--runtime=$runtime@$(pinned "$runtime")
    result=$(compare "$probe" test "$work/no-hooks" "$build" -- "$probe" test "$work/project" "$build")
    echo "ten-step user test $runtime: $result with no hooks"
  done
}

one-liners() {
  local lines=()
  project "$work/guard" 'if grep -q forbidden; then echo No. >&2; exit 2; fi'
  for number in $(seq 10); do lines+=("--blocks=echo forbidden $number" "--allows=echo $number"); done
  for runtime in claude codex; do
    check=("$probe" check "$work/guard" "--runtime=$runtime@$(pinned "$runtime")")
    result=$(compare "${check[@]}" "${lines[0]}" -- "${check[@]}" "${lines[@]}")
    echo "check with 20 lines $runtime: $result with one"
  done
}

# A project whose trivial hooks are dealt out over some events in turn.
spread_hooks() {
  mkdir -p "$1"/{.claude,.codex}
  jq -n --argjson count "$2" '$ARGS.positional as $events | {hooks: (reduce range($count) as $number ({};
    .[$events[$number % ($events | length)]] += [{hooks: [{type: "command", command: "true \($number)"}]}]))}' --args "${@:3}" |
    tee "$1/.claude/settings.json" >"$1/.codex/hooks.json"
}

check() {
  local common=(PreToolUse PostToolUse SessionStart UserPromptSubmit Stop SessionEnd) kind
  spread_hooks "$work/common" 15 "${common[@]}"
  spread_hooks "$work/rarer" 15 "${common[@]}" PreCompact SubagentStart
  for runtime in claude codex; do
    for kind in common rarer; do
      against_floor "$runtime" 21 "$probe" check "$work/$kind" --require-coverage "--runtime=$runtime@$(pinned "$runtime")"
      echo "check of 15 hooks on the $kind events, $runtime: $(ratio "$turns") bare turns of $(ratio "$bare") s"
    done
  done
}

# What tracing and driving cost, on the first ten of the tests' sound hooks. EARLIER is a build that does neither.
inside() {
  local earlier=${EARLIER:?Set EARLIER to a build of commit a503923.} check=(check "$work/ten" "--runtime=claude@$(pinned claude)")
  mkdir -p "$work/ten/.claude"
  python -c 'import json, sys, tomllib; json.dump(list(tomllib.load(sys.stdin.buffer).values())[:10], sys.stdout)' \
    <tests/data/sound-hooks.toml >"$work/ten.json"
  jq -r 'to_entries[] | .key as $number | .value
    | ({sh: "echo No. >&2; exit 2", py: "print(\"No.\", file=sys.stderr); sys.exit(2)"}[.file[-2:]]
      // "console.error(\"No.\"); process.exit(2)") as $refusal
    | .files + {"\($number)-\(.file)": (.text | gsub("@.*@"; $refusal))} | to_entries[] | "\(.key) \(.value | @base64)"' "$work/ten.json" |
    while read -r name text; do base64 --decode <<<"$text" >"$work/ten/$name" && chmod +x "$work/ten/$name"; done
  jq '{hooks: (reduce to_entries[] as {key: $number, value: $hook} ({}; .[$hook.on[0]] += [{matcher: $hook.on[1],
    hooks: [{type: "command", command: "\"$CLAUDE_PROJECT_DIR\"/\($number)-\($hook.file)"}]}]))}' "$work/ten.json" >"$work/ten/.claude/settings.json"
  echo "check of ten ordinary hooks, traced: $(ROUNDS=${ROUNDS:-5} compare "$earlier" "${check[@]}" -- "$probe" "${check[@]}" --no-replay)"
  echo "the same, traced and driven: $(ROUNDS=${ROUNDS:-5} compare "$earlier" "${check[@]}" -- "$probe" "${check[@]}")"
}

# Takes a folder and how many tests of its guard to write.
guard_tests() {
  project "$1" 'sh guard.sh'
  echo 'if grep -q forbidden; then echo No. >&2; exit 2; fi' >"$1/guard.sh"
  for number in $(seq "$2"); do
    printf '[[test]]\nname = "%s"\nsteps = [{ shell = "echo forbidden", expect = "blocked" }, { shell = "true" }]\n' "$number"
  done >"$1/hooks.probe.toml"
}

next_verdict() {
  local line
  while read -r -t 60 line <&3; do
    case $line in 'Result: PASS') return ;; Result:*) return 1 ;; esac
  done
  return 1
}

save_and_wait() {
  echo '# saved' >>"$work/watched/guard.sh"
  next_verdict
}

watch() {
  guard_tests "$work/watched" 1
  for runtime in claude codex; do
    run=("$probe" test "$work/watched" "--runtime=$runtime@$(pinned "$runtime")")
    exec 3< <(exec "${run[@]}" --watch 2>/dev/null)
    next_verdict
    echo "--watch after a save, $runtime: $(compare "${run[@]}" -- save_and_wait) for a plain run"
    kill $!
  done
}

suite() {
  guard_tests "$work/ten" 10
  guard_tests "$work/hundred" 100
  run=("$probe" test "--runtime=claude@$(pinned claude)")
  echo "100 tests: $(ROUNDS=${ROUNDS:-3} compare "${run[@]}" "$work/ten" -- "${run[@]}" "$work/hundred") for 10"
  echo "peak memory, 100 tests: $(peak_megabytes "${run[@]}" "$work/hundred") MB"
}

# The floor of a replay: the same payloads go into the same hook, one after another.
shell_loop() {
  local payload
  while read -r payload; do
    sh -c 'sh "$0"' "$work/replayed/guard.sh" <<<"$payload" || [ $? = 2 ]
  done <"$work/payloads"
}

# Every tenth is one that the guard blocks.
commands() { seq "$1" | sed 's/^/echo /; s/0$/0 forbidden/'; }

replay() {
  local run count
  project "$work/replayed" 'sh guard.sh'
  mkdir -p "$work/replayed/.gemini"
  sed 's/PreToolUse/BeforeTool/; s/Bash/run_shell_command/' "$work/replayed/.codex/hooks.json" >"$work/replayed/.gemini/settings.json"
  git init -q "$work/replayed"
  echo 'if jq -r .tool_input.command | grep -q forbidden; then echo No. >&2; exit 2; fi' >"$work/replayed/guard.sh"
  commands 1000 >"$work/1000.txt"
  "$probe" explain claude PreToolUse --json | jq -c --rawfile commands "$work/1000.txt" \
    '.events[0].payload | .tool_input.command = ($commands | rtrimstr("\n") | split("\n")[])' >"$work/payloads"
  for runtime in claude codex gemini; do
    run=("$probe" replay --project "$work/replayed" "--runtime=$runtime@$(pinned "$runtime")")
    seconds "${run[@]}" --shell=ls --shell='echo forbidden' >/dev/null
    against_floor claude 11 "${run[@]}" --shell=ls
    echo "one warm line, $runtime: $(ratio "$turns") bare turns of Claude Code, of $(ratio "$bare") s"
  done
  run=("$probe" replay --project "$work/replayed" "--runtime=claude@$(pinned claude)")
  echo "1,000 warm lines: $(ROUNDS=${ROUNDS:-3} compare shell_loop -- "${run[@]}" "$work/1000.txt") for a shell loop"
  echo 'if grep -q forbidden; then echo No. >&2; exit 2; fi' >"$work/replayed/guard.sh"
  echo "1,000 warm lines, the quickest hook: $(ROUNDS=${ROUNDS:-5} compare shell_loop -- "${run[@]}" "$work/1000.txt") for a shell loop"
  for count in 10000 100000; do
    commands $count >"$work/$count.txt"
    echo "$count calls: $(seconds peak_megabytes "${run[@]}" --json "$work/$count.txt") s, $(cat "$work/out") MB"
  done
}

# The processor time of a command and of all that it waits for.
cpu_seconds() {
  local TIMEFORMAT='%U + %S'
  { time "$@" >"$work/out" 2>&1; } 2>"$work/cpu" || { cat "$work/out" >&2 && exit 2; }
  jq -n "$(cat "$work/cpu")"
}

large-project() {
  local kind folder way
  for kind in tiny committed ignored untracked; do
    project "$work/$kind" true
    git init -q "$work/$kind"
    [ $kind = tiny ] || for folder in $(seq 500); do
      mkdir -p "$work/$kind/files/$folder"
      seq "${folder}000" "${folder}099" | split --lines 1 - "$work/$kind/files/$folder/"
    done
  done
  echo files/ >"$work/ignored/.gitignore"
  git -C "$work/committed" add .
  git -C "$work/committed" -c user.name=A -c user.email=a@example.invalid -c gc.auto=0 commit -qm Files
  for way in overlay confined-copy unconfined-copy; do
    for kind in committed ignored untracked; do
      result=$(MEASURE=cpu_seconds ROUNDS=${ROUNDS:-5} compare check_with $way "$work/tiny" -- check_with $way "$work/$kind")
      echo "50,000 $kind files, $way: $result of CPU for a tiny project"
    done
  done
}

# Takes a way of making the fixture, and a project. No overlay can stand in for a project that contains TMPDIR.
check_with() {
  local check=("$probe" check "$2" --jobs=2 "--runtime=claude@$(pinned claude)")
  case $1 in
    overlay) "${check[@]}" ;;
    confined-copy) mkdir -p "$2/tmp" && TMPDIR=$2/tmp "${check[@]}" ;;
    unconfined-copy) "${check[@]}" --unconfined ;;
  esac
}

# What the tap adds to a call, under each shell that runtimes use. The hook is one that the shell has to start.
tap() {
  mkdir -p "$work"/tapped/{bin,records}
  ln -s "$probe" "$work/tapped/bin/agent-hook-tap"
  echo -n "$work/project" >"$work/tapped/project-top"
  head -c 2000 /dev/zero | tr '\0' x >"$work/payload"
  wrapped="exec $work/tapped/bin/agent-hook-tap tap-0 \"\$0\" 9<<\\END"$'\n/bin/cat\nEND\n'
  for shell in /bin/sh /bin/bash; do
    for _ in $(seq 9); do
      hyperfine --shell none --runs 100 --input "$work/payload" --output pipe --export-json "$work/times" \
        /bin/true "$shell -c /bin/cat" "$shell -c '$wrapped'" >/dev/null 2>&1
      jq '.results | (.[2].median - .[1].median) / .[0].median' "$work/times"
      rm "$work"/tapped/records/*
    done | median >"$work/ratio"
    echo "tap under $shell: adds $(ratio "$(cat "$work/ratio")") times /bin/true"
  done
}

ten_steps() {
  printf '[[test]]\nname = "ten steps"\nsteps = [\n'
  printf '{ shell = "echo step %s" },\n' 1 2 3 4 5 6 7 8 9
  echo "{ shell = 'echo last'$1 }]"
}

recorder() {
  mkdir -p "$work"/launch/{bin,orders,records}
  ln -s "$probe" "$work/launch/bin/agent-hook-recorder"
  echo '{"replies":[],"watch_env":[]}' >"$work/launch/orders/hook"
  for size in 2000 1000000 10000000; do
    head -c "$size" /dev/zero | tr '\0' x >"$work/payload"
    for _ in 1 2 3 4 5; do
      hyperfine --shell none --runs $((size > 2000 ? 10 : 200)) --input "$work/payload" --export-json "$work/times" \
        /bin/true "$work/launch/bin/agent-hook-recorder hook" >/dev/null 2>&1
      jq '.results[1].median / .results[0].median' "$work/times"
      rm "$work"/launch/records/*
    done | median >"$work/ratio"
    echo "recorder, $size bytes: $(ratio "$(cat "$work/ratio")") times /bin/true"
  done
}

# Of our own process alone: the usual tools would report the runtime's.
peak_megabytes() {
  local peak now
  "$@" >/dev/null 2>&1 &
  while now=$(awk '/^VmHWM/ { print $2 }' "/proc/$!/status" 2>/dev/null) && [ -n "$now" ]; do peak=$now && sleep 0.1; done
  wait $! || [ $? = 1 ]
  ratio "$peak * 1024 / 1e6"
}

memory() {
  for runtime in "${runtimes[@]}"; do
    peak=$(peak_megabytes "$probe" probe "$runtime" --runtime-version "$(pinned "$runtime")" --scenario all)
    echo "peak memory, $runtime --scenario all: $peak MB"
  done
}

scale() {
  local -A cost
  for factor in 1 10; do
    jq --argjson factor "$factor" '.report.checks |= [range($factor) as $copy | .[] | .name += "-\($copy)"]
      | .report.behaviours |= ([range($factor) as $copy | to_entries[] | .key += "-\($copy)"] | from_entries)' \
      snapshots/copilot-headless.json >"$work/$factor.json"
    cost[diff$factor]=$(for _ in $(seq 9); do seconds "$probe" diff "$work/$factor.json" "$work/$factor.json"; done | median)
    cost[matrix$factor]=$(for _ in $(seq 9); do seconds "$probe" matrix "$work/$factor.json"; done | median)
  done
  for command in diff matrix; do
    echo "$command at ten times the input: $(ratio "${cost[${command}10]} / ${cost[${command}1]}") times as long, $(ratio "${cost[${command}10]}") s"
  done
}

[ $# -gt 0 ] || set -- lifecycle user-test one-liners check ${EARLIER:+inside} watch suite replay large-project tap recorder scale memory catalogue
for measure; do
  case $measure in
    lifecycle | catalogue | user-test | one-liners | check | inside | watch | suite | replay | large-project | tap | recorder | memory | scale) "$measure" ;;
    *) echo "There is no measure called $measure." >&2 && exit 2 ;;
  esac
done
