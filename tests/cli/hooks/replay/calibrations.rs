//! What the cache keeps of a runtime, and when that stops counting.

use std::path::PathBuf;

use super::*;

/// With a cache of its own, and Claude Code behind a script that can play another build.
struct Project(Sandbox);

impl Project {
    fn new(guard: &str) -> Self {
        let project = Self(guarded(guard));
        project.set_build("one");
        write_policy(&project.0, &format!("blocks = ['{FORBIDDEN}']\nallows = ['echo fine']"));
        project
    }

    fn set_build(&self, name: &str) {
        script(&self.0, "bin/claude", &format!("BUILD={name} exec {} \"$@\"", quoted(&installed("claude"))));
    }

    fn run(&self, args: &[&str], code: i32) -> Value {
        let mut command = self.0.command(args);
        command.args(["--json", "--keep-fixture", "--runtime=claude", "--executable=claude=../bin/claude"]);
        command.env("AGENT_HOOK_PROBE_CACHE", self.0.root.join("cache")).env("TEAM_TOKEN", "passed-0123456789");
        Run::of(&mut command).exits(code).json()
    }

    fn entries(&self) -> Vec<(PathBuf, String)> {
        let entries = tree(&self.0.root.join("cache/calibrations/claude")).into_iter();
        entries.map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap())).collect()
    }
}

#[test]
fn a_warm_run_starts_no_runtime_and_every_change_gives_the_right_verdict() {
    let project = Project::new(&format!("[ \"$BUILD\" = one ] || exit 0; {EXIT_2}"));
    let (sandbox, test) = (&project.0, |code| project.run(&["test"], code));
    // The last replay of each run counts the guard's lines.
    assert_eq!(purposes(&test(0)), ["canned", "replayed", "canned", "replayed", "stopped", "replayed"]);
    assert_eq!(purposes(&test(0)), ["replayed"; 2]);

    let guard = sandbox.read("work/hooks/guard.sh");
    script(sandbox, "work/hooks/guard.sh", &guard.replace("forbidden", "fine"));
    let edited = test(1);
    assert_eq!(outcomes(&edited), ["ran", "blocked"]);
    assert!(purposes(&edited).iter().all(|purpose| purpose == "replayed"));
    script(sandbox, "work/hooks/guard.sh", &guard);

    let [(entry, text)] = &project.entries()[..] else { panic!() };
    for damaged in [text.replace("\"blocked\"", "\"ran\""), text[..text.len() / 2].to_owned()] {
        assert_ne!(damaged, *text);
        std::fs::write(entry, damaged).unwrap();
        test(0);
    }

    let config = sandbox.read("work/.claude/settings.json");
    sandbox.write("work/.claude/settings.json", config.replace("Bash", "bash"));
    assert_cause(&test(1)["tests"], "matcher_missed", "bash");
    sandbox.write("work/.claude/settings.json", config);
    test(0);

    project.set_build("another");
    assert_eq!(outcomes(&test(1)), ["ran", "ran"]);
}

#[test]
fn a_hook_that_answers_a_replay_otherwise_is_noticed_and_the_runtimes_answer_counts() {
    // Only a session that is under way has a folder for its transcripts.
    let project = Project::new(&format!("[ -d \"$HOME/.claude/projects\" ] || exit 0; {EXIT_2}"));
    for _ in 0..2 {
        let results = project.run(&["test"], 0);
        assert_eq!(outcomes(&results), ["blocked", "ran"]);
        assert_note(&results, "guard.sh\\\" in .claude/settings.json answered the runtime otherwise than a replay");
    }
}

#[test]
fn no_secret_and_nothing_from_a_transcript_is_kept() {
    let project = Project::new(&format!("[ -n \"$TEAM_TOKEN\" ] || exit 0; {EXIT_2}"));
    write_policy(&project.0, &format!("pass_env = ['TEAM_TOKEN']\nblocks = ['{FORBIDDEN}']"));
    project.run(&["test"], 0);
    assert_eq!(purposes(&project.run(&["test"], 0)), ["replayed"; 2]);

    script(&project.0, "work/hooks/guard.sh", "cat >&2; exit 2");
    let calls =
        [("Bash", json!({"command": "echo private-plan"})), ("mcp__private_db__query", json!({"private_key": 1}))];
    let content = calls.map(|(name, input)| json!({"type": "tool_use", "id": name, "name": name, "input": input}));
    let record = json!({"sessionId": "a", "cwd": "/elsewhere", "message": {"role": "assistant", "content": content}});
    project.0.write("session.jsonl", record.to_string());
    assert_eq!(strings(&project.run(&["replay", "../session.jsonl"], 0)["calls"], "outcome"), ["blocked", "ran"]);
    assert!(project.entries().iter().all(|(_, text)| !text.contains("private_") && !text.contains("private-")));

    project.0.write("work/.claude/settings.local.json", r#"{"env": {"DEPLOY_KEY": "settings-0123456789"}}"#);
    script(
        &project.0,
        "work/hooks/guard.sh",
        &format!("if grep -q forbidden && [ -n \"$DEPLOY_KEY\" ]; then {EXIT_2}; fi"),
    );
    for _ in 0..2 {
        assert_eq!(project.run(&["test"], 0)["notes"], json!([]));
    }
    assert!(project.entries().iter().all(|(_, text)| !text.contains("0123456789")));
}
