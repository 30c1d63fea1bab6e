//! Hooks that run inside the runtime's own process. A shim stands in for each plugin, and records its calls.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde_json::json;

use crate::evidence::Record;
use crate::hooks::evidence::{DeclaredHook, Flaw, HookKind};
use crate::hooks::source::outline::Outline;
use crate::hooks::source::paths;
use crate::hooks::source::syntax::Language;
use crate::problem::{Code, Problem, Result};
use crate::spec::{Profile, embedded, registry};
use crate::{files, process};

/// Starts the name of each directory of originals. The dot keeps runtimes from loading those as well.
pub const ORIGINALS_PREFIX: &str = ".agent-hook-probe-";
/// A runtime's folder has the shim, and it imports what all shims share.
const SHIM: &str = "shim.mjs";
const SHARED_PART: &str = "families/recording.mjs";
const BLANK_ORDERS: &str = r#"{ original: "", records: "", label: "" }"#;

/// The originals go into a copy of their directory beside it, where their relative imports still resolve.
pub fn shim_all(hooks: &[DeclaredHook], profile: &Profile, records: &Path) -> Result<()> {
    let plugins: Vec<_> = hooks.iter().filter(|hook| hook.kind == HookKind::Plugin).collect();
    if plugins.is_empty() {
        return Ok(());
    }
    let shim = whole_shim(profile)?;
    let directories: IndexSet<_> = plugins.iter().filter_map(|hook| Path::new(&hook.path).parent()).collect();
    for directory in directories {
        let beside = originals(directory);
        match std::fs::create_dir(&beside) {
            Err(error) if matches!(error.kind(), ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied) => {
                continue;
            }
            made => made?,
        }
        for entry in std::fs::read_dir(directory)? {
            let entry = entry?;
            if entry.path().is_file() {
                std::fs::copy(entry.path(), beside.join(entry.file_name()))?;
            } else {
                process::link_file(&entry.path(), &beside.join(entry.file_name()))?;
            }
        }
    }
    for hook in plugins {
        let path = Path::new(&hook.path);
        let original = original_of(hook);
        if !original.exists() {
            std::fs::copy(path, &original)?;
        }
        let orders = json!({"original": original, "records": records, "label": hook.label});
        files::replace_copy(path, shim.replace(BLANK_ORDERS, &orders.to_string()).as_bytes())?;
    }
    Ok(())
}

/// One file, so that it loads wherever a plugin does.
fn whole_shim(Profile { contract, .. }: &Profile) -> Result<String> {
    let own = registry::folder(&contract.id)?.text(SHIM).ok_or_else(|| {
        let message = format!("The plugins of {} cannot be observed.", contract.name);
        Problem::new(Code::Unsupported, message, format!("Give its folder a {SHIM}."))
    })?;
    let shared = embedded::file(SHARED_PART).ok_or_else(|| embedded::missing(SHARED_PART))?.replace("\nexport ", "\n");
    let lines = own.lines().map(|line| if line.contains(SHARED_PART) { &shared } else { line });
    Ok(lines.collect::<Vec<_>>().join("\n"))
}

fn originals(directory: &Path) -> PathBuf {
    directory.with_file_name(format!("{ORIGINALS_PREFIX}{}", directory.file_name().unwrap_or_default().display()))
}

/// Nothing can be made beside the project's own folder, so a plugin that lies there has its original next to it.
fn original_of(plugin: &DeclaredHook) -> PathBuf {
    let path = Path::new(&plugin.path);
    let beside = originals(path.parent().unwrap_or(path));
    if beside.is_dir() {
        beside.join(&plugin.command)
    } else {
        path.with_file_name(format!("{ORIGINALS_PREFIX}{}", plugin.command))
    }
}

/// Puts the hooks that each plugin really gave the runtime in the place of its file.
pub fn as_loaded(hooks: Vec<DeclaredHook>, records: &[Record]) -> Vec<DeclaredHook> {
    hooks.into_iter().flat_map(|hook| loaded_from(hook, records)).collect()
}

fn loaded_from(plugin: DeclaredHook, records: &[Record]) -> Vec<DeclaredHook> {
    let (HookKind::Plugin, Some(label)) = (plugin.kind, &plugin.label) else { return vec![plugin] };
    let loads: Vec<_> = records.iter().filter(|record| record.label == *label).map(|record| &record.payload).collect();
    if let Some(error) = loads.iter().find_map(|load| load["error"].as_str()) {
        return vec![DeclaredHook { flaw: Some(Flaw::LoadFailed(error.to_owned())), ..plugin }];
    }
    let names: IndexSet<_> =
        loads.iter().filter_map(|load| load["hooks"].as_array()).flatten().filter_map(|name| name.as_str()).collect();
    if names.is_empty() {
        return vec![plugin];
    }
    let source = files::read_text(&original_of(&plugin)).unwrap_or_default();
    let outline = Language::of_file(&plugin.command, &source).and_then(|language| Outline::of(language, &source));
    let paths = outline.as_ref().map_or(Vec::new(), paths::tested_for);
    let hook = |name: &str| DeclaredHook {
        event: name.to_owned(),
        line: files::line_at(&source, source.find(name).unwrap_or_default()),
        paths_in_source: paths.clone(),
        label: Some(format!("{label}-{}", name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"))),
        ..plugin.clone()
    };
    names.into_iter().map(hook).collect()
}
