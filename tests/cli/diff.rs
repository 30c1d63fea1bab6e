use serde_json::{Value, json};

use crate::support::*;

fn diff(old: &Value, new: &Value, args: &[&str]) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("work/old.json", format!("{old:#}"));
    sandbox.write("work/new.json", format!("{new:#}"));
    sandbox.run(&[&["diff", "old.json", "new.json"], args].concat())
}

/// The sample, with one more entry called `x` in the given state.
fn with_x(state: &str) -> Value {
    let mut snapshot = sample_snapshot();
    let (list, entry) = match state {
        "missing" => return snapshot,
        "skipped" => ("skipped", json!({"name": "x", "reason": "r"})),
        status => ("checks", json!({"name": "x", "status": status, "expected": "1", "observed": "1", "detail": ""})),
    };
    snapshot["report"][list].as_array_mut().unwrap().push(entry);
    snapshot
}

#[test]
fn every_transition_has_its_class_and_exit_codes() {
    // The exit codes are for --fail-on any, change and regression.
    let table = [
        ("PASS", "FAIL", "REGRESSION", [1, 1, 1]),
        ("PASS", "skipped", "REGRESSION", [1, 1, 1]),
        ("PASS", "missing", "REGRESSION", [1, 1, 1]),
        ("FAIL", "missing", "REGRESSION", [1, 1, 1]),
        ("skipped", "FAIL", "REGRESSION", [1, 1, 1]),
        ("missing", "FAIL", "DRIFT", [1, 1, 1]),
        ("missing", "PASS", "DRIFT", [1, 1, 0]),
        ("FAIL", "skipped", "DRIFT", [1, 1, 0]),
        ("FAIL", "PASS", "IMPROVED", [0, 0, 0]),
        ("skipped", "PASS", "IMPROVED", [0, 0, 0]),
        ("FAIL", "FAIL", "UNCHANGED", [1, 0, 0]),
        ("missing", "skipped", "UNCHANGED", [0, 0, 0]),
    ];
    for (old, new, status, codes) in table {
        for (level, code) in ["any", "change", "regression"].into_iter().zip(codes) {
            assert_eq!(
                diff(&with_x(old), &with_x(new), &["--json", "--fail-on", level]).exits(code).json()["status"],
                status
            );
        }
        diff(&with_x(old), &with_x(new), &[]).exits(codes[1]);
    }
}

#[test]
fn a_newer_release_may_add_passing_checks_only() {
    for (state, status, code) in [("PASS", "UNCHANGED", 0), ("FAIL", "DRIFT", 1)] {
        let mut newer = with_x(state);
        newer["report"]["probe_version"] = "0.10.0".into();
        assert_eq!(diff(&sample_snapshot(), &newer, &["--json"]).exits(code).json()["status"], status);
    }
}

#[test]
fn changes_are_grouped_worst_first_with_shapes_as_a_diff() {
    let (mut old, mut new) = (with_x("FAIL"), with_x("PASS"));
    old["report"]["behaviours"] = json!({"faults/crash": "fails closed"});
    new["report"]["behaviours"] = json!({"faults/crash": "fails open"});
    new["report"]["checks"][0]["status"] = "FAIL".into();
    new["report"]["checks"][1]["expected"] = "2".into();
    let shape = new["report"]["payloads"]["lifecycle"]["PreToolUse:Bash"].as_object_mut().unwrap();
    let renamed = shape.remove("/tool_input/command").unwrap();
    shape.extend([("/tool_input/cmd".to_owned(), renamed), ("/cwd".to_owned(), json!(["null", "string"]))]);
    assert_as_expected("tests/expected/diff.txt", &diff(&old, &new, &[]).exits(1).stdout);

    let output = diff(&old, &new, &["--json"]).json();
    let original_keys = [
        "provider",
        "mode",
        "baseline_runtime_version",
        "current_runtime_version",
        "runtime_changed",
        "status",
        "changes",
    ];
    assert!(original_keys.iter().all(|key| !output[key].is_null()));
    assert_eq!(
        output["changes"][0],
        json!({"name": "PostToolUse:Bash", "kind": "regressed", "baseline": "PASS", "current": "FAIL", "class": "regression"})
    );

    new["report"]["model"] = "live".into();
    assert_eq!(
        strings(&diff(&old, &new, &["--json"]).json()["changes"], "kind"),
        ["regressed", "expected_changed", "improved"]
    );
}

