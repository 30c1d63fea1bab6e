//! A hook that is still running at `--timeout`.

use super::*;

const LIMIT: &str = "--timeout=15";

#[test]
fn a_hook_that_hangs_is_named_and_the_hooks_after_it_are_still_judged() {
    let sandbox = Sandbox::new();
    let group = |command: &str| json!([{"hooks": [{"type": "command", "command": command}]}]);
    let hooks = json!({"SessionStart": group("sleep 600"), "PreToolUse": group("true"), "Stop": group("exit 1")});
    sandbox.write("work/.claude/settings.json", json!({"hooks": hooks}).to_string());
    let results = run(&sandbox, "check", &["claude"], &[LIMIT, "--jobs=3"]).exits(2).json();
    assert_eq!(strings(&results["tests"], "status"), ["ERROR", "PASS", "FAIL", "NOT_EXERCISED"]);
    assert_eq!(strings(&results["errors"], "code"), ["timeout"]);
    assert!(results["error"].as_str().unwrap().starts_with("SessionStart: sleep 600 in .claude/settings.json:1"));
}

#[test]
fn a_test_names_the_hook_that_hung_and_none_for_a_command_that_did() {
    let sandbox = guarded("sleep 600");
    let file = format!(
        "[[test]]\nname = 'hook'\nsteps = [{{ shell = '{FORBIDDEN}', expect = 'blocked' }}]\n\
         [[test]]\nname = 'command'\nsteps = [{{ shell = 'tail -f /dev/null' }}]\n"
    );
    sandbox.write("work/hooks.probe.toml", file);
    let results = run(&sandbox, "test", &["claude"], &[LIMIT, "--jobs=4"]).exits(2).json();
    let named: Vec<_> = strings(&results["errors"], "message").iter().map(|text| text.contains("guard.sh")).collect();
    assert_eq!(named, [true, false], "{results:#}");
}
