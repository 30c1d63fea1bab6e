//! Takes hooks out of a launch's copies of config files.

use std::path::Path;

use serde_json::Value;

use super::event_scripts;
use super::locate::{Roots, config_files};
use crate::document::{Document, Syntax, member};
use crate::files;
use crate::hooks::evidence::DeclaredHook;
use crate::problem::Result;
use crate::spec::Profile;

/// Leaves every other setting.
pub fn remove_all(profile: &Profile, roots: &Roots) -> Result<()> {
    let users = &profile.users;
    for file in config_files(profile, roots) {
        let document =
            if file.is_script() || event_scripts::are_used(profile) { None } else { Document::read(&file.path).ok() };
        let Some(mut document) = document.filter(|document| document.value.is_object()) else {
            std::fs::remove_file(&file.path)?;
            continue;
        };
        if document.syntax == Syntax::Markdown
            && let Some(hooks) = document.span("/hooks")
        {
            files::replace_copy(&file.path, &document.edited(vec![(hooks, b"{}".to_vec())]))?;
            continue;
        }
        let lists = users.handlers.modules.iter().map(|modules| modules.key.as_str());
        for key in lists.chain(users.plugin_list.as_deref().map(|pointer| &pointer[1..])).chain(["hooks"]) {
            document.value.as_object_mut().and_then(|settings| settings.remove(key));
        }
        if let Some(events) = document.value.as_object_mut()
            && (users.named_groups || file.is_unwrapped(profile))
        {
            events.clear();
        }
        document.save_value(&file.path)?;
    }
    Ok(())
}

/// Gives each of these a command that does nothing.
pub fn silence<'h>(profile: &Profile, hooks: impl Iterator<Item = &'h DeclaredHook>) -> Result<()> {
    let rules = &profile.users.handlers;
    for hook in hooks {
        let path = Path::new(&hook.path);
        if event_scripts::is_one(hook) {
            files::replace_copy(path, b"#!/bin/sh\n")?;
            continue;
        }
        let Ok(document) = Document::read(path) else { continue };
        let keys: indexmap::IndexSet<_> =
            rules.shell_keys.iter().chain(rules.exec_form.iter().map(|form| &form.program)).collect();
        let spans = keys.into_iter().filter_map(|key| document.span(&member(&hook.pointer, key)));
        let edits = spans.map(|span| (span, Value::from("true").to_string().into_bytes())).collect();
        files::replace_copy(path, &document.edited(edits))?;
    }
    Ok(())
}
