//! Makes a repository of a workspace that is in none, since runtimes and hooks expect one. It starts clean.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use git2::{Index, Repository, Signature};

use super::exclusions::{exact_pattern, exclude};
use super::user_settings::IDENTITY;
use crate::engine::fixture::init_repository;

/// Each file has to be hashed and stored, so those past these limits stay uncommitted.
const MOST_FILES: usize = 1500;
const LARGEST_FILE: u64 = 8 << 20;

type Fallible<T> = Result<T, Box<dyn Error>>;

/// What the first commit had to leave out.
#[derive(Default)]
pub struct Uncommitted {
    pub unreadable: Vec<PathBuf>,
    pub is_past_the_limit: bool,
}

pub fn start_repository(workspace: &Path) -> Fallible<Uncommitted> {
    // Otherwise every file's object is looked up when the tree is written.
    git2::opts::strict_object_creation(false);
    // It may point at a repository that has gone.
    let _ = fs::remove_file(workspace.join(".git"));
    let repository = init_repository(workspace)?;
    let mut index = repository.index()?;
    let has_crowded_folders = ignore_crowded_folders(&repository, workspace)?;
    let mut uncommitted = add_files(&mut index, workspace)?;
    uncommitted.is_past_the_limit |= has_crowded_folders;

    let tree = repository.find_tree(index.write_tree()?)?;
    index.write()?;
    let author = Signature::now(IDENTITY.0, IDENTITY.1)?;
    repository.commit(Some("HEAD"), &author, &author, "Start", &tree, &[])?;
    Ok(uncommitted)
}

/// Keeps the library from walking a folder that has too many files to commit. Returns whether there is one.
fn ignore_crowded_folders(repository: &Repository, workspace: &Path) -> Fallible<bool> {
    let mut found = false;
    for entry in fs::read_dir(workspace)?.flatten() {
        let name = PathBuf::from(entry.file_name());
        let walk = || ignore::WalkBuilder::new(entry.path()).hidden(false).build();
        if !repository.is_path_ignored(&name)? && entry.file_type()?.is_dir() && walk().nth(MOST_FILES).is_some() {
            repository.add_ignore_rule(&exact_pattern(&name))?;
            found = true;
        }
    }
    Ok(found)
}

fn add_files(index: &mut Index, workspace: &Path) -> Fallible<Uncommitted> {
    const ADD: i32 = 0;
    const SKIP: i32 = 1;
    let (mut uncommitted, mut added, mut excluded) = (Uncommitted::default(), 0, Vec::new());
    let mut choose = |path: &Path, _: &[u8]| {
        let file = workspace.join(path);
        let Ok(metadata) = file.symlink_metadata() else { return ADD };
        if metadata.is_dir() || metadata.len() > LARGEST_FILE {
            excluded.push(exact_pattern(path));
        } else if added == MOST_FILES {
            uncommitted.is_past_the_limit = true;
        } else if metadata.is_file() && fs::File::open(&file).is_err() {
            excluded.push(exact_pattern(path));
            uncommitted.unreadable.push(path.to_owned());
        } else {
            added += 1;
            return ADD;
        }
        SKIP
    };
    index.add_all(["*"], git2::IndexAddOption::DEFAULT, Some(&mut choose))?;
    exclude(workspace, &excluded)?;
    Ok(uncommitted)
}
