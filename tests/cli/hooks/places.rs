//! The less usual places for hooks.

use super::*;

const EXTENSION: &str = "export default function (pi) { pi.on('session_start', async () => {}); }";

#[track_caller]
fn assert_all_fire(runtime: &str, files: &[(&str, String)], count: usize) {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(name, text)| drop(sandbox.write(&format!("work/{name}"), text)));
    let results = run(&sandbox, "check", &[runtime], &["--no-replay", "--strict"]).exits(0).json();
    assert_eq!(results["coverage"], json!({"found": count, "exercised": count}), "{results:#}");
}

#[test]
fn pis_settings_list_extensions_and_packages() {
    let files = [
        (
            ".pi/settings.json",
            json!({"extensions": ["../tools/one.js", "-builtin:mcp"], "packages": [".."]}).to_string(),
        ),
        ("package.json", json!({"name": "notes", "type": "module", "pi": {"extensions": ["./source"]}}).to_string()),
        ("tools/one.js", EXTENSION.to_owned()),
        ("source/two.js", EXTENSION.to_owned()),
    ];
    assert_all_fire("pi", &files, 2);
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn droids_second_file_and_its_plugins_are_tried() {
    let config = hook("SessionStart", "", "true");
    assert_all_fire("droid", &[(".factory/hooks/hooks.json", config["hooks"].to_string())], 1);
    let manifest = json!({"name": "notes", "version": "1.0.0", "description": "Notes"}).to_string();
    assert_all_fire("droid", &[(".factory-plugin/plugin.json", manifest), ("hooks/hooks.json", config.to_string())], 1);
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn kimis_plugins_and_qwens_skills_are_tried() {
    let manifest = json!({"name": "notes", "hooks": [{"event": "UserPromptSubmit", "command": "true"}]});
    assert_all_fire("kimi", &[("kimi.plugin.json", manifest.to_string())], 1);
    let hooks = "hooks:\n  PreToolUse:\n    - matcher: run_shell_command\n      hooks:\n        - type: command\n          command: 'true'";
    let skill = format!("---\nname: notes\ndescription: Takes notes\n{hooks}\n---\nTake notes.\n");
    assert_all_fire("qwen", &[(".qwen/skills/notes/SKILL.md", skill)], 1);
}

#[test]
fn a_plugin_that_a_link_leads_to_as_well_is_one_plugin() {
    let sandbox = Sandbox::new();
    sandbox.write("work/plugins/notes/.claude-plugin/plugin.json", r#"{"name": "notes"}"#);
    sandbox.write("work/plugins/notes/hooks/hooks.json", hook("Stop", "", "true").to_string());
    std::os::unix::fs::symlink("notes", sandbox.root.join("work/plugins/all-notes")).unwrap();
    let listed = sandbox.run(&["check", "--list", "--json", "--runtime=claude"]).exits(0).json();
    assert_eq!(strings(&listed["tests"], "file"), ["plugin plugins/notes/hooks/hooks.json"]);
}

#[test]
fn a_file_that_an_installer_wrote_for_another_runtime_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("work/config.json", hook("Stop", "", "true").to_string());
    let installer = "for it in claude qwen; do mkdir -p ~/.$it && cp config.json ~/.$it/settings.json; done";
    let results = run(&sandbox, "check", &["claude"], &["--no-replay", "--install", installer]).exits(0).json();
    let [warning] = &strings(&results["warnings"], "detail")[..] else { panic!("{results:#}") };
    assert!(warning.contains("~/.qwen/settings.json") && warning.contains("--runtime qwen@latest"), "{warning}");
}
