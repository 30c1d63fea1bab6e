//! Antigravity, against the stand-in in tests/stand-ins. `agy` itself cannot be fetched from npm.

use crate::support::*;

pub fn stand_in(sandbox: &Sandbox, switch: &str) -> String {
    script(
        sandbox,
        "agy",
        &format!("AGY_SWITCH={switch} exec node {} \"$@\"", quoted(&repository().join("tests/stand-ins/agy.mjs"))),
    )
}

fn probe(switch: &str, args: &[&str]) -> Run {
    let sandbox = Sandbox::new();
    let run = sandbox.run(&[&["antigravity", "--json", "--agy", &stand_in(&sandbox, switch)], args].concat());
    assert!(tree(&sandbox.root.join("home")).is_empty() && tree(&sandbox.root.join("tmp")).is_empty());
    run
}

#[test]
fn both_read_tools_give_the_original_tools_eight_checks() {
    let baseline = original("antigravity-headless");
    for switch in ["", "newer"] {
        let run = probe(switch, &["--baseline", &baseline]).exits(0);
        for key in ["name", "expected", "observed"] {
            assert_eq!(
                strings(&run.json()["report"]["checks"], key),
                strings(&read_json(&baseline)["report"]["checks"], key)
            );
        }
        assert!(run.stderr.contains("only been run against a stand-in"));
    }
}

#[test]
fn each_fault_fails_its_own_checks() {
    let faults: [(&str, &[&str]); 11] = [
        ("drop-PostInvocation", &["model invocation pairing"]),
        ("double-PreToolUse", &["PreToolUse:view_file"]),
        ("drop-PostToolUse", &["PostToolUse:view_file", "tool lifecycle pairing", "lifecycle order"]),
        ("other-step", &["tool lifecycle pairing"]),
        ("other-call", &["tool lifecycle pairing"]),
        ("no-step-index", &["tool lifecycle pairing", "payload schema"]),
        ("double-Stop", &["Stop"]),
        ("drop-Stop", &["Stop", "lifecycle order"]),
        ("renamed-field", &["payload schema"]),
        ("spoil-canary", &["probe artifact"]),
        ("early-stop", &["lifecycle order"]),
    ];
    for (switch, checks) in faults {
        assert_eq!(failed(&probe(switch, &[]).exits(1).json()), checks, "{switch}");
    }
    assert_eq!(failed(&probe("no-hooks", &[]).exits(1).json()).len(), 7);
}

#[test]
fn the_catalogue_passes_unless_a_deny_is_ignored() {
    probe("", &["--scenario", "all"]).exits(0);
    let ignored = probe("deny-ignored", &["--scenario", "decisions"]).exits(1);
    assert_eq!(failed(&ignored.json()), ["decisions/deny", "decisions/deny-reason"]);
}

#[test]
fn setup_errors_are_no_failures_even_with_exit_0() {
    let errors = [
        ("signed-out", "not_signed_in"),
        ("quota", "usage_limit"),
        ("timeout", "timeout"),
        ("timeout,newer", "timeout"),
        ("soft-denial", "tool_not_run"),
        ("no-tool-call", "tool_not_called"),
    ];
    for (switch, code) in errors {
        assert_untested(probe(switch, &[]), code);
    }
    assert_untested(probe("", &["--surface", "tui"]), "unsupported");
    assert_untested(Sandbox::new().probe("antigravity", "latest", &[]), "unsupported");
}
