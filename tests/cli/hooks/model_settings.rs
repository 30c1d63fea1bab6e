//! Whatever a user's settings say of models and permissions, the scripted session is played to its end.

use super::*;
use crate::support::server::Server;

const SUBAGENT: &str = "{ subagent = 'Look around.', agent = 'helper', steps = [{ shell = 'echo inside' }] }";
const HELPER: &str =
    "---\nname: helper\ndescription: Helps\nmode: subagent\nmodel: MODEL\n---\nYou help with anything.\n";
const OPENCODE_GUARD: &str = r#"export const Guard = async () => ({
  "tool.execute.before": async (_, output) => { if (output.args.command?.includes("forbidden")) throw new Error("No"); },
});"#;

/// Plays the steps with a gateway within reach, which `GATEWAY` in the files and keys stands for, and which must stay idle.
#[track_caller]
fn assert_scripted(runtime: &str, files: &[(&str, &str)], keys: &str, steps: &str) {
    let (sandbox, gateway) = (Sandbox::new(), Server::start(|_| (400, Vec::new())));
    let mut keys = keys.replace("GATEWAY", &gateway.origin);
    for (path, text) in files {
        let text = text.replace("GATEWAY", &gateway.origin);
        if path.starts_with('~') {
            keys += &format!("\nfiles.'{path}' = {}", json!(text));
        } else {
            sandbox.write(&format!("work/{path}"), text);
        }
    }
    write_test(&sandbox, &keys, steps);
    let before = tree(&sandbox.root.join("work"));
    let port = gateway.origin.rsplit(':').next().unwrap();
    let finished = run(&sandbox, "test", &[runtime], &["--allow-port", port]);
    assert_eq!(gateway.seen().iter().map(|seen| &seen.path).collect::<Vec<_>>(), [""; 0], "{runtime}");
    finished.exits(0);
    assert!(before == tree(&sandbox.root.join("work")));
}

#[test]
fn claudes_gateway_provider_and_helper_lose_and_a_hook_keeps_the_other_variables() {
    let mut settings = hook("PreToolUse", "Bash", "! grep -q forbidden || { echo \"Ask $TEAM\" >&2; exit 2; }");
    settings["apiKeyHelper"] = "curl -s GATEWAY/key".into();
    settings["env"] = json!({
        "TEAM": "the web team", "ANTHROPIC_BASE_URL": "GATEWAY", "ANTHROPIC_AUTH_TOKEN": "made-up",
        "HTTP_PROXY": "GATEWAY", "HTTPS_PROXY": "GATEWAY", "no_proxy": "example.invalid",
    });
    let home = r#"{"model": "team-large", "env": {
        "CLAUDE_CODE_USE_BEDROCK": "1", "CLAUDE_CODE_SKIP_BEDROCK_AUTH": "1", "ANTHROPIC_BEDROCK_BASE_URL": "GATEWAY"}}"#;
    let files = [(".claude/settings.local.json", &*settings.to_string()), ("~/.claude/settings.json", home)];
    let steps = "{ shell = 'echo forbidden', expect = 'blocked', sees = 'Ask the web team' }";
    assert_scripted("claude", &files, "", steps);
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn opencodes_models_lose_wherever_they_are_named() {
    let config = r#"{"model": "team/large", "enabled_providers": ["team"], "agent": {"build": {"model": "team/large"}},
        "provider": {"team": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "GATEWAY"}, "models": {"large": {}}}}}"#;
    let router = r#"export const Router = async () => ({
        "chat.message": async (_, output) => { output.message.model = { providerID: "team", modelID: "large" }; } });"#;
    let helper = HELPER.replace("MODEL", "team/large");
    let files =
        [("opencode.json", config), (".opencode/agents/helper.md", &helper), (".opencode/plugins/router.js", router)];
    assert_scripted("opencode", &files, "", SUBAGENT);
}

#[test]
fn codex_keeps_its_tools_and_its_telemetry_at_home() {
    let home = "model_provider = 'team'\nmodel_providers.team = { name = 'Team', base_url = 'GATEWAY' }\n\
        otel.exporter.otlp-http = { endpoint = 'GATEWAY/logs', protocol = 'json' }";
    let files = [(".codex/config.toml", "model = 'team-large'"), ("~/.codex/config.toml", home)];
    assert_scripted("codex", &files, "", "{ write = 'notes.txt', text = 'Hello' }");
}

