//! A digest of all in a launch that decides how the runtime starts the hooks. Their scripts are no part of it.

use std::path::Path;

use sha2::{Digest, Sha256};

use super::set_up::Stage;
use crate::hooks::config::{self, restrictions, settings};
use crate::hooks::evidence::DeclaredHook;
use crate::problem::Result;
use crate::spec::Profile;

/// The values of `private_variables` are read again at each run, and so stay out of it.
pub fn of(stage: &Stage, profile: &Profile, declared: &[DeclaredHook], private_variables: &[String]) -> Result<String> {
    let (workspace, home) = (Path::new(&stage.places.workspace), Path::new(&stage.places.home));
    let mut parts: Vec<_> = declared.iter().map(|hook| format!("{:?} {:?}", hook.id(), hook.flaw)).collect();
    let mut files: Vec<_> =
        config::config_files(profile, &stage.roots()).into_iter().map(|config| config.path).collect();
    files.extend(settings::copies(profile, workspace, home));
    files.extend(restrictions::rule_files(profile, workspace, home));
    // Some runtimes hand the variables of these to hooks.
    let folders = files.iter().filter_map(|file| file.parent()).chain([workspace]);
    let variable_files: Vec<_> = folders.map(|folder| folder.join(".env")).collect();
    for file in files.iter().chain(&variable_files) {
        // The runtime cannot read such a file either.
        let Ok(bytes) = std::fs::read(file) else { continue };
        parts.push(format!("{}={}", file.display(), String::from_utf8_lossy(&bytes)));
    }
    for (name, value) in stage.variables()? {
        let is_private = private_variables.iter().any(|private| name == **private);
        parts.push(format!("{}={}", name.display(), if is_private { "".into() } else { value.to_string_lossy() }));
    }
    Ok(format!("{:x}", Sha256::digest(parts.join("\0").replace(&stage.places.launch, ""))))
}
