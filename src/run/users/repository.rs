//! Gives the workspace a repository of its own: the project's history, branch and remotes' names, and a clean status.

use std::collections::BTreeSet;
use std::error::Error;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use git2::{Index, IndexEntryFlag, Oid, Repository, Signature};

use crate::run::fixture::init_repository;

pub const IDENTITY: (&str, &str) = ("agent-hook-probe", "probe@example.invalid");
/// Each new file has to be hashed and stored, so those past these limits stay uncommitted.
const MOST_NEW_FILES: usize = 1500;
const LARGEST_NEW_FILE: u64 = 8 << 20;
const SUBMODULE_MODE: u32 = 0o160_000;

type Fallible<T> = Result<T, Box<dyn Error>>;

pub struct Checkout<'a> {
    pub workspace: &'a Path,
    pub project: Option<&'a Path>,
    /// Where the throwaway remotes go.
    pub remotes: PathBuf,
    /// Links that stand in for the project's files and folders.
    pub linked: &'a BTreeSet<PathBuf>,
}

/// What the first commit had to leave out.
#[derive(Default)]
pub struct Uncommitted {
    pub unreadable: Vec<PathBuf>,
    pub is_past_the_limit: bool,
}

/// It is only ever read, so it may belong to another user, as it does in many containers.
pub fn of_project(project: &Path) -> Option<Repository> {
    static SET_UP: std::sync::Once = std::sync::Once::new();
    SET_UP.call_once(|| {
        // SAFETY: this sets one flag of the library's.
        let _ = unsafe { git2::opts::set_verify_owner_validation(false) };
        // Otherwise every file's object is looked up when a tree is written.
        git2::opts::strict_object_creation(false);
    });
    Repository::discover(project).ok()
}

impl Checkout<'_> {
    pub fn start(&self) -> Fallible<Uncommitted> {
        let original = self.project.and_then(of_project);
        let is_whole_project = |original: &&Repository| {
            original.workdir().and_then(|top| dunce::canonicalize(top).ok()).as_deref() == self.project
        };
        // The library cannot read every index and every store of objects. The files are enough for a repository.
        let with_history = original.as_ref().filter(is_whole_project).map(|whole| self.make(Some(whole), Some(whole)));
        match with_history {
            Some(Ok(uncommitted)) => Ok(uncommitted),
            _ => self.make(original.as_ref(), None),
        }
    }

    fn make(&self, names: Option<&Repository>, history: Option<&Repository>) -> Fallible<Uncommitted> {
        let own = self.workspace.join(".git");
        let _ = fs::remove_file(&own).or_else(|_| fs::remove_dir_all(&own));
        init_repository(self.workspace)?;
        fs::create_dir_all(own.join("info"))?;
        if let Some(original) = history {
            borrow_history(original, &own)?;
        }
        if let Some(original) = names.filter(|original| history.is_some() || original.head_detached() == Ok(false)) {
            fs::copy(original.path().join("HEAD"), own.join("HEAD"))?;
        }
        let repository = Repository::open(self.workspace)?;
        let mut index = repository.index()?;
        self.hide_stand_ins(&mut index)?;
        let has_crowds = self.pass_over_crowds(&repository, &index)?;
        let mut uncommitted = self.add_changes(&mut index)?;
        uncommitted.is_past_the_limit |= has_crowds;
        let start = commit(&repository, &mut index)?;
        if let Some(original) = names {
            for (number, name) in original.remotes()?.iter().flatten().flatten().enumerate() {
                add_remote(&repository, name, &self.remotes.join(format!("{number}.git")), start)?;
            }
            follow_upstream(&repository, original)?;
        }
        Ok(uncommitted)
    }

    /// To git, what lies behind one of our links is to look unchanged, and a submodule as if it were not checked out.
    fn hide_stand_ins(&self, index: &mut Index) -> Fallible<()> {
        let linked: BTreeSet<_> =
            self.linked.iter().filter_map(|link| link.strip_prefix(self.workspace).ok()).collect();
        exclude(self.workspace, linked.iter().map(|link| exact_pattern(link)))?;
        for mut entry in index.iter().collect::<Vec<_>>() {
            let path = PathBuf::from(String::from_utf8_lossy(&entry.path).into_owned());
            if !linked.is_empty() && path.ancestors().any(|above| linked.contains(above)) {
                entry.flags |= IndexEntryFlag::VALID.bits();
                index.add(&entry)?;
            } else if entry.mode == SUBMODULE_MODE && !self.workspace.join(&path).is_symlink() {
                let _ = fs::remove_file(self.workspace.join(path).join(".git"));
            }
        }
        Ok(())
    }

    /// Keeps the library from walking a new folder that has too many files to commit. Returns whether there is one.
    fn pass_over_crowds(&self, repository: &Repository, index: &Index) -> Fallible<bool> {
        let mut found = false;
        for entry in fs::read_dir(self.workspace)?.flatten() {
            let name = PathBuf::from(entry.file_name());
            let is_new = index.find_prefix(name.join("")).is_err() && !repository.is_path_ignored(&name)?;
            let walk = || ignore::WalkBuilder::new(entry.path()).hidden(false).build();
            if is_new && entry.file_type()?.is_dir() && walk().nth(MOST_NEW_FILES).is_some() {
                repository.add_ignore_rule(&exact_pattern(&name))?;
                found = true;
            }
        }
        Ok(found)
    }

    fn add_changes(&self, index: &mut Index) -> Fallible<Uncommitted> {
        const ADD: i32 = 0;
        const SKIP: i32 = 1;
        let (mut uncommitted, mut added, mut too_large) = (Uncommitted::default(), 0, Vec::new());
        let mut choose = |path: &Path, _: &[u8]| {
            let file = self.workspace.join(path);
            let Ok(metadata) = file.symlink_metadata() else { return ADD };
            if metadata.is_dir() || metadata.len() > LARGEST_NEW_FILE {
                too_large.push(exact_pattern(path));
            } else if added == MOST_NEW_FILES {
                uncommitted.is_past_the_limit = true;
            } else if metadata.is_file() && fs::File::open(&file).is_err() {
                uncommitted.unreadable.push(path.to_owned());
            } else {
                added += 1;
                return ADD;
            }
            SKIP
        };
        index.add_all(["*"], git2::IndexAddOption::DEFAULT, Some(&mut choose))?;
        exclude(
            self.workspace,
            too_large.into_iter().chain(uncommitted.unreadable.iter().map(|path| exact_pattern(path))),
        )?;
        Ok(uncommitted)
    }
}

