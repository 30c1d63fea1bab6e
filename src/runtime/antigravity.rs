//! Antigravity's `agy`. Built from its documentation and public reports; it has only been run against a stand-in.

use serde_json::{Value, json};

use super::adapter::{Adapter, Invocation, json_lines};
use super::context::{Context, MADE_UP_KEY};
use super::hook_config;
use crate::model::Request;
use crate::plan::{CANARY_TEXT, Turn};
use crate::problem::Result;
use crate::process::Output;

/// The root of hooks.json maps names, of the author's choosing, to events.
const HOOK_NAME: &str = "agent-hook-probe";

pub struct Antigravity;

impl Adapter for Antigravity {
    fn configure(&self, context: &Context) -> Result<Invocation> {
        let (plan, places) = (context.plan, context.places);
        // Only tool events take a matcher group; a group around any other drops the whole file.
        let mut documents = hook_config::documents(context, |hook| {
            let mut group = hook_config::group(context, hook, 1);
            group["matcher"] = hook.matcher.as_deref().unwrap_or("*").into();
            if hook.event.ends_with("ToolUse") { group } else { group["hooks"][0].take() }
        });
        for document in documents.values_mut().filter_map(Value::as_object_mut) {
            let events = document.remove("hooks");
            document.extend(events.map(|events| (HOOK_NAME.to_owned(), events)));
        }
        hook_config::write(context, &documents)?;

        let mut invocation = Invocation::default();
        let limit = format!("{}s", context.timeout.as_secs());
        invocation.args([
            "--add-dir",
            &places.workspace,
            "--output-format",
            "json",
            "--print-timeout",
            &limit,
            "--sandbox",
        ]);
        invocation.args(plan.setup.model.iter().flat_map(|model| ["--model", model]));
        invocation.env([("AGY_CLI_DISABLE_AUTO_UPDATE", "1")]);
        if let Some(origin) = context.model_origin {
            let settings = context.with_case_settings(json!({"modelProvider": "gemini"}));
            places.write("${home}/.gemini/antigravity-cli/settings.json", settings.to_string())?;
            invocation.env([("GEMINI_API_KEY", MADE_UP_KEY), ("GOOGLE_GEMINI_BASE_URL", origin)]);
        }
        Ok(invocation)
    }

    fn arguments(&self, _context: &Context, common: Vec<String>, turn: &Turn) -> Vec<String> {
        [vec!["-p".to_owned(), turn.prompt.clone()], common].concat()
    }

    /// The prompt does not hold the canary's text, so an answer that does has read it.
    fn live_calls(&self, _context: &Context, output: &Output) -> Option<usize> {
        Some(usize::from(
            json_lines(&output.stdout()).any(|result| result["response"].to_string().contains(CANARY_TEXT)),
        ))
    }

    fn side_answer(&self, request: &Request) -> Option<String> {
        request.tools.is_empty().then(|| "Probe".to_owned())
    }
}
