//! The tap must not change what it sees.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::*;

/// Each line names the kinds of its three descriptors, its shell, its directory, its arguments and its payload's cwd.
const SPY: &str = r#"kinds=$(readlink /proc/$$/fd/0 /proc/$$/fd/1 /proc/$$/fd/2 | cut -d: -f1 | xargs)
echo "$kinds | $(readlink /proc/$PPID/exe) | $PWD | $# $* | $(jq -r .cwd)" >>"$HOME/spy.log""#;

#[test]
fn a_hook_meets_the_same_conditions_with_and_without_the_tap() {
    let command = r#"./spy.sh 'a "b' "${CLAUDE_PROJECT_DIR:-unset}" $GEMINI_PROJECT_DIR "$0"; true # \ é"#;
    let twice = json!([{"type": "command", "command": command}, {"type": "command", "command": command}]);
    let grouped = json!({"hooks": {"SessionStart": [{"hooks": twice}]}});
    let projects = [
        ("claude", ".claude/settings.json", &grouped, "socket", 1),
        ("codex", ".codex/hooks.json", &grouped, "pipe", 2),
        ("gemini", ".gemini/settings.json", &grouped, "socket", 1),
        ("copilot", ".github/hooks/a.json", &json!({"version": 1, "hooks": {"sessionStart": twice}}), "pipe", 2),
    ];
    for (runtime, file, config, kind, calls) in projects {
        let sandbox = Sandbox::new();
        script(&sandbox, "work/spy.sh", SPY);
        sandbox.write(&format!("work/{file}"), config.to_string());
        sandbox.write("work/a.probe.toml", "[[test]]\nname = 't'\nsteps = [{ prompt = 'Hello' }]");
        let temp = sandbox.root.join("tmp/with space");
        std::fs::create_dir(&temp).unwrap();
        let build = format!("--runtime={runtime}@{}", pinned(runtime));
        let results = Run::of(sandbox.command(&["test", "--json", "-v", "--keep-fixture", &build]).env("TMPDIR", temp))
            .exits(0)
            .json();
        let seen = |launch: &str| {
            let launch = format!("{}/{launch}/1", results["fixture_path"].as_str().unwrap());
            std::fs::read_to_string(format!("{launch}/home/spy.log")).unwrap().replace(&launch, "LAUNCH")
        };
        assert_eq!(seen("1"), seen("2"), "{runtime}");
        assert!(seen("1").starts_with(kind) && seen("1").lines().count() == calls, "{runtime}: {}", seen("1"));
        assert_eq!(strings(&results["tests"][0]["steps"][0]["hooks"], "command"), vec![command; calls]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_hook_sees_every_core_while_launches_run_side_by_side() {
    let sandbox = Sandbox::new();
    sandbox.write("work/.claude/settings.json", hook("SessionStart", "", "echo \"cores: $(nproc).\"").to_string());
    let cores = Run::of(&mut sandbox.command_for("nproc")).stdout;
    write_test(&sandbox, "", &format!("{{ prompt = 'Hello', sees = 'cores: {}.' }}", cores.trim()));
    run(&sandbox, "test", &["claude"], &["--jobs=2"]).exits(0);
}

fn start_tap(sandbox: &Sandbox, script: &str) -> Child {
    sandbox.write("records/index", "");
    sandbox.write("project-top", sandbox.root.join("work").to_str().unwrap());
    std::fs::create_dir(sandbox.root.join("bin")).unwrap();
    let tap = sandbox.root.join("bin/agent-hook-tap");
    std::os::unix::fs::symlink(binary(), &tap).unwrap();
    let mut command = sandbox.command_for(tap);
    command.args(["label", "--exec", "sh", "-c", script]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn recorded_end(sandbox: &Sandbox) -> Value {
    let ends = sandbox.read(&format!("records/{}.end", sandbox.read("records/index").trim()));
    serde_json::from_str(ends.lines().last().unwrap()).unwrap()
}

#[test]
fn large_and_binary_data_passes_through_whole() {
    let (sandbox, payload) =
        (Sandbox::new(), (0..3_000_000_u32).map(|number| (number % 251) as u8).collect::<Vec<_>>());
    let mut tap = start_tap(&sandbox, "cat; echo oops >&2; exit 7");
    tap.stdin.take().unwrap().write_all(&payload).unwrap();
    let output = tap.wait_with_output().unwrap();
    assert!(output.stdout == payload);
    assert_eq!((output.stderr.as_slice(), output.status.code()), (&b"oops\n"[..], Some(7)));
    let end = recorded_end(&sandbox);
    assert_eq!([&end["exit"], &end["stderr"], &end["clipped"]], [&json!(7), &json!("oops\n"), &json!(true)]);
}

#[test]
fn a_hook_need_not_read_its_input_and_dies_as_it_would_have() {
    let sandbox = Sandbox::new();
    let mut tap = start_tap(&sandbox, "kill -USR1 $$");
    tap.stdin.take().unwrap().write_all(&[0; 1_000_000]).unwrap();
    assert_eq!(tap.wait().unwrap().signal(), Some(Signal::SIGUSR1 as i32));
    assert_eq!(
        [&recorded_end(&sandbox)["exit"], &recorded_end(&sandbox)["interrupted"]],
        [&Value::Null, &json!(false)]
    );
}

#[test]
fn a_runtimes_signal_reaches_the_hook() {
    let sandbox = Sandbox::new();
    let mut tap = start_tap(&sandbox, "trap 'exit 9' TERM; cat; echo ready; while :; do sleep 0.05; done");
    drop(tap.stdin.take());
    let mut stdout = BufReader::new(tap.stdout.take().unwrap());
    stdout.read_line(&mut String::new()).unwrap();
    kill(Pid::from_raw(tap.id().try_into().unwrap()), Signal::SIGTERM).unwrap();
    assert_eq!(tap.wait().unwrap().code(), Some(9));
    assert_eq!(recorded_end(&sandbox)["interrupted"], true);
}

#[test]
fn what_a_hook_leaves_running_keeps_its_output_open_but_not_its_exit() {
    let sandbox = Sandbox::new();
    let mut tap = start_tap(&sandbox, "(until [ -e go ]; do sleep 0.05; done; echo late) & echo early");
    assert!(tap.wait().unwrap().success());
    sandbox.write("work/go", "");
    assert_eq!(tap.wait_with_output().unwrap().stdout, b"early\nlate\n");
    assert_eq!(recorded_end(&sandbox)["stdout"], "early\nlate\n");
}