/// Objects are read from the original's store, and new ones go to our own.
fn borrow_history(original: &Repository, own: &Path) -> Fallible<()> {
    let common = original.commondir();
    borrow_objects(common, own)?;
    for (directory, name) in [(original.path(), "index"), (common, "shallow"), (common, "info/exclude")] {
        if let Ok(bytes) = fs::read(directory.join(name)) {
            fs::write(own.join(name), bytes)?;
        }
    }
    write_references(original, own, |name| (name != "refs/stash").then(|| name.to_owned()))
}

fn borrow_objects(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::create_dir_all(to.join("objects/info"))?;
    fs::write(to.join("objects/info/alternates"), format!("{}\n", from.join("objects").display()))
}

/// All in one file, since a project can have thousands.
fn write_references(from: &Repository, to: &Path, rename: impl Fn(&str) -> Option<String>) -> Fallible<()> {
    let line = |reference: git2::Reference| {
        Some(format!("{} {}\n", reference.resolve().ok()?.target()?, rename(reference.name().ok()?)?))
    };
    Ok(fs::write(to.join("packed-refs"), from.references()?.flatten().filter_map(line).collect::<String>())?)
}

/// Hooks ask git what has changed, so the workspace starts clean. Returns the commit that it starts at.
fn commit(repository: &Repository, index: &mut Index) -> Fallible<Oid> {
    let tree = repository.find_tree(index.write_tree()?)?;
    index.write()?;
    let head = repository.head().and_then(|head| head.peel_to_commit()).ok();
    if let Some(head) = head.as_ref().filter(|head| head.tree_id() == tree.id()) {
        return Ok(head.id());
    }
    let author = Signature::now(IDENTITY.0, IDENTITY.1)?;
    Ok(repository.commit(Some("HEAD"), &author, &author, "Start", &tree, &Vec::from_iter(&head))?)
}

fn branch_of(repository: &Repository) -> Option<String> {
    let head = repository.find_reference("HEAD").ok()?;
    Some(head.symbolic_target().ok()??.strip_prefix("refs/heads/")?.to_owned())
}

/// It has the branches that the real one was last seen to have, and ours at the start, so nothing is left to push.
fn add_remote(repository: &Repository, name: &str, place: &Path, start: Oid) -> Fallible<()> {
    Repository::init_opts(place, git2::RepositoryInitOptions::new().bare(true).external_template(false))?;
    borrow_objects(repository.path(), place)?;
    repository.remote(name, &place.to_string_lossy())?;
    let tracked = format!("refs/remotes/{name}/");
    if let Some(branch) = branch_of(repository) {
        repository.reference(&format!("{tracked}{branch}"), start, true, "Start")?;
    }
    let as_branch = |name: &str| {
        name.strip_prefix(&tracked).filter(|branch| *branch != "HEAD").map(|branch| format!("refs/heads/{branch}"))
    };
    write_references(repository, place, as_branch)
}

fn follow_upstream(repository: &Repository, original: &Repository) -> Fallible<()> {
    let Some(branch) = branch_of(repository) else { return Ok(()) };
    let key = format!("branch.{branch}.remote");
    // The value can be an address too, which must not come along.
    if let Ok(remote) = original.config()?.get_string(&key)
        && repository.find_remote(&remote).is_ok()
    {
        let mut config = repository.config()?;
        config.set_str(&key, &remote)?;
        config.set_str(&format!("branch.{branch}.merge"), &format!("refs/heads/{branch}"))?;
    }
    Ok(())
}

fn exact_pattern(path: &Path) -> String {
    let text = path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
    let escaped = text.chars().flat_map(|letter| "\\*?[ ".contains(letter).then_some('\\').into_iter().chain([letter]));
    format!("/{}", String::from_iter(escaped))
}

pub fn exclude(workspace: &Path, patterns: impl Iterator<Item = String>) -> std::io::Result<()> {
    let lines: String = patterns.map(|pattern| format!("\n{pattern}\n")).collect();
    fs::File::options().create(true).append(true).open(workspace.join(".git/info/exclude"))?.write_all(lines.as_bytes())
}

/// Hooks must not learn from git that we rewrote these files.
pub fn assume_unchanged<'p>(workspace: &Path, files: impl Iterator<Item = &'p Path>) -> Result<(), git2::Error> {
    let mut index = Repository::open(workspace)?.index()?;
    for file in files.filter_map(|file| file.strip_prefix(workspace).ok()) {
        if let Some(mut entry) = index.get_path(file, 0) {
            entry.flags |= IndexEntryFlag::VALID.bits();
            index.add(&entry)?;
        }
    }
    index.write()
}
