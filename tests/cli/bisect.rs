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
