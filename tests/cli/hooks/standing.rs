//! What keeps a sound hook from running on its owner's machine.

use super::*;

/// What Codex itself lists for a Stop hook whose command is `true`.
const HASH: &str = "sha256:2ba34c7a02841fada06b868a093d041fd3d9de81883c789a321916b0aa118851";

fn with_a_hook(file: &str, event: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(file, hook(event, "", "true").to_string());
    sandbox
}

/// Those of a run that passes, and that leaves the home as it was.
#[track_caller]
fn warnings(sandbox: &Sandbox, runtime: &str, args: &[&str]) -> String {
    let before = tree(&sandbox.root.join("home"));
    let results = run(sandbox, "check", &[runtime], &[&["--no-replay"], args].concat()).exits(0).json();
    assert!(before == tree(&sandbox.root.join("home")));
    strings(&results["warnings"], "detail").join("\n")
}

#[test]
fn codex_needs_trust_in_the_folder_and_in_each_hook_as_it_is_now() {
    let sandbox = with_a_hook("work/.codex/hooks.json", "Stop");
    let work = sandbox.root.join("work").display().to_string();
    let trusted = |folder: &str| format!("[projects.'{folder}']\ntrust_level = 'trusted'\n");
    let approved =
        |keys: &str| format!("{}[hooks.state.'{work}/.codex/hooks.json:stop:0:0']\n{keys}\n", trusted(&work));
    let states = [
        (trusted(&sandbox.root.to_string_lossy()), "You have not trusted this folder"),
        (trusted(&work), "You have never approved it"),
        (approved("trusted_hash = 'sha256:00'"), "It has changed since you approved it"),
        (approved(&format!("trusted_hash = '{HASH}'\nenabled = false")), "You have switched it off"),
        (
            format!("features.hooks = false\n{}", approved(&format!("trusted_hash = '{HASH}'"))),
            "`features.hooks = false` in ~/.codex/config.toml",
        ),
        (
            "token = sk-made-up-0123456789\n".to_owned(),
            "does not start. ~/.codex/config.toml cannot be parsed, at line 1. Mend",
        ),
    ];
    for (config, wanted) in states {
        sandbox.write("home/.codex/config.toml", config);
        let found = warnings(&sandbox, "codex", &[]);
        assert!(found.contains(wanted) && found.lines().count() == 1, "{found}");
    }
    sandbox.write("home/.codex/config.toml", approved(&format!("trusted_hash = '{HASH}'")));
    assert_eq!(warnings(&sandbox, "codex", &[]), "");
}

#[test]
fn a_machine_in_ci_lacks_no_trust() {
    let sandbox = with_a_hook("home/.codex/hooks.json", "Stop");
    assert!(warnings(&sandbox, "codex", &["--user"]).contains("never approved"));
    Run::of(Mode::Usual.command(&sandbox, "check", "codex").args(["--user", "--strict"]).env("CI", "true")).exits(0);
}

#[test]
fn copilots_trust_in_a_folder_holds_for_those_within() {
    let sandbox = Sandbox::new();
    let config = json!({"version": 1, "hooks": {"sessionStart": [{"type": "command", "bash": "true"}]}});
    sandbox.write("work/.github/hooks/hooks.json", config.to_string());
    for (folder, is_trusted) in [(sandbox.root.join("wor"), false), (sandbox.root.clone(), true)] {
        sandbox.write(
            "home/.copilot/config.json",
            format!("// Managed by Copilot.\n{}", json!({"trustedFolders": [folder]})),
        );
        assert_eq!(warnings(&sandbox, "copilot", &[]).is_empty(), is_trusted);
    }
}

#[test]
fn claude_codes_switches_in_the_home_are_named_unless_the_project_overrules_them() {
    let sandbox = with_a_hook("work/hooks/hooks.json", "Stop");
    sandbox.write("work/.claude-plugin/plugin.json", r#"{"name": "notes"}"#);
    sandbox
        .write("home/.claude/settings.json", r#"{"disableAllHooks": true, "enabledPlugins": {"notes@team": false}}"#);
    let found = warnings(&sandbox, "claude", &[]);
    assert!(found.contains("`disableAllHooks = true` in ~/.claude/settings.json"), "{found}");
    sandbox.write("work/.claude/settings.json", r#"{"disableAllHooks": false}"#);
    assert!(warnings(&sandbox, "claude", &[]).contains("switches `notes@team` off"));
    sandbox.write("work/.claude/settings.local.json", r#"{"enabledPlugins": {"notes@team": true}}"#);
    assert_eq!(warnings(&sandbox, "claude", &[]), "");
}
