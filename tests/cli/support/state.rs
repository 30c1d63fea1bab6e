//! Proves that a run left the user's files as they were.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::Sandbox;

/// Each entry's mode and length, and the times of its last changes. No change to its content or its name leaves both.
pub type State = BTreeMap<PathBuf, (u32, u64, [i64; 4])>;

/// Of all in a sandbox but the folders that a run and its test write to.
pub fn state(root: &Path) -> State {
    let is_watched =
        |entry: &walkdir::DirEntry| ![root.join("tmp"), root.join("bin")].contains(&entry.path().to_owned());
    let entries = walkdir::WalkDir::new(root).min_depth(1).into_iter().filter_entry(is_watched).map(Result::unwrap);
    let describe = |file: std::fs::Metadata| {
        (file.mode(), file.len(), [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()])
    };
    entries.map(|entry| (entry.path().to_owned(), describe(entry.metadata().unwrap()))).collect()
}

#[track_caller]
pub fn assert_unchanged(before: &State, sandbox: &Sandbox, context: &str) {
    let after = state(&sandbox.root);
    let changed: Vec<_> =
        before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path)).collect();
    assert!(changed.is_empty(), "{context} changed {changed:#?}");
}
