//! Codex CLI. Everything is injected with `-c`, which also keeps its TUI from starting a daemon.

mod app_server;
mod calls;
mod login;
mod plugin;
mod rollout;
pub mod trust;

use std::path::Path;

use serde_json::{Value, json};

use super::adapter::{Adapter, Conversation, Invocation, json_lines};
use super::context::{Context, MADE_UP_KEY, PLUGIN_DIRECTORY};
use super::keyboard::Keyboard;
use super::{config_files, hook_config};
use crate::launch_plan::{Action, CANARY_FILE, SUMMARY, Turn, Workspace};
use crate::model::{NativeCall, Request};
use crate::problem::{Code, Problem, Result};
use crate::process::{Command, Output};
use crate::spec::{Surface, Trust};
use login::THROWAWAY_HOME;

/// Hooks configured here load whatever the home is.
const SYSTEM_CONFIG: &str = "/etc/codex";

pub struct Codex;

impl Adapter for Codex {
    fn configure(&self, context: &Context) -> Result<Invocation> {
        let (plan, places) = (context.plan, context.places);
        let mut invocation = Invocation::default();
        let mut settings = json!({
            "sandbox_mode": "workspace-write",
            // The sandbox makes `.git` and other mount points in each writable root. In a shared /tmp, launches trip
            // over each other's, and leave them behind.
            "sandbox_workspace_write": {"exclude_slash_tmp": !plan.owns_slash_tmp},
            "approval_policy": "never",
            "projects": {&places.workspace: {"trust_level": "trusted"}},
            "check_for_update_on_startup": false,
            "history": {"persistence": "none"},
        });
        // Without this, Codex falls back to read-only there. The other kind has to be set up by an administrator.
        if cfg!(windows) {
            settings["windows"] = json!({"sandbox": "unelevated"});
        }
        if plan.live && plan.surface != Surface::Headless {
            login::lend(places)?;
            invocation.env([("CODEX_HOME", places.text(THROWAWAY_HOME))]);
        }
        if let Some(model) = &plan.setup.model {
            settings["model"] = model.as_str().into();
        }
        if let Some(origin) = context.model_origin {
            json_patch::merge(&mut settings, &scripted_settings(origin));
            std::fs::create_dir_all(places.path(THROWAWAY_HOME))?;
            invocation.env([("CODEX_HOME", places.text(THROWAWAY_HOME)), ("PROBE_KEY", MADE_UP_KEY.to_owned())]);
        }

        let documents = hook_config::documents(context);
        config_files::write_all(context, hook_config::by_path(context, &documents))?;
        if let Some(injected) = documents.get("flag") {
            json_patch::merge(&mut settings, injected);
        }
        if trusts_by_flag(context) {
            invocation.args(["--dangerously-bypass-hook-trust"]);
        } else if has_trust(context) && plan.setup.trust != Some(Trust::Withheld) {
            settings["hooks"]["state"] = trust::state(context, &documents);
        }
        for (key, value) in context.with_case_settings(settings).as_object().into_iter().flatten() {
            invocation
                .args(["-c".to_owned(), format!("{key}={}", toml::Value::try_from(value).map_err(Problem::internal)?)]);
        }
        Ok(invocation)
    }

    /// Only Codex can say what a plugin's or a user's hooks hash to.
    fn complete(&self, context: &Context, command: &mut Command) -> Result<()> {
        let has_plugin = context.places.path(PLUGIN_DIRECTORY).exists();
        if has_plugin {
            command.args.extend(["-c", "features.plugins=true"].map(str::to_owned));
            plugin::install(context, command)?;
        }
        let has_users_hooks = context.plan.workspace == Workspace::UsersWithHooks;
        if !(has_plugin || (has_users_hooks && has_trust(context) && !trusts_by_flag(context))) {
            return Ok(());
        }
        let listing = match app_server::list_hooks(context, command) {
            Ok(listing) => listing,
            // The launch itself will say what is wrong with the user's config.
            Err(problem) if has_users_hooks && problem.code == Code::Crashed => return Ok(()),
            Err(problem) => return Err(problem),
        };
        context.places.write("${launch}/logs/hooks.log", listing.to_string())?;
        // Our own hooks are trusted even where the user's are not.
        let trusts_all = context.plan.setup.trust != Some(Trust::Withheld);
        let state = trust::listed_state(&listing, |hook| trusts_all || hook["source"] == "sessionFlags");
        command.args.extend([
            "-c".to_owned(),
            format!("hooks.state={}", toml::Value::try_from(state).map_err(Problem::internal)?),
        ]);
        Ok(())
    }

