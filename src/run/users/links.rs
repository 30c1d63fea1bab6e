//! Makes a copy's symbolic links lead where they should: into the copy if they led into the original, and else as before.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::{files, process};

/// Links deeper in a tree than this many entries are left as they are.
const ENTRIES_SEARCHED: usize = 20_000;

/// Returns the links that lead out of the copy. `stand_ins` are our own links, which stay.
pub fn retarget(original: &Path, copy: &Path, stand_ins: &BTreeSet<PathBuf>) -> io::Result<Vec<PathBuf>> {
    let mut outward = Vec::new();
    for link in links_in(copy).into_iter().filter(|link| !stand_ins.contains(link)) {
        let target = fs::read_link(&link)?;
        let its_directory = original.join(link.parent().unwrap_or(copy).strip_prefix(copy).unwrap_or(copy));
        let meant = files::without_dots(&its_directory.join(&target));
        let wanted = match meant.strip_prefix(original) {
            Ok(_) if target.is_relative() => continue,
            Ok(inner) => copy.join(inner),
            Err(_) => {
                outward.push(link.clone());
                its_directory.join(&target)
            }
        };
        if wanted != target {
            fs::remove_file(&link).or_else(|_| fs::remove_dir(&link))?;
            process::link_original(&wanted, &link)?;
        }
    }
    Ok(outward)
}

fn links_in(top: &Path) -> Vec<PathBuf> {
    let (mut links, mut queue, mut seen) = (Vec::new(), VecDeque::from([top.to_owned()]), 0);
    while seen < ENTRIES_SEARCHED
        && let Some(directory) = queue.pop_front()
    {
        for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
            seen += 1;
            match entry.file_type() {
                Ok(kind) if kind.is_symlink() => links.push(entry.path()),
                Ok(kind) if kind.is_dir() => queue.push_back(entry.path()),
                _ => {}
            }
        }
    }
    links
}
