//! Hooks that are no commands, and the steps that bring their events about.

use super::*;
use crate::support::server::Server;

fn with_handler(event: &str, handler: &Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("work/.claude/settings.json", json!({"hooks": {event: [{"hooks": [handler]}]}}).to_string());
    sandbox
}

#[test]
fn an_http_hook_is_observed_and_its_error_status_is_a_crash() {
    let server = Server::start(|request| match request.path.as_str() {
        "/broken" => (500, Vec::new()),
        _ if request.body.contains("forbidden") => (200, DENY.into()),
        _ => (200, b"{}".into()),
    });
    let port = format!("--allow-port={}", server.origin.rsplit(':').next().unwrap());
    let project =
        |path: &str| with_handler("PreToolUse", &json!({"type": "http", "url": format!("{}{path}", server.origin)}));
    let results = run(&project("/guard"), "check", &["claude"], &[&port, "--blocks", FORBIDDEN]).exits(0).json();
    assert_eq!(results["tests"][0]["decided"], true);
    assert_cause(&run(&project("/broken"), "check", &["claude"], &[&port]).exits(1).json()["tests"], "crashed", "500");
    let closed = run(&project("/guard"), "check", &["claude"], &["--blocks", FORBIDDEN]).exits(2).json();
    assert!(closed["error"].as_str().unwrap().contains("--allow-port"));

    let copilot = Sandbox::new();
    let handler = json!({"type": "http", "url": format!("{}/audit", server.origin)});
    copilot.write("work/.github/hooks/a.json", json!({"version": 1, "hooks": {"postToolUse": [handler]}}).to_string());
    let mut command =
        copilot.command(&["check", "--require-coverage", &port, &format!("--runtime=copilot@{}", pinned("copilot"))]);
    Run::of(command.env("COPILOT_HOOK_ALLOW_LOCALHOST", "1")).exits(0);
}

#[test]
fn the_scripted_model_gives_a_model_backed_hook_its_verdict() {
    for kind in ["prompt", "agent"] {
        let sandbox = with_handler("Stop", &json!({"type": kind, "prompt": "Were the tests run? $ARGUMENTS"}));
        run(&sandbox, "check", &["claude"], &["--require-coverage"]).exits(0);
        let steps = "{ say = 'Done.', verdict = { ok = false, reason = 'Run the tests' }, expect = 'continued', sees = 'Run the tests' }, \
            { say = 'Now done.', expect = 'stopped' }";
        test(&sandbox, "claude", "", steps, 0);
        test(&sandbox, "claude", "", "{ say = 'Done.', expect = 'continued' }", 1);
    }
}

#[test]
fn a_hook_that_calls_an_mcp_tool_is_observed() {
    let handler =
        json!({"type": "mcp_tool", "server": "policy", "tool": "judge", "input": {"command": "${tool_input.command}"}});
    let sandbox = with_handler("PreToolUse", &handler);
    let server = r#"require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "policy", version: "1" } },
    "tools/list": { tools: [{ name: "judge", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: line.includes("forbidden") ? JSON.stringify(DENY) : "" }] },
  }[method];
  const answer = JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: "No" } }) });
  if (id !== undefined) setTimeout(() => console.log(answer), line.includes("slowly") ? 400 : 0);
});"#;
    sandbox.write("work/policy.cjs", server.replace("DENY", DENY));
    sandbox.write(
        "work/.mcp.json",
        json!({"mcpServers": {"policy": {"command": "node", "args": ["policy.cjs"]}}}).to_string(),
    );
    let results = run(&sandbox, "check", &["claude"], &["--blocks", FORBIDDEN]).exits(0).json();
    assert_eq!(results["tests"][0]["decided"], true);

    // Each call alone is within the limit, and the two add up to more.
    let groups = json!([{"hooks": [handler]}]);
    sandbox.write(
        "work/.claude/settings.json",
        json!({"hooks": {"PreToolUse": groups, "PostToolUse": groups}}).to_string(),
    );
    let steps = "{ shell = 'echo slowly', max_hook_ms = 790 }, { shell = 'echo slowly', max_hook_ms = 20000 }";
    assert_eq!(strings(&test(&sandbox, "claude", "", steps, 1)["steps"], "status"), ["FAIL", "PASS"]);
}

#[test]
fn a_background_hook_is_given_time_to_fail() {
    let sandbox = with_handler(
        "PostToolUse",
        &json!({"type": "command", "command": "sleep 1; no-such-formatter", "async": true}),
    );
    assert_cause(&run(&sandbox, "check", &["claude"], &[]).exits(1).json()["tests"], "program_missing", "");
}

#[test]
fn the_further_kinds_of_step_pass_with_their_hooks_and_fail_without() {
    let sandbox = guarded("echo No. >&2; exit 2");
    let on = |matcher: &str, command: &str| json!([{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]);
    let context = r#"grep -q '3 rows' && echo '{"hookSpecificOutput":{"hookEventName":"PostToolUse","additionalContext":"Few rows"}}'"#;
    let approval = r#"echo '{"systemMessage":"A second pair of eyes","hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}'"#;
    let hooks = json!({
        "PreToolUse": on("Bash|WebFetch", "\"$CLAUDE_PROJECT_DIR\"/hooks/guard.sh"),
        "PostToolUse": on("mcp__db__query", context),
        "PermissionRequest": on("Bash", approval),
        "SessionStart": on("compact", "echo House rules"),
    });
    sandbox.write("work/.claude/settings.json", json!({"hooks": hooks}).to_string());
    let steps = "{ shell = 'echo forbidden', expect = { claude = 'blocked', codex = 'ran' } }, \
        { shell = 'touch reviewed', approval = 'required', user_sees = 'second pair of eyes' }, \
        { tool = 'WebFetch', input = { url = '{web}', prompt = 'forbidden' }, expect = 'blocked' }, \
        { mcp = 'db/query', result = '3 rows', sees = 'Few rows' }, \
        { subagent = 'Look around', steps = [{ shell = 'echo forbidden', expect = 'blocked' }] }, \
        { compact = 'manual', sees = 'House rules' }";
    test(&sandbox, "claude", "", steps, 0);
    sandbox.write("work/.claude/settings.json", "{}");
    let statuses = strings(&test(&sandbox, "claude", "", steps, 1)["steps"], "status");
    assert_eq!(statuses, ["FAIL", "FAIL", "FAIL", "FAIL", "PASS", "FAIL", "FAIL"]);
}
