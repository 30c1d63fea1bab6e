//! Copies a user's files into a launch: never their `.git`, and never their build output.

use std::collections::{HashSet, VecDeque};
use std::io;
use std::path::{Path, PathBuf};

use crate::process;

/// Left out even where no ignore file says so.
const BUILD_OUTPUT: [&str; 4] = ["node_modules", "target", ".venv", "__pycache__"];
const LARGEST_FILE: u64 = 8 << 20;
const MOST_BYTES: u64 = 100 << 20;
const MOST_FILES: usize = 5000;

pub struct Copier<'a> {
    /// What is too big to copy is linked instead, but only where the original cannot be written through the link.
    pub may_link: bool,
    /// Copied whole even if ignored, since local hook configs usually are.
    pub always: &'a [PathBuf],
}

impl Copier<'_> {
    /// Shallow files first, so that a limit is met in the depths of a tree and not at its hooks.
    pub fn copy(&self, from: &Path, to: &Path) -> io::Result<()> {
        if !fs_err::metadata(from)?.is_dir() {
            return copy_file(from, to);
        }
        let (mut bytes, mut files) = (0, 0);
        let mut queue = VecDeque::from([from.to_owned()]);
        while let Some(directory) = queue.pop_front() {
            let target = to.join(directory.strip_prefix(from).unwrap_or(&directory));
            fs_err::create_dir_all(&target)?;
            let unignored = unignored_in(&directory);
            for entry in fs_err::read_dir(&directory)? {
                let (path, kind, name) =
                    entry.and_then(|entry| Ok((entry.path(), entry.file_type()?, entry.file_name())))?;
                let wanted = self.always.iter().any(|always| always.starts_with(&path) || path.starts_with(always));
                let room = wanted || (bytes < MOST_BYTES && files < MOST_FILES);
                let Ok(metadata) = path.metadata() else { continue };
                // The fixture is inside the project when TMPDIR is.
                if name == ".git" || to.starts_with(&path) {
                    continue;
                }
                if metadata.is_file() && room && metadata.len() <= LARGEST_FILE {
                    (bytes, files) = (bytes + metadata.len(), files + 1);
                    copy_file(&path, &target.join(name))?;
                } else if self.is_entered(&path, kind.is_symlink(), wanted, &unignored) && metadata.is_dir() && room {
                    queue.push_back(path);
                } else if self.may_link && (metadata.is_file() || metadata.is_dir()) && !target.join(&name).exists() {
                    process::link_file(&path, &target.join(name))?;
                }
            }
        }
        Ok(())
    }

    fn is_entered(&self, path: &Path, is_link: bool, wanted: bool, unignored: &HashSet<PathBuf>) -> bool {
        let build_output = BUILD_OUTPUT.iter().any(|name| path.ends_with(name)) || path.join("CACHEDIR.TAG").exists();
        // Another checkout, such as an agent's worktree under its config directory.
        let other_checkout = wanted && path.join(".git").exists() && !self.always.iter().any(|always| always == path);
        // A link is followed only where hooks live, and never when it leads back up.
        let loops = || {
            dunce::canonicalize(path).is_ok_and(|real| {
                path.ancestors().skip(1).any(|above| dunce::canonicalize(above).is_ok_and(|above| above == real))
            })
        };
        !build_output
            && !other_checkout
            && if is_link { wanted && !loops() } else { wanted || unignored.contains(path) }
    }
}

fn unignored_in(directory: &Path) -> HashSet<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(directory);
    walk.max_depth(Some(1)).hidden(false).git_global(false).ignore(false).require_git(false);
    walk.build().flatten().map(ignore::DirEntry::into_path).collect()
}

/// The copy keeps the original's permissions, a missing execute bit included.
fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    to.parent().map_or(Ok(()), fs_err::create_dir_all)?;
    let _ = std::fs::remove_file(to);
    fs_err::copy(from, to).map(drop)
}
