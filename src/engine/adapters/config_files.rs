//! Writes a launch's settings and hooks, in the format that each file's name calls for.

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::context::Context;
use crate::document::Document;
use crate::launch_plan::Workspace;
use crate::problem::{Problem, Result};
use crate::spec::Profile;
use crate::template;

/// `documents` are by path.
pub fn write_all(context: &Context, documents: IndexMap<String, Value>) -> Result<()> {
    // Two spellings of a path, one with a placeholder, are still one file.
    let mut files = IndexMap::<String, Value>::new();
    for (path, document) in documents {
        template::merge(files.entry(context.places.text(&path)).or_default(), &document);
    }
    for (path, mut document) in files {
        // Some runtimes have one file only for our settings, and the fixture's copy may hold the user's too.
        if context.plan.workspace != Workspace::Ours
            && let Ok(theirs) = Document::read(&context.places.path(&path))
        {
            let mut theirs = in_our_spelling(theirs.value, Profile::load(&context.contract.id)?);
            if context.plan.has_our_hooks_last
                && let (Some(ours), Some(theirs)) = (document.get_mut("hooks"), theirs.get_mut("hooks"))
            {
                std::mem::swap(ours, theirs);
            }
            template::add_up(&mut document, theirs);
        }
        context.places.write(&path, text_of(&document, &path)?)?;
    }
    Ok(())
}

/// A runtime that takes two spellings of a file may not take both at once.
fn in_our_spelling(theirs: Value, Profile { users, .. }: &Profile) -> Value {
    if !users.wrapper_is_optional {
        return theirs;
    }
    let Some(events) = theirs.get("hooks").unwrap_or(&theirs).as_object() else { return theirs };
    let respelt = events.iter().map(|(event, hooks)| (users.event_aliases.get(event).unwrap_or(event), hooks.clone()));
    json!({"hooks": respelt.collect::<Value>()})
}

/// JSON is YAML too.
fn text_of(document: &Value, path: &str) -> Result<String> {
    if path.ends_with(".toml") {
        return toml::to_string(document).map_err(Problem::internal);
    }
    if path.ends_with(".md") {
        let members = document.as_object().into_iter().flatten().map(|(key, value)| format!("{key}: {value}\n"));
        return Ok(format!("---\n{}---\nFollow the script.\n", members.collect::<String>()));
    }
    Ok(format!("{document:#}"))
}
