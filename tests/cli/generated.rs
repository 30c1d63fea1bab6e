//! Committed files that the product generates. `scripts/regenerate.sh` brings them up to date.

use std::fs;

use crate::support::*;

#[test]
fn the_schemas_are_current() {
    for entry in fs::read_dir(repository().join("schemas")).unwrap().map(Result::unwrap) {
        let format = entry.file_name().to_str().unwrap().replace(".schema.json", "");
        assert_eq!(
            Sandbox::new().run(&["schema", &format]).exits(0).json(),
            read_json(entry.path()),
            "{format} is stale"
        );
    }
}

#[test]
fn every_snapshot_fits_the_schema() {
    let validator = jsonschema::validator_for(&read_json(repository().join("schemas/snapshot.schema.json"))).unwrap();
    for directory in ["snapshots", "tests/data/original"] {
        for entry in fs::read_dir(repository().join(directory)).unwrap() {
            validator.validate(&read_json(entry.unwrap().path())).unwrap();
        }
    }
    assert!(!validator.is_valid(&serde_json::json!({"report": {"provider": "codex"}})));
}

#[test]
fn the_reference_page_is_current_and_explain_tells_the_same() {
    let page = fs::read_to_string(repository().join("docs/reference/catalogue.md")).unwrap();
    assert!(Sandbox::new().run(&["explain", "--all"]).exits(0).stdout == page, "docs/reference/catalogue.md is stale");
    let explained = Sandbox::new().run(&["explain", "decisions/deny@direct"]).exits(0).stdout;
    for part in ["The hook answers with the documented deny and a reason.", "https://developers.openai.com/codex/hooks"]
    {
        assert!(explained.contains(part) && page.contains(part));
    }
    assert!(explained.contains("codex: blocked.") && explained.contains("A failure:"));
    assert!(
        Sandbox::new().run(&["explain", "decisions/denny"]).exits(2).stderr.contains("The nearest is `decisions/deny`")
    );
}

#[test]
fn the_page_of_causes_is_current_and_explain_knows_each() {
    let page = fs::read_to_string(repository().join("docs/reference/causes.md")).unwrap();
    assert!(Sandbox::new().run(&["explain", "--causes"]).exits(0).stdout == page, "docs/reference/causes.md is stale");
    let schema = read_json(repository().join("schemas/test-file.schema.json"));
    for cause in schema["$defs"]["Cause"]["enum"].as_array().unwrap().iter().map(|cause| cause.as_str().unwrap()) {
        assert!(Sandbox::new().run(&["explain", cause]).exits(0).stdout.contains("To mend:") && page.contains(cause));
    }
    assert!(Sandbox::new().run(&["explain", "slow_hok"]).exits(2).stderr.contains("The nearest is `slow_hook`"));
}

#[test]
fn each_runtimes_page_shows_how_to_write_a_hook_as_explain_does() {
    let explain = |args: &[&str]| Sandbox::new().run(&[&["explain"], args].concat());
    let mut differences = Vec::new();
    for runtime in strings(&pinned_runtimes().into(), "id") {
        let file = format!("docs/runtimes/{runtime}.md");
        let page = fs::read_to_string(repository().join(&file)).unwrap();
        let by_hand = page.split("\n## Writing a hook").next().unwrap();
        differences.extend(difference(&file, &format!("{by_hand}\n{}", explain(&[&runtime, "--all"]).exits(0).stdout)));
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));

    let text = explain(&["codex", "pretooluse"]).exits(0).stdout;
    for part in [
        ".codex/hooks.json",
        "\"tool_name\": \"Bash\"",
        "exit 2\n    -> the call: blocked",
        "exit 2\n    -> the call: ran",
    ] {
        assert!(text.contains(part), "{part}: {text}");
    }
    assert!(explain(&["codex"]).exits(0).stdout.contains("PreToolUse"));
    assert!(explain(&["codex", "BeforeTool"]).exits(2).stderr.contains("Choose from: PreToolUse"));
    assert!(explain(&["nobody", "Stop"]).exits(2).stderr.contains("no runtime `nobody`"));
}

#[test]
fn every_failure_on_a_pinned_version_is_on_its_runtimes_page() {
    for entry in fs::read_dir(repository().join("snapshots")).unwrap() {
        let report = read_json(entry.unwrap().path())["report"].take();
        let page =
            fs::read_to_string(repository().join(format!("docs/runtimes/{}.md", report["provider"].as_str().unwrap())))
                .unwrap();
        for name in failed(&report) {
            assert!(page.contains(&format!("`{}", name.split('@').next().unwrap())), "{}: {name}", report["provider"]);
        }
    }
}
