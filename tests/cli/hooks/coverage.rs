//! `check` finds every hook, and makes each one fire.

use super::*;

/// A hook that does nothing on each of the catalogue's events. Returns how many that is.
fn hook_every_event(sandbox: &Sandbox, runtime: &str) -> usize {
    let contract = std::fs::read_to_string(repository().join("contracts").join(runtime).join("contract.toml")).unwrap();
    let contract: Value = toml::from_str(&contract).unwrap();
    let events: std::collections::BTreeSet<_> =
        contract["events"].as_object().unwrap().values().map(|event| event["name"].as_str().unwrap()).collect();
    let entry = |event: &str| {
        // This one has to answer with the directory that it made.
        let command =
            if event == "WorktreeCreate" { "git worktree add -qd tree && echo \"$PWD/tree\"" } else { "true" };
        let handler = json!({"type": "command", "command": command});
        (event.to_owned(), if runtime == "copilot" { json!([handler]) } else { json!([{"hooks": [handler]}]) })
    };
    let hooks: serde_json::Map<_, _> = events.iter().map(|event| entry(event)).collect();
    let (file, text) = match runtime {
        "claude" => (".claude/settings.json", json!({"hooks": hooks}).to_string()),
        "codex" => (".codex/hooks.json", json!({"hooks": hooks}).to_string()),
        "gemini" => (".gemini/settings.json", json!({"hooks": hooks}).to_string()),
        "copilot" => (".github/hooks/all.json", json!({"version": 1, "hooks": hooks}).to_string()),
        _ => {
            let names: std::collections::BTreeSet<_> =
                events.iter().filter_map(|name| name.split(':').next()).collect();
            let functions: String = names.iter().map(|name| format!("\"{name}\": async () => {{}},\n")).collect();
            sandbox
                .write("work/.opencode/plugins/all.js", format!("export const All = async () => ({{\n{functions}}});"));
            return names.len();
        }
    };
    sandbox.write(&format!("work/{file}"), text);
    events.len()
}

/// The hooks that did not fire, each with the reason given.
fn unexercised(results: &Value) -> Vec<(String, String)> {
    let hooks = results["tests"].as_array().unwrap().iter().filter(|test| test["line"].is_number());
    let name_and_reason = |test: &Value| {
        let event = test["name"].as_str().unwrap().split([':', ' ']).next().unwrap().to_owned();
        (event, strings(&test["steps"], "detail").concat())
    };
    hooks.filter(|test| test["status"] != "PASS").map(name_and_reason).collect()
}

