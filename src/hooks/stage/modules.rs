//! Reads the calls of a plugin's hooks module from the runtime's log, as records like the tap's.

use std::path::Path;

use indexmap::IndexSet;
use regex::Regex;
use serde_json::{Value, json};

use crate::engine::adapters::Places;
use crate::evidence::{HookEnd, Record, Tapped};
use crate::hooks::evidence::{DeclaredHook, Flaw, HookKind};
use crate::problem::{Problem, Result};
use crate::spec::{EventKind, Profile};
use crate::template;

/// Puts the hooks that the module really has in its place. A plugin has one module at most.
pub fn add_from_log(
    hooks: &mut Vec<DeclaredHook>,
    records: &mut Vec<Record>,
    profile: &Profile,
    places: &Places,
) -> Result<()> {
    let at = hooks.iter().position(|hook| hook.kind == HookKind::Module && hook.label.is_some());
    let (Some(at), Some(rules)) = (at, &profile.users.handlers.modules) else { return Ok(()) };
    let log: String = rules.logs.iter().map(|log| places.read(Path::new(&places.launch).join(log)) + "\n").collect();
    let log = log.replace(&format!("{}/plugin/", places.launch), "");
    let lines_like = |pattern: &str| -> Result<Vec<_>> {
        Ok(Regex::new(pattern).map_err(Problem::internal)?.captures_iter(&log).collect())
    };
    if let Some(found) = lines_like(&rules.not_loaded)?.first() {
        hooks[at].flaw = Some(Flaw::LoadFailed(found["error"].to_owned()));
        return Ok(());
    }
    let module = hooks[at].clone();
    let label = |event: &str| format!("{}-{event}", module.label.as_deref().unwrap_or_default());
    let loads = lines_like(&rules.loaded)?;
    let events: IndexSet<_> = loads.iter().flat_map(|found| found["events"].split(',')).collect();
    if !events.is_empty() {
        let hook_on =
            |event: &&str| DeclaredHook { event: (*event).to_owned(), label: Some(label(event)), ..module.clone() };
        hooks.splice(at..=at, events.iter().map(hook_on));
    }

    let mut add = |event: &str, payload: Value, end: HookEnd| {
        let tapped = Some(Tapped { is_unplaced: payload.is_null(), end: Some(end), ..Tapped::default() });
        records.push(Record { label: label(event), payload, tapped, ..Record::default() });
    };
    let calls = lines_like(&rules.called)?;
    for event in calls.iter().map(|found| &found["event"]).collect::<IndexSet<_>>() {
        add(event, Value::Null, HookEnd { exit: Some(0), ..HookEnd::default() });
    }
    for found in lines_like(&rules.failed)?.iter().filter(|found| events.contains(&found["event"])) {
        add(
            &found["event"],
            Value::Null,
            HookEnd { exit: Some(1), stderr: found["error"].to_owned(), ..HookEnd::default() },
        );
    }
    // The log leaves the reason out.
    let contract = &profile.contract;
    let key = EventKind::PreTool.key();
    let id_key = contract.pointer("pair_id").unwrap_or_default().trim_start_matches('/');
    for found in lines_like(&rules.denied)? {
        let envelope = contract.reply(&key, "deny-no-reason").map_or("", String::as_str);
        let stdout = template::fill(envelope, &template::pairs(&[("event", &found["event"])]));
        add(&found["event"], json!({id_key: &found["call"]}), HookEnd { exit: Some(0), stdout, ..HookEnd::default() });
    }
    Ok(())
}
