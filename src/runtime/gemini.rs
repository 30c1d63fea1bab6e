//! Gemini CLI. Grants are policy rules, so that no approval mode has to be relaxed.

use serde_json::{Value, json};

use super::adapter::{Adapter, Conversation, Invocation};
use super::context::{Context, MADE_UP_KEY};
use super::hook_config;
use super::keyboard::{Keyboard, Tui, TuiState};
use crate::model::Request;
use crate::plan::{Hook, SUMMARY, Turn};
use crate::problem::Result;
use crate::process::{Output, Screen};
use crate::spec::{Surface, Trust};

const POLICY: &str = "${launch}/policy.toml";
/// The one place where the TUI tells of its retries.
const DEBUG_LOG: &str = "${launch}/logs/debug.log";
/// Naming a model spares each turn a request to the router.
const SCRIPTED_MODEL: &str = "gemini-2.5-flash";

pub struct Gemini;

impl Adapter for Gemini {
    fn configure(&self, context: &Context) -> Result<Invocation> {
        let (plan, places) = (context.plan, context.places);
        let mut invocation = Invocation::default();
        let mut settings = json!({"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}});
        if let Some(origin) = context.model_origin {
            let scripted = json!({
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                // Never in a live run: there it makes the TUI retry a 429 with no pause.
                "general": {"maxAttempts": 1},
                "privacy": {"usageStatisticsEnabled": false},
                "telemetry": {"enabled": false},
                "ide": {"enabled": false, "hasSeenNudge": true},
                "tools": {"useRipgrep": false},
                // Many like calls in a row are what a script does.
                "model": {"disableLoopDetection": true},
            });
            json_patch::merge(&mut settings, &scripted);
            invocation.env([
                ("GEMINI_API_KEY", MADE_UP_KEY),
                ("GOOGLE_GEMINI_BASE_URL", origin),
                ("GEMINI_CLI_SYSTEM_SETTINGS_PATH", &places.text("${launch}/no-system-settings.json")),
                ("METADATA_SERVER_DETECTION", "none"),
            ]);
            if !context.is_at_least(0, 72, 0) {
                // Some older versions ignore NO_PROXY, and would ask the refusing proxy for the model.
                invocation.env(["HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"].map(|name| (name, "")));
            }
        } else {
            // The user's own settings may switch hooks off, which is no fault of the runtime.
            settings["hooksConfig"] = json!({"enabled": true});
            invocation.env([("GEMINI_DEBUG_LOG_FILE", places.text(DEBUG_LOG))]);
        }
        let mut documents = hook_config::documents(context, |hook| group(context, hook));
        let carrier = if plan.live { "project" } else { "user" };
        json_patch::merge(
            documents.entry(carrier.to_owned()).or_insert(json!({})),
            &context.with_case_settings(settings),
        );
        hook_config::write(context, &documents)?;

        places.write(POLICY, plan.setup.grants.iter().map(|rule| format!("[[rule]]\n{rule}\n")).collect::<String>())?;
        invocation.args(["--policy", &places.text(POLICY)]);
        let model = plan.setup.model.as_deref().or(context.model_origin.map(|_| SCRIPTED_MODEL));
        invocation.args(model.map(|model| format!("--model={model}")));
        invocation.env([("GEMINI_CLI_NO_RELAUNCH", true)]);
        match plan.setup.trust {
            Some(Trust::Withheld) => {}
            _ => invocation.env([("GEMINI_CLI_TRUST_WORKSPACE", true)]),
        }
        if !plan.live && plan.setup.trust != Some(Trust::Withheld) {
            // For versions that predate the variable.
            places
                .write("${home}/.gemini/trustedFolders.json", json!({&places.workspace: "TRUST_FOLDER"}).to_string())?;
        }
        Ok(invocation)
    }

    fn arguments(&self, context: &Context, mut arguments: Vec<String>, turn: &Turn) -> Vec<String> {
        arguments.extend(turn.resume.then(|| "--resume=latest".to_owned()));
        let option = if context.plan.surface == Surface::Tui { "prompt-interactive" } else { "prompt" };
        arguments.push(format!("--{option}={}", turn.prompt));
        arguments
    }

    fn conversation(&self, context: &Context, _first: &Turn) -> Option<Box<dyn Conversation>> {
        (context.plan.surface == Surface::Tui).then(|| Keyboard::start(GeminiTui, None))
    }

    fn complaints(&self, context: &Context, output: &Output) -> String {
        output.everything() + &context.places.read(context.places.path(DEBUG_LOG))
    }

    fn side_answer(&self, request: &Request) -> Option<String> {
        let wants_json = !request.body["generationConfig"]["responseJsonSchema"].is_null();
        let verdict = || json!({"complexity_reasoning": "scripted", "complexity_score": 1}).to_string();
        request
            .tools
            .is_empty()
            .then(|| if wants_json { verdict() } else { format!("<state_snapshot>{SUMMARY}</state_snapshot>") })
    }
}

/// Cases give `sequential` with the handler's keys, but it belongs to the group.
fn group(context: &Context, hook: &Hook) -> Value {
    let mut group = hook_config::group(context, hook, 1000);
    if let Some(sequential) = group["hooks"][0].as_object_mut().and_then(|handler| handler.remove("sequential")) {
        group["sequential"] = sequential;
    }
    group
}

struct GeminiTui;

impl Tui for GeminiTui {
    fn state(&mut self, _context: &Context, screen: &Screen) -> TuiState {
        let wants_approval = screen.titles().last().is_some_and(|title| title.contains("Action Required"));
        let state = TuiState::from_history(screen.titles().iter().map(|title| title.starts_with(['✦', '⏲', '✋'])));
        TuiState {
            listening: screen.titles().last().is_some_and(|title| title.contains("Ready")),
            wants_approval,
            holds_input: !screen.text().contains("Type your message"),
            ..state
        }
    }

    fn quit_input(&self) -> &'static str {
        "/quit"
    }
}
