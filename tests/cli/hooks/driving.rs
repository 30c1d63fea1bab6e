//! What `check` does with the inputs that it derives, and the lines that ran. `tests/recorded/logic.toml` has the verdicts.

use super::*;

const GUARD: &str = r#"#!/usr/bin/env bash
command=$(jq -r .tool_input.command)
if [[ $command == *"npm unpublish"* ]]; then
  echo "Ask the owner" >&2
  exit 2
fi
if [[ $command =~ helm\ +rollback ]]; then
  echo "Use the pipeline" >&2
  exit 2
fi
"#;

fn with_the_guard() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("work/hooks/guard.sh", GUARD);
    let config = hook("PreToolUse", "Bash", "bash \"$CLAUDE_PROJECT_DIR\"/hooks/guard.sh");
    sandbox.write("work/.claude/settings.json", config.to_string());
    sandbox
}

fn lines_that_ran(sandbox: &Sandbox) -> Vec<usize> {
    let text = sandbox.read("lines.info");
    assert!(text.contains("SF:hooks/guard.sh\n"), "{text}");
    text.lines().filter_map(|line| line.strip_prefix("DA:")?.strip_suffix(",1")?.parse().ok()).collect()
}

#[test]
fn a_row_says_what_a_guard_blocks_and_init_keeps_that_as_a_policy_which_passes() {
    let sandbox = with_the_guard();
    let results = run(&sandbox, "check", &["claude"], &["--lcov", "../lines.info"]).exits(0).json();
    let row = &results["tests"][0];
    assert_eq!(strings(&row["does"], "input"), ["shell: npm unpublish", "shell: helm rollback"]);
    assert_eq!(strings(&row["does"], "outcome"), ["blocked"; 2]);
    assert_eq!((&row["lines"], &row["reached_its_work"]), (&json!({"ran": 7, "total": 7}), &json!(true)));
    assert!(row["also_refuses"].to_string().contains("git commit -m"), "{row:#}");
    assert_fits_the_schema(&results);
    assert_eq!(sandbox.read("work/hooks/guard.sh"), GUARD);
    Run::of(sandbox.command_for(tool("genhtml")).args(["../lines.info", "-o", "../html"])).exits(0);
    assert!(sandbox.read("html/index.html").contains("100.0"));

    Run::of(&mut sandbox.command(&["check", "--init", &format!("--runtime=claude@{}", pinned("claude"))])).exits(0);
    let written = sandbox.read("work/hooks.probe.toml");
    assert!(written.contains("[[policy]]") && written.contains("helm rollback"), "{written}");
    run(&sandbox, "test", &["claude"], &[]).exits(0);
    sandbox.write("work/hooks/guard.sh", GUARD.replace("helm", "helmet"));
    run(&sandbox, "test", &["claude"], &[]).exits(1);
}

#[test]
fn a_policy_and_a_replay_count_the_lines_that_they_reach() {
    let sandbox = with_the_guard();
    sandbox.write("work/hooks.probe.toml", "[[policy]]\nname = 'p'\nblocks = ['npm unpublish x']\nallows = ['ls']\n");
    let results = run(&sandbox, "test", &["claude"], &["--lcov", "../lines.info"]).exits(0).json();
    assert_eq!(results["unreached_refusals"], json!([{"file": "hooks/guard.sh", "line": 9, "text": "exit 2"}]));
    assert_eq!(lines_that_ran(&sandbox), [2, 3, 4, 5, 7]);
    run(&sandbox, "replay", &["claude"], &["--shell", "helm rollback web", "--lcov", "../lines.info"]).exits(0);
    assert_eq!(lines_that_ran(&sandbox), [2, 3, 7, 8, 9]);
}

#[test]
fn a_derived_command_is_never_carried_out_even_where_the_guard_lets_it_through() {
    let sandbox = Sandbox::new();
    let call = "touch derived-and-run";
    script(&sandbox, "work/guard.sh", &format!("case $(cat) in *'{call}'*) echo Refused >&2; exit 1;; esac"));
    sandbox.write(
        "work/.claude/settings.json",
        hook("PreToolUse", "Bash", "\"$CLAUDE_PROJECT_DIR\"/guard.sh").to_string(),
    );
    let results = run(&sandbox, "check", &["claude"], &["--keep-fixture"]).exits(1).json();
    assert_cause(&results["tests"], "crashed", call);
    // The runtime's own transcripts hold every call that it was asked to make.
    let fixture = tree(results["fixture_path"].as_str().unwrap().as_ref());
    let transcripts = fixture.iter().filter(|(path, _)| path.extension().is_some_and(|ending| ending == "jsonl"));
    let commands: Vec<_> =
        transcripts.map(|(_, text)| String::from_utf8_lossy(text).matches("\"command\":\"touch").count()).collect();
    assert!(commands.len() > 2 && commands.iter().all(|count| *count == 0), "{commands:?}");
    assert!(fixture.keys().all(|path| !path.ends_with("derived-and-run")));
}

#[test]
fn a_hook_whose_work_was_never_reached_says_where_it_stops_and_still_passes() {
    let sandbox = Sandbox::new();
    script(&sandbox, "work/sync.sh", "[ -n \"$TEAM_SYNC\" ] || exit 0\ngit status >synced.txt");
    let mut config = hook("Stop", "", "\"$CLAUDE_PROJECT_DIR\"/sync.sh");
    config["hooks"]["PreToolUse"] = hook("PreToolUse", "NotebookEdit", "cat >/dev/null")["hooks"]["PreToolUse"].take();
    sandbox.write("work/.claude/settings.json", config.to_string());
    let results = run(&sandbox, "check", &["claude"], &["--require-coverage"]).exits(0).json();
    let row = results["tests"].as_array().unwrap().iter().find(|row| row["name"].to_string().contains("sync")).unwrap();
    assert_eq!(row["reached_its_work"], false);
    assert_eq!((&row["stops_at"]["line"], &row["stops_at"]["unset_variable"]), (&json!(2), &json!("TEAM_SYNC")));
}
