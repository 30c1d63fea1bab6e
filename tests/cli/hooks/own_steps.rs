//! A step that did not happen is no pass.

use super::*;

#[test]
fn an_edit_that_no_hook_got_to_see_is_not_exercised() {
    let sandbox = Sandbox::new();
    sandbox.write("work/.claude/settings.json", hook("PreToolUse", "Edit", "true").to_string());
    let steps = "{ edit = 'a.txt', old = 'x', new = 'x' }, { edit = 'a.txt', old = 'x', new = 'y' }";
    let result = test(&sandbox, "claude", "files = { 'a.txt' = 'x' }", steps, 0);
    assert_eq!(strings(&result["steps"], "status"), ["NOT_EXERCISED", "PASS"]);
}

#[test]
fn a_guard_does_not_pass_where_our_edit_cannot_work() {
    // Claude Code's Edit refuses a notebook before it asks any hook.
    let sandbox = guarded("echo No. >&2; exit 2");
    let settings = hook("PreToolUse", "Write", "\"$CLAUDE_PROJECT_DIR\"/hooks/guard.sh");
    sandbox.write("work/.claude/settings.json", settings.to_string());
    let results = run(&sandbox, "check", &["claude"], &["--protects=forbidden.ipynb"]).exits(2).json();
    assert!(results["error"].as_str().unwrap().contains("could not be tried by editing it"), "{results:#}");
}
