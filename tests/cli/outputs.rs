//! No command loses a file, and none reports success when its output was lost.

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use nix::sys::signal::{SigHandler, Signal, kill, signal};
use nix::unistd::Pid;

use crate::support::*;

/// With the snapshots `a.json` and `b.json`.
fn with_snapshots() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["a", "b"] {
        sandbox.write(&format!("work/{name}.json"), sample_snapshot().to_string());
    }
    sandbox
}

/// The tests themselves may run in the background or under `nohup`, and would pass on an ignored signal.
fn with_default_action(command: &mut Command, which: Signal) {
    // SAFETY: restoring a default action installs no code.
    unsafe { command.pre_exec(move || Ok(signal(which, SigHandler::SigDfl).map(drop)?)) };
}

#[test]
fn no_output_replaces_a_snapshot_an_input_or_another_output() {
    let sandbox = with_snapshots();
    std::os::unix::fs::symlink("a.json", sandbox.root.join("work/link")).unwrap();
    sandbox.write("work/results.json", r#"{"schema_version":"1","tests":[]}"#);
    sandbox.write("work/damaged.json", "<<<<<<< ours");
    sandbox.write("work/hooks.probe.toml", "[[test]]\nname = 't'\nsteps = [{ shell = 'true' }]\n");
    let hook = serde_json::json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh gate.sh"}]}]}});
    sandbox.write("work/.claude/settings.json", hook.to_string());
    sandbox.write("work/gate.sh", "true");
    let before = tree(&sandbox.root);
    for line in [
        "matrix --html a.json b.json",
        "matrix b.json --markdown link",
        "matrix a.json --markdown results.json",
        "matrix a.json --html page --markdown ./page",
        "diff a.json b.json --junit a.json",
        "diff damaged.json b.json --junit damaged.json",
        "codex --junit a.json",
        "codex --save-snapshot new.json --junit new.json",
        "test --junit hooks.probe.toml",
        "test --sarif b.json",
        "check --sarif .claude/settings.json",
        "check --junit gate.sh",
    ] {
        let args: Vec<_> = line.split(' ').chain(["--json"]).collect();
        assert_untested(sandbox.run(&args), "bad_file");
        assert!(tree(&sandbox.root) == before, "{line}");
    }
}

#[test]
fn an_earlier_output_or_any_other_file_is_replaced() {
    let sandbox = with_snapshots();
    sandbox.write("work/out", "{\"stale\": true}");
    for _ in 0..2 {
        sandbox.run(&["diff", "a.json", "b.json", "--junit", "out"]).exits(0);
        assert!(sandbox.read("work/out").starts_with("<?xml"));
    }
}

#[test]
fn an_output_to_a_stream_adds_to_the_file_behind_it() {
    for stream in ["/dev/stdout", "/dev/stderr", "/dev/fd/3"] {
        let sandbox = with_snapshots();
        sandbox.write("work/log", "earlier\n");
        let line = format!("{} matrix a.json --markdown {stream} >>log 2>>log 3>>log", quoted(&binary()));
        Run::of(sandbox.command_for("sh").args(["-c", &line])).exits(0);
        assert!(sandbox.read("work/log").starts_with("earlier\n# Hook compatibility"), "{stream}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_write_is_exit_2() {
    let sandbox = with_snapshots();
    for args in [&["diff", "a.json", "b.json", "--json"][..], &["matrix", "a.json"], &["schema", "report"]] {
        let run = Run::of(sandbox.command(args).stdout(File::create("/dev/full").unwrap())).exits(2);
        assert!(run.stderr.contains("Could not write to standard output"));
    }
    sandbox.run(&["matrix", "a.json", "--html", "/dev/full"]).exits(2);
}

#[test]
fn a_signal_ends_a_command_that_waits_for_its_input() {
    for (args, signal) in
        [(["diff", "pipe", "a.json"], Signal::SIGINT), (["matrix", "pipe", "a.json"], Signal::SIGTERM)]
    {
        let sandbox = with_snapshots();
        let pipe = sandbox.root.join("work/pipe");
        nix::unistd::mkfifo(&pipe, nix::sys::stat::Mode::S_IRWXU).unwrap();
        let mut command = sandbox.command(&args);
        with_default_action(&mut command, signal);
        let mut child = command.stdout(Stdio::null()).spawn().unwrap();
        // This returns once the command has opened its end.
        let _open_for_writing = File::create(&pipe).unwrap();
        kill(Pid::from_raw(child.id() as i32), signal).unwrap();
        assert!(!child.wait().unwrap().success());
    }
}

#[test]
fn a_hangup_ends_a_run_unless_it_is_under_nohup() {
    for (wrapper, code) in [("env", 2), ("nohup", 0)] {
        let sandbox = Sandbox::new();
        let body = format!("[ \"$1\" = --version ] || kill -HUP $PPID\nexec {} \"$@\"", quoted(&installed("codex")));
        let codex = script(&sandbox, "codex", &body);
        let mut command = sandbox.command_for(wrapper);
        with_default_action(&mut command, Signal::SIGHUP);
        Run::of(command.arg(binary()).args(["codex", "--codex", &codex])).exits(code);
    }
}

#[test]
fn matrix_finds_snapshots_in_any_case_and_once_behind_a_link_loop() {
    let sandbox = Sandbox::new();
    sandbox.write("work/all/A.JSON", sample_snapshot().to_string());
    for name in ["again", "and-again"] {
        std::os::unix::fs::symlink(".", sandbox.root.join("work/all").join(name)).unwrap();
    }
    assert_eq!(strings(&sandbox.run(&["matrix", "all", "--json"]).exits(0).json()["columns"], "runtime"), ["codex"]);
}

#[test]
fn markdown_mentions_nobody() {
    let (sandbox, mut snapshot) = (Sandbox::new(), sample_snapshot());
    snapshot["report"]["behaviours"] =
        serde_json::json!({"ping @someone, see #1": "(@org/team)", "deny@direct": "ran"});
    sandbox.write("work/a.json", snapshot.to_string());
    let page = sandbox.run(&["matrix", "a.json", "--markdown", "/dev/stdout"]).exits(0).stdout;
    assert!(["@someone", "@org", "#1"].iter().all(|live| !page.contains(live)), "{page}");
    assert!(page.contains("someone") && page.contains("deny@direct"));
}
