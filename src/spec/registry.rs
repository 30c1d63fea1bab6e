//! The runtimes that a run knows: the built-in folders, then those that the user names.

use std::sync::OnceLock;

use indexmap::IndexMap;

use super::embedded;
use super::folder::{CONTRACT, Folder};
use crate::problem::{Problem, Result};

/// The Action's default, which lists start with.
pub const FIRST_RUNTIME: &str = "codex";

/// The folder of the runtimes that no scripted model can drive. Only `check` knows them.
const UNSCRIPTED: &str = "unscripted";

static IN_USE: OnceLock<Registry> = OnceLock::new();

pub struct Registry(IndexMap<String, Folder>);

impl Registry {
    /// An outside folder takes the place of an earlier one of its name.
    pub fn new(outside: Vec<Folder>) -> Self {
        let mut ids = embedded::folders_with("", CONTRACT);
        ids.sort_by_key(|id| *id != FIRST_RUNTIME);
        let folders = ids.into_iter().map(|id| Folder::built_in(id, id)).chain(outside);
        Self(folders.map(|folder| (folder.id.clone(), folder)).collect())
    }

    /// Options and test files name runtimes while they are parsed, so a process has one registry, and sets it first.
    pub fn put_in_use(self) -> Result<()> {
        IN_USE.set(self).map_err(|_| Problem::internal("the registry was read before it was set"))
    }
}

fn in_use() -> &'static Registry {
    IN_USE.get_or_init(|| Registry::new(Vec::new()))
}

pub fn ids() -> Vec<&'static str> {
    in_use().0.keys().map(String::as_str).collect()
}

pub fn folder(id: &str) -> Result<&'static Folder> {
    let unknown = || Problem::usage(format!("There is no runtime `{id}`; choose from {}.", ids().join(", ")));
    in_use().0.get(id).ok_or_else(unknown)
}

/// With those that cannot be launched, unless an outside folder has taken the place of one.
pub fn ids_with_hooks() -> Vec<&'static str> {
    let unscripted = embedded::folders_with(UNSCRIPTED, CONTRACT).into_iter().filter(|id| folder(id).is_err());
    ids().into_iter().chain(unscripted).collect()
}

pub fn unscripted_folder(id: &str) -> Folder {
    Folder::built_in(id, &format!("{UNSCRIPTED}/{id}"))
}

pub fn outside_folders() -> Vec<Folder> {
    in_use().0.values().filter(|folder| folder.origin.is_some()).cloned().collect()
}
