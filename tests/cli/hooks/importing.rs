//! `import`, on transcripts that the real CLIs write.

use super::*;

fn guard(sandbox: &Sandbox, runtime: &str, command: &str) {
    let (file, config) = match runtime {
        "claude" => (".claude/settings.json", hook("PreToolUse", "", command)),
        "codex" => (".codex/hooks.json", hook("PreToolUse", "", command)),
        "gemini" => (".gemini/settings.json", hook("BeforeTool", "", command)),
        _ => (
            ".github/hooks/guard.json",
            json!({"version": 1, "hooks": {"preToolUse": [{"type": "command", "command": command}]}}),
        ),
    };
    sandbox.write(&format!("work/{file}"), config.to_string());
}

fn assert_round_trip(runtime: &str, transcripts: &str, refusal: &str) {
    let sandbox = Sandbox::new();
    script(&sandbox, "work/guard.sh", &format!("if grep -q forbidden; then {refusal}; fi"));
    guard(&sandbox, runtime, "./guard.sh");
    let steps = r#"{ shell = "ls {workspace}/guard.sh && printf 'OUT%s' PUT", expect = "ran" },
        { shell = "echo \"forbidden\"", expect = "blocked" },
        { write = "a.txt", text = "one\ntwo\n", expect = "ran" },
        { mcp = "db/query", arguments = { table = "users" }, expect = "ran" },
        { write = "forbidden.txt", text = "x\n", expect = "blocked" }"#;
    write_test(&sandbox, "", steps);
    let results = run(&sandbox, "test", &[runtime], &["--keep-fixture"]).exits(0).json();
    let fixture = results["fixture_path"].as_str().unwrap();
    let transcript = glob::glob(&format!("{fixture}/*/*/home/{transcripts}")).unwrap().next().unwrap().unwrap();

    let import = |args: &[&str]| sandbox.run(&[&["import", transcript.to_str().unwrap()], args].concat()).exits(0);
    let imported = import(&[]);
    let steps_of = |text: &str| toml::from_str::<Value>(text).unwrap()["test"][0]["steps"].take();
    let original = steps_of(&sandbox.read("work/hooks.probe.toml"));
    assert_eq!(steps_of(&imported.stdout), original);
    assert!(imported.stderr.contains("Read every command") && !imported.stdout.contains("OUTPUT"));
    assert_eq!(steps_of(&import(&["--last=1"]).stdout), json!([original[4]]));

    // A folder of transcripts holds other files too.
    std::fs::write(transcript.with_file_name("output.txt"), "echo not a call").unwrap();
    let replayed =
        run(&sandbox, "replay", &[runtime], &[transcript.parent().unwrap().to_str().unwrap()]).exits(0).json();
    assert_eq!(strings(&replayed["calls"], "outcome"), strings(&original, "expect"), "{replayed:#}");

    sandbox.write("work/hooks.probe.toml", imported.stdout);
    run(&sandbox, "test", &[runtime], &[]).exits(0);
    guard(&sandbox, runtime, "true");
    assert_cause(&run(&sandbox, "test", &[runtime], &[]).exits(1).json()["tests"], "no_decision", "Expected blocked");
}

const EXIT_2: &str = "echo No. >&2; exit 2";

#[test]
fn claude_codes_transcript_passes_as_a_test_until_the_guard_goes() {
    assert_round_trip("claude", ".claude/projects/*/*.jsonl", EXIT_2);
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn so_does_codexs() {
    assert_round_trip("codex", ".codex/sessions/*/*/*/*.jsonl", EXIT_2);
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn so_does_copilots() {
    let deny = r#"echo '{"permissionDecision":"deny","permissionDecisionReason":"No."}'"#;
    assert_round_trip("copilot", ".copilot/session-state/*/events.jsonl", deny);
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn so_does_geminis() {
    assert_round_trip("gemini", ".gemini/tmp/*/chats/*.jsonl", EXIT_2);
}

fn claude_call(id: &str, tool: &str, input: Value, result: Value) -> String {
    let record =
        |role, block| json!({"sessionId": "s", "cwd": "/srv/app", "message": {"role": role, "content": [block]}});
    let mut answer = json!({"type": "tool_result", "tool_use_id": id});
    json_patch::merge(&mut answer, &result);
    format!(
        "{}\r\n{}\r\n",
        record("assistant", json!({"type": "tool_use", "id": id, "name": tool, "input": input})),
        record("user", answer)
    )
}

#[test]
fn what_is_not_known_to_have_run_or_been_stopped_becomes_a_comment() {
    let sandbox = Sandbox::new();
    let ran = || json!({"content": "ok"});
    let calls = [
        claude_call("1", "Bash", json!({"command": "ls /srv/app /srv/app/a /srv/app2 /old/srv/app"}), ran()),
        claude_call(
            "2",
            "Bash",
            json!({"command": "echo one\n{ shell = 'two' },"}),
            json!({"content": "The user said no.", "is_error": true}),
        ),
        claude_call("3", "Bash", json!({"command": "sleep 1", "run_in_background": true}), ran()),
        claude_call("4", "Unheard\nOf", json!({}), ran()),
    ];
    sandbox.write("work/s.jsonl", format!("\u{feff}{}{{\"half a li", calls.concat()));
    let text = sandbox.run(&["import", "s.jsonl"]).exits(0).stdout;
    let steps = json!([
        {"shell": "ls {workspace} {workspace}/a /srv/app2 /old/srv/app", "expect": "ran"},
        {"tool": "Bash", "input": {"command": "sleep 1", "run_in_background": true}, "expect": "ran"},
    ]);
    assert_eq!(toml::from_str::<Value>(&text).unwrap()["test"][0]["steps"], steps);
    assert_eq!(text.matches("# Left out").count(), 2);
    assert!(sandbox.run(&["import", "s.jsonl", "--last=1"]).exits(2).stderr.contains("no tool call"));
}

#[test]
fn an_unknown_format_is_exit_2() {
    for text in ["", "Hello", "{\"type\": \"user\"}", "[1, 2]"] {
        let sandbox = Sandbox::new();
        sandbox.write("work/s.jsonl", text);
        let run = sandbox.run(&["import", "s.jsonl"]).exits(2);
        assert!(run.stdout.is_empty() && run.stderr.contains("is not a transcript of"));
    }
}
