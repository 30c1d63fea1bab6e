//! Copies a user's files into a launch with their modes and times, and leaves no link through which one could change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use filetime::FileTime;
use serde::{Deserialize, Serialize};

use super::inventory::{self, Entry, Inventory, Rules, Size, Treatment};
use super::original::Original;
use crate::problem::{Code, Problem, Result};
use crate::{files, process};

/// Git follows a chain of borrowed stores this far.
const DEEPEST_BORROWING: usize = 5;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Copier {
    /// The confinement refuses every change to a real file, so a link may lead to one.
    pub is_sealed: bool,
    /// The project is read-only, and its copy is not to be.
    unlocks: bool,
    /// Each original that has been copied whole, and its place. A link into it is to lead into the copy.
    copies: Vec<(PathBuf, PathBuf)>,
    /// The places at which a link to the original stands in for a copy.
    pub linked: BTreeSet<PathBuf>,
    /// The places of links that now lead elsewhere, or gave way to a copy.
    pub altered: BTreeSet<PathBuf>,
    /// The places of all that is named `.git`.
    pub dot_gits: Vec<PathBuf>,
    /// Originals that could not be read.
    pub skipped: BTreeSet<PathBuf>,
}

/// What becomes of a link that leads out of what is copied.
#[derive(Clone, Copy, PartialEq)]
pub enum OutwardLinks {
    KeepWhereSafe,
    /// What they lead to comes along, as when a plugin is installed.
    Copy,
}

impl Copier {
    pub fn new(is_sealed: bool) -> Self {
        Self { is_sealed, ..Self::default() }
    }

    /// `roots` are places, each with its original.
    pub fn copy_project(
        &mut self,
        original: &Original,
        roots: &[(PathBuf, PathBuf)],
        announce: &dyn Fn(Size),
    ) -> Result<()> {
        self.unlocks = original.is_read_only();
        self.copies.extend(roots.iter().map(|(place, root)| (root.clone(), place.clone())));
        let rules = Rules { is_sealed: self.is_sealed, wants_git: true, project: Some(&original.project) };
        for (place, root) in roots {
            let inventory = take_inventory(root, place, &rules)?;
            announce(inventory.size);
            self.copy_listed(root, place, inventory, OutwardLinks::KeepWhereSafe)?;
        }
        Ok(())
    }

    /// A file, or a folder without its `.git`. `from` is a real path.
    pub fn copy(&mut self, from: &Path, to: &Path, outward: OutwardLinks) -> Result<()> {
        self.copies.push((from.to_owned(), to.to_owned()));
        let rules = Rules { is_sealed: self.is_sealed, wants_git: false, project: None };
        self.copy_listed(from, to, take_inventory(from, to, &rules)?, outward)
    }

    /// For what is only read, such as installed packages.
    pub fn lend(&mut self, original: &Path, place: &Path) -> Result<()> {
        if !self.is_sealed {
            return self.copy(&dunce::canonicalize(original).map_err(failed)?, place, OutwardLinks::KeepWhereSafe);
        }
        place.parent().map_or(Ok(()), fs_err::create_dir_all).map_err(failed)?;
        process::link_original(original, place).map_err(failed)
    }