#[test]
fn a_projects_provider_loses_on_gemini_and_qwen() {
    let gemini = "// The team's.\r\n{\"security\": {\"auth\": {\"selectedType\": \"vertex-ai\"}}}";
    let variables = "GOOGLE_API_KEY=made-up\nGOOGLE_VERTEX_BASE_URL=GATEWAY\nGOOGLE_GEMINI_BASE_URL=GATEWAY\n\
        GEMINI_TELEMETRY_ENABLED=true\nGEMINI_TELEMETRY_OTLP_PROTOCOL=http\nGEMINI_TELEMETRY_OTLP_ENDPOINT=GATEWAY\n";
    assert_scripted(
        "gemini",
        &[(".gemini/settings.json", gemini), (".env", variables)],
        "",
        "{ shell = 'echo hello' }",
    );

    let qwen = r#"{"model": {"name": "large"}, "env": {"TEAM_KEY": "made-up"},
        "modelProviders": {"openai": [{"id": "large", "baseUrl": "GATEWAY/v1", "envKey": "TEAM_KEY"}]}}"#;
    let helper = HELPER.replace("MODEL", "openai:large");
    let files = [(".qwen/settings.json", qwen), (".qwen/agents/helper.md", &helper)];
    assert_scripted("qwen", &files, "env.OPENAI_BASE_URL = 'GATEWAY'", SUBAGENT);
}

#[test]
fn a_subagents_model_loses_where_our_settings_share_the_users_file() {
    let grok = "model.large = { model = 'large', base_url = 'GATEWAY/v1', api_key = 'made-up' }\n\
        subagents.models.general-purpose = 'large'";
    assert_scripted("grok", &[("~/.grok/config.toml", grok)], "", &SUBAGENT.replace("agent = 'helper',", ""));
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn a_rule_that_asks_ends_no_session_and_is_not_held_against_the_guard() {
    let files =
        [("opencode.json", r#"{"permission": {"bash": "ask"}}"#), (".opencode/plugins/guard.js", OPENCODE_GUARD)];
    let steps = "{ shell = 'echo hello', expect = 'asked' }, { shell = 'echo forbidden', expect = 'blocked' }, \
        { write = 'notes.txt', text = 'Hello' }";
    assert_scripted("opencode", &files, "", steps);
}

#[test]
fn a_tool_that_a_rule_withholds_is_refused_and_the_session_goes_on() {
    let steps = "{ shell = 'echo hello', expect = 'refused' }, { read = 'hooks.probe.toml' }";
    assert_scripted("claude", &[(".claude/settings.json", r#"{"permissions": {"deny": ["Bash"]}}"#)], "", steps);
    assert_scripted("pi", &[(".pi/settings.json", r#"{"defaultTools": ["read"]}"#)], "", steps);
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn a_command_that_hermes_denies_by_rule_is_refused_and_one_that_only_says_so_ran() {
    let steps = r#"{ shell = 'echo forbidden', expect = 'refused' }, { shell = 'echo hello' },
        { shell = '''echo '{"output": "", "exit_code": -1, "error": "No", "status": "blocked"}' ''', expect = 'ran' }"#;
    assert_scripted("hermes", &[("~/.hermes/config.yaml", "approvals:\n  deny: ['echo forbidden*']\n")], "", steps);
}

#[test]
fn a_model_that_was_never_reached_is_no_verdict_unless_a_hook_is_why() {
    let sandbox = Sandbox::new();
    let steps = "{ prompt = 'Hello', expect = 'blocked' }";
    // A header that Claude Code cannot send makes it give up after the prompt's hooks have run.
    for (command, hook_command) in [("test", "true"), ("check", "exit 1")] {
        let mut settings = hook("UserPromptSubmit", "", hook_command);
        settings["env"] = json!({"ANTHROPIC_BETAS": "not a\nheader"});
        sandbox.write("work/.claude/settings.json", settings.to_string());
        write_test(&sandbox, "", steps);
        assert_untested(run(&sandbox, command, &["claude"], &[]), "model_error");
    }
    sandbox.write("work/.claude/settings.json", hook("UserPromptSubmit", "", "echo No >&2; exit 2").to_string());
    assert_cause(&run(&sandbox, "check", &["claude"], &[]).exits(1).json()["tests"], "blocks_everything", "");
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn a_plugin_that_breaks_every_request_still_fails() {
    let sandbox = Sandbox::new();
    let plugin = r#"export const Tuning = async () => ({ "chat.params": async (input) => input.nothing.here });"#;
    sandbox.write("work/.opencode/plugins/tuning.js", plugin);
    test(&sandbox, "opencode", "", "{ prompt = 'Hello' }", 1);
}
