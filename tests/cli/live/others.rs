use serde_json::{Value, json};

use super::*;

fn models_or_nothing(request: &Seen) -> (u16, Vec<u8>) {
    let models = json!({"models": [{"name": "models/m", "supportedGenerationMethods": ["generateContent"]}]});
    if request.path == "/v1beta/models" { (200, models.to_string().into()) } else { (404, Vec::new()) }
}

/// Answers in whichever format the path asks for: the requested call first, then its result as text.
fn obedient_model() -> Server {
    Server::start(|request| {
        let Ok(body) = serde_json::from_str::<Value>(&request.body) else { return models_or_nothing(request) };
        let answered = [r#""type":"tool_result""#, r#""role":"tool""#, r#""functionResponse""#]
            .iter()
            .any(|sign| request.body.contains(sign));
        let calls = !answered && body["tools"].as_array().is_some_and(|tools| !tools.is_empty());
        let arguments = || json!({"command": asked_command(request), "description": "canary"});
        if request.path.ends_with("/messages") {
            let (block, delta, stop) = match calls {
                true => (
                    json!({"type": "tool_use", "id": "t1", "name": "Bash", "input": {}}),
                    json!({"type": "input_json_delta", "partial_json": arguments().to_string()}),
                    "tool_use",
                ),
                false => {
                    (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": "done"}), "end_turn")
                }
            };
            let usage = json!({"input_tokens": 1, "output_tokens": 1});
            return events(&[
                json!({"type": "message_start", "message": {"id": format!("m{calls}"), "role": "assistant", "model": "m", "content": [], "usage": usage}}),
                json!({"type": "content_block_start", "index": 0, "content_block": block}),
                json!({"type": "content_block_delta", "index": 0, "delta": delta}),
                json!({"type": "content_block_stop", "index": 0}),
                json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
                json!({"type": "message_stop"}),
            ]);
        }
        if request.path.ends_with("/completions") {
            let (delta, finish) = match calls {
                true => (
                    json!({"role": "assistant", "tool_calls": [{"index": 0, "id": "t1", "type": "function", "function": {"name": "bash", "arguments": arguments().to_string()}}]}),
                    "tool_calls",
                ),
                false => (json!({"role": "assistant", "content": "done"}), "stop"),
            };
            return events(&[json!({"id": "c", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})]);
        }
        let part = match (calls, request.body.contains("view_file")) {
            (true, true) => {
                json!({"functionCall": {"name": "view_file", "args": {"AbsolutePath": ".agent-hook-probe-output", "toolSummary": "", "toolAction": ""}}})
            }
            (true, false) => json!({"functionCall": {"name": "run_shell_command", "args": arguments()}}),
            (false, _) => json!({"text": body["contents"].as_array().unwrap().last().unwrap().to_string()}),
        };
        events(&[json!({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]})])
    })
}

/// Sets the runtime up as a user with their own key would have. Returns the command and their settings file.
fn signed_in(sandbox: &Sandbox, runtime: &str, surface: &str, server: &Server) -> (Command, &'static str) {
    let (origin, v1) = (server.origin.as_str(), format!("{}/v1", server.origin));
    let google =
        vec![("GEMINI_API_KEY", KEY), ("GOOGLE_GEMINI_BASE_URL", origin), ("METADATA_SERVER_DETECTION", "none")];
    let unpacked = cache().join("unpacked/copilot");
    let (file, settings, env) = match runtime {
        "claude" => (
            "home/.claude/settings.json",
            json!({"disableAllHooks": true, "env": {"ANTHROPIC_BASE_URL": origin, "ANTHROPIC_AUTH_TOKEN": KEY}}),
            vec![],
        ),
        "copilot" => {
            let provider =
                [("COPILOT_PROVIDER_BASE_URL", v1.as_str()), ("COPILOT_PROVIDER_API_KEY", KEY), ("COPILOT_MODEL", "m")];
            let offline = [("COPILOT_OFFLINE", "true"), ("COPILOT_PKG_CACHE_HOME", unpacked.to_str().unwrap())];
            ("home/.copilot/settings.json", json!({"beep": false}), [&provider[..], &offline].concat())
        }
        "gemini" => (
            "home/.gemini/settings.json",
            json!({"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-flash"}}),
            google,
        ),
        "antigravity" => ("home/.gemini/antigravity-cli/settings.json", json!({"modelProvider": "gemini"}), google),
        _ => {
            let provider = json!({"npm": "@ai-sdk/openai-compatible", "models": {"m": {}}, "options": {"baseURL": v1, "apiKey": KEY}});
            let settings = json!({"$schema": "https://opencode.ai/config.json", "model": "own/m", "enabled_providers": ["own"], "provider": {"own": provider}});
            (
                "home/.config/opencode/opencode.json",
                settings,
                vec![
                    ("npm_config_registry", origin),
                    ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
                    ("AWS_EC2_METADATA_DISABLED", "true"),
                ],
            )
        }
    };
    sandbox.write(file, settings.to_string());
    let mut command = live_command(sandbox, runtime, surface, server);
    command.envs(env);
    (command, file)
}

fn works_live(runtime: &str, surface: &str, code: i32) {
    let (sandbox, server) = (Sandbox::new(), obedient_model());
    let (mut command, file) = signed_in(&sandbox, runtime, surface, &server);
    let settings = sandbox.read(file);
    let report = Run::of(&mut command).exits(code).json();
    assert!(failed(&report).iter().all(|name| name == "SessionEnd"));
    assert!(server.seen().iter().any(|request| request.headers.contains(KEY)));
    assert_eq!(sandbox.read(file), settings);

    for (status, name, code) in [(401, "UNAUTHENTICATED", "not_signed_in"), (429, "RESOURCE_EXHAUSTED", "usage_limit")]
    {
        let error = json!({"error": {"code": status, "status": name, "message": "no"}}).to_string();
        let server = refusing_model(3, move |request| {
            if request.body.is_empty() { models_or_nothing(request) } else { (status, error.clone().into()) }
        });
        let sandbox = Sandbox::new();
        assert_refusal_ends_run(&mut signed_in(&sandbox, runtime, surface, &server).0, code);
    }
}

#[test]
fn antigravity_stand_in() {
    works_live("antigravity", "headless", 0);
}

#[test]
fn claude() {
    works_live("claude", "headless", 0);
}

#[test]
fn copilot() {
    works_live("copilot", "headless", 0);
}

#[test]
fn gemini() {
    works_live("gemini", "headless", 0);
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn gemini_tui() {
    works_live("gemini", "tui", 1);
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn opencode() {
    works_live("opencode", "headless", 0);
}

#[test]
fn a_tui_that_would_edit_the_users_files_is_refused() {
    for runtime in ["claude", "copilot"] {
        let (sandbox, server) = (Sandbox::new(), obedient_model());
        let (mut command, _) = signed_in(&sandbox, runtime, "tui", &server);
        let before = tree(&sandbox.root.join("home"));
        assert_untested(Run::of(&mut command), "unsupported");
        assert_eq!(before, tree(&sandbox.root.join("home")));
    }
}

#[test]
fn claudes_simple_mode_is_named() {
    let (sandbox, server) = (Sandbox::new(), obedient_model());
    let (mut command, _) = signed_in(&sandbox, "claude", "headless", &server);
    let run = Run::of(command.envs([("CLAUDE_CODE_SIMPLE", "1"), ("ANTHROPIC_API_KEY", KEY)]));
    assert!(assert_untested(run, "unsupported")["error"].to_string().contains("CLAUDE_CODE_SIMPLE"));
}
