use serde_json::json;

use crate::support::*;

fn bisect(good: &str, bad: &str, name: &str) -> Run {
    Sandbox::new().run(&["bisect", "codex", "--json", "--good", good, "--bad", bad, "--check", name])
}

#[test]
fn it_finds_the_release_that_mended_the_trust_flag() {
    let found = bisect("0.141.0", "0.138.0", "SessionStart").exits(0).json();
    assert_eq!([&found["bad"], &found["good"]], ["0.140.0", "0.141.0"]);
    assert!(found["tried"].as_array().unwrap().len() > 2);
    assert!(
        found["report"]
            .as_str()
            .unwrap()
            .contains("agent-hook-probe codex --runtime-version 0.140.0 --surface exec --scenario lifecycle")
    );
}

#[test]
#[ignore = "fetches gigabytes: run with `cargo test -- --ignored`"]
fn it_finds_the_same_release_in_a_long_range() {
    let found = bisect("0.154.0", "0.137.0", "SessionStart").exits(0).json();
    assert_eq!([&found["bad"], &found["good"]], ["0.140.0", "0.141.0"]);
}

#[test]
fn ends_that_do_not_show_the_difference_are_refused() {
    for (good, bad, name, why) in [
        ("0.140.0", "0.141.0", "Stop", "is FAIL on 0.140.0"),
        ("0.141.0", "0.140.0", "SessionEnd", "predates"),
        ("0.141.0", "0.140.0", "Stopp", "`Stop`"),
    ] {
        assert!(assert_untested(bisect(good, bad, name), "usage")["error"].as_str().unwrap().contains(why));
    }
}

#[test]
fn the_cache_is_listed_and_cleaned_of_our_own_things_only() {
    let sandbox = Sandbox::new();
    for path in [
        "runtimes/codex/0.9.0/a",
        "runtimes/codex/0.10.0/a",
        "runtimes/claude/2.0.0/a",
        "unpacked/copilot/a",
        "precious",
    ] {
        sandbox.write(&format!("cache/{path}"), "1234");
    }
    let cache = |args: &[&str]| {
        Run::of(
            sandbox
                .command(&[&["cache", "--json"], args].concat())
                .env("AGENT_HOOK_PROBE_CACHE", sandbox.root.join("cache")),
        )
        .exits(0)
        .json()
    };
    assert_eq!(strings(&cache(&["list"])["builds"], "version"), ["0.9.0", "0.10.0", "2.0.0"]);
    assert_eq!(cache(&["clean", "codex", "0.9.0"])["builds"][0]["bytes"], 4);
    assert_eq!(cache(&["clean", "copilot", "1.0.0"])["unpacked"], json!([]));
    let removed = cache(&["clean"]);
    assert_eq!(strings(&removed["builds"], "version"), ["0.10.0", "2.0.0"]);
    assert_eq!(removed["unpacked"], json!([{"runtime": "copilot", "bytes": 4}]));
    assert_eq!(tree(&sandbox.root.join("cache")).into_iter().filter(|(_, content)| !content.is_empty()).count(), 1);
}

#[test]
fn completions_and_the_manual_know_every_command() {
    for args in [&["completions", "bash"][..], &["completions", "powershell"], &["man"]] {
        let output = Sandbox::new().run(args).exits(0).stdout;
        assert!(["opencode", "bisect", "matrix"].iter().all(|command| output.contains(command)));
    }
}
