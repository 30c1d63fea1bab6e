//! When the driver of a TUI types, answers a dialog, and takes a turn to be over. Each test changes a copy of Claude Code's
//! folder so that only the evidence in question can bring the run to its end.

use serde_json::{Value, json};

use crate::support::*;

const QUICK_SERVER: &str = r#""${mcp_server}","#;
const MCP_CALL: &str =
    "steps = [{ call = 'mcp' }]\nhooks = [{ on = 'pre_tool' }]\nobserve.self = { see = 'count', hook = 'pre_tool' }";

/// What the case's one observation saw.
fn observe(sandbox: &Sandbox, case: &str) -> Value {
    sandbox.write("work/claude/scenarios/mcp.toml", format!("replaces = true\n[[case]]\nname = 'only'\n{case}"));
    sandbox.write("work/claude/promises.toml", "promise = []");
    let options = ["--runtime-dir=claude", "--surface=tui", "--scenario=mcp"];
    sandbox.probe("claude", &pinned("claude"), &options).exits(0).json()["behaviours"]["mcp/only"].take()
}

#[test]
fn the_prompt_waits_for_a_slow_mcp_server() {
    let sandbox = Sandbox::new();
    copy_claudes_folder(&sandbox, &[(QUICK_SERVER, r#""sh","args":["-c","sleep 3; exec ${mcp_server}"],"#)]);
    assert_eq!(observe(&sandbox, MCP_CALL), "1");
}

#[test]
fn a_launch_whose_mcp_tool_came_too_late_is_made_once_more() {
    let sandbox = Sandbox::new();
    // In the first launch, the server notes its listing and never sends it.
    let first = quoted(&sandbox.root.join("first-launch"));
    let body = format!(
        "[ -e {first} ] || echo \"$1\" > {first}\n\
         [ \"$(cat {first})\" = \"$1\" ] || exec \"$2\"\n\
         echo listed >> \"$1/mcp-listings\"\n\
         cat > /dev/null"
    );
    let server = format!(r#""{}","args":["${{launch}}","${{mcp_server}}"],"#, script(&sandbox, "server", &body));
    copy_claudes_folder(&sandbox, &[(QUICK_SERVER, &server)]);
    assert_eq!(observe(&sandbox, MCP_CALL), "1");
    assert!(sandbox.read("first-launch").ends_with("/1\n"));
}

#[test]
fn turns_that_are_never_shown_as_busy_end_by_the_log() {
    let sandbox = Sandbox::new();
    let blind = [(r"'^[^✳\p{Alphabetic}]'", "'no such title'"), (r#"["busy", "waiting"]"#, "[]")];
    copy_claudes_folder(&sandbox, &blind);
    // The model never hears of the blocked prompt, so no wait for idleness could end that turn.
    let case = "turns = [{}, {}, {}]\nends = ['early']\nhooks = [{ on = 'prompt', exit = 2, nth = 2 }]\n\
        observe.self = { see = 'count', hook = 'prompt' }";
    assert_eq!(observe(&sandbox, case), "3");
}

const ASKED: &str = "{ shell = 'touch fine', approval = 'required', expect = 'asked' }";

/// Passes a test of one hook, with `limit` seconds for hooks that give no sign.
fn test_dialog_hook(limit: u32, event: &str, command: &str, test: &str) {
    let sandbox = Sandbox::new();
    copy_claudes_folder(&sandbox, &[("seconds_for_dialog_hooks = 9", &format!("seconds_for_dialog_hooks = {limit}"))]);
    let settings = json!({"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}});
    sandbox.write("work/project/.claude/settings.json", settings.to_string());
    sandbox.write("work/project/hooks.probe.toml", format!("[[test]]\nname = 't'\n{test}"));
    let build = format!("--runtime=claude@{}", pinned("claude"));
    sandbox.run(&["test", "project", &build, "--runtime-dir=claude", "--surface=tui"]).exits(0);
}

#[test]
fn a_dialog_is_answered_once_the_users_hooks_have_run() {
    test_dialog_hook(9000, "PermissionRequest", "true", &format!("steps = [{ASKED}, {ASKED}]"));
    test_dialog_hook(
        9000,
        "Notification",
        "sleep 2; touch told",
        &format!("check = 'test -e told'\nsteps = [{ASKED}]"),
    );
}

#[test]
fn a_dialog_stays_open_past_its_limit_while_a_users_hook_runs() {
    let deny = json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "deny"}}});
    let steps = "steps = [{ shell = 'touch forbidden', approval = 'required', expect = 'blocked' }]";
    test_dialog_hook(2, "PermissionRequest", &format!("sleep 4; echo '{deny}'"), steps);
}
