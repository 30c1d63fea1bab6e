//! `--runtime-version`, with the real npm and with one that can be made to hang.

use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;

use crate::support::*;

/// Installs a link to the pinned Codex, after running `before`.
fn with_npm(sandbox: &Sandbox, before: &str) -> Command {
    let (calls, codex) = (quoted(&sandbox.root.join("calls")), quoted(&installed("codex")));
    script(
        sandbox,
        "bin/npm",
        &format!(
            "echo $$ >> {calls}\nbin=\"$3/node_modules/.bin\"; mkdir -p \"$bin\"\n{before}\nln -s {codex} \"$bin/codex\""
        ),
    );
    let mut command = sandbox.command(&["codex", "--json", "--runtime-version", "0.177.3"]);
    command.env("PATH", format!("{}/bin:{}", sandbox.root.display(), std::env::var("PATH").unwrap()));
    command.env("AGENT_HOOK_PROBE_CACHE", sandbox.root.join("cache")).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn shelf(sandbox: &Sandbox) -> Vec<String> {
    let names = std::fs::read_dir(sandbox.root.join("cache/runtimes/codex")).unwrap();
    names
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .filter(|name| !name.ends_with(".lock"))
        .collect()
}

#[test]
fn two_processes_at_once_install_once() {
    let sandbox = Sandbox::new();
    let mut command = with_npm(&sandbox, "sleep 1");
    for probe in [command.spawn().unwrap(), command.spawn().unwrap()] {
        assert!(probe.wait_with_output().unwrap().status.success());
    }
    assert_eq!(sandbox.read("calls").lines().count(), 1);
}

#[test]
fn an_interrupted_install_is_never_taken_for_a_whole_one() {
    for signal in [Signal::SIGINT, Signal::SIGKILL] {
        let sandbox = Sandbox::new();
        let mut probe = with_npm(&sandbox, "sleep 600").spawn().unwrap();
        wait_for(|| std::fs::read_to_string(sandbox.root.join("calls")).is_ok_and(|text| text.ends_with('\n')));
        kill(Pid::from_raw(probe.id() as i32), signal).unwrap();
        probe.wait().unwrap();
        let npm_outlived =
            killpg(Pid::from_raw(sandbox.read("calls").trim().parse().unwrap()), Signal::SIGKILL).is_ok();
        assert_eq!(npm_outlived, signal == Signal::SIGKILL);

        Run::of(&mut with_npm(&sandbox, "")).exits(0);
        assert_eq!(shelf(&sandbox), ["0.177.3"]);
    }
}

#[test]
fn a_package_that_does_not_start_is_not_kept() {
    let sandbox = Sandbox::new();
    let broken = script(&sandbox, "broken", "exit 1");
    assert_untested(
        Run::of(&mut with_npm(&sandbox, &format!("ln -s {broken} \"$bin/codex\"; exit"))),
        "install_failed",
    );
    assert!(shelf(&sandbox).is_empty());
}

#[test]
fn the_real_npm_names_a_missing_version_and_leaves_the_home_alone() {
    let sandbox = Sandbox::new();
    let report = assert_untested(sandbox.probe("codex", "0.0.999", &[]), "install_failed");
    assert_eq!(report["errors"][0]["message"], "The npm registry has no such version.");
    assert!(tree(&sandbox.root.join("home")).is_empty() && tree(&sandbox.root.join("tmp")).is_empty());
}

#[test]
fn latest_is_resolved_and_gives_a_verdict() {
    let report = Sandbox::new().probe("codex", "latest", &[]).json();
    let version: semver::Version =
        report["runtime_version"].as_str().unwrap().trim_start_matches("codex-cli ").parse().unwrap();
    assert!(
        version >= pinned("codex").parse().unwrap() && report["checks"].as_array().unwrap().len() == 10,
        "{report:#}"
    );
}
