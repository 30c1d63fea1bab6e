//! Removes a directory that other people's programs have worked in.

use std::fs;
use std::path::Path;

use super::platform::make_private;

/// Read-only folders too, which package managers and overlays leave.
pub fn remove_whole(directory: &Path) {
    if fs::remove_dir_all(directory).is_err() && !directory.is_symlink() {
        unlock(directory);
        let _ = fs::remove_dir_all(directory);
    }
}

fn unlock(directory: &Path) {
    let _ = make_private(directory);
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            unlock(&entry.path());
        }
    }
}
