//! The files of `contracts/`, built into the executable.

use include_dir::{Dir, include_dir};
use serde::de::DeserializeOwned;

use crate::problem::{Problem, Result};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/contracts");

pub fn file(path: &str) -> Option<&'static str> {
    FILES.get_file(path)?.contents_utf8()
}

/// The names, less extension, of the files in a directory of `contracts/`.
pub fn file_stems(directory: &str) -> impl Iterator<Item = &'static str> {
    FILES.get_dir(directory).into_iter().flat_map(Dir::files).filter_map(|file| file.path().file_stem()?.to_str())
}

/// Each file of a folder and of its subfolders, by its path from there.
pub fn files_in(folder: &str) -> Vec<(String, &'static str)> {
    let Some(top) = FILES.get_dir(folder) else { return Vec::new() };
    let files = top.files().chain(top.dirs().flat_map(Dir::files));
    let entry = |file: &'static include_dir::File| {
        Some((file.path().to_str()?.get(folder.len() + 1..)?.to_owned(), file.contents_utf8()?))
    };
    files.filter_map(entry).collect()
}

/// The names of the folders in `directory` that have this file, in alphabetical order.
pub fn folders_with(directory: &str, name: &str) -> Vec<&'static str> {
    let folders = FILES.get_dir(directory).unwrap_or(&FILES).dirs();
    let has_it = |folder: &&Dir| folder.files().any(|file| file.path().ends_with(name));
    folders.filter(has_it).filter_map(|folder| folder.path().file_name()?.to_str()).collect()
}

pub fn parse<T: DeserializeOwned>(path: &str) -> Result<Option<T>> {
    let parsed = file(path).map(toml::from_str).transpose();
    parsed.map_err(|error| Problem::internal(format!("contracts/{path}: {error}")))
}

/// For a file that the executable cannot do without.
pub fn required<T: DeserializeOwned>(path: &str) -> Result<T> {
    parse(path)?.ok_or_else(|| missing(path))
}

pub fn missing(path: &str) -> Problem {
    Problem::internal(format!("contracts/{path} is not built in"))
}
