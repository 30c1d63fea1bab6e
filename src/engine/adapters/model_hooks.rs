//! A model-backed hook's call is a request to the scripted model, which records it as the tap would.

use std::io;
use std::path::Path;

use serde_json::Value;

use super::context::Places;
use crate::evidence::{HookEnd, Tapped};
use crate::helpers::records::{self, Header};
use crate::launch_plan::ModelHook;
use crate::model::Request;
use crate::spec::Contract;
use crate::spec::step::ModelVerdict;
use crate::template;

pub fn record(
    hooks: &[ModelHook],
    contract: &Contract,
    places: &Places,
    request: &Request,
    verdict: &ModelVerdict,
) -> io::Result<()> {
    let Some((hook, payload)) = asking(hooks, request) else { return Ok(()) };
    let Some(label) = &hook.label else { return Ok(()) };
    // An objection is stored as the reply that a command would have given, which is what the runtime makes of it.
    let objection = contract.reply("any", "block").and_then(|envelope| serde_json::from_str(envelope).ok());
    let stdout = match objection {
        Some(envelope) if !verdict.ok => {
            template::fill_json(&envelope, &template::pairs(&[("text", &verdict.reason)])).to_string()
        }
        _ => String::new(),
    };
    let end = Some(HookEnd { exit: Some(0), stdout, ..HookEnd::default() });
    let tapped = Some(Tapped { end, ..Tapped::default() });
    let header = Header { cwd: places.workspace.clone(), env: Default::default(), tapped };
    records::store(Path::new(&places.launch), label, &header, payload.to_string().as_bytes()).map(drop)
}

/// The hook whose prompt the request holds, and the payload that stands in or after that prompt.
fn asking<'h>(hooks: &'h [ModelHook], request: &Request) -> Option<(&'h ModelHook, Value)> {
    let (text, payload) = request.texts.iter().rev().find_map(|text| Some((text, payload_in(text)?)))?;
    let is_about = |hook: &&ModelHook| payload.as_object().into_iter().flatten().any(|(_, value)| *value == hook.event);
    // The runtime fills in what starts with `$`.
    let fixed_parts = |hook: &'h ModelHook| hook.prompt.split_whitespace().filter(|word| !word.contains('$'));
    let fitting = hooks.iter().filter(is_about).filter(|hook| fixed_parts(hook).all(|word| text.contains(word)));
    Some((fitting.max_by_key(|hook| fixed_parts(hook).count())?, payload))
}

fn payload_in(text: &str) -> Option<Value> {
    let object_at = |(at, _)| serde_json::Deserializer::from_str(&text[at..]).into_iter::<Value>().next()?.ok();
    text.match_indices("{\"").filter_map(object_at).find(|object| object.get("hook_event_name").is_some())
}
