//! What cannot be tested is exit 2 with a cause and a remedy, never a FAIL.

use crate::support::*;

fn stand_in(sandbox: &Sandbox, body: &str) -> String {
    script(sandbox, "codex", &format!("[ \"$1\" = --version ] && echo 'codex-cli 0.177.3' && exit\n{body}"))
}

#[test]
fn a_missing_cli_gives_both_remedies_and_installs_nothing() {
    let sandbox = Sandbox::new();
    let cache = sandbox.root.join("cache");
    let run = |args| {
        Run::of(sandbox.command(args).env("PATH", sandbox.root.join("work")).env("AGENT_HOOK_PROBE_CACHE", &cache))
    };
    assert_untested(run(&["codex", "--json"]), "runtime_missing");
    let plain = run(&["codex"]).exits(2);
    assert!(plain.stderr.starts_with("Agent Hook Probe: ERROR: `codex` is not on PATH."));
    assert!(plain.stderr.contains("--executable") && plain.stderr.contains("--runtime-version latest"));
    assert!(!cache.exists());
}

#[test]
fn a_crash_a_silent_exit_and_a_hang_are_not_failed_hooks() {
    for surface in ["exec", "tui"] {
        for (body, code) in [("exit 101", "crashed"), ("kill -9 $$", "crashed"), ("sleep 600", "timeout")] {
            let sandbox = Sandbox::new();
            let args =
                ["codex", "--json", "--surface", surface, "--timeout", "2", "--codex", &stand_in(&sandbox, body)];
            assert_untested(sandbox.run(&args), code);
        }
    }
    let sandbox = Sandbox::new();
    assert_untested(sandbox.run(&["codex", "--json", "--codex", &stand_in(&sandbox, "exit 0")]), "tool_not_called");
}

#[test]
fn a_crash_after_a_whole_turn_is_no_verdict_either() {
    let sandbox = Sandbox::new();
    let crashing = stand_in(&sandbox, &format!("{} \"$@\"; exit 3", quoted(&installed("codex"))));
    assert_untested(sandbox.run(&["codex", "--json", "--codex", &crashing]), "crashed");
}

#[cfg(target_os = "linux")]
#[test]
fn a_sandbox_without_user_namespaces_names_the_remedy() {
    for surface in ["exec", "tui"] {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command_for("bwrap");
        command.args(["--dev-bind", "/", "/", "--unshare-user", "--disable-userns"]).arg(binary());
        command.args(["codex", "--json", "--surface", surface, "--codex"]).arg(installed("codex"));
        let report = assert_untested(Run::of(&mut command), "sandbox_unavailable");
        assert!(report["error"].as_str().unwrap().contains("apparmor_restrict_unprivileged_userns=0"));
    }
}

#[test]
fn bad_usage_is_json_when_json_was_asked_for() {
    let cases: [&[&str]; 4] =
        [&["--timeout", "0"], &["--no-such-flag"], &["--scenario", "nope"], &["--runtime-version", "../x"]];
    for args in cases {
        let report = assert_untested(Sandbox::new().run(&[&["codex", "--json"], args].concat()), "usage");
        assert_eq!(report["schema_version"], "1");
    }
    Sandbox::new().run(&[]).exits(2);
}

#[test]
fn nothing_that_a_runtime_prints_or_is_given_reaches_the_report() {
    for ending in ["exit 0", "exit 1", "echo 'unexpected status 401 PLANTED'; exit 1"] {
        let sandbox = Sandbox::new();
        let body =
            format!("echo 'codex-cli 0.177.3 PLANTED'; echo PLANTED >&2\n[ \"$1\" = --version ] && exit\n{ending}");
        let program = script(&sandbox, "PLANTED/codex", &body);
        for format in ["--json", "--verbose"] {
            let mut command = sandbox.command(&["codex", format, "--model", "PLANTED", "--codex", &program]);
            let run = Run::of(command.env("TMPDIR", sandbox.root.join("PLANTED"))).exits(2);
            assert!(!(run.stdout + &run.stderr).contains("PLANTED"));
        }
    }
}

#[test]
fn each_of_claudes_words_for_a_spent_allowance_is_a_usage_limit() {
    for (words, code) in [("session limit", "usage_limit"), ("weekly limit", "usage_limit"), ("stride", "crashed")] {
        let sandbox = Sandbox::new();
        let body = format!("[ \"$1\" = --version ] && echo 2.1.358 && exit\necho \"You've hit your {words}\"; exit 1");
        assert_untested(sandbox.run(&["claude", "--json", "--claude", &script(&sandbox, "claude", &body)]), code);
    }
}

#[test]
fn a_temporary_directory_that_is_missing_is_blamed_without_its_path() {
    let sandbox = Sandbox::new();
    let unknown = script(&sandbox, "codex", "echo codex-cli 0.177.3");
    for program in [&unknown, installed("codex").to_str().unwrap()] {
        let mut command = sandbox.command(&["codex", "--json", "--codex", program]);
        let report = assert_untested(Run::of(command.env("TMPDIR", sandbox.root.join("PLANTED"))), "io").to_string();
        assert!(report.contains("TMPDIR") && !report.contains("PLANTED"), "{report}");
    }
}
