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

pub fn parse<T: DeserializeOwned>(path: &str) -> Result<Option<T>> {
    let parsed = file(path).map(toml::from_str).transpose();
    parsed.map_err(|error| Problem::internal(format!("contracts/{path}: {error}")))
}

/// Every runtime that has a contract, in alphabetical order.
pub fn runtime_ids() -> Vec<&'static str> {
    let directories = FILES.dirs().filter_map(|directory| directory.path().to_str());
    directories.filter(|id| file(&format!("{id}/contract.toml")).is_some()).collect()
}
