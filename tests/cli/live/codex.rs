use serde_json::{Value, json};

use super::*;

fn signed_in(sandbox: &Sandbox, surface: &str, server: &Server) -> Command {
    let config = format!(
        "# the user's own\nmodel_provider = \"vendor\"\n[model_providers.vendor]\nname = \"vendor\"\n\
         base_url = \"{}/v1\"\nwire_api = \"responses\"\nrequires_openai_auth = true\n",
        server.origin
    );
    sandbox.write("home/.codex/config.toml", config);
    sandbox.write("home/.codex/auth.json", json!({"OPENAI_API_KEY": KEY}).to_string());
    live_command(sandbox, "codex", surface, server)
}

/// A model that runs the code which `code` gives for its nth answer, and then stops.
fn model(code: impl Fn(usize, String) -> Option<String> + Send + Sync + 'static) -> Server {
    Server::start(move |request| {
        let Ok(body) = serde_json::from_str::<Value>(&request.body) else { return (404, Vec::new()) };
        let nth = request.body.matches(r#""type":"custom_tool_call_output""#).count();
        let shell = || format!("text(await tools.exec_command({}));", json!({"cmd": asked_command(request)}));
        let item = match body["text"]["format"].is_null().then(|| code(nth, shell())).flatten() {
            Some(input) => {
                json!({"type": "custom_tool_call", "call_id": format!("c{nth}"), "namespace": "functions", "name": "exec", "input": input})
            }
            None => {
                json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]})
            }
        };
        events(&[
            json!({"type": "response.output_item.done", "item": item}),
            json!({"type": "response.completed", "response": {"id": "r"}}),
        ])
    })
}

#[test]
fn one_turn_passes_with_the_users_login_and_leaves_their_config_alone() {
    for surface in ["exec", "tui"] {
        let (sandbox, server) = (Sandbox::new(), model(|nth, shell| (nth == 0).then_some(shell)));
        let mut command = signed_in(&sandbox, surface, &server);
        let config = sandbox.read("home/.codex/config.toml");
        let report = Run::of(&mut command).exits(0).json();
        assert_eq!(report["model"], "live");
        assert_eq!(strings(&report["checks"], "status"), ["PASS"; 10]);
        assert!(server.seen().iter().any(|request| request.path == "/v1/responses" && request.headers.contains(KEY)));
        assert_eq!(sandbox.read("home/.codex/config.toml"), config);
        assert!(!sandbox.root.join("home/.codex/history.jsonl").exists());
    }
}

#[test]
fn the_users_own_switch_for_hooks_is_named() {
    let (sandbox, server) = (Sandbox::new(), model(|nth, shell| (nth == 0).then_some(shell)));
    let mut command = signed_in(&sandbox, "exec", &server);
    sandbox.write("home/.codex/config.toml", sandbox.read("home/.codex/config.toml") + "[features]\nhooks = false\n");
    assert!(
        assert_untested(Run::of(&mut command), "unsupported")["error"].to_string().contains("features.hooks = false")
    );
}

#[test]
fn hooks_that_the_user_has_not_approved_stay_untrusted() {
    let (sandbox, server) = (Sandbox::new(), model(|nth, shell| (nth == 0).then_some(shell)));
    let mark = sandbox.root.join("untrusted-hook-ran");
    let hooks = json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": format!("touch {}", quoted(&mark))}]}]}});
    sandbox.write("home/.codex/hooks.json", hooks.to_string());
    for surface in ["exec", "tui"] {
        Run::of(&mut signed_in(&sandbox, surface, &server)).exits(0);
    }
    assert!(!mark.exists());
}

#[test]
fn a_model_that_does_something_else_is_no_failed_hook() {
    let patch = r#"text(await tools.apply_patch("*** Begin Patch\n*** Add File: .agent-hook-probe-output\n+hook-probe-ok\n*** End Patch\n"));"#;
    for surface in ["exec", "tui"] {
        let models = [
            (model(|_, _| None), "tool_not_called"),
            (model(|nth, _| (nth == 0).then(|| patch.to_owned())), "tool_not_called"),
            (model(|nth, shell| (nth < 2).then_some(shell)), "model_strayed"),
        ];
        for (server, code) in models {
            let sandbox = Sandbox::new();
            assert_untested(Run::of(&mut signed_in(&sandbox, surface, &server)), code);
        }
    }
}

#[test]
fn a_refused_key_and_a_usage_limit_end_the_run_without_waiting_for_retries() {
    for surface in ["exec", "tui"] {
        for (status, kind, code) in
            [(401, "invalid_api_key", "not_signed_in"), (429, "usage_limit_reached", "usage_limit")]
        {
            // Codex tells of a refusal only after its own quick retries.
            let server = refusing_model(12, move |_| (status, json!({"error": {"type": kind}}).to_string().into()));
            let sandbox = Sandbox::new();
            assert_refusal_ends_run(&mut signed_in(&sandbox, surface, &server), code);
        }
    }
}

#[test]
fn the_login_screen_is_reported_as_signed_out() {
    let (sandbox, server) = (Sandbox::new(), Server::start(|_| (404, Vec::new())));
    assert_untested(Run::of(&mut live_command(&sandbox, "codex", "tui", &server)), "not_signed_in");
}
