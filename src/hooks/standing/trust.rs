//! Whether the user has trusted the project's folder, and each of its hooks as it is now.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::settings::{UserSettings, real_path};
use super::subject::Standing;
use crate::document::Document;
use crate::engine::adapters::stored_trust;
use crate::hooks::evidence::{DeclaredHook, HookKind};
use crate::hooks::judge::causes::not_trusted::{self, Lack};
use crate::hooks::results::finding::Finding;
use crate::spec::Pattern;
use crate::spec::standing::{FolderTrust, HookTrust};

pub fn findings(standing: &Standing, settings: &UserSettings) -> Vec<Finding> {
    // Whoever runs a runtime in CI grants its trust by other means.
    if std::env::var_os("CI").is_some_and(|value| !value.is_empty() && value != "false") {
        return Vec::new();
    }
    let (name, rules) = (&standing.profile.contract.name, &standing.profile.users.standing);
    let is_a_hook = |hook: &&DeclaredHook| hook.kind != HookKind::Rule && hook.flaw.is_none();
    let (mut waiting, of_the_project): (Vec<_>, Vec<_>) =
        standing.hooks.iter().filter(is_a_hook).partition(|hook| hook.file.starts_with("~/"));
    let mut findings = Vec::new();
    // A linked worktree has the trust of its main checkout, whose files may differ.
    if let Some(first) = of_the_project.first().filter(|_| !standing.root.join(".git").is_file()) {
        let folder = rules.folder_trust.as_ref().filter(|rule| settings.first_of(&rule.waived_by).is_none());
        match folder.map(|rule| (rule, table(standing, &rule.file, &rule.at))) {
            Some((_, None)) => {}
            Some((rule, Some(entries))) if !is_trusted(rule, &entries, standing.root) => {
                findings.push(not_trusted::here(name, Lack::Folder, &rule.change).of(first));
            }
            _ => waiting.extend(&of_the_project),
        }
    }
    if let Some(rule) = &rules.hook_trust {
        findings.extend(of_hooks(standing, rule, &waiting));
    }
    findings
}

/// None where the file is missing, and null where it lacks the table.
fn table(standing: &Standing, file: &str, at: &str) -> Option<Value> {
    let document = Document::read(&real_path(standing.profile, file, standing.root, standing.home)).ok()?;
    Some(document.value.pointer(at).cloned().unwrap_or(Value::Null))
}

fn is_trusted(rule: &FolderTrust, entries: &Value, root: &Path) -> bool {
    let real = |folder: &str| dunce::canonicalize(folder).unwrap_or(folder.into());
    let listed = entries.as_array().into_iter().flatten().filter_map(Value::as_str).map(|folder| (real(folder), true));
    let in_table = entries.as_object().into_iter().flatten().map(|(folder, entry)| {
        let is = |pattern: &Option<Pattern>| pattern.as_ref().is_some_and(|pattern| pattern.is_in(&entry.to_string()));
        let folder = real(folder);
        match folder.parent().filter(|_| is(&rule.trusts_parent)) {
            Some(above) => (above.to_owned(), true),
            None => (folder, is(&rule.trusts)),
        }
    });
    let all: Vec<(PathBuf, bool)> = listed.chain(in_table).collect();
    let top = root.ancestors().find(|above| above.join(".git").exists());
    let mut folders = root.ancestors().filter(|above| rule.is_inherited || *above == root || Some(*above) == top);
    folders.find_map(|folder| all.iter().find(|(known, _)| known == folder)).is_some_and(|(_, trusts)| *trusts)
}

fn of_hooks(standing: &Standing, rule: &HookTrust, hooks: &[&DeclaredHook]) -> Vec<Finding> {
    let approved = table(standing, &rule.file, &rule.at).unwrap_or(Value::Null);
    let lack_of = |hook: &DeclaredHook| {
        let mut numbers = hook.pointer.split('/').filter_map(|part| part.parse::<usize>().ok());
        let (ending, hash) =
            stored_trust(&hook.event, numbers.next()?, numbers.next()?, hook.matcher.as_deref(), &hook.handler);
        let is_its = |key: &str| {
            key.strip_suffix(&ending).is_some_and(|file| same_file::is_same_file(file, &hook.path).unwrap_or(false))
        };
        let Some((_, entry)) = approved.as_object().into_iter().flatten().find(|(key, _)| is_its(key)) else {
            return Some(Lack::Approval);
        };
        match entry["trusted_hash"].as_str() {
            _ if entry["enabled"] == false => Some(Lack::SwitchedOff),
            None => Some(Lack::Approval),
            Some(stored) => hash.filter(|hash| hash != stored).map(|_| Lack::NewApproval),
        }
    };
    let name = &standing.profile.contract.name;
    let known = hooks.iter().filter(|hook| standing.profile.event_names().any(|event| event == hook.event));
    known.filter_map(|hook| Some(not_trusted::here(name, lack_of(hook)?, &rule.change).of(hook))).collect()
}
