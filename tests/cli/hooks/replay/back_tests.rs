//! The `replay` command.

use super::*;

fn git(sandbox: &Sandbox, words: &str) {
    let mut command = sandbox.command_for("git");
    Run::of(command.args(["-c", "user.name=A", "-c", "user.email=a@example.invalid"]).args(words.split(' '))).exits(0);
}

fn as_text(sandbox: &Sandbox, args: &[&str], code: i32) -> String {
    sandbox.run(&[&["replay", &format!("--runtime=claude@{}", pinned("claude"))], args].concat()).exits(code).stdout
}

#[test]
fn equal_calls_are_tried_once_and_grouped_by_what_became_of_them() {
    let sandbox = guarded("echo No way >&2; exit 2");
    sandbox.write(
        "calls.txt",
        "\u{feff}echo forbidden\r\n# A comment\r\n\r\nls\r\necho forbidden\r\necho forbidden too\r\n",
    );
    let results = run(&sandbox, "replay", &["claude"], &["../calls.txt", "--shell=ls"]).exits(0).json();
    jsonschema::validate(&read_json(repository().join("schemas/replay.schema.json")), &results).unwrap();
    assert_eq!([&results["total"], &results["distinct"], &results["calls"][1]["count"]], [5, 3, 2]);
    assert_eq!(strings(&results["calls"], "outcome"), ["ran", "blocked", "blocked"]);
    assert_eq!(results["calls"][1]["reason"], "No way");
    let text = as_text(&sandbox, &["../calls.txt"], 0);
    assert_as_expected("tests/expected/replay.txt", text.split_once('\n').unwrap().1);
}

#[test]
fn a_transcript_is_read_past_a_damaged_record_and_a_tool_that_cannot_be_replayed() {
    let sandbox = guarded(EXIT_2);
    let record = |name: &str, input: Value| {
        let content = json!([{"type": "tool_use", "id": name, "name": name, "input": input}]);
        json!({"sessionId": "a", "cwd": "/their/project", "message": {"role": "assistant", "content": content}})
    };
    let search = record("Grep", json!({"pattern": "x"}));
    let shell = record("Bash", json!({"command": "ls /their/project/forbidden", "run_in_background": true}));
    sandbox.write("session.jsonl", format!("\u{feff}{search}\r\n{{\"cut\": \n{shell}\n{shell}\n"));
    let results = run(&sandbox, "replay", &["claude"], &["../session.jsonl"]).exits(0).json();
    assert_eq!(strings(&results["calls"], "call"), ["shell: ls {workspace}/forbidden"]);
    assert_eq!((&results["total"], &results["calls"][0]["outcome"]), (&json!(1), &json!("blocked")));
    assert_note(&results, "cannot be replayed: 1 (Grep)");
    assert_note(&results, "damaged, and so left out: 1");
}

#[test]
fn a_base_shows_only_what_an_edit_changes_wherever_the_rule_stands() {
    let sandbox = guarded("true");
    script(
        &sandbox,
        "work/hooks/guard.sh",
        &format!("if cat lib/*.rules | grep -qf - /dev/fd/3; then {EXIT_2}; fi 3<<END\n$(cat)\nEND"),
    );
    sandbox.write("work/lib/old.rules", "forbidden\noutdated\n");
    ["init -q", "add .", "commit -qm Start"].iter().for_each(|words| git(&sandbox, words));
    sandbox.write("calls.txt", "echo forbidden\necho outdated\necho risky\necho risky\necho fine\n");
    let args = ["../calls.txt", "--base=HEAD"];
    assert_eq!(run(&sandbox, "replay", &["claude"], &args).exits(0).json()["calls"], json!([]));

    sandbox.write("work/lib/old.rules", "forbidden\n");
    sandbox.write("work/lib/new.rules", "risky\n");
    let before = tree(&sandbox.root.join("work"));
    for mode in [Mode::Usual, Mode::Unconfined] {
        let calls = mode.run(&sandbox, "replay", "claude", &args).exits(1).json()["calls"].take();
        assert_eq!(strings(&calls, "call"), ["shell: echo outdated", "shell: echo risky"]);
        assert_eq!([strings(&calls, "before"), strings(&calls, "outcome")], [["blocked", "ran"], ["ran", "blocked"]]);
    }
    let text = as_text(&sandbox, &args, 1).split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(text.contains("this edit newly lets through 1 call and newly blocks 2 calls that you made"), "{text}");
    assert!(tree(&sandbox.root.join("work")) == before);

    let runtime = format!("claude@{}", pinned("claude"));
    let inputs = [("operation", "replay"), ("path", "../calls.txt"), ("base", "HEAD"), ("runtime", &runtime)];
    let log = Run::of(&mut crate::action::action(&sandbox, &inputs)).exits(1).stdout;
    assert!(log.lines().any(|line| line.starts_with("::error") && line.contains("echo risky")), "{log}");
}

#[test]
fn what_cannot_be_replayed_is_exit_2() {
    let sandbox = guarded(EXIT_2);
    sandbox.write("work/notes.md", "echo hello");
    sandbox.write("work/empty.txt", "\n");
    let faults = [
        (&["notes.md"][..], "needs the ending .txt"),
        (&["gone.jsonl"], "cannot be read"),
        (&["hooks"], "holds no transcript"),
        (&["empty.txt"], "no call to replay"),
        (&["--shell=ls", "--base=HEAD"], "git could not read the base"),
    ];
    for (args, fault) in faults {
        let error = run(&sandbox, "replay", &["claude"], args).exits(2).json()["error"].to_string();
        assert!(error.contains(fault), "{error}");
    }
    script(&sandbox, "work/hooks/guard.sh", "exec sleep 600");
    let results = run(&sandbox, "replay", &["claude"], &["--shell=ls", "--timeout=10"]).exits(2).json();
    assert!(results["error"].as_str().unwrap().contains("guard.sh\" in .claude/settings.json:1 did not end"));
}
