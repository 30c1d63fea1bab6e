//! Which of a runtime's complaints about config files concern one hook.

use regex::Regex;

use crate::hooks::evidence::{Complaint, DeclaredHook};
use crate::hooks::judge::timeline::Timeline;
use crate::text::excerpt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concern {
    /// It is about something in the hook's file.
    File,
    /// It names the hook's own entry, or says that the whole file was dropped.
    Hook,
}

/// The one that concerns the hook most, as a sentence.
pub fn about(timeline: &Timeline, hook: &DeclaredHook) -> Option<(Concern, String)> {
    let concerning = timeline
        .evidence
        .complaints
        .iter()
        .filter_map(|complaint| Some((concern(timeline, hook, complaint)?, complaint)));
    let (concern, complaint) = concerning.rev().max_by_key(|(concern, _)| *concern)?;
    let text =
        complaint.text.replace(&format!("{}/", timeline.launch.workspace), "").replace(&timeline.evidence.home, "~");
    Some((concern, format!("{} says: {}", timeline.profile.contract.name, excerpt(&text))))
}

fn concern(timeline: &Timeline, hook: &DeclaredHook, complaint: &Complaint) -> Option<Concern> {
    if !names_file(timeline, hook, &complaint.text) {
        return None;
    }
    if complaint.voids_file {
        return Some(Concern::Hook);
    }
    let own = format!("{}/", hook.pointer.to_lowercase());
    match entry_named(&complaint.text) {
        Some(entry) => own.starts_with(&entry).then_some(Concern::Hook),
        None => Some(Concern::File),
    }
}

fn names_file(timeline: &Timeline, hook: &DeclaredHook, text: &str) -> bool {
    let alias = timeline.profile.users.file_aliases.get(&hook.file);
    if text.contains(&hook.path) || alias.is_some_and(|alias| text.contains(alias)) {
        return true;
    }
    // A runtime may give a relative path, or that of its own copy of a plugin.
    let names_another = timeline.evidence.hooks.iter().any(|other| text.contains(&other.path));
    !names_another && text.contains(hook.file_in_plugin().unwrap_or(hook.file.trim_start_matches("~/")))
}

/// `hooks.Stop.0.hooks.1` or `hooks.stop[0]`, as the start of a JSON Pointer in lower case.
fn entry_named(text: &str) -> Option<String> {
    let pattern = Regex::new(r"(?:^|[\s(])(hooks(?:\.\w+|\[\d+\])+)").ok()?;
    let path = pattern.captures_iter(text).map(|found| found[1].to_lowercase()).find(|path| path != "hooks.json")?;
    let parts: Vec<_> = path.split(['.', '[', ']']).filter(|part| !part.is_empty()).collect();
    // A last part such as `timeout` is a key within the entry.
    let length = parts.iter().rposition(|part| part.parse::<usize>().is_ok()).map_or(parts.len(), |last| last + 1);
    Some(format!("/{}/", parts[..length].join("/")))
}
