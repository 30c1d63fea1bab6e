//! Lists what a copy is to hold, and refuses one that would be too large, before anything is written.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::problem::{Code, Problem, Result};
use crate::process;

const LARGEST_COPY: Size = Size { entries: 300_000, bytes: 4 << 30 };
/// Where links are safe, the ignored folders share this much, and what is beyond it is linked.
const FOR_IGNORED_FOLDERS: Size = Size { entries: 20_000, bytes: 512 << 20 };
/// So that a small one is copied even after a large one.
const FOR_EACH_IGNORED_FOLDER: Size = Size { entries: 200, bytes: 16 << 20 };

#[derive(Debug, Clone, Copy, Default)]
pub struct Size {
    pub entries: u64,
    pub bytes: u64,
}

impl Size {
    fn add(&mut self, metadata: &Metadata) {
        self.entries += 1;
        self.bytes += if metadata.is_file() { metadata.len() } else { 0 };
    }

    fn minus(self, other: Self) -> Self {
        Self { entries: self.entries.saturating_sub(other.entries), bytes: self.bytes.saturating_sub(other.bytes) }
    }

    pub fn exceeds(self, limit: Self) -> bool {
        self.entries > limit.entries || self.bytes > limit.bytes
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} files, {} MB", self.entries, self.bytes >> 20)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Treatment {
    Copy,
    /// A link to the original stands in for it.
    Link,
    /// It is a store of git's objects, which can be read through `alternates`.
    Borrow,
}

pub struct Entry {
    pub path: PathBuf,
    pub metadata: Metadata,
    pub treatment: Treatment,
}

pub struct Rules<'a> {
    /// The confinement refuses every change to a real file, so one may be linked or borrowed.
    pub is_sealed: bool,
    pub wants_git: bool,
    /// No folder on the way there is linked.
    pub project: Option<&'a Path>,
}

#[derive(Default)]
pub struct Inventory {
    /// Each folder comes before what it holds.
    pub entries: Vec<Entry>,
    pub unreadable: Vec<PathBuf>,
    /// Of what is really copied.
    pub size: Size,
    /// A clone takes neither time nor space, whatever its length.
    pub can_clone: bool,
}

impl Inventory {
    /// The folder above `to` must exist.
    pub fn take(from: &Path, to: &Path, rules: &Rules) -> Result<Self> {
        let linked = if rules.is_sealed { folders_to_link(from, rules.project) } else { BTreeSet::new() };
        let mut inventory = Self { can_clone: can_clone(from, to), ..Self::default() };
        let room = to.parent().and_then(process::free_bytes).unwrap_or(u64::MAX);
        let bytes = if inventory.can_clone { u64::MAX } else { LARGEST_COPY.bytes };
        let mut walk = WalkDir::new(from).into_iter();
        while let Some(found) = walk.next() {
            let (metadata, found) = match found.and_then(|found| Ok((found.metadata()?, found))) {
                Ok(read) => read,
                Err(error) => {
                    inventory.unreadable.extend(error.path().map(Path::to_owned));
                    continue;
                }
            };
            let is_top = found.depth() == 0;
            let path = found.into_path();
            // The fixture is inside the project when TMPDIR is.
            let is_left_out = !is_top && (to.starts_with(&path) || (!rules.wants_git && path.ends_with(".git")));
            let treatment = if linked.contains(&path) {
                Treatment::Link
            } else if rules.is_sealed && is_object_store(&path, from) {
                Treatment::Borrow
            } else {
                Treatment::Copy
            };
            if metadata.is_dir() && (is_left_out || treatment != Treatment::Copy) {
                walk.skip_current_dir();
            }
            if is_left_out {
                continue;
            }
            inventory.size.add(&metadata);
            inventory.entries.push(Entry { path, metadata, treatment });
            if inventory.size.exceeds(Size { bytes, ..LARGEST_COPY }) {
                return Err(inventory.too_large(from));
            }
        }
        if !inventory.can_clone && inventory.size.bytes > room {
            let message = format!("The temporary directory has no room for a copy of {}.", from.display());
            return Err(Problem::new(Code::Io, message, "Free some space, or set TMPDIR to another directory."));
        }
        Ok(inventory)
    }