#[test]
fn reports_and_snapshots_as_people_save_them_read_the_same() {
    let (sandbox, snapshot) = (Sandbox::new(), sample_snapshot());
    let text = format!("{snapshot:#}\n");
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let forms = [
        windows.clone().into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        snapshot["report"].to_string().into_bytes(),
        json!({"report": snapshot["report"], "comparison": {}}).to_string().into_bytes(),
    ];
    sandbox.write("work/clean.json", &text);
    let clean = sandbox.run(&["diff", "clean.json", "clean.json", "--json"]).exits(0).stdout;
    for form in forms {
        sandbox.write("work/saved.json", form);
        assert_eq!(sandbox.run(&["diff", "saved.json", "clean.json", "--json"]).exits(0).stdout, clean);
    }
    for name in ["codex-exec", "codex-tui", "antigravity-headless"] {
        sandbox.run(&["diff", &original(name), &original(name)]).exits(0);
    }
}

#[test]
fn a_bad_file_is_named_with_the_place_and_the_cause() {
    let sandbox = Sandbox::new();
    let text = format!("{:#}\n", sample_snapshot());
    let cases = [
        (String::new(), "is empty"),
        (text.lines().take(9).collect::<Vec<_>>().join("\n"), "is truncated: it ends at line 9"),
        (
            text.replacen("  \"captured_at", "<<<<<<< HEAD\n  \"captured_at", 1),
            "has an unresolved merge conflict at line 3",
        ),
        (text.replacen("\"1\"", "\"2\"", 1), "is in a newer or unknown format: `snapshot_schema_version` is \"2\""),
        (
            text.replace("\"format_revision\": 1", "\"format_revision\": 2"),
            "is in a newer or unknown format: `format_revision` is 2",
        ),
        (
            text.replacen("\"PreToolUse:Bash\"", "\"PostToolUse:Bash\"", 1),
            "has a duplicate check name, \"PostToolUse:Bash\" at line",
        ),
        (
            text.replacen("\"PASS\"", "\"OK\"", 1),
            "is not a snapshot or a report: unknown variant `OK`, expected `PASS` or `FAIL` at line 18",
        ),
        (text.replace("\"result\": \"PASS\"", "\"result\": \"ERROR\""), "holds a run that ended in ERROR"),
        (json!({"provider": "codex", "mode": "exec", "checks": []}).to_string(), "holds no checks"),
        ("[]".to_owned(), "is not a snapshot or a report"),
        ("[".repeat(100_000), "is not valid JSON"),
        (text.clone() + &" ".repeat(16_000_000), "is over the limit of 16 MB"),
    ];
    sandbox.write("work/good.json", &text);
    for (content, cause) in cases {
        sandbox.write("work/bad.json", content);
        let stderr = sandbox.run(&["diff", "good.json", "bad.json"]).exits(2).stderr;
        assert!(stderr.contains(&format!("bad.json: {cause}")), "{stderr}");
    }
    assert_untested(sandbox.run(&["diff", "absent.json", "good.json", "--json"]), "bad_file");
}

#[test]
fn another_provider_surface_or_fewer_scenarios_cannot_be_compared() {
    for (key, value) in
        [("provider", json!("claude")), ("mode", json!("tui")), ("scenarios", json!(["lifecycle", "stop"]))]
    {
        let mut old = sample_snapshot();
        old["report"][key] = value;
        assert_untested(diff(&old, &sample_snapshot(), &["--json"]), "bad_file");
    }
}

#[test]
fn a_withdrawn_check_is_information_unless_the_runtime_has_changed_too() {
    let as_behaviour = |word: &str| {
        let mut snapshot = sample_snapshot();
        snapshot["report"]["behaviours"] = json!({"x": word});
        snapshot
    };
    for status in ["PASS", "FAIL"] {
        let comparison = diff(&with_x(status), &as_behaviour("1"), &["--json"]).exits(0).json();
        assert_eq!(comparison["status"], "UNCHANGED");
        assert_eq!(strings(&comparison["notes"], "kind"), ["withdrawn_check"]);
        let changed = diff(&with_x(status), &as_behaviour("2"), &["--json"]).exits(1).json();
        assert_eq!(strings(&changed["changes"], "kind"), ["behaviour_changed"]);
    }
    diff(&as_behaviour("1"), &with_x("PASS"), &[]).exits(0);
    diff(&as_behaviour("1"), &with_x("FAIL"), &[]).exits(1);
}
