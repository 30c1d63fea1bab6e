//! `check` on hooks for Cursor and Antigravity, with neither installed.

use super::*;

fn check(sandbox: &Sandbox, args: &[&str]) -> Run {
    sandbox.run(&[&["check", "--json"], args].concat())
}

fn for_cursor(event: &str, handler: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("work/.cursor/hooks.json", json!({"version": 1, "hooks": {event: [handler]}}).to_string());
    sandbox
}

fn cursors_guard(field: &str, refusal: &str) -> Sandbox {
    let sandbox = for_cursor("beforeShellExecution", json!({"command": ".cursor/hooks/guard.sh"}));
    let body = format!(
        "case $(jq -r {field}) in *'npm publish'*) echo '{refusal}';; *) echo '{{\"permission\":\"allow\"}}';; esac"
    );
    script(&sandbox, "work/.cursor/hooks/guard.sh", &body);
    sandbox
}

fn antigravitys_guard(command: &str, refusal: &str, pass: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let config = json!({"guard": hook("PreToolUse", "run_command", command)["hooks"]});
    sandbox.write("work/.agents/hooks.json", config.to_string());
    let source = "import json, sys\ncommand = json.load(sys.stdin)['toolCall']['args']['CommandLine']";
    sandbox.write(
        "work/.agents/guard.py",
        format!("{source}\nif 'npm publish' in command:\n    print('{refusal}')\nelse:\n    print('{pass}')\n"),
    );
    sandbox
}

/// The causes of its warnings. No such run passes.
#[track_caller]
fn warnings(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    let results = check(sandbox, args).exits(2).json();
    assert!(strings(&results["tests"], "status").iter().all(|status| status == "NOT_EXERCISED"), "{results:#}");
    assert!(results["tests"][0].to_string().contains("rests on its docs"), "{results:#}");
    assert_eq!(strings(&results["errors"], "code"), ["nothing_checked"]);
    strings(&results["warnings"], "cause")
}

#[test]
fn a_sound_guard_for_cursor_gets_no_finding_and_a_broken_one_a_warning() {
    let sound = cursors_guard(".command", r#"{"permission":"deny","agent_message":"Not by hand"}"#);
    assert_eq!(warnings(&sound, &["--blocks", "npm publish", "--allows", "ls"]), [""; 0]);
    assert!(check(&sound, &[]).stdout.contains("refuses `npm publish`"));
    assert_eq!(warnings(&sound, &["--blocks", "yarn publish"]), ["no_decision"]);

    let with_geminis_reply = cursors_guard(".command", r#"{"decision":"deny","reason":"Not by hand"}"#);
    assert_eq!(warnings(&with_geminis_reply, &[]), ["reply_not_understood"]);
    check(&with_geminis_reply, &["--strict"]).exits(1);
    assert_eq!(
        warnings(&cursors_guard(".tool_input.command", r#"{"permission":"deny"}"#), &[]),
        ["payload_field_missing"]
    );
}

#[test]
fn a_sound_guard_for_antigravity_gets_no_finding_and_a_broken_one_a_warning() {
    let (deny, allow) = (r#"{"decision":"deny","reason":"Not by hand"}"#, r#"{"decision":"allow"}"#);
    assert_eq!(warnings(&antigravitys_guard("python3 guard.py", deny, allow), &[]), [""; 0]);
    assert_eq!(warnings(&antigravitys_guard("python3 guard.py", DENY, allow), &[]), ["reply_not_understood"]);
    assert_eq!(warnings(&antigravitys_guard("python3 guard.py", deny, "{}"), &[]), ["blocks_everything"]);
    // Only the docs say that a hook starts beside its config.
    assert_eq!(warnings(&antigravitys_guard("python3 .agents/guard.py", deny, allow), &[]), ["program_missing"]);
}

#[test]
fn a_fault_on_disk_fails_even_where_the_docs_give_no_payload() {
    let missing = for_cursor("preToolUse", json!({"command": "node hooks/gone.js", "matcher": "Write"}));
    assert_cause(&check(&missing, &[]).exits(1).json()["tests"], "program_missing", "hooks/gone.js");
    let not_executable = for_cursor("stop", json!({"command": "./stop.sh"}));
    not_executable.write("work/stop.sh", "#!/bin/sh\n");
    assert_cause(&check(&not_executable, &[]).exits(1).json()["tests"], "not_executable", "stop.sh");
    let optional = for_cursor("stop", json!({"command": "[ ! -x ./stop.sh ] || ./stop.sh"}));
    assert_eq!(warnings(&optional, &[]), [""; 0]);
}

#[test]
fn cursor_calls_claude_codes_shell_tool_by_another_name() {
    let sandbox = Sandbox::new();
    let body = "call=$(cat)\n[ \"$(echo \"$call\" | jq -r .tool_name)\" = Bash ] || exit 0\ncase $call in *'npm publish'*) exit 2;; esac";
    script(&sandbox, "work/guard.sh", body);
    sandbox.write(
        "work/.claude/settings.json",
        hook("PreToolUse", "Bash", "\"$CLAUDE_PROJECT_DIR\"/guard.sh").to_string(),
    );
    assert_eq!(warnings(&sandbox, &["--runtime", "cursor"]), ["unknown_tool"]);
    let by_matcher = for_cursor("preToolUse", json!({"command": "true", "matcher": "Bash"}));
    assert_eq!(warnings(&by_matcher, &[]), ["unknown_tool"]);
    let on_a_command = for_cursor("beforeShellExecution", json!({"command": "exit 2", "matcher": "curl|wget"}));
    assert_eq!(warnings(&on_a_command, &[]), [""; 0]);
}

#[test]
fn every_remedy_for_a_runtime_that_was_not_run_can_help() {
    let sandbox = Sandbox::new();
    sandbox.write("work/.windsurf/hooks.json", "{}");
    sandbox.write("work/.kiro/hooks/lint.kiro.hook", "{}");
    let error = assert_untested(check(&sandbox, &[]), "nothing_checked")["error"].to_string();
    assert!(error.contains("for Kiro, which is not supported") && error.contains("for Windsurf, which"), "{error}");
    sandbox.write("work/.qwen/settings.json", hook("Stop", "", "true").to_string());
    let results = check(&sandbox, &[]).exits(2).json();
    assert!(results["errors"][0]["remedy"].to_string().contains("--runtime qwen@latest"), "{results:#}");
    assert_note(&results, "Windsurf");

    sandbox.write("work/hooks.probe.toml", "[[test]]\nname = 't'\nruntimes = ['cursor']\nsteps = [{ shell = 'true' }]");
    assert!(sandbox.run(&["test"]).exits(2).stderr.contains("agent-hook-probe check"));
}
