use serde_json::json;

use crate::support::*;

#[test]
fn versions_stand_in_order_and_text_stays_text() {
    let (sandbox, hostile) = (Sandbox::new(), "</script><img src=x> | \u{1b}[2J\"'; touch x");
    let mut newer = sample_snapshot();
    newer["report"]["runtime_version"] = "codex-cli 0.1000.0".into();
    newer["report"]["checks"][0]["status"] = "FAIL".into();
    let mut strange = sample_snapshot();
    (strange["report"]["mode"], strange["report"]["behaviours"]) = (hostile.into(), json!({hostile: hostile}));
    for (name, snapshot) in
        [("a", newer), ("deep/b", sample_snapshot()), ("copy", sample_snapshot()), ("strange", strange)]
    {
        sandbox.write(&format!("work/all/{name}.json"), snapshot.to_string());
    }
    let matrix = sandbox.run(&["matrix", "all", "--json", "--html", "m.html", "--markdown", "m.md"]).exits(0).json();
    assert_eq!(strings(&matrix["columns"], "version"), ["0.177.3", "0.177.3", "0.1000.0"]);
    assert_eq!(matrix["columns"][0]["command"], "agent-hook-probe codex --runtime-version 0.177.3 --surface exec");
    assert!(matrix["columns"][1]["command"].is_null());
    let differing: Vec<_> =
        matrix["scenarios"][0]["rows"].as_array().unwrap().iter().filter(|row| row["differs"] == true).collect();
    assert_eq!(differing.len(), 1);
    assert_eq!(strings(&differing[0]["cells"], "kind"), ["pass", "pass", "fail"]);
    let tally = |passed, failed| json!({"passed": passed, "failed": failed, "seen": 0});
    let checks = sample_snapshot()["report"]["checks"].as_array().unwrap().len();
    let tallies = &matrix["scenarios"][0]["tallies"];
    assert_eq!([&tallies[0], &tallies[2]], [&tally(checks, 0), &tally(checks - 1, 1)]);

    for output in [sandbox.read("work/m.html"), sandbox.read("work/m.md")] {
        assert!(output.contains("&lt;img") && !output.contains("<img") && !output.contains('\u{1b}'));
    }
    let page = sandbox.read("work/m.html");
    assert!(page.contains("payload of pre_tool") && !page.contains("<link") && !page.contains(" src=\""));
    assert!(!sandbox.run(&["matrix", "all"]).exits(0).stdout.contains('\u{1b}'));
    assert_untested(sandbox.run(&["matrix", "../home", "--json"]), "bad_file");
}

#[test]
fn the_compatibility_page_is_current() {
    let sandbox = Sandbox::new();
    sandbox.run(&["matrix", repository().join("snapshots").to_str().unwrap(), "--markdown", "m.md"]).exits(0);
    assert!(
        sandbox.read("work/m.md")
            == std::fs::read_to_string(repository().join("docs/runtimes/compatibility.md")).unwrap(),
        "see scripts/regenerate.sh"
    );
}

#[test]
fn checks_that_fail_for_one_promise_are_one_fault() {
    let snapshot = repository().join("snapshots/copilot-headless.json");
    let matrix = Sandbox::new().run(&["matrix", snapshot.to_str().unwrap(), "--json"]).exits(0).json();
    assert_eq!([&matrix["columns"][0]["failed"], &matrix["columns"][0]["faults"]], [18, 7]);
}

#[test]
fn the_payload_and_order_of_an_event_that_never_came_add_no_fault() {
    let faults = |snapshot: &serde_json::Value| {
        let sandbox = Sandbox::new();
        sandbox.write("work/s.json", snapshot.to_string());
        sandbox.run(&["matrix", "s.json", "--json"]).exits(0).json()["columns"][0]["faults"].take()
    };
    let committed = |runtime: &str| read_json(repository().join(format!("snapshots/{runtime}-headless.json")));
    assert_eq!(["droid", "opencode", "qwen"].map(|runtime| faults(&committed(runtime))), [5, 2, 4]);

    // Where no other check tells of the missing event, this one is the fault.
    let mut droid = committed("droid");
    droid["report"]["checks"].as_array_mut().unwrap().retain(|check| check["name"] != "compaction/auto-pre");
    assert_eq!(faults(&droid), 5);
}
