//! Lets a folder be renamed on an overlay. Without privileges, the kernel refuses that for one that came from the original.

use std::path::Path;
use std::{fs, io};

use filetime::FileTime;
use nix::libc::{self, c_long};

use super::gate::HeldCall;

#[cfg(target_arch = "x86_64")]
pub const CALLS: &[c_long] = &[libc::SYS_renameat2, libc::SYS_renameat, libc::SYS_rename];
#[cfg(not(target_arch = "x86_64"))]
pub const CALLS: &[c_long] = &[libc::SYS_renameat2, RENAMEAT];
/// The `libc` crate does not name it for every architecture that has it.
#[cfg(not(target_arch = "x86_64"))]
const RENAMEAT: c_long = 38;

/// Makes the folder that is about to be renamed anew, in its own place. Whatever fails here, the caller's own call decides.
pub fn make_way(call: &HeldCall) {
    #[cfg(target_arch = "x86_64")]
    let takes_directories = call.number != libc::SYS_rename;
    #[cfg(not(target_arch = "x86_64"))]
    let takes_directories = true;
    let source = if takes_directories { call.file(Some(0), Some(1)) } else { call.file(None, Some(0)) };
    let Some(folder) = source.filter(|source| is_folder(source)).and_then(|source| fs::canonicalize(source).ok())
    else {
        return;
    };
    let aside = folder.with_file_name(".agent-hook-probe-renaming");
    let _ = move_entry(&folder, &aside);
    // After a failure half-way, this puts back what was moved.
    let _ = move_entry(&aside, &folder);
}

fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

fn move_entry(from: &Path, to: &Path) -> io::Result<()> {
    match fs::rename(from, to) {
        Err(error) if matches!(error.kind(), io::ErrorKind::CrossesDevices | io::ErrorKind::DirectoryNotEmpty) => {}
        moved => return moved,
    }
    let metadata = from.metadata()?;
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)?.collect::<io::Result<Vec<_>>>()? {
        move_entry(&entry.path(), &to.join(entry.file_name()))?;
    }
    fs::set_permissions(to, metadata.permissions())?;
    filetime::set_file_mtime(to, FileTime::from_last_modification_time(&metadata))?;
    fs::remove_dir(from)
}
