//! Registers a plan's hooks in the form that the contract describes.

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::context::Context;
use crate::launch_plan::Hook;
use crate::problem::{Code, Problem, Result};
use crate::spec::config_form::{ConfigForm, ConfigLayout};
use crate::spec::registry;
use crate::template;

/// Stands in a script's template, which is valid code with it.
const BLANK_REGISTRATION: &str = r#"{ event: "", program: "", label: "" }"#;

/// One document for each config source that is used.
pub fn documents(context: &Context) -> IndexMap<String, Value> {
    let (contract, plan) = (context.contract, context.plan);
    let mut lists: IndexMap<&String, IndexMap<&str, Vec<Value>>> = IndexMap::new();
    for hook in &plan.hooks {
        let item = item(context, contract.form_of(&hook.source), hook);
        lists.entry(&hook.source).or_default().entry(&hook.event).or_default().push(item);
    }
    let mut documents = IndexMap::new();
    for source in lists.keys().copied().chain(plan.setup.documents.keys()) {
        let form = contract.form_of(source);
        if form.layout == ConfigLayout::Files {
            continue;
        }
        let mut document = contract.sources.get(source).and_then(|source| source.base.clone()).unwrap_or(json!({}));
        // Cases patch every runtime's document as if it had Claude Code's shape.
        json_patch::merge(&mut document, &json!({"hooks": lists.get(source)}));
        plan.setup.documents.get(source).inspect(|patch| template::merge(&mut document, patch));
        documents.insert(source.clone(), in_native_shape(document, form));
    }
    documents
}

fn in_native_shape(mut document: Value, form: &ConfigForm) -> Value {
    let Some(mut hooks) = document.as_object_mut().and_then(|members| members.shift_remove("hooks")) else {
        return document;
    };
    if form.layout == ConfigLayout::List {
        let lists = hooks.as_object().into_iter().flat_map(Map::values);
        hooks = lists.filter_map(Value::as_array).flatten().cloned().collect();
    }
    json_patch::merge(&mut document, &if form.wrapper.is_empty() { hooks } else { json!({&form.wrapper: hooks}) });
    document
}

/// An element of an event's list.
fn item(context: &Context, form: &ConfigForm, hook: &Hook) -> Value {
    let mut handler = handler(context, form, hook);
    let is_grouped = form.layout == ConfigLayout::Groups && !form.ungrouped.contains(&hook.event);
    let default_matcher = if is_grouped { form.match_all.as_ref() } else { None };
    let mut outer = json!({&form.matcher_key: hook.matcher.as_ref().or(default_matcher)});
    if form.layout == ConfigLayout::List {
        outer[&form.event_key] = hook.event.as_str().into();
    }
    if !is_grouped {
        json_patch::merge(&mut handler, &outer);
    }
    hook.entry.iter().for_each(|patch| template::merge(&mut handler, patch));
    if !is_grouped {
        return handler;
    }
    for key in &form.group_keys {
        outer[key] = handler.as_object_mut().and_then(|members| members.shift_remove(key)).into();
    }
    let mut group = json!({"hooks": [handler]});
    json_patch::merge(&mut group, &outer);
    group
}

fn handler(context: &Context, form: &ConfigForm, hook: &Hook) -> Value {
    let own = if hook.over_http {
        context.http_handler(hook)
    } else if hook.exec_form {
        json!({&form.program_key: context.hook_program(hook), "args": [hook.label]})
    } else {
        json!({"command": context.hook_command(hook)})
    };
    let mut handler = template::fill_json(&form.handler, &template::pairs(&[("label", &hook.label)]));
    json_patch::merge(&mut handler, &own);
    // A hook that takes its time is there to try the runtime's own limit.
    let is_quick = hook.orders.replies.iter().all(|reply| reply.delay_ms == 0);
    let of_its_event = || context.contract.event_named(&hook.event)?.timeout_seconds.filter(|_| is_quick);
    if let Some(seconds) = hook.timeout_seconds.or_else(of_its_event) {
        handler[&form.timeout_key] = seconds.saturating_mul(if form.timeout_in_ms { 1000 } else { 1 }).into();
    }
    handler
}

/// The file behind a source, if it is one.
pub fn path<'a>(context: &'a Context, source: &str) -> Option<&'a str> {
    context.contract.sources.get(source)?.path.as_deref()
}

/// The documents of the sources that are files.
pub fn by_path(context: &Context, documents: &IndexMap<String, Value>) -> IndexMap<String, Value> {
    let with_path = |(source, document): (&String, &Value)| Some((path(context, source)?.to_owned(), document.clone()));
    documents.iter().filter_map(with_path).collect()
}

/// Writes each hook that is a file of its own, so that the runtime decides how they combine. Returns them with their paths.
pub fn write_scripts<'a>(context: &'a Context) -> Result<Vec<(&'a Hook, String)>> {
    let (folder, mut written) = (registry::folder(&context.contract.id)?, Vec::new());
    for hook in &context.plan.hooks {
        let form = context.contract.form_of(&hook.source);
        let text = form.template.as_ref().and_then(|name| folder.text(name));
        let (Some(text), Some(directory)) = (text, path(context, &hook.source)) else { continue };
        let command = context.hook_command(hook);
        let values = [("event", hook.event.as_str()), ("label", &hook.label), ("command", &command)];
        let registration = json!({"event": hook.event, "program": context.hook_program(hook), "label": hook.label});
        let text =
            template::fill(text, &template::pairs(&values[2..])).replace(BLANK_REGISTRATION, &registration.to_string());
        let in_directory = |name: &String| format!("{directory}/{}", template::fill(name, &template::pairs(&values)));
        let paths: Vec<_> = form.names.iter().map(in_directory).collect();
        let free = paths.iter().find(|path| !context.places.path(path).exists());
        let written_before = || paths.iter().find(|path| context.places.read(context.places.path(path)) == text);
        let path = free.or_else(written_before).ok_or_else(|| {
            let message = format!("{} has no name left for another hook on {}.", context.contract.name, hook.event);
            Problem::new(Code::Unsupported, message, "Try with fewer hooks on that event.")
        })?;
        context.places.write(path, text)?;
        written.push((hook, context.places.text(path)));
    }
    Ok(written)
}
