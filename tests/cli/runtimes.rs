//! What holds for every real runtime. The pinned versions' results are in `generated`.

use crate::support::*;

pub const ON_NPM: [&str; 5] = ["codex", "claude", "copilot", "gemini", "opencode"];

#[test]
fn gemini_fired_session_end_twice_until_it_was_mended() {
    assert_eq!(failed(&Sandbox::new().probe("gemini", "0.36.0", &[]).exits(1).json()), ["SessionEnd"]);
    Sandbox::new().probe("gemini", "0.37.2", &[]).exits(0);
}

#[test]
fn the_oldest_supported_versions_give_a_verdict() {
    Sandbox::new().probe("codex", "0.125.0", &[]).exits(0);
    Sandbox::new().probe("claude", "2.1.50", &[]).exits(0);
    let copilot = Sandbox::new().probe("copilot", "1.0.40", &[]).exits(1).json();
    assert_eq!(
        failed(&copilot),
        ["lifecycle order", "PreToolUse:Bash@pascal", "PostToolUse:Bash@pascal", "lifecycle order@pascal"]
    );
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn an_unpromised_event_that_stays_silent_fails_no_schema() {
    let report = Sandbox::new().probe("gemini", "0.36.0", &["--scenario", "decisions"]).json();
    assert_eq!(report["behaviours"]["decisions/ask-notification"], "silent");
    assert!(strings(&report["skipped"], "name").contains(&"decisions/ask-schema".to_owned()));
}

/// Through a wrapper, so that the program is asked its version, and in a place with an awkward name.
#[cfg(unix)]
#[test]
fn every_runtime_is_isolated_narrowly_granted_and_names_its_version_as_its_package_does() {
    for runtime in &ON_NPM[1..] {
        let sandbox = Sandbox::new();
        let (given, printed) = (quoted(&sandbox.root.join("given")), quoted(&sandbox.root.join("version")));
        let body = format!(
            "{{ env; echo \"$@\"; }} >> {given}\n[ \"$1\" = --version ] && {{ {0} --version | tee {printed}; exit; }}\nexec {0} \"$@\"",
            quoted(&installed(runtime))
        );
        // Gemini itself refuses a double quote.
        let temp =
            sandbox.root.join(if *runtime == "gemini" { "it's a tëst 目录" } else { "it's a \"tëst\" 目录" });
        std::fs::create_dir(&temp).unwrap();
        let mut command =
            sandbox.command(&[runtime, "--json", &format!("--{runtime}"), &script(&sandbox, "wrapper", &body)]);
        command
            .envs(["ANTHROPIC_API_KEY", "GH_TOKEN", "GEMINI_API_KEY", "XDG_CONFIG_HOME"].map(|name| (name, "PLANTED")));
        let report = Run::of(command.env("TMPDIR", &temp)).exits(0).json();

        assert_eq!(report["runtime_version"], sandbox.read("version").lines().next().unwrap());
        for forbidden in ["PLANTED", "dangerously", "yolo", "allow-all", "bypass"] {
            assert!(!sandbox.read("given").contains(forbidden), "{runtime}: {forbidden}");
        }
        assert!(tree(&temp).is_empty() && tree(&sandbox.root.join("home")).is_empty(), "{runtime}");
    }
}

#[cfg(unix)]
#[test]
fn a_version_older_than_supported_is_tried_with_a_warning() {
    let sandbox = Sandbox::new();
    let body = format!(
        "[ \"$1\" = --version ] && echo '2.0.1 (Claude Code)' && exit\nexec {} \"$@\"",
        quoted(&installed("claude"))
    );
    let run = sandbox.run(&["claude", "--claude", &script(&sandbox, "claude", &body)]).exits(0);
    assert!(run.stderr.contains("warning: Claude Code is supported from 2.1.50"));
}

#[cfg(unix)]
#[test]
fn list_shows_what_is_on_path_and_in_the_cache() {
    let sandbox = Sandbox::new();
    script(&sandbox, "bin/agy", "echo 1.5.16");
    script(&sandbox, "bin/gemini", "exit 1");
    sandbox.write("cache/runtimes/codex/0.154.0/package.json", "{}");
    sandbox.write("cache/runtimes/codex/.0.1.0.partial-x/package.json", "{}");
    let list = |args| {
        Run::of(
            sandbox
                .command(args)
                .env("PATH", sandbox.root.join("bin"))
                .env("AGENT_HOOK_PROBE_CACHE", sandbox.root.join("cache")),
        )
        .exits(0)
    };
    assert_as_expected("tests/expected/list.txt", &list(&["list"]).stdout);
    assert_eq!(list(&["list", "--json"]).json()["runtimes"][1]["on_path"], "1.5.16");
}
