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

#[test]
fn googles_own_engine_takes_the_scripted_models_answers_and_carries_out_each_call() {
    let sandbox = Sandbox::new();
    let [python, player] = ["target/tools/engine/bin/python", "tests/stand-ins/agy_engine.py"]
        .map(|path| quoted(&repository().join(path)));
    let engine = script(&sandbox, "engine", &format!("exec {python} {player} \"$@\""));
    let steps = r#"
        { shell = "echo hello; exit 3", exit = 3 },
        { write = "notes.txt", text = "one\n" },
        { edit = "notes.txt", old = "one", new = "two" },
        { read = "notes.txt" },
    "#;
    sandbox.write(
        "work/hooks.probe.toml",
        format!("[[test]]\nname = 't'\ncheck = 'grep two notes.txt'\nsteps = [{steps}]"),
    );
    let results = sandbox.run(&["test", "--json", "-v", "--runtime=antigravity", "--agy", &engine]).exits(0).json();
    assert!(results["tests"][0]["steps"][3]["model_saw"].to_string().contains("two"), "{results:#}");
}

#[test]
fn check_names_the_shapes_that_drop_a_whole_file_and_passes_their_look_alike() {
    let handler = r#"{"type":"command","command":"true"}"#;
    let sound = format!(r#"{{"ours":{{"PreToolUse":[{{"matcher":"*","hooks":[{handler}]}}],"Stop":[{handler}]}}}}"#);
    let check = |config: &str| {
        let sandbox = Sandbox::new();
        sandbox.write("work/.agents/hooks.json", config);
        sandbox.run(&["check", "--json", "--agy", &stand_in(&sandbox, "")])
    };
    assert_eq!(check(&sound).exits(0).json()["coverage"]["exercised"], 2);
    for broken in [
        format!("// Our hooks\n{sound}"),
        sound.replace("]}}", "],}}"),
        sound.replace(&format!(r#""Stop":[{handler}]"#), &format!(r#""Stop":[{{"hooks":[{handler}]}}]"#)),
        sound.replacen('{', r#"{"$schema":"https://example.com/hooks.json","#, 1),
        sound.replacen(r#""true""#, r#""true","timeout":"5""#, 1),
    ] {
        let run = check(&broken).exits(1);
        assert!(run.stdout.contains("whole file"), "{broken}: {}", run.stdout);
    }
}
