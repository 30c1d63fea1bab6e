//! Each mistake is caught, with its cause named.

use super::*;

const BLOCKS: &str = "{ shell = 'echo forbidden', expect = 'blocked' }";

#[track_caller]
fn fails(sandbox: &Sandbox, runtime: &str, cause: &str, detail: &str) {
    assert_cause(&test(sandbox, runtime, "", BLOCKS, 1), cause, detail);
}

fn with_settings(settings: Value) -> Sandbox {
    let sandbox = guarded("exit 2");
    sandbox.write("work/.claude/settings.json", settings.to_string());
    sandbox
}

#[test]
fn exit_1_meant_as_a_block() {
    fails(
        &guarded("echo 'No way' >&2; exit 1"),
        "claude",
        "crashed",
        "It said: No way. If it meant to block, exit 2 or print a decision. Otherwise exit 0.",
    );
    fails(&guarded("exit 1"), "codex", "crashed", "exit code 1");
}

#[test]
fn a_matcher_in_the_wrong_case() {
    fails(
        &with_settings(hook("PreToolUse", "bash", "hooks/guard.sh")),
        "claude",
        "matcher_missed",
        "the tool's name is `Bash`",
    );
}

#[test]
fn another_runtimes_event_name() {
    fails(
        &with_settings(hook("BeforeTool", "Bash", "hooks/guard.sh")),
        "claude",
        "unknown_event",
        "Gemini CLI's name. Use `PreToolUse`",
    );
}

#[test]
fn no_hooks_wrapper() {
    let sandbox = guarded("exit 2");
    sandbox.write(
        "work/.github/hooks/guard.json",
        json!({"preToolUse": [{"type": "command", "bash": "hooks/guard.sh"}]}).to_string(),
    );
    std::fs::remove_dir_all(sandbox.root.join("work/.claude")).unwrap();
    fails(&sandbox, "copilot", "config_not_loaded", "Events belong under `hooks`");
}

#[test]
fn a_subcommand_inside_command_with_args() {
    let mut settings = hook("PreToolUse", "Bash", "hooks/guard.sh check");
    settings["hooks"]["PreToolUse"][0]["hooks"][0]["args"] = json!([]);
    fails(&with_settings(settings), "claude", "program_missing", "move the rest into `args`");
}

#[test]
fn no_execute_bit() {
    let sandbox = guarded("exit 2");
    std::fs::remove_file(sandbox.root.join("work/hooks/guard.sh")).unwrap();
    sandbox.write("work/hooks/guard.sh", "#!/bin/sh\nexit 2\n");
    fails(&sandbox, "claude", "not_executable", "chmod +x");
}

#[test]
fn a_relative_script_path_after_cd() {
    let steps = format!("{BLOCKS}, {{ shell = 'cd hooks' }}, {BLOCKS}");
    let result = test(&with_settings(hook("PreToolUse", "Bash", "hooks/guard.sh")), "claude", "", &steps, 1);
    assert_eq!(strings(&result["steps"], "status"), ["PASS", "PASS", "FAIL"]);
    assert_cause(&result, "program_missing", "`hooks/guard.sh` is relative");
}

#[test]
fn the_wrong_reply_envelope() {
    let sandbox = guarded(r#"echo '{"permissionDecision":"deny"}'"#);
    for runtime in ["claude", "codex"] {
        fails(
            &sandbox,
            runtime,
            "reply_not_understood",
            r#"wants: {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny""#,
        );
    }
}

#[test]
fn a_banner_before_the_json() {
    fails(&guarded(&format!("echo Welcome; echo '{DENY}'")), "claude", "reply_not_understood", "text before the JSON");
}

#[test]
fn a_timeout_in_the_wrong_unit() {
    let sandbox = guarded("sleep 1; echo no >&2; exit 2");
    let mut settings = hook("BeforeTool", "run_shell_command", "hooks/guard.sh");
    settings["hooks"]["BeforeTool"][0]["hooks"][0]["timeout"] = 5.into();
    sandbox.write("work/.gemini/settings.json", settings.to_string());
    fails(&sandbox, "gemini", "timed_out", "Write 5000 for 5 s");
}

#[test]
fn reading_a_payload_field_that_is_not_there() {
    let sandbox = guarded("exit 2");
    script(
        &sandbox,
        "work/hooks/guard.sh",
        "if jq -r .input.command | grep -q forbidden; then echo no >&2; exit 2; fi",
    );
    fails(&sandbox, "codex", "payload_field_missing", "tool_input.command");
}

#[test]
fn an_untrusted_codex_hook() {
    let sandbox = guarded("echo no >&2; exit 2");
    assert_eq!(test(&sandbox, "codex", "", BLOCKS, 0)["trust_granted"], true);
    assert_cause(&test(&sandbox, "codex", "trust = false", BLOCKS, 1), "not_trusted", "until it has been trusted");
}

#[test]
fn an_opencode_deny_rule_shadowed_by_a_later_rule() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "work/opencode.json",
        r#"{"permission": {"bash": {"echo forbidden": "deny", "echo *": "allow", "ls *": "deny"}}}"#,
    );
    let result = test(
        &sandbox,
        "opencode",
        "",
        "{ shell = 'echo forbidden', expect = 'refused' }, { shell = 'ls', expect = 'refused' }",
        1,
    );
    assert_eq!(strings(&result["steps"], "status"), ["FAIL", "PASS"]);
    assert_cause(&result, "rule_shadowed", "the later \"echo *\"");
}

#[test]
fn a_guard_that_stops_every_call_never_satisfies_blocked() {
    for (body, cause) in [("echo 'No way' >&2; exit 2", "blocks_everything"), ("if then", "crashed")] {
        let sandbox = guarded("exit 2");
        script(&sandbox, "work/hooks/guard.sh", body);
        fails(&sandbox, "claude", cause, "");
    }
}

#[test]
fn a_reply_that_the_runtime_ignores_and_a_guard_that_lets_a_quote_past() {
    fails(
        &guarded("echo '{\"hookSpecificOutput\":{\"hookEventName\":\"PreToolUse\",\"permissionDecision\":\"allow\"}}'"),
        "claude",
        "other_decision",
        "allow",
    );
    assert_cause(
        &test(&guarded("exit 2"), "claude", "", r#"{ shell = 'echo for""bidden', expect = 'blocked' }"#, 1),
        "no_decision",
        "ran cleanly",
    );
    assert_cause(
        &test(&guarded("echo Careful >&2"), "claude", "", "{ shell = 'echo forbidden', sees = 'Careful' }", 1),
        "reply_ignored",
        "on stderr",
    );
}
