//! Hooks that are scripts named after their event, with no config.

use std::path::Path;

use super::plugins::ORIGINALS_PREFIX;
use crate::helpers::tap_call::EXEC_FORM;
use crate::hooks::evidence::{DeclaredHook, HookKind};
use crate::problem::Result;
use crate::spec::Profile;
use crate::{files, spelling};

pub fn are_used(profile: &Profile) -> bool {
    !profile.users.script_endings.is_empty()
}

pub fn is_one(hook: &DeclaredHook) -> bool {
    hook.kind == HookKind::Command && hook.pointer.is_empty() && !hook.event.is_empty()
}

/// None for a file that only lies beside the hooks. One whose name is nearly an event's is taken for a misspelt hook.
pub fn declared(profile: &Profile, origin: DeclaredHook) -> Option<DeclaredHook> {
    let path = Path::new(&origin.path);
    usual_interpreter(profile, path)?;
    let (name, stem) = (path.file_name()?.to_str()?, path.file_stem()?.to_str()?);
    let nearest = spelling::nearest(stem, profile.event_names())?;
    let event = match strsim::damerau_levenshtein(&nearest.to_lowercase(), &stem.to_lowercase()) {
        0 => nearest,
        1 | 2 => stem,
        _ => return None,
    };
    Some(DeclaredHook { event: event.to_owned(), command: name.to_owned(), ..origin.clone() })
}

fn usual_interpreter<'a>(profile: &'a Profile, script: &Path) -> Option<&'a String> {
    profile.users.script_endings.get(&script.extension().unwrap_or_default().to_string_lossy().to_lowercase())
}

/// Each original stays in its directory, under another name, so that it finds what lies beside it.
pub fn tap_all(hooks: &[DeclaredHook], profile: &Profile, tap: &str) -> Result<()> {
    for hook in hooks.iter().filter(|hook| is_one(hook)) {
        let path = Path::new(&hook.path);
        let (Some(label), Some(usual)) = (&hook.label, usual_interpreter(profile, path)) else { continue };
        let original = path.with_file_name(format!("{ORIGINALS_PREFIX}{}", hook.command));
        let source = String::from_utf8_lossy(&files::read_bytes(path)?).into_owned();
        // The runtime reads the `#!` line itself, so neither a byte order mark nor a carriage return is in the way.
        let first_line = source.trim_start_matches('\u{feff}').lines().next().unwrap_or_default();
        let interpreter = first_line.trim().strip_prefix("#!").unwrap_or(usual).split_whitespace();
        let original_path = original.to_string_lossy();
        let words = [tap, label, EXEC_FORM].into_iter().chain(interpreter).chain([&*original_path]);
        std::fs::rename(path, &original)?;
        std::fs::write(path, format!("#!/bin/sh\nexec {}\n", shell_words::join(words)))?;
    }
    Ok(())
}
