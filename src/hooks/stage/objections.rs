//! What a runtime said against hooks' calls, from wherever its folder says that it does so.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use crate::engine::adapters::Places;
use crate::evidence::Evidence;
use crate::files;
use crate::helpers::tap_call;
use crate::hooks::evidence::{DeclaredHook, HookEvidence, RuntimeObjection};
use crate::spec::Profile;
use crate::spec::objections::ObjectionShape;

/// What a log says of one call.
struct Entry {
    event: String,
    command: Option<String>,
    file: Option<String>,
    order: Option<u64>,
    /// None for a call that went well.
    says: Option<String>,
}

pub fn gather(profile: &Profile, places: &Places, evidence: &HookEvidence) -> Vec<RuntimeObjection> {
    let mut entries = Vec::new();
    for shape in &profile.users.objections.lines {
        for log in files::matching(Path::new(&places.launch), &shape.log) {
            let text = places.read(log);
            // Most of a transcript is about something else, and slow to parse.
            let lines = text.lines().filter(|line| shape.only.may_hold_for(line));
            let lines =
                lines.filter_map(|line| serde_json::from_str(line).ok()).filter(|line| shape.only.holds_for(line));
            entries.extend(lines.flat_map(|line| entries_in(shape, &line)));
        }
    }
    let mut objections = Vec::new();
    for entry in &entries {
        let (Some(says), Some(hook)) = (&entry.says, hook_of(entry, &entries, evidence)) else { continue };
        // The reason comes first, and whatever follows a blank line is the reply and its schema.
        let objection = RuntimeObjection { hook, says: says.split("\n\n").next().unwrap_or(says).trim().to_owned() };
        if !objections.contains(&objection) {
            objections.push(objection);
        }
    }
    objections
}

fn entries_in(shape: &ObjectionShape, line: &Value) -> Vec<Entry> {
    let text = |pointer: Option<&String>| Some(line.pointer(pointer?)?.as_str()?.to_owned());
    let has_failed = shape.failed.as_ref().is_none_or(|failed| failed.holds_for(line));
    let says = if has_failed { text(Some(&shape.says)) } else { None };
    if let Some(pattern) = shape.pattern.as_ref().and_then(|pattern| pattern.regex()) {
        let entry = |found: regex::Captures| {
            let group = |name| found.name(name).map(|group| group.as_str().to_owned());
            Some(Entry {
                event: group("event")?,
                command: group("command"),
                file: None,
                order: None,
                says: group("says"),
            })
        };
        return says.iter().flat_map(|says| pattern.captures_iter(says)).filter_map(entry).collect();
    }
    let Some(event) = text(shape.event.as_ref()) else { return Vec::new() };
    let order = shape.order.as_ref().and_then(|pointer| line.pointer(pointer)?.as_u64());
    vec![Entry { event, command: text(shape.command.as_ref()), file: text(shape.file.as_ref()), order, says }]
}

/// None where it cannot be told apart from a neighbour.
fn hook_of(entry: &Entry, all: &[Entry], evidence: &HookEvidence) -> Option<usize> {
    let mut on_its_event =
        evidence.hooks.iter().enumerate().filter(|(_, hook)| hook.event.eq_ignore_ascii_case(&entry.event));
    if let Some(command) = &entry.command {
        let is_its_tap = |label: &String| command.contains(tap_call::NAME) && command.contains(&format!(" {label} "));
        let is_it = |hook: &DeclaredHook| hook.command == *command || hook.label.as_ref().is_some_and(is_its_tap);
        return on_its_event.find(|(_, hook)| is_it(hook)).map(|(index, _)| index);
    }
    // A runtime may give the path of its own copy of a plugin.
    let file = entry.file.as_ref()?;
    let is_in_it = |hook: &DeclaredHook| {
        hook.path == *file || hook.file_in_plugin().is_some_and(|inner| file.ends_with(&format!("/{inner}")))
    };
    let has_fired =
        |hook: &DeclaredHook| evidence.launch.records.iter().any(|record| hook.label.as_ref() == Some(&record.label));
    let fired: Vec<_> = on_its_event.filter(|(_, hook)| is_in_it(hook) && has_fired(hook)).collect();
    let beside = all.iter().filter(|other| (&other.event, &other.file) == (&entry.event, &entry.file));
    let orders: BTreeSet<_> = beside.map(|other| other.order).collect();
    let place = orders.iter().position(|order| *order == entry.order)?;
    (orders.len() == fired.len()).then(|| fired[place].0)
}

/// The model does get these, but as an error, and not as what the hook meant to tell it.
pub fn remove_dumps(profile: &Profile, launch: &mut Evidence) {
    let Some(dump) = profile.users.objections.dump.as_ref().and_then(|dump| dump.regex()) else { return };
    for text in launch.exchanges.iter_mut().flat_map(|exchange| &mut exchange.added) {
        *text = dump.replace_all(text, "").into_owned();
    }
}