fn assert_every_event_fires(runtime: &str, except: &[(&str, &str)]) {
    let sandbox = Sandbox::new();
    let count = hook_every_event(&sandbox, runtime);
    let results = run(&sandbox, "check", &[runtime], &[]).exits(0).json();
    let missed = unexercised(&results);
    assert_eq!(results["coverage"], json!({"found": count, "exercised": count - except.len()}), "{missed:#?}");
    for (event, reason) in except {
        assert!(missed.iter().any(|missed| missed.0 == *event && missed.1.contains(reason)), "{missed:#?}");
    }
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn every_event_of_claude_code_fires() {
    assert_every_event_fires("claude", &[("DirectoryAdded", "--surface tui"), ("Interrupt", "--surface tui")]);
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn every_event_of_the_slower_runtimes_fires() {
    assert_every_event_fires("codex", &[]);
    assert_every_event_fires("copilot", &[]);
    assert_every_event_fires("gemini", &[]);
    assert_every_event_fires("opencode", &[("permission.ask", "known not to call")]);
}

#[test]
fn events_that_need_a_terminal_fire_on_one() {
    let sandbox = Sandbox::new();
    let group = json!([{"hooks": [{"type": "command", "command": "true"}]}]);
    sandbox.write(
        "work/.claude/settings.json",
        json!({"hooks": {"Interrupt": group, "DirectoryAdded": group}}).to_string(),
    );
    run(&sandbox, "check", &["claude"], &["--surface=tui", "--require-coverage"]).exits(0);
}

#[test]
fn each_matcher_and_rule_gets_a_call_that_fits() {
    let sandbox = Sandbox::new();
    let group = |matcher: &str, rule: Option<&str>| {
        let mut handler =
            json!({"type": "command", "command": format!("true '{matcher}' '{}'", rule.unwrap_or_default())});
        json_patch::merge(&mut handler, &json!({"if": rule}));
        json!({"matcher": matcher, "hooks": [handler]})
    };
    let groups = [
        group("WebFetch", None),
        group("mcp__tracker__create_.*", None),
        group("Bash", Some("Bash(npm run lint *)")),
        group("Edit", Some("Edit(*.ts)")),
    ];
    sandbox.write(
        "work/.claude/settings.json",
        json!({"hooks": {"PreToolUse": groups, "PostToolUse": groups[..2]}}).to_string(),
    );
    let results = run(&sandbox, "check", &["claude"], &[]).exits(0).json();
    assert_eq!(unexercised(&results), []);
}

#[test]
fn an_agents_hooks_and_those_of_a_listed_plugin_fire() {
    let sandbox = Sandbox::new();
    let front_matter = "name: reviewer\ndescription: Reviews.\nhooks:\n  PreToolUse:\n    - matcher: Bash\n      hooks:\n        - type: command\n          command: \"true\"";
    sandbox.write("work/.claude/agents/reviewer.md", format!("---\n{front_matter}\n---\nReview.\n"));
    let listing = json!({"name": "ours", "plugins": [{"name": "house", "source": "./tools/deep/house"}]});
    sandbox.write("work/.claude-plugin/marketplace.json", listing.to_string());
    sandbox.write("work/tools/deep/house/hooks/hooks.json", hook("Stop", "", "true").to_string());
    let results = run(&sandbox, "check", &["claude"], &["--require-coverage"]).exits(0).json();
    assert_eq!(results["coverage"], json!({"found": 2, "exercised": 2}));
    let rows = results["tests"].as_array().unwrap();
    assert!(rows.iter().any(|row| row["plugin"] == "house" && row["name"] == "Stop: true"), "{rows:#?}");
}

#[test]
fn what_an_installer_writes_is_checked() {
    let sandbox = Sandbox::new();
    sandbox.write("work/settings.txt", hook("Stop", "", "no-such-notifier").to_string());
    let install = "--install=mkdir -p ~/.claude && cp settings.txt ~/.claude/settings.json";
    assert_cause(&run(&sandbox, "check", &["claude"], &[install]).exits(1).json()["tests"], "program_missing", "");
    assert_untested(run(&sandbox, "check", &["claude"], &["--install=true"]), "nothing_checked");
    assert!(tree(&sandbox.root.join("home")).is_empty());
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn the_starter_file_has_a_test_for_each_hook_that_fails_without_it() {
    let sandbox = Sandbox::new();
    let config = |command: fn(&str) -> &str| {
        let group = |text| json!([{"hooks": [{"type": "command", "command": command(text)}]}]);
        json!({"hooks": {"SessionStart": group("echo House rules apply"), "PreCompact": group("true 1"), "PostToolUseFailure": group("true 2")}})
    };
    sandbox.write("work/.claude/settings.json", config(|own| own).to_string());
    run(&sandbox, "check", &["claude"], &["--init"]).exits(0);
    assert!(sandbox.read("work/hooks.probe.toml").contains("sees = \"House rules apply\""));
    let statuses = |code| {
        strings(&run(&sandbox, "test", &["claude"], &["--require-coverage"]).exits(code).json()["tests"], "status")
    };
    assert_eq!(statuses(0), ["PASS"; 4]);
    sandbox.write("work/.claude/settings.json", config(|_| ":").to_string());
    assert_eq!(statuses(1), ["PASS", "FAIL", "FAIL", "FAIL"]);
}
