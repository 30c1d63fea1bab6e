//! Claude Code. Hooks and settings go into a file named by `--settings`.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::adapter::{Adapter, Conversation, Invocation};
use super::context::{Context, MADE_UP_KEY};
use super::hook_config;
use super::keyboard::{Keyboard, Tui, TuiState};
use crate::model::{ModelAnswer, NativeCall, Request};
use crate::plan::{SUMMARY, Turn};
use crate::problem::{Code, Problem, Result};
use crate::process::Screen;
use crate::spec::step::ModelVerdict;
use crate::spec::{Surface, Trust};

const CONFIG_DIRECTORY: &str = "${home}/.claude";
/// A dialog opens while its permission hooks still run, and is notified only after six seconds.
const TIME_FOR_HOOKS: Duration = Duration::from_secs(9);

pub struct Claude;

impl Adapter for Claude {
    fn configure(&self, context: &Context) -> Result<Invocation> {
        let (plan, places) = (context.plan, context.places);
        if plan.live && plan.surface == Surface::Tui {
            let message = "Claude Code's TUI runs no hook until it has recorded the folder's trust in your .claude.json, which a probe must not edit.";
            return Err(Problem::new(
                Code::Unsupported,
                message,
                "Use --live on the headless surface, or the TUI without --live.",
            ));
        }
        let mut documents = hook_config::documents(context, |hook| hook_config::group(context, hook, 1));
        // The user's own settings may switch hooks off, which is no fault of the runtime.
        let own = if plan.live { json!({"disableAllHooks": false}) } else { json!({}) };
        json_patch::merge(documents.entry("flag".to_owned()).or_insert(json!({})), &context.with_case_settings(own));
        for source in ["skill", "agent"] {
            if let Some((document, path)) = documents.shift_remove(source).zip(hook_config::path(context, source)) {
                // JSON is valid YAML.
                let head = format!("name: probe-{source}\ndescription: Carries hooks\nhooks: {}", document["hooks"]);
                places.write(path, format!("---\n{head}\n---\nFollow the script.\n"))?;
            }
        }
        hook_config::write(context, &documents)?;

        let mut invocation = Invocation::default();
        if !plan.setup.grants.is_empty() {
            invocation.args(["--allowedTools"]);
            invocation.args(&plan.setup.grants);
        }
        invocation.args([
            "--permission-mode",
            "default",
            "--settings",
            &places.text(hook_config::path(context, "flag").unwrap_or_default()),
        ]);
        invocation.args(plan.setup.model.iter().map(|model| format!("--model={model}")));
        invocation.env([("CLAUDE_CODE_MAX_RETRIES", "0"), ("DISABLE_AUTOUPDATER", "1")]);
        let Some(origin) = context.model_origin else {
            // The grant for a redirect would also let the Write tool make the canary.
            invocation.args(["--tools=Bash", "--no-session-persistence"]);
            return Ok(invocation);
        };
        let trust = json!({"hasTrustDialogAccepted": plan.setup.trust != Some(Trust::Withheld)});
        // `/add-dir` would ask about the second, with "No" as the default.
        let projects = json!({&places.workspace: trust, places.text("${launch}/extra"): trust});
        let state = json!({"hasCompletedOnboarding": true, "projects": projects});
        places.write(&format!("{CONFIG_DIRECTORY}/.claude.json"), state.to_string())?;
        invocation.env([
            ("CLAUDE_CONFIG_DIR", places.text(CONFIG_DIRECTORY).as_str()),
            ("CLAUDE_CODE_TMPDIR", &places.text("${launch}/tmp")),
            ("ANTHROPIC_BASE_URL", origin),
            ("ANTHROPIC_AUTH_TOKEN", MADE_UP_KEY),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL", "1"),
            ("CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", "false"),
            // Otherwise the rarer tools are left out of the request until the model searches for them.
            ("ENABLE_TOOL_SEARCH", "false"),
        ]);
        Ok(invocation)
    }

