//! Copies a user's files into a launch where there is no overlay: small folders whole, and large ones as links.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};

use crate::process;

/// Bulky even where no ignore file says so.
const BUILD_OUTPUT: [&str; 4] = ["node_modules", "target", ".venv", "__pycache__"];
const LARGEST_FILE: u64 = 8 << 20;
const FOR_SOURCES: Budget = Budget { entries: 2000, bytes: 100 << 20 };
const FOR_ONE_BULKY_FOLDER: Budget = Budget { entries: 500, bytes: 32 << 20 };
const FOR_ALL_BULKY_FOLDERS: usize = 2000;

#[derive(Debug, Clone, Copy)]
struct Budget {
    entries: usize,
    bytes: u64,
}

#[derive(Debug, Default)]
pub struct Copier {
    /// The places at which a link to the original stands in for a copy.
    pub linked: BTreeSet<PathBuf>,
    /// Originals that could not be read.
    pub skipped: BTreeSet<PathBuf>,
}

/// An original directory, and its place in the launch.
type FolderPair = (PathBuf, PathBuf);

impl Copier {
    /// What lies in `always` is copied beyond any limit, since hooks and their configs are there. No `.git` is copied.
    pub fn copy(&mut self, from: &Path, to: &Path, always: &[PathBuf]) -> io::Result<()> {
        to.parent().map_or(Ok(()), fs_err::create_dir_all)?;
        if !fs_err::metadata(from)?.is_dir() {
            return self.copy_file(from, to);
        }
        let mut bulky = Vec::new();
        self.copy_tree((from.to_owned(), to.to_owned()), FOR_SOURCES, always, Some(&mut bulky))?;
        let mut entries_left = FOR_ALL_BULKY_FOLDERS;
        for folder in bulky {
            if entries_left == 0 || entries_of(&folder.0).is_ok_and(|entries| entries.len() > FOR_ALL_BULKY_FOLDERS) {
                self.link(&folder.0, &folder.1)?;
                continue;
            }
            let left = self.copy_tree(folder, FOR_ONE_BULKY_FOLDER, &[], None)?;
            entries_left = entries_left.saturating_sub(FOR_ONE_BULKY_FOLDER.entries - left.entries);
        }
        Ok(())
    }

    /// Shallow files first, so that a limit is met in the depths of a tree. The top is always a real directory, in which
    /// new files can be made. Bulky folders are put aside if there is a list for them.
    fn copy_tree(
        &mut self,
        top: FolderPair,
        mut budget: Budget,
        always: &[PathBuf],
        mut bulky: Option<&mut Vec<FolderPair>>,
    ) -> io::Result<Budget> {
        let is_wanted = |path: &Path| always.iter().any(|always| always.starts_with(path) || path.starts_with(always));
        let mut queue = VecDeque::from([top.clone()]);
        while let Some((from, to)) = queue.pop_front() {
            let Ok(entries) = entries_of(&from) else {
                self.skipped.insert(from);
                continue;
            };
            if entries.len() > budget.entries && from != top.0 && !is_wanted(&from) {
                self.link(&from, &to)?;
                continue;
            }
            fs_err::create_dir_all(&to)?;
            let has_folders = entries.iter().any(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
            let unignored = if bulky.is_some() && has_folders { unignored_in(&from) } else { HashSet::new() };
            for entry in entries {
                let (path, place) = (entry.path(), to.join(entry.file_name()));
                // The fixture is inside the project when TMPDIR is.
                if entry.file_name() == ".git" || top.1.starts_with(&path) {
                    continue;
                }
                let Ok(metadata) = entry.metadata() else {
                    self.skipped.insert(path);
                    continue;
                };
                let has_room = is_wanted(&path) || (budget.entries > 0 && budget.bytes > 0);
                budget.entries = budget.entries.saturating_sub(1);
                if metadata.is_symlink() {
                    process::copy_link(&path, &place)?;
                } else if metadata.is_file() && has_room && metadata.len() <= LARGEST_FILE {
                    budget.bytes = budget.bytes.saturating_sub(metadata.len());
                    self.copy_file(&path, &place)?;
                } else if metadata.is_file() {
                    self.link(&path, &place)?;
                } else if metadata.is_dir() {
                    let is_ignored = !is_wanted(&path) && !unignored.contains(&path);
                    match bulky.as_deref_mut() {
                        Some(aside) if is_ignored || is_bulky(&path) => aside.push((path, place)),
                        _ => queue.push_back((path, place)),
                    }
                }
            }
        }
        Ok(budget)
    }

    /// The copy keeps the original's permissions, a missing execute bit included.
    fn copy_file(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        if fs::File::open(from).is_err() {
            self.skipped.insert(from.to_owned());
            return Ok(());
        }
        let _ = fs::remove_file(to);
        fs_err::copy(from, to).map(drop)
    }

    /// A file system that can clone needs no link.
    fn link(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        if to.symlink_metadata().is_ok() || reflink_copy::reflink(from, to).is_ok() {
            return Ok(());
        }
        self.linked.insert(to.to_owned());
        process::link_original(from, to)
    }

    /// Makes it safe to write at `path`: each link on the way that leads out of the launch gives way to a copy.
    pub fn make_own(&mut self, launch: &Path, path: &Path) -> io::Result<()> {
        let inner: Vec<_> = path.ancestors().take_while(|above| above.starts_with(launch)).collect();
        for place in inner.into_iter().rev().filter(|place| place.is_symlink()) {
            let original = dunce::canonicalize(place);
            if original.as_ref().is_ok_and(|original| original.starts_with(launch)) {
                continue;
            }
            // A link that leads nowhere would have its target made by a write.
            fs::remove_file(place).or_else(|_| fs::remove_dir(place))?;
            self.linked.remove(place);
            if let Ok(original) = original {
                self.copy(&original, place, &[])?;
                super::links::retarget(&original, place, &self.linked)?;
            }
        }
        Ok(())
    }
}

/// In order, so that every launch gets the same copy.
fn entries_of(directory: &Path) -> io::Result<Vec<DirEntry>> {
    let mut entries: Vec<_> = fs::read_dir(directory)?.collect::<io::Result<_>>()?;
    entries.sort_by_cached_key(DirEntry::file_name);
    Ok(entries)
}

/// A folder with a `.git` is another checkout, such as an agent's worktree under its config directory.
fn is_bulky(folder: &Path) -> bool {
    BUILD_OUTPUT.iter().any(|name| folder.ends_with(name))
        || ["CACHEDIR.TAG", ".git"].iter().any(|mark| folder.join(mark).exists())
}

fn unignored_in(directory: &Path) -> HashSet<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(directory);
    walk.max_depth(Some(1)).hidden(false).git_global(false).ignore(false).require_git(false);
    walk.build().flatten().map(ignore::DirEntry::into_path).collect()
}
