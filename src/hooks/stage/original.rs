//! What on the user's disk makes up a project: its folder, and all of the repository around it.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// All its paths are real ones, with no link in them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Original {
    pub project: PathBuf,
    pub repository: Option<Repository>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Repository {
    pub top: PathBuf,
    /// Holds this checkout's `HEAD` and index.
    pub git_directory: PathBuf,
    /// Holds the objects, branches and settings. Only a linked worktree has two different ones.
    pub common_directory: PathBuf,
}

impl Original {
    /// A repository of the whole home, as for dotfiles, is not taken for that of each folder in it.
    pub fn find(project: &Path, home: Option<&Path>) -> Self {
        let holds_home = |folder: &Path| home.is_some_and(|home| home.starts_with(folder));
        let mut tops = project.ancestors().take_while(|above| *above == project || !holds_home(above));
        Self { project: project.to_owned(), repository: tops.find_map(Repository::with_top) }
    }

    /// The folders to mirror. None of them is inside another.
    pub fn roots(&self) -> Vec<PathBuf> {
        let Some(repository) = &self.repository else { return vec![self.project.clone()] };
        let mut roots = vec![repository.top.clone()];
        for directory in [&repository.git_directory, &repository.common_directory] {
            // That is a worktree's main checkout, or a submodule's superproject. Hooks and runtimes both look there.
            let checkout = directory.ancestors().find(|above| above.ends_with(".git")).and_then(Path::parent);
            roots.push(checkout.unwrap_or(directory).to_owned());
        }
        roots.sort();
        roots.dedup_by(|later, earlier| later.starts_with(earlier));
        roots
    }

    /// As in a Nix store or a Bazel sandbox, where no agent could work.
    pub fn is_read_only(&self) -> bool {
        self.project.metadata().is_ok_and(|metadata| metadata.permissions().readonly())
    }
}

impl Repository {
    /// Reads only the files that point from one place to another, so it knows every format of index and references.
    pub fn with_top(top: &Path) -> Option<Self> {
        let dot_git = top.join(".git");
        let git_directory = if dot_git.is_dir() { dunce::canonicalize(dot_git).ok()? } else { follow(&dot_git)? };
        let common_directory = follow(&git_directory.join("commondir")).unwrap_or(git_directory.clone());
        git_directory.join("HEAD").exists().then(|| Self { top: top.to_owned(), git_directory, common_directory })
    }
}

fn follow(pointer: &Path) -> Option<PathBuf> {
    let text = fs::read_to_string(pointer).ok()?;
    dunce::canonicalize(pointer.parent()?.join(text.trim_start_matches("gitdir: ").trim_end())).ok()
}
