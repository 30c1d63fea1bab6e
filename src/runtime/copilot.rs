//! GitHub Copilot CLI. The spelling of an event's key selects the payload dialect, so the contract does all of that.

use serde_json::{Value, json};

use super::adapter::{Adapter, Conversation, Invocation};
use super::context::{Context, MADE_UP_KEY};
use super::hook_config;
use super::keyboard::{Keyboard, Tui, TuiState};
use crate::model::Request;
use crate::plan::{Hook, SUMMARY, Turn};
use crate::problem::{Code, Problem, Result};
use crate::process::{LINKS_ARE_SYMBOLIC, Screen};
use crate::spec::{Surface, Trust};
use crate::template;

const CONFIG_DIRECTORY: &str = "${home}/.copilot";

pub struct Copilot;

impl Adapter for Copilot {
    fn configure(&self, context: &Context) -> Result<Invocation> {
        let (plan, places) = (context.plan, context.places);
        if plan.live && plan.surface == Surface::Tui {
            let message = "Copilot's TUI keeps folder trust and first-start notices in your config.json, which a probe must not edit.";
            return Err(Problem::new(
                Code::Unsupported,
                message,
                "Use --live on the headless surface, or the TUI without --live.",
            ));
        }
        let mut documents = hook_config::documents(context, |hook| handler(context, hook));
        for (source, document) in &mut documents {
            let is_hook_file = hook_config::path(context, source).is_some_and(|path| !path.contains("settings"));
            let case_sets_version = plan.setup.documents.get(source).is_some_and(|own| own.get("version").is_some());
            if is_hook_file && !case_sets_version {
                document["version"] = 1.into();
            }
        }
        hook_config::write(context, &documents)?;
        if let Some(agent) = documents.get("agent") {
            let front_matter = json!({"name": "probe", "description": "A scripted agent", "hooks": agent["hooks"]});
            places.write(".github/agents/probe.agent.md", format!("---\n{front_matter}\n---\nFollow the script.\n"))?;
        }

        let mut invocation = Invocation::default();
        invocation.args(grants(context).iter().map(|grant| format!("--allow-tool={grant}")));
        let trusted = plan.setup.trust != Some(Trust::Withheld);
        invocation.env([("COPILOT_AUTO_UPDATE", false), ("GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS", trusted)]);
        let Some(origin) = context.model_origin else {
            invocation.args(plan.setup.model.iter().map(|model| format!("--model={model}")));
            return Ok(invocation);
        };
        // Copilot follows the step program's link, and asks about any path outside the workspace.
        let step_program = std::fs::canonicalize(std::env::current_exe()?)?;
        if LINKS_ARE_SYMBOLIC && let Some(directory) = step_program.parent() {
            invocation.args([format!("--add-dir={}", directory.display())]);
        }
        let folders: Vec<_> = trusted.then_some(&places.workspace).into_iter().collect();
        let mut config = context.with_case_settings(json!({"trustedFolders": folders, "trusted_folders": folders}));
        documents.get("user-config").inspect(|hooks| json_patch::merge(&mut config, hooks));
        places.write(&format!("{CONFIG_DIRECTORY}/config.json"), config.to_string())?;
        invocation.env([
            ("COPILOT_HOME", places.text(CONFIG_DIRECTORY).as_str()),
            ("COPILOT_OFFLINE", "true"),
            // The TUI reports being busy only to a terminal that it knows to have a progress bar.
            ("TERM_PROGRAM", "ghostty"),
            ("COPILOT_SETUP_TERMINAL", "false"),
            ("COPILOT_MODEL", plan.setup.model.as_deref().unwrap_or("probe-model")),
            ("COPILOT_PROVIDER_BASE_URL", &format!("{origin}/v1")),
            ("COPILOT_PROVIDER_API_KEY", MADE_UP_KEY),
        ]);
        Ok(invocation)
    }

    fn arguments(&self, context: &Context, mut arguments: Vec<String>, turn: &Turn) -> Vec<String> {
        arguments.extend(turn.resume.then(|| "--continue".to_owned()));
        if context.plan.surface == Surface::Headless {
            arguments.extend(["--output-format=json".to_owned(), format!("--prompt={}", turn.prompt)]);
        }
        arguments
    }

    fn conversation(&self, context: &Context, first: &Turn) -> Option<Box<dyn Conversation>> {
        // Typed, because older versions never submit `-i` when offline.
        (context.plan.surface == Surface::Tui).then(|| Keyboard::start(CopilotTui, Some(&first.prompt)))
    }

    fn side_answer(&self, request: &Request) -> Option<String> {
        (request.body["tool_choice"] == "none" || request.tools.is_empty()).then(|| SUMMARY.to_owned())
    }
}

/// A `write` rule takes no wildcard, so a rule with placeholders is given once for each call of its kind.
fn grants(context: &Context) -> Vec<String> {
    let (templates, plain): (Vec<_>, Vec<_>) = context.plan.setup.grants.iter().partition(|rule| rule.contains("${"));
    let per_call = context.plan.calls().into_iter().flat_map(|call| {
        let rules = context.contract.grants.get(&call.action.tool).into_iter().flatten();
        rules
            .filter(|rule| templates.contains(rule))
            .map(|rule| template::fill(rule, &|name| call.action.values.get(name).cloned()))
    });
    plain.into_iter().cloned().chain(per_call).collect()
}

fn handler(context: &Context, hook: &Hook) -> Value {
    if hook_config::path(context, &hook.source).is_some_and(|path| path.contains(".claude/")) {
        return hook_config::group(context, hook, 1);
    }
    let mut handler = if hook.over_http {
        context.http_handler(hook)
    } else if hook.exec_form {
        json!({"type": "command", "exec": context.hook_program(hook), "args": [hook.label]})
    } else {
        json!({"type": "command", "command": context.hook_command(hook)})
    };
    json_patch::merge(&mut handler, &json!({"timeoutSec": hook.timeout_seconds, "matcher": hook.matcher}));
    hook_config::patched(hook, handler)
}

struct CopilotTui;

impl Tui for CopilotTui {
    fn state(&mut self, _context: &Context, screen: &Screen) -> TuiState {
        let text = screen.text();
        let wants_approval = text.contains("Do you want to") && text.contains("1. Yes");
        let state = TuiState::from_history(screen.progress().iter().copied());
        TuiState {
            listening: (text.contains("? help") || text.contains("commands")) && !wants_approval,
            wants_approval,
            ..state
        }
    }

    fn quit_input(&self) -> &'static str {
        "/exit"
    }

    /// Ctrl+C, because Esc takes two presses.
    fn interrupt_key(&self) -> &'static str {
        "\x03"
    }
}
