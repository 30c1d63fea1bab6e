//! The workspace's repository: a mirror made harmless, or a new one where the project has none.

mod config;
mod exclusions;
mod new_repository;
mod program;
mod remotes;
mod user_settings;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub use exclusions::exclude;
pub use new_repository::start_repository;
pub use program::{Git, with_real_folder};
pub use user_settings::UserSettings;
use walkdir::WalkDir;

use super::mirror::Mirror;
use crate::problem::{Code, Problem, Result};

/// The parts of a git directory that can be large, and never hold another.
const BULK: [&str; 4] = ["objects", "refs", "logs", "lfs"];

/// Leaves the mirror no way to the real repository, its remotes or its logins. `dot_gits` are those of a copy.
pub fn cut_off(mirror: &Mirror, dot_gits: &[PathBuf], remotes: &Path, git: &Git) -> Result<()> {
    let repository = mirror.original.repository.as_ref();
    let common = repository.map(|repository| mirror.place_of(&repository.common_directory));
    let mut outermost: BTreeSet<_> = dot_gits.iter().cloned().chain(common.clone()).collect();
    outermost.extend(mirror.roots().iter().map(|root| root.join(".git")));
    // A link may lead to another repository, which the confinement protects.
    outermost
        .retain(|outer| dunce::canonicalize(outer).is_ok_and(|real| git.roots.iter().any(|own| real.starts_with(own))));
    let directories: BTreeSet<_> = outermost.iter().flat_map(|outer| git_directories_in(outer)).collect();

    if mirror.is_copy() {
        let inner = directories.iter().flat_map(|directory| ["gitdir", "commondir"].map(|name| directory.join(name)));
        for pointer in dot_gits.iter().cloned().chain(inner).filter(|pointer| pointer.is_file()) {
            point_into(mirror, &pointer).map_err(failed)?;
        }
    }
    for (number, directory) in directories.iter().enumerate() {
        let remotes = remotes.join(number.to_string());
        for file in ["config", "config.worktree"].map(|name| directory.join(name)).iter().filter(|file| file.is_file())
        {
            let made_up = config::make_harmless(file, mirror, &remotes).map_err(failed)?;
            if Some(directory) == common.as_ref() {
                remotes::make_all(&made_up, directory, git).map_err(failed)?;
            }
        }
    }
    Ok(())
}

/// Its own, and those of its worktrees and submodules.
fn git_directories_in(outer: &Path) -> Vec<PathBuf> {
    let is_bulk = |entry: &walkdir::DirEntry| {
        BULK.iter().any(|name| entry.file_name() == *name) && entry.path().with_file_name("HEAD").is_file()
    };
    let entries = WalkDir::new(outer).into_iter().filter_entry(|entry| !is_bulk(entry)).flatten();
    let heads = entries.filter(|entry| entry.file_name() == "HEAD");
    heads.filter_map(|head| head.path().parent().map(Path::to_owned)).collect()
}

/// A relative path leads into the mirror already.
fn point_into(mirror: &Mirror, pointer: &Path) -> io::Result<()> {
    let Ok(text) = fs::read_to_string(pointer) else { return Ok(()) };
    let named = text.trim_start_matches("gitdir: ").trim_end();
    if !Path::new(named).is_absolute() {
        return Ok(());
    }
    let real = dunce::canonicalize(named).unwrap_or(named.into());
    let text = text.replace(named, &mirror.place_of(&real).to_string_lossy());
    crate::files::replace_copy(pointer, text.as_bytes())
}

pub fn failed(error: impl std::fmt::Display) -> Problem {
    let message = format!("Could not set up the workspace's git repository: {error}.");
    Problem::new(Code::SetupFailed, message, "Check that `git status` works in the project.")
}
