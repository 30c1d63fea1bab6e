//! `--watch`, `--list`, `--fail-fast` and `--partition`.

use std::fs::File;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::*;

const BLOCKS: &str = "{ shell = 'echo forbidden', expect = 'blocked' }";

#[test]
fn watch_runs_again_for_a_hook_its_config_or_a_test_and_for_nothing_else() {
    let sandbox = guarded("echo No >&2; exit 2");
    write_test(&sandbox, "", BLOCKS);
    let build = format!("--runtime=claude@{}", pinned("claude"));
    let mut command = sandbox.command(&["test", "--watch", "--json", &build, "--junit=hooks/out.xml"]);
    let log = File::create(sandbox.root.join("work/hooks/log")).unwrap();
    let mut child = command.stdout(log).stderr(std::process::Stdio::null()).spawn().unwrap();
    let verdicts = || -> Vec<String> {
        let text = sandbox.read("work/hooks/log");
        let documents = serde_json::Deserializer::from_str(&text).into_iter::<Value>().map_while(Result::ok);
        strings(&documents.collect(), "result")
    };
    let edit = |path: &str, old: &str, new: &str| {
        let (count, path) = (verdicts().len(), format!("work/{path}"));
        sandbox.write(&path, sandbox.read(&path).replace(old, new));
        wait_for(|| verdicts().len() > count);
    };
    let edits = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        wait_for(|| !verdicts().is_empty());
        edit("hooks/guard.sh", "exit 2", "exit 0");
        edit("hooks.probe.toml", "expect", "expct");
        edit("hooks.probe.toml", "expct = 'blocked'", "expect = 'ran'");
        edit(".claude/settings.json", "guard.sh\\\"", "guard.sh\\\"; exit 2");
        sandbox.write("work/README.md", "Nothing reads this.");
        std::thread::sleep(std::time::Duration::from_secs(1));
    }));
    kill(Pid::from_raw(child.id().cast_signed()), Signal::SIGINT).unwrap();
    // A run that was under way would make it 2.
    assert_eq!((child.wait().unwrap().code(), edits.is_ok()), (Some(1), true));
    assert_eq!(verdicts(), ["PASS", "FAIL", "ERROR", "PASS", "FAIL"]);
}

fn five_tests() -> Sandbox {
    let sandbox = guarded("true");
    let test = |(number, step)| format!("[[test]]\nname = 't{number}'\nsteps = [{step}]\n");
    let steps = ["{ shell = 'true' }", BLOCKS, BLOCKS, BLOCKS, BLOCKS];
    sandbox.write("work/a.probe.toml", steps.into_iter().enumerate().map(test).collect::<String>());
    sandbox
}

#[test]
fn fail_fast_stops_after_the_first_failure_and_each_result_is_announced() {
    let run = run(&five_tests(), "test", &["claude"], &["--fail-fast", "--jobs=1"]).exits(1);
    assert_eq!(strings(&run.json()["tests"], "status"), ["PASS", "FAIL"]);
    assert!(run.json()["notes"].to_string().contains("left out 3"));
    assert!(run.stderr.contains("[1/5] PASS  t0") && run.stderr.contains("[2/5] FAIL  t1"), "{}", run.stderr);

    let results = super::run(&guarded("true"), "check", &["claude", "codex"], &["--fail-fast", "--blocks", FORBIDDEN]);
    assert!(strings(&results.exits(1).json()["tests"], "runtime").iter().all(|runtime| runtime == "codex"));
}

#[test]
fn partitions_share_out_every_test_once_and_a_list_launches_nothing() {
    let sandbox = five_tests();
    let list = |command: &str, args: &[&str]| {
        let absent =
            [command, "--list", "--json", "--runtime=claude", "--runtime=codex", "--claude=/absent", "--codex=/absent"];
        sandbox.run(&[&absent, args].concat())
    };
    let share =
        |share: &str| strings(&list("test", &["--partition", share]).exits(0).json()["tests"], "name").join(" ");
    assert_eq!(["1/3", "2/3", "3/3", "6/6"].map(share), ["t0 t0 t3 t3", "t1 t1 t4 t4", "t2 t2", ""]);
    assert_eq!(list("test", &[]).json()["tests"][2]["line"], 4);
    for wrong in ["0/2", "3/2", "1", "1/0"] {
        assert_untested(list("test", &["--partition", wrong]), "usage");
    }
    assert_eq!(run(&sandbox, "test", &["claude"], &["--partition=6/6"]).exits(0).json()["tests"], json!([]));

    let hooks = list("check", &["--partition=2/2", "--blocks", FORBIDDEN]).exits(0).json()["tests"].take();
    assert_eq!(strings(&hooks, "file"), [".claude/settings.json", "."]);
    assert_eq!(hooks[1]["name"], "blocks echo forbidden");
}

#[test]
fn an_unknown_key_lists_the_valid_ones_and_gets_no_wild_guess() {
    let sandbox = Sandbox::new();
    write_test(&sandbox, "", "\n{ shell = 'true' },\n{ command = 'true' }");
    let error = assert_untested(run(&sandbox, "test", &["claude"], &[]), "bad_file")["error"].to_string();
    assert!(error.contains("line 6: unknown field `command`") && error.contains("prompt, shell, write"), "{error}");
    assert!(!error.contains("Did you mean") && !error.contains("docs/"), "{error}");
    write_test(&sandbox, "", "\n{ shell = 'true' },\n{ shell = 'true', text = 'x' }");
    let error = assert_untested(run(&sandbox, "test", &["claude"], &[]), "bad_file")["error"].to_string();
    assert!(error.contains("line 6: text goes with write") && !error.contains("docs/"), "{error}");
}
