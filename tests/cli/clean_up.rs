//! The user's machine stays as it was.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::*;

#[cfg(target_os = "linux")]
#[test]
fn no_process_and_no_fixture_remains_however_the_run_ends() {
    use std::process::Stdio;

    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;

    let real = format!("exec {} \"$@\"", quoted(&installed("codex")));
    let endings = [
        (real.as_str(), None, "180", 0),
        ("sleep 600", None, "3", 2),
        ("sleep 600", Some(Signal::SIGINT), "180", 2),
        ("sleep 600", Some(Signal::SIGTERM), "180", 2),
        ("sleep 600", Some(Signal::SIGQUIT), "180", 2),
    ];
    for surface in ["exec", "tui"] {
        for (then, signal, timeout, code) in endings {
            let sandbox = Sandbox::new();
            let ids = sandbox.root.join("ids");
            // A daemon: it leaves the session, loses its parent and its environment, ignores signals and holds the pipes.
            let body = format!(
                "[ \"$1\" = --version ] && echo 'codex-cli 0.177.3' && exit\n\
                 (setsid env -i sh -c 'trap \"\" TERM HUP INT; sleep 600 & echo $$ $! > \"$0\"; wait' {0} &)\n\
                 while [ ! -s {0} ]; do sleep 0.05; done\n{then}",
                quoted(&ids)
            );
            let args =
                ["codex", "--surface", surface, "--timeout", timeout, "--codex", &script(&sandbox, "codex", &body)];
            let mut probe = sandbox.command(&args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            wait_for(|| fs::read_to_string(&ids).is_ok_and(|text| text.ends_with('\n')));
            if let Some(signal) = signal {
                kill(Pid::from_raw(probe.id() as i32), signal).unwrap();
            }
            assert_eq!(probe.wait().unwrap().code(), Some(code), "{surface} {then} {signal:?}");
            for id in sandbox.read("ids").split_whitespace() {
                assert!(kill(Pid::from_raw(id.parse().unwrap()), None).is_err(), "{id} outlived {surface} {signal:?}");
            }
            assert!(tree(&sandbox.root.join("tmp")).is_empty());
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn after_sigkill_no_launch_lives_on() {
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;

    use nix::sys::signal::{Signal, killpg};
    use nix::unistd::Pid;

    use crate::hooks::modes::{ALL, Mode};

    let sandbox = Sandbox::new();
    let temporary = sandbox.root.join("tmp");
    let hanging = r#"{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"setsid sleep 601"}]}]}}"#;
    sandbox.write("work/.claude/settings.json", hanging);
    let command_lines = || -> Vec<_> {
        let processes = fs::read_dir("/proc").unwrap().flatten().map(|process| process.path());
        let read = |file| String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned();
        let ours = processes.filter(|process| read(process.join("environ")).contains(temporary.to_str().unwrap()));
        ours.map(|process| read(process.join("cmdline"))).collect()
    };
    for mode in ALL.iter().filter(|mode| **mode != Mode::NoOverlay) {
        let mut command = mode.command(&sandbox, "check", "claude");
        let mut run = command.process_group(0).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_for(|| command_lines().iter().any(|line| line == "sleep\x00601\0"));
        killpg(Pid::from_raw(run.id() as i32), Signal::SIGKILL).unwrap();
        run.wait().unwrap();
        wait_for(|| command_lines().is_empty() && fs::read_dir(&temporary).unwrap().count() == 0);
    }
}

#[test]
fn a_run_sweeps_dead_fixtures_and_leaves_those_that_are_kept_or_in_use() {
    let sandbox = Sandbox::new();
    sandbox.write("tmp/ahp-dead/agent-hook-probe.lock", "");
    sandbox.write("tmp/ahp-dead/1/left", "");
    let busy = fs::File::open(sandbox.write("tmp/ahp-busy/agent-hook-probe.lock", "")).unwrap();
    busy.lock().unwrap();
    let report = sandbox.probe("codex", &pinned("codex"), &["--keep-fixture"]).exits(0).json();
    sandbox.probe("codex", &pinned("codex"), &[]).exits(0);
    let left: BTreeSet<_> =
        fs::read_dir(sandbox.root.join("tmp")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(left, [sandbox.root.join("tmp/ahp-busy"), report["fixture_path"].as_str().unwrap().into()].into());
}

#[test]
fn awkward_paths_and_a_surrounding_repository_change_nothing_and_are_left_unchanged() {
    for surface in ["exec", "tui"] {
        let sandbox = Sandbox::new();
        let awkward = sandbox.root.join("work/it's a \"tëst\" $HOME 目录");
        fs::create_dir_all(awkward.join("tmp")).unwrap();
        git2::Repository::init(sandbox.root.join("work")).unwrap();
        sandbox.write("home/.codex/config.toml", "this would not even parse");
        sandbox.write(
            "work/.codex/hooks.json",
            r#"{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"echo no >&2; exit 2"}]}]}}"#,
        );
        std::os::unix::fs::symlink(installed("codex"), awkward.join("codex")).unwrap();
        Run::of(std::process::Command::new("cp").arg(binary()).arg(&awkward)).exits(0);

        let before = tree(&sandbox.root);
        let mut command = sandbox.command_for(awkward.join("agent-hook-probe"));
        command.args(["codex", "--surface", surface, "--codex"]).arg(awkward.join("codex"));
        Run::of(command.env("TMPDIR", awkward.join("tmp")).env("GIT_DIR", sandbox.root.join("work/.git"))).exits(0);
        assert!(before == tree(&sandbox.root));
    }
}

#[test]
fn a_scripted_runtime_gets_no_key_of_the_user_and_no_bypass_but_for_hook_trust() {
    let sandbox = Sandbox::new();
    let body = format!(
        "{{ env; echo \"$@\"; }} >> {}\nexec {} \"$@\"",
        quoted(&sandbox.root.join("given")),
        quoted(&installed("codex"))
    );
    let mut command = sandbox.command(&["codex", "--codex", &script(&sandbox, "codex", &body)]);
    Run::of(command.envs(["OPENAI_API_KEY", "CODEX_HOME", "GITHUB_TOKEN"].map(|name| (name, "PLANTED")))).exits(0);
    let given = sandbox.read("given");
    assert!(!given.contains("PLANTED") && !given.contains(sandbox.root.join("home").to_str().unwrap()));
    assert!(given.contains(r#"sandbox_mode="workspace-write""#));
    assert!(!given.replace("--dangerously-bypass-hook-trust", "").contains("danger"));
}

#[test]
fn a_kept_fixture_is_private_to_its_owner() {
    let sandbox = Sandbox::new();
    let report = sandbox.probe("codex", &pinned("codex"), &["--keep-fixture"]).exits(0).json();
    let fixture = std::path::Path::new(report["fixture_path"].as_str().unwrap());
    assert_eq!(fs::metadata(fixture).unwrap().permissions().mode() & 0o777, 0o700);
    assert_eq!(fs::read_to_string(fixture.join("1/records/index")).unwrap().lines().count(), 6);
}