    /// Makes `path` writable: each link on the way that leads out of the launch's `own` folders gives way to a copy.
    pub fn make_own(&mut self, own: &[PathBuf], path: &Path) -> Result<()> {
        let is_own = |path: &Path| own.iter().any(|folder| path.starts_with(folder));
        let way: Vec<_> = path.ancestors().take_while(|above| is_own(above)).collect();
        for place in way.into_iter().rev() {
            let real = dunce::canonicalize(place).ok();
            if place.is_symlink() && !real.as_deref().is_some_and(is_own) {
                // A link that leads nowhere goes too, since a write would make its target.
                remove_link(place).map_err(failed)?;
                self.linked.remove(place);
                self.altered.insert(place.to_owned());
                real.map_or(Ok(()), |real| self.copy(&real, place, OutwardLinks::KeepWhereSafe))?;
            }
            if place.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
                process::allow_writing(place).map_err(failed)?;
            }
        }
        Ok(())
    }

    fn copy_listed(&mut self, from: &Path, to: &Path, inventory: Inventory, outward: OutwardLinks) -> Result<()> {
        self.skipped.extend(inventory.unreadable);
        let place_of = |entry: &Entry| rebased(&entry.path, from, to);
        for entry in &inventory.entries {
            if process::cancelled() {
                return Err(Problem::interrupted());
            }
            let place = place_of(entry);
            match entry.treatment {
                Treatment::Link => {
                    process::link_original(&entry.path, &place).map_err(failed)?;
                    self.linked.insert(place.clone());
                }
                Treatment::Borrow => borrow_objects(&entry.path, &place).map_err(failed)?,
                Treatment::Copy if entry.metadata.is_symlink() => self.copy_link(entry, &place, outward)?,
                Treatment::Copy if entry.metadata.is_dir() => make_folder(&place).map_err(failed)?,
                Treatment::Copy if entry.metadata.is_file() => {
                    self.copy_file(entry, &place, inventory.can_clone).map_err(failed)?;
                }
                // A socket, a pipe or a device has no content.
                Treatment::Copy => {}
            }
            if entry.path.ends_with(".git") {
                self.dot_gits.push(place);
            }
        }
        // Last, since a new entry changes its folder's time, and needs it writable.
        let folders = inventory.entries.iter().filter(|entry| entry.metadata.is_dir());
        for folder in folders.filter(|folder| folder.treatment == Treatment::Copy).rev() {
            if inventory::is_object_store(&folder.path, from) {
                self.absorb_borrowed_objects(&folder.path, &place_of(folder))?;
            }
            self.finish_folder(folder, &place_of(folder)).map_err(failed)?;
        }
        Ok(())
    }

    fn finish_folder(&self, folder: &Entry, place: &Path) -> io::Result<()> {
        filetime::set_file_mtime(place, FileTime::from_last_modification_time(&folder.metadata))?;
        fs_err::set_permissions(place, folder.metadata.permissions())?;
        if self.unlocks { process::allow_writing(place) } else { Ok(()) }
    }

    fn copy_file(&mut self, file: &Entry, to: &Path, can_clone: bool) -> io::Result<()> {
        // What is there may be read-only, or a link to a real file.
        let _ = fs::remove_file(to);
        let copied = if can_clone {
            reflink_copy::reflink_or_copy(&file.path, to).map(drop)
        } else {
            fs_err::copy(&file.path, to).map(drop)
        };
        if copied.is_err() && fs::File::open(&file.path).is_err() {
            self.skipped.insert(file.path.clone());
            return Ok(());
        }
        copied?;
        if self.unlocks {
            process::allow_writing(to)?;
        }
        keep_time(file, to)
    }

    fn copy_link(&mut self, link: &Entry, place: &Path, outward: OutwardLinks) -> Result<()> {
        let target = fs_err::read_link(&link.path).map_err(failed)?;
        let from_beside = |path: &Path| files::without_dots(&path.parent().unwrap_or(path).join(&target));
        let meant = from_beside(&link.path);
        let real = dunce::canonicalize(&link.path).ok();
        let _ = remove_link(place);

        let in_copy = self.place_of(&meant).or_else(|| self.place_of(real.as_deref()?));
        let wanted = match (in_copy, real) {
            (Some(inner), _) if inner == from_beside(place) => target.clone(),
            (Some(inner), _) => inner,
            (None, Some(real)) if self.has_to_copy(&real, outward) => {
                self.altered.insert(place.to_owned());
                return self.copy(&real, place, OutwardLinks::KeepWhereSafe);
            }
            // A write through it would make its target.
            (None, None) if !self.is_sealed => {
                self.altered.insert(place.to_owned());
                return Ok(());
            }
            (None, _) => meant,
        };
        if wanted != target {
            self.altered.insert(place.to_owned());
        }
        process::copy_link(&link.path, &wanted, place).and_then(|()| keep_time(link, place)).map_err(failed)
    }

    fn has_to_copy(&self, real: &Path, outward: OutwardLinks) -> bool {
        let has_content = real.is_dir() || real.is_file();
        let could_be_changed = !self.is_sealed && (real.is_dir() || process::could_change(real));
        has_content && (could_be_changed || outward == OutwardLinks::Copy)
    }

    fn place_of(&self, original: &Path) -> Option<PathBuf> {
        let (from, to) = self.copies.iter().rfind(|(from, _)| original.starts_with(from))?;
        Some(rebased(original, from, to))
    }

    /// Git renews the time of an object that it was about to write, even in a store that it has only borrowed.
    fn absorb_borrowed_objects(&mut self, original: &Path, store: &Path) -> Result<()> {
        let list = store.join("info/alternates");
        let mut borrowers = vec![original.to_owned()];
        for _ in 0..DEEPEST_BORROWING {
            borrowers = borrowers.iter().flat_map(|borrower| lenders_of(borrower)).collect();
            for lender in &borrowers {
                self.copy(lender, store, OutwardLinks::KeepWhereSafe)?;
            }
        }
        if list.exists() { fs_err::remove_file(list).map_err(failed) } else { Ok(()) }
    }
}

fn take_inventory(from: &Path, to: &Path, rules: &Rules) -> Result<Inventory> {
    to.parent().map_or(Ok(()), fs_err::create_dir_all).map_err(failed)?;
    Inventory::take(from, to, rules)
}

fn failed(error: io::Error) -> Problem {
    let message = format!("Could not copy your files into the fixture: {error}.");
    Problem::new(Code::Io, message, "Check that they can be read, and that the temporary directory has room.")
}

fn rebased(path: &Path, from: &Path, to: &Path) -> PathBuf {
    to.join(path.strip_prefix(from).unwrap_or(path)).components().collect()
}

/// One copy can be laid over another, and must not follow that one's links.
fn make_folder(place: &Path) -> io::Result<()> {
    if place.is_symlink() {
        remove_link(place)?;
    }
    fs_err::create_dir_all(place)
}

/// On Windows, a link to a folder is a folder.
fn remove_link(link: &Path) -> io::Result<()> {
    if cfg!(windows) && link.is_dir() { fs::remove_dir(link) } else { fs::remove_file(link) }
}

/// A copy on Windows has it already, and may be read-only.
fn keep_time(entry: &Entry, place: &Path) -> io::Result<()> {
    let modified = FileTime::from_last_modification_time(&entry.metadata);
    if cfg!(windows) { Ok(()) } else { filetime::set_symlink_file_times(place, modified, modified) }
}

/// Git reads objects from the original store, and writes new ones to its own.
pub fn borrow_objects(original: &Path, store: &Path) -> io::Result<()> {
    fs_err::create_dir_all(store.join("info"))?;
    fs_err::create_dir_all(store.join("pack"))?;
    fs_err::write(store.join("info/alternates"), format!("{}\n", original.display()))
}

fn lenders_of(store: &Path) -> Vec<PathBuf> {
    let Ok(list) = fs::read_to_string(store.join("info/alternates")) else { return Vec::new() };
    list.lines().filter(|line| !line.is_empty()).filter_map(|line| dunce::canonicalize(store.join(line)).ok()).collect()
}