    fn arguments(&self, context: &Context, mut arguments: Vec<String>, turn: &Turn) -> Vec<String> {
        arguments.extend(turn.resume.then(|| "--continue".to_owned()));
        if context.plan.surface == Surface::Headless {
            arguments.extend(["-p", "--", &turn.prompt].map(str::to_owned));
        }
        arguments
    }

    fn conversation(&self, context: &Context, first: &Turn) -> Option<Box<dyn Conversation>> {
        (context.plan.surface == Surface::Tui).then(|| Keyboard::start(ClaudeTui::default(), Some(&first.prompt)))
    }

    fn give_verdict(&self, request: &Request, verdict: &ModelVerdict) -> Option<ModelAnswer> {
        let wants_ok = |schema: &Value| schema["properties"]["ok"].is_object();
        let (body, arguments) = (&request.body, json!(verdict));
        if let Some(tool) = request.tool("StructuredOutput").filter(|tool| wants_ok(&tool.parameters)) {
            if !request.results.is_empty() {
                return Some(ModelAnswer::Text("Done.".to_owned()));
            }
            let call = NativeCall { name: tool.name.clone(), namespace: None, arguments };
            return Some(ModelAnswer::Calls { calls: vec![("verdict".to_owned(), call)], input_tokens: None });
        }
        // Older versions ask for the form in words.
        let is_prompt_hook = wants_ok(&body["output_config"]["format"]["schema"])
            || request.texts.iter().take(3).any(|text| text.starts_with("You are evaluating a hook"));
        is_prompt_hook.then(|| ModelAnswer::Text(arguments.to_string()))
    }

    fn side_answer(&self, request: &Request) -> Option<String> {
        let last_message = request.body["messages"]
            .as_array()
            .and_then(|messages| messages.iter().rfind(|message| message["role"] == "user"));
        let asks = |sign| last_message.is_some_and(|message| message.to_string().contains(sign));
        if asks("<summary>") && asks("create a detailed summary") {
            Some(format!("<summary>{SUMMARY}</summary>"))
        } else if request.tools.is_empty() || asks("SUGGESTION MODE") {
            Some(json!({"title": "Probe"}).to_string())
        } else {
            None
        }
    }
}

#[derive(Default)]
struct ClaudeTui {
    dialog_opened: Option<Instant>,
    /// By the session's status file, which older versions lack. The title shows idle during a dialog, too.
    in_turn: bool,
}

/// None as well while the file is being rewritten.
fn session_status(context: &Context) -> Option<String> {
    let files = std::fs::read_dir(context.places.path(&format!("{CONFIG_DIRECTORY}/sessions"))).ok()?;
    files.flatten().find_map(|file| {
        let session: Value = serde_json::from_str(&context.places.read(file.path())).ok()?;
        Some(session["status"].as_str()?.to_owned())
    })
}

impl Tui for ClaudeTui {
    fn state(&mut self, context: &Context, screen: &Screen) -> TuiState {
        let text = screen.text();
        let in_dialog = text.contains("1. Yes") && (text.contains("Do you want to") || text.contains("Add directory"));
        self.dialog_opened = in_dialog.then(|| self.dialog_opened.unwrap_or_else(Instant::now));
        self.in_turn = session_status(context).map_or(self.in_turn, |status| status == "busy" || status == "waiting");
        let hooks_go_first = context.plan.has_dialog_hooks
            || context.plan.hooks.iter().any(|hook| {
                hook.event == "Notification"
                    || (hook.event == "PermissionRequest" && (!hook.orders.replies.is_empty() || hook.missing))
            });
        // The window title starts with ✳ when idle, and with a spinner's frame when not.
        let is_busy = |title: &String| title.starts_with(|first: char| first != '✳' && !first.is_alphabetic());
        let state = TuiState::from_history(screen.titles().iter().map(is_busy));
        TuiState {
            listening: text.contains('❯') && !text.contains("Enter to confirm") && !in_dialog,
            busy: state.busy || in_dialog || self.in_turn,
            wants_approval: self.dialog_opened.is_some_and(|at| !hooks_go_first || at.elapsed() > TIME_FOR_HOOKS),
            ..state
        }
    }

    fn quit_input(&self) -> &'static str {
        "/exit"
    }
}