    fn arguments(&self, context: &Context, common: Vec<String>, turn: &Turn) -> Vec<String> {
        let command: &[&str] = match (context.plan.surface, turn.resume) {
            (Surface::Headless, false) if context.plan.live => &["exec", "--json", "--ephemeral"],
            (Surface::Headless, false) => &["exec", "--json"],
            (Surface::Headless, true) => &["exec", "resume", "--json", "--last"],
            (Surface::Tui, false) => &[],
            (Surface::Tui, true) => &["resume", "--last"],
            (Surface::AppServer, _) => &["app-server"],
        };
        let prompt = (context.plan.surface != Surface::AppServer).then(|| ["--".to_owned(), turn.prompt.clone()]);
        command.iter().map(|word| (*word).to_owned()).chain(common).chain(prompt.into_iter().flatten()).collect()
    }

    fn conversation(&self, context: &Context, first: &Turn) -> Option<Box<dyn Conversation>> {
        match context.plan.surface {
            Surface::Tui => Some(Keyboard::start(rollout::CodexTui::new(context), None)),
            Surface::AppServer => Some(Box::new(app_server::AppServer::new(&first.prompt, first.resume))),
            Surface::Headless => None,
        }
    }

    fn complaints(&self, context: &Context, output: &Output) -> String {
        let logged = if context.plan.surface == Surface::Tui { rollout::text(context) } else { String::new() };
        let ends_and_results =
            logged.lines().filter(|line| ["codex_error_info", "_call_output"].iter().any(|sign| line.contains(sign)));
        output.everything() + &ends_and_results.collect::<String>()
    }

    /// The sandbox lets a model write the canary with a patch too, so the file proves no shell call.
    fn live_calls(&self, context: &Context, output: &Output) -> Option<usize> {
        if context.plan.surface != Surface::Headless {
            return Some(rollout::shell_calls(context).filter(|call| call.contains(CANARY_FILE)).count());
        }
        let started = |event: &Value| event["type"] == "item.completed" && event["item"]["type"] == "command_execution";
        Some(
            json_lines(&output.stdout())
                .filter(started)
                .filter(|event| event["item"]["command"].to_string().contains(CANARY_FILE))
                .count(),
        )
    }

    fn side_answer(&self, request: &Request) -> Option<String> {
        if !request.body["text"]["format"].is_null() {
            return Some(json!({"title": "Probe"}).to_string());
        }
        let metadata = request.body["client_metadata"]["x-codex-turn-metadata"].as_str().unwrap_or_default();
        (request.tools.is_empty() || metadata.contains(r#""compaction":{"#)).then(|| SUMMARY.to_owned())
    }

    fn indirect_call(&self, templated: &NativeCall, request: &Request) -> Option<NativeCall> {
        calls::indirect(templated, request)
    }

    fn follow_up(&self, action: &Action, result: &str, request: &Request) -> Option<NativeCall> {
        calls::follow_up(action, result, request)
    }
}

fn has_trust(context: &Context) -> bool {
    context.is_at_least(0, 129, 0)
}

/// Only where no hook can load but those under test. app-server takes no such flag.
fn trusts_by_flag(context: &Context) -> bool {
    let plan = context.plan;
    let wanted = match (plan.setup.trust, plan.workspace) {
        (Some(Trust::Flag), _) => context.is_at_least(0, 131, 0),
        // It spares a start of Codex to learn the hashes. Until 0.141.0, `exec` ran no hook with it.
        (None, Workspace::UsersWithHooks) => {
            context.is_at_least(0, 141, 0) && !context.places.path(PLUGIN_DIRECTORY).exists()
        }
        _ => false,
    };
    wanted && !plan.live && plan.surface != Surface::AppServer && !Path::new(SYSTEM_CONFIG).exists()
}

fn scripted_settings(origin: &str) -> Value {
    json!({
        "model_provider": "probe",
        "model_providers": {"probe": {
            "name": "probe", "base_url": format!("{origin}/v1"), "env_key": "PROBE_KEY", "wire_api": "responses",
            "request_max_retries": 0, "stream_max_retries": 0,
        }},
        "features": {"plugins": false, "shell_snapshot": false},
        // Otherwise each launch unpacks some eighty files that no hook has to do with.
        "skills": {"bundled": {"enabled": false}},
        "analytics": {"enabled": false},
        "notice": {"model_migrations": {"gpt-5.5": "gpt-6-sol"}},
        // A login shell would read the real user's profile, and reset PATH.
        "allow_login_shell": false,
    })
}