    fn too_large(&self, top: &Path) -> Problem {
        let mut parts = BTreeMap::<_, Size>::new();
        for entry in &self.entries {
            if let Some(name) = entry.path.strip_prefix(top).ok().and_then(|inner| inner.iter().next()) {
                parts.entry(name).or_default().add(&entry.metadata);
            }
        }
        let has_too_many = self.size.entries > LARGEST_COPY.entries;
        let largest = parts.iter().max_by_key(|(_, size)| if has_too_many { size.entries } else { size.bytes });
        let mut message = format!(
            "{} would have to be copied, and is over the limit of {} files or {} GB.",
            top.display(),
            LARGEST_COPY.entries,
            LARGEST_COPY.bytes >> 30
        );
        if let Some((name, _)) = largest {
            message += &format!(" Much of that is `{}`.", name.display());
        }
        let remedy = "Run in a fresh clone, or remove the build output. On Linux, no copy is needed where user \
                      namespaces are allowed, unless you pass --unconfined.";
        Problem::new(Code::SetupFailed, message, remedy)
    }
}

/// Not one of a repository that the project merely keeps among its files, as test data.
pub fn is_object_store(path: &Path, top: &Path) -> bool {
    path.ends_with("objects")
        && path.with_file_name("HEAD").is_file()
        && (path.parent() == Some(top) || path.iter().any(|part| part == ".git"))
        && !path.is_symlink()
}

fn can_clone(from: &Path, to: &Path) -> bool {
    let sample = WalkDir::new(from).into_iter().flatten().find(|entry| entry.file_type().is_file());
    let trial = to.with_file_name(".agent-hook-probe-clone");
    sample.is_some_and(|sample| reflink_copy::reflink(sample.path(), &trial).is_ok())
        && fs_err::remove_file(trial).is_ok()
}

/// The large folders inside ignored ones. An ignored folder itself stays real, so that hooks can write their logs there.
fn folders_to_link(top: &Path, project: Option<&Path>) -> BTreeSet<PathBuf> {
    let mut linked = BTreeSet::new();
    if size_within(top, FOR_IGNORED_FOLDERS).is_some() {
        return linked;
    }
    let mut shared = FOR_IGNORED_FOLDERS;
    for ignored in ignored_folders(top) {
        let mut own = FOR_EACH_IGNORED_FOLDER;
        for folder in folders_in(&ignored) {
            if project.is_some_and(|project| project.starts_with(&folder)) || folder.ends_with(".git") {
                continue;
            }
            if let Some(size) = size_within(&folder, own) {
                own = own.minus(size);
            } else if let Some(size) = size_within(&folder, shared) {
                shared = shared.minus(size);
            } else {
                linked.insert(folder);
            }
        }
    }
    linked
}

/// Only the outermost ones.
fn ignored_folders(top: &Path) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(top);
    walk.hidden(false).ignore(false).require_git(false).filter_entry(|entry| entry.file_name() != ".git");
    let folders = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_dir()));
    let kept: BTreeSet<_> = folders.map(ignore::DirEntry::into_path).collect();
    let inner = kept.iter().flat_map(|folder| folders_in(folder));
    inner.filter(|folder| !kept.contains(folder) && !folder.ends_with(".git")).collect()
}

/// In order, so that every launch gets the same copy.
fn folders_in(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_dir()).map(walkdir::DirEntry::into_path).collect()
}

fn size_within(folder: &Path, limit: Size) -> Option<Size> {
    let mut size = Size::default();
    for metadata in WalkDir::new(folder).into_iter().flatten().filter_map(|entry| entry.metadata().ok()) {
        size.add(&metadata);
        if size.exceeds(limit) {
            return None;
        }
    }
    Some(size)
}
