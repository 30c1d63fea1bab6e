//! Hook config documents, of the `{"hooks": {EVENT: [...]}}` family that most runtimes use.

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::context::Context;
use crate::plan::{Hook, Workspace};
use crate::problem::{Problem, Result};
use crate::template;

/// One document per config source, with `item` making each element of an event's list.
pub fn documents(context: &Context, item: impl Fn(&Hook) -> Value) -> IndexMap<String, Value> {
    let mut lists: IndexMap<&str, IndexMap<&str, Vec<Value>>> = IndexMap::new();
    for hook in &context.plan.hooks {
        lists.entry(&hook.source).or_default().entry(&hook.event).or_default().push(item(hook));
    }
    let mut documents: IndexMap<_, _> =
        lists.into_iter().map(|(source, events)| (source.to_owned(), json!({"hooks": events}))).collect();
    for (source, patch) in &context.plan.setup.documents {
        template::merge(documents.entry(source.clone()).or_default(), patch);
    }
    documents
}

/// A handler with the case's own keys laid over it.
pub fn patched(hook: &Hook, mut handler: Value) -> Value {
    hook.entry.iter().for_each(|patch| template::merge(&mut handler, patch));
    handler
}

/// `{"matcher": ..., "hooks": [{"type": "command", ...}]}`, with the timeout in `1 / per_second` seconds.
pub fn group(context: &Context, hook: &Hook, per_second: u64) -> Value {
    let mut handler = if hook.over_http {
        context.http_handler(hook)
    } else if hook.exec_form {
        json!({"type": "command", "command": context.hook_program(hook), "args": [hook.label]})
    } else {
        json!({"type": "command", "command": context.hook_command(hook)})
    };
    if let Some(seconds) = hook.timeout_seconds {
        handler["timeout"] = (seconds * per_second).into();
    }
    let mut group = json!({"hooks": [patched(hook, handler)]});
    if let Some(matcher) = &hook.matcher {
        group["matcher"] = matcher.as_str().into();
    }
    group
}

/// The file behind a source, if it is one.
pub fn path<'a>(context: &'a Context, source: &str) -> Option<&'a str> {
    context.contract.sources.get(source)?.path.as_deref()
}

/// Writes each document whose source is a file, as TOML or JSON by the file's name.
pub fn write(context: &Context, documents: &IndexMap<String, Value>) -> Result<()> {
    for (source, document) in documents {
        let Some(path) = path(context, source) else { continue };
        let mut document = document.clone();
        if context.plan.workspace != Workspace::Ours {
            keep_users_settings(&mut document, &context.places.read(context.places.path(path)));
        }
        let text = if path.ends_with(".toml") {
            toml::to_string(&document).map_err(Problem::internal)?
        } else {
            format!("{document:#}")
        };
        context.places.write(path, text)?;
    }
    Ok(())
}

/// Some runtimes have one file only for our settings, and the throwaway home's copy may hold the user's too.
fn keep_users_settings(ours: &mut Value, theirs: &str) {
    template::add_up(ours, jsonc_parser::parse_to_serde_value(theirs, &Default::default()).unwrap_or_default());
}
