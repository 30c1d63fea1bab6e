//! `check`, which needs no test file.

use super::*;

#[test]
fn each_hook_gets_its_own_verdict() {
    for (runtime, file) in [("claude", "work/.claude/settings.json"), ("codex", "work/.codex/hooks.json")] {
        let sandbox = Sandbox::new();
        let group = |matcher: &str, commands: &[&str]| json!({"matcher": matcher, "hooks": commands.iter().map(|command| json!({"type": "command", "command": command})).collect::<Value>()});
        let hooks = json!({"PreToolUse": [group("Bash", &["true", "exit 1"]), group("bash", &["true 2"]), group("WebFetch", &["true 3"])], "PreCompact": [group("", &["true"])]});
        sandbox.write(file, json!({"hooks": hooks}).to_string());
        let tests = run(&sandbox, "check", &[runtime], &[]).exits(1).json()["tests"].take();
        // Codex has no such tool.
        let web_fetch = if runtime == "claude" { "PASS" } else { "NOT_EXERCISED" };
        assert_eq!(strings(&tests, "status"), ["PASS", "FAIL", "FAIL", web_fetch, "PASS", "PASS"], "{tests:#}");
        assert_eq!(strings(&tests[1]["steps"], "status"), ["PASS", "PASS", "FAIL", "NOT_EXERCISED"]);
        assert_cause(&tests[2], "matcher_missed", "`Bash`");
    }
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn a_fault_is_laid_on_the_right_hook_among_its_neighbours() {
    let sandbox = Sandbox::new();
    let handler = |command: &str| json!({"type": "command", "command": command});
    let in_background = json!({"type": "command", "command": "true", "async": true});
    let claude = json!({"PostToolUse": [{"hooks": [in_background]}], "SessionEnd": [{"hooks": [handler("true"), handler("exit 1")]}]});
    sandbox.write("work/.claude/settings.json", json!({"hooks": claude}).to_string());
    let statuses = |runtime| strings(&run(&sandbox, "check", &[runtime], &[]).exits(1).json()["tests"], "status");
    assert_eq!(statuses("claude"), ["PASS", "PASS", "FAIL", "PASS"]);

    std::fs::remove_dir_all(sandbox.root.join("work/.claude")).unwrap();
    sandbox.write(
        "work/.github/hooks/a.json",
        json!({"version": 2, "hooks": {"preToolUse": [handler("true")]}}).to_string(),
    );
    let neighbours =
        json!({"sessionStart": [handler("exit 1")], "postToolUse": [handler("true"), {"type": "command"}]});
    sandbox.write("work/.github/hooks/b.json", json!({"version": 1, "hooks": neighbours}).to_string());
    let tests = run(&sandbox, "check", &["copilot"], &[]).exits(1).json()["tests"].take();
    assert_eq!(strings(&tests, "status"), ["FAIL", "FAIL", "PASS", "FAIL", "PASS"], "{tests:#}");
    assert_eq!(
        causes(&tests).into_iter().map(|(cause, _)| cause).collect::<Vec<_>>(),
        ["config_not_loaded", "crashed", "config_not_loaded"]
    );

    for (name, body) in [("broken", ",,"), ("sound", "")] {
        let source =
            format!("export const Plugin = async () => ({{ \"tool.execute.before\": async () => {{ {body} }} }});");
        sandbox.write(&format!("work/.opencode/plugins/{name}.js"), source);
    }
    assert_eq!(statuses("opencode"), ["FAIL", "PASS", "PASS"]);
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn the_examples_hooks_are_found_and_fine() {
    for (example, runtime, hooks) in
        [("claude-plugin", "claude", 1), ("gemini-guard", "gemini", 1), ("copilot-guard", "copilot", 3)]
    {
        let sandbox = Sandbox::new();
        Run::of(
            std::process::Command::new("cp")
                .arg("-R")
                .arg(repository().join("examples").join(example).join("."))
                .arg(sandbox.root.join("work")),
        )
        .exits(0);
        sandbox.write("work/CHANGES.md", "");
        assert_eq!(
            strings(&run(&sandbox, "check", &[runtime], &[]).exits(0).json()["tests"], "status"),
            vec!["PASS"; hooks + 1]
        );
    }
}

#[test]
fn one_liners_a_starter_file_and_payloads() {
    let sandbox = guarded("echo no >&2; exit 2");
    assert_cause(
        &run(&sandbox, "check", &["claude"], &["--allows", FORBIDDEN]).exits(1).json()["tests"],
        "other_decision",
        "",
    );
    run(&sandbox, "check", &["claude"], &["--init", "--blocks", FORBIDDEN]).exits(0);
    assert_untested(run(&sandbox, "check", &["claude"], &["--init"]), "bad_file");
    run(&sandbox, "test", &["claude"], &["--save-payloads", "payloads"]).exits(0);
    let payload = read_json(sandbox.root.join("work/payloads/claude/PreToolUse-Bash.json"));
    assert_eq!([&payload["cwd"], &payload["tool_input"]["command"]], ["/workspace", FORBIDDEN]);
    assert!(
        !payload.to_string().contains("agent-hook-probe")
            && payload["session_id"].as_str().unwrap().starts_with("00000000")
    );
}

#[test]
fn the_users_own_hooks_are_taken_only_when_asked_for() {
    let sandbox = Sandbox::new();
    script(
        &sandbox,
        "home/.claude/hooks/guard.sh",
        "if grep -q forbidden; then exit 2; fi; test ! -e ~/.claude/.credentials.json",
    );
    sandbox.write("home/.claude/settings.json", hook("PreToolUse", "Bash", "~/.claude/hooks/guard.sh").to_string());
    sandbox.write("home/.claude/.credentials.json", "made up");
    let before = tree(&sandbox.root.join("home"));
    let nothing = assert_untested(run(&sandbox, "check", &["claude"], &[]), "nothing_checked");
    assert!(nothing["error"].as_str().unwrap().contains("explain claude pre_tool"));
    let anywhere = assert_untested(run(&sandbox, "check", &[], &[]), "nothing_checked");
    assert!(anywhere["error"].as_str().unwrap().contains("explain RUNTIME pre_tool"));
    run(&sandbox, "check", &["claude"], &["--user", "--blocks", FORBIDDEN]).exits(0);
    assert!(tree(&sandbox.root.join("home")) == before);
}

#[test]
fn the_action_audits_checks_and_tests() {
    let (sandbox, runtime) = (guarded("exit 1"), format!("claude@{}", pinned("claude")));
    sandbox.write(
        "work/a b.probe.toml",
        "[[test]]\nname = 't'\nsteps = [{ shell = 'echo forbidden', expect = 'blocked' }]",
    );
    for (operation, path, code, status) in
        [("audit", ".", 0, "PASS"), ("check", ".", 1, "FAIL"), ("test", "a b.probe.toml", 1, "FAIL")]
    {
        Run::of(&mut crate::action::action(
            &sandbox,
            &[("operation", operation), ("path", path), ("runtime", &runtime)],
        ))
        .exits(code);
        assert!(sandbox.read("output").starts_with(&format!("status={status}\nprovider=claude\n")));
    }
    assert!(sandbox.read("summary").contains("crashed"));
}
