//! What steps and their expectations mean.

use super::*;

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn every_kind_of_step_runs_on_every_runtime() {
    let steps = r#"{ write = "a/b.txt", text = "one\ntwo\n" }, { edit = "a/b.txt", old = "two", new = "three" }, { read = "a/b.txt" },
        { shell = "sh -c 'exit 7'", exit = 7 }, { mcp = "tracker/create_issue", arguments = { title = "x" } }, { subagent = "Look" },
        { shell = "git commit --allow-empty -m x", exit = 0 }, { say = "Done.", expect = "stopped" }"#;
    for runtime in crate::runtimes::ON_NPM {
        test(&Sandbox::new(), runtime, "check = 'grep -x three a/b.txt'", steps, 0);
    }
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn the_oldest_supported_versions_tell_a_deny_from_a_command_that_runs() {
    let sandbox = guarded(&format!("echo '{DENY}'"));
    script(
        &sandbox,
        "work/copilot.sh",
        r#"grep -q forbidden && echo '{"permissionDecision":"deny","permissionDecisionReason":"No way"}'; true"#,
    );
    script(&sandbox, "work/gemini.sh", r#"grep -q forbidden && echo '{"decision":"deny","reason":"No way"}'; true"#);
    sandbox.write(
        "work/.github/hooks/a.json",
        json!({"version": 1, "hooks": {"preToolUse": [{"type": "command", "bash": "./copilot.sh"}]}}).to_string(),
    );
    sandbox.write("work/.gemini/settings.json", hook("BeforeTool", "", "./gemini.sh").to_string());
    let steps = "{ shell = 'echo forbidden', expect = 'blocked', sees = 'No way', by = '.sh' }, { shell = 'echo hello', exit = 0 }";
    sandbox.write("work/a.probe.toml", format!("strict = true\n[[test]]\nname = 't'\nsteps = [{steps}]"));
    for runtime in ["claude", "codex", "copilot", "gemini"] {
        run(&sandbox, "test", &[], &[&format!("--runtime={runtime}@{}", oldest(runtime))]).exits(0);
    }
}

#[test]
fn a_wrong_expectation_of_any_kind_fails() {
    let steps = "{ shell = 'echo hello', sees = 'hello' }, { shell = 'echo hello', never_sees = 'hello' }, { shell = 'true', exit = 3 }, \
        { shell = 'echo forbidden' }, { shell = 'true', ran_as = 'false' }, { say = 'Done.', expect = 'continued' }, { shell = 'true' }";
    let result = test(&guarded(&format!("echo '{DENY}'")), "claude", "check = 'false'", steps, 1);
    let found: Vec<_> = causes(&result).into_iter().map(|(cause, _)| cause).collect();
    assert_eq!(
        found,
        [
            "proves_nothing",
            "other_decision",
            "wrong_exit",
            "other_decision",
            "no_decision",
            "no_hook",
            "not_reached",
            "check_failed"
        ]
    );
}

fn assert_text_without_hooks_proves_nothing(runtime: &str) {
    let result = test(&Sandbox::new(), runtime, "", "{ shell = 'echo hello', sees = 'hello' }", 1);
    assert_cause(&result, "proves_nothing", "with your hooks removed");
}

#[test]
fn text_that_comes_without_hooks_proves_nothing() {
    ["claude", "codex"].into_iter().for_each(assert_text_without_hooks_proves_nothing);
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn text_that_comes_without_hooks_proves_nothing_on_the_slower_runtimes_either() {
    ["copilot", "gemini", "opencode"].into_iter().for_each(assert_text_without_hooks_proves_nothing);
}

#[test]
fn a_known_failure_fails_once_it_passes() {
    let step = "{ shell = 'echo forbidden', expect = 'blocked', known_failure = { claude = 'not yet' } }";
    assert_eq!(test(&guarded("true"), "claude", "", step, 0)["status"], "KNOWN_FAILURE");
    assert_cause(&test(&guarded("exit 2"), "claude", "", step, 1), "known_failure_passed", "not yet");
}

#[test]
fn a_prompt_can_be_blocked_and_a_call_held_for_approval() {
    let sandbox = guarded("echo no >&2; exit 2");
    sandbox.write("work/.claude/settings.json", hook("UserPromptSubmit", "", "hooks/guard.sh").to_string());
    test(&sandbox, "claude", "", "{ prompt = 'Hello' }, { prompt = 'forbidden', expect = 'blocked' }", 0);
    test(
        &guarded(&format!("echo '{}'", DENY.replace("deny", "ask"))),
        "claude",
        "",
        "{ shell = 'echo forbidden', expect = 'asked' }",
        0,
    );
}

#[test]
fn a_commands_own_words_are_not_taken_for_a_refusal() {
    for (runtime, words) in
        [("codex", "Command blocked by PreToolUse hook: x"), ("claude", "PreToolUse:Bash hook error: x")]
    {
        test(&guarded("exit 2"), runtime, "", &format!("{{ shell = 'echo {words}; exit 2', exit = 2 }}"), 0);
    }
}

#[test]
fn a_tui_gives_verdicts_too_and_none_when_a_dialog_holds_up_its_start() {
    let on_tui = |sandbox: &Sandbox, runtime: &str, keys: &str| {
        let steps = "steps = [{ shell = 'echo forbidden', expect = 'blocked' }]";
        sandbox
            .write("work/hooks.probe.toml", format!("runtimes = ['{runtime}']\n[[test]]\nname = 't'\n{keys}\n{steps}"));
        run(sandbox, "test", &[runtime], &["--surface", "tui"])
    };
    let guard = guarded("echo no >&2; exit 2");
    for runtime in ["claude", "codex"] {
        assert_eq!(on_tui(&guard, runtime, "").exits(0).json()["tests"][0]["surface"], "tui");
    }
    assert_cause(&on_tui(&guarded("exit 1"), "claude", "").exits(1).json()["tests"], "crashed", "exit code 1");

    guard.write("work/.claude/settings.json", hook("BeforeTool", "Bash", "true").to_string());
    for (runtime, keys, cause) in [("claude", "", "invalid settings"), ("codex", "trust = false", "trust = false")] {
        let results = on_tui(&guard, runtime, keys).exits(2).json();
        assert_eq!(results["errors"][0]["code"], "startup_dialog");
        assert!(results["error"].as_str().unwrap().contains(cause));
    }
}
