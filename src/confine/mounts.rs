//! What a method with namespaces mounts over the machine's read-only files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::policy::{Enclosure, Mounts};

#[derive(Debug, Serialize, Deserialize)]
pub enum Mount {
    Writable { from: PathBuf, at: PathBuf },
    ReadOnly { from: PathBuf, at: PathBuf },
    Overlay { original: PathBuf, changes: PathBuf, work: PathBuf, at: PathBuf },
}

/// Makes the files and directories that the mounts need, and gives the mounts in their order.
pub fn prepare(enclosure: &Enclosure, wanted: &Mounts) -> io::Result<Vec<Mount>> {
    let writable = &enclosure.writable;
    // Hooks keep state in /tmp, so they get their own.
    let own_temp = writable.join("slash-tmp");
    fs::create_dir_all(&own_temp)?;
    let mut mounts = vec![Mount::Writable { from: own_temp, at: "/tmp".into() }];
    let originals = wanted.overlays.iter().map(|overlay| &overlay.original);
    for path in tops_in_tmp(wanted.needed.iter().chain(originals).chain([writable])) {
        mounts.push(Mount::ReadOnly { from: path.clone(), at: path });
    }
    mounts.push(Mount::Writable { from: writable.clone(), at: writable.clone() });

    for (number, overlay) in wanted.overlays.iter().enumerate() {
        let directory = writable.join(format!("overlay-{number}"));
        let (changes, work) = (directory.join("changes"), directory.join("work"));
        for needed in [&changes, &work, &overlay.place] {
            fs::create_dir_all(needed)?;
        }
        // An overlay's top has the mode of the directory that takes its changes.
        fs::set_permissions(&changes, overlay.original.metadata()?.permissions())?;
        mounts.push(Mount::Overlay { original: overlay.original.clone(), changes, work, at: overlay.place.clone() });
    }
    for (number, (file, text)) in wanted.masked.iter().enumerate() {
        let mask = writable.join(format!("mask-{number}"));
        fs::write(&mask, text)?;
        mounts.push(Mount::ReadOnly { from: mask, at: file.clone() });
    }
    Ok(mounts)
}

/// The entries of the real /tmp that hold these paths.
fn tops_in_tmp<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> BTreeSet<PathBuf> {
    let spellings = paths.flat_map(|path| [Some(path.clone()), dunce::canonicalize(path).ok()]).flatten();
    let top = |path: PathBuf| Some(Path::new("/tmp").join(path.strip_prefix("/tmp").ok()?.iter().next()?));
    spellings.filter_map(top).filter(|top| top.exists()).collect()
}
