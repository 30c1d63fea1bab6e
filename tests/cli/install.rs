//! `--runtime-version`, with the real npm and with one that can be made to hang.

use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;

use crate::support::*;

/// Installs a link to the pinned Codex, after running `before`.
fn with_npm(sandbox: &Sandbox, before: &str) -> Command {
    let (calls, codex) = (quoted(&sandbox.root.join("calls")), quoted(&installed("codex")));
    let body = format!(
        "case $1 in config) echo \"$npm_config_ignore_scripts\"; exit ;; rebuild) exit ;; view) echo 0.177.3; exit ;; esac\n\
         echo $$ >> {calls}\nbin=\"$3/node_modules/.bin\"; mkdir -p \"$bin\"\n{before}\nln -s {codex} \"$bin/codex\""
    );
    script(sandbox, "bin/npm", &body);
    with_own_programs(sandbox, &["codex", "--json", "--runtime-version", "latest"])
}

/// With `bin/` first on PATH, and an empty cache.
fn with_own_programs(sandbox: &Sandbox, args: &[&str]) -> Command {
    let mut command = sandbox.command(args);
    command.env("PATH", format!("{}/bin:{}", sandbox.root.display(), search_path()));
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
fn a_tag_is_resolved_to_a_version_which_is_what_the_cache_keeps() {
    let sandbox = Sandbox::new();
    assert_eq!(Run::of(&mut with_npm(&sandbox, "")).exits(0).json()["runtime_version"], "codex-cli 0.177.3");
    assert_eq!(shelf(&sandbox), ["0.177.3"]);
}

#[test]
fn ignore_scripts_is_named_only_where_it_is_set() {
    for setting in ["true", "false"] {
        let sandbox = Sandbox::new();
        let broken = script(&sandbox, "broken", "exit 1");
        let mut command = with_npm(&sandbox, &format!("ln -s {broken} \"$bin/codex\"; exit"));
        let report = assert_untested(Run::of(command.env("npm_config_ignore_scripts", setting)), "install_failed");
        assert_eq!(report["error"].as_str().unwrap().contains("ignore-scripts"), setting == "true");
    }
}

#[test]
fn a_registrys_refusal_is_passed_on_in_npms_words() {
    for status in [401, 403] {
        let (sandbox, registry) = (Sandbox::new(), server::Server::start(move |_| (status, b"{}".to_vec())));
        let mut command = with_own_programs(&sandbox, &["codex", "--json", "--runtime-version", "0.177.3"]);
        command.env("npm_config_registry", &registry.origin).env("npm_config_userconfig", "/nonexistent");
        let report = assert_untested(Run::of(&mut command), "install_failed");
        assert!(report["error"].as_str().unwrap().contains(&format!("E{status}")), "{report:#}");
    }
}

#[test]
fn too_old_an_interpreter_is_named_before_anything_is_fetched() {
    let sandbox = Sandbox::new();
    script(&sandbox, "bin/node", "echo v20.11.0");
    script(&sandbox, "bin/uv", "exit 2");
    for (runtime, says) in [("qwen", "needs Node.js 22.0.0 or later"), ("vibe", "uv python install '>=3.12'")] {
        let args = ["probe", runtime, "--json", "--runtime-version", &pinned(runtime)];
        let report = Run::of(&mut with_own_programs(&sandbox, &args)).exits(2).json();
        assert!(report["error"].as_str().unwrap().contains(says), "{report:#}");
    }
}
