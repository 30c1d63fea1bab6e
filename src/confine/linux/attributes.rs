//! The changes to a file that Landlock lets through: its mode, owner, times, extended attributes and, before 6.2, length.

use std::fs;
use std::path::{Path, PathBuf};

use nix::libc::{self, c_long};

use super::gate::HeldCall;

/// Newer than the `libc` crate's lists. They have these numbers on every architecture.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;

/// How a call's first arguments name its file.
#[derive(Clone, Copy)]
enum Naming {
    Path,
    /// A link at the path's end is itself the file.
    Link,
    Descriptor,
    /// A directory and a path from there, with the position of the flags that say whether a link is followed.
    At {
        flags: Option<usize>,
    },
}

const CALLS: &[(c_long, Naming)] = &[
    (libc::SYS_truncate, Naming::Path),
    (libc::SYS_fchmod, Naming::Descriptor),
    (libc::SYS_fchmodat, Naming::At { flags: None }),
    (FCHMODAT2, Naming::At { flags: Some(3) }),
    (libc::SYS_fchown, Naming::Descriptor),
    (libc::SYS_fchownat, Naming::At { flags: Some(4) }),
    (libc::SYS_utimensat, Naming::At { flags: Some(3) }),
    (libc::SYS_setxattr, Naming::Path),
    (libc::SYS_lsetxattr, Naming::Link),
    (libc::SYS_fsetxattr, Naming::Descriptor),
    (SETXATTRAT, Naming::At { flags: Some(2) }),
    (libc::SYS_removexattr, Naming::Path),
    (libc::SYS_lremovexattr, Naming::Link),
    (libc::SYS_fremovexattr, Naming::Descriptor),
    (REMOVEXATTRAT, Naming::At { flags: Some(2) }),
];

#[cfg(target_arch = "x86_64")]
const OLDER_CALLS: &[(c_long, Naming)] = &[
    (libc::SYS_chmod, Naming::Path),
    (libc::SYS_chown, Naming::Path),
    (libc::SYS_lchown, Naming::Link),
    (libc::SYS_utime, Naming::Path),
    (libc::SYS_utimes, Naming::Path),
    (libc::SYS_futimesat, Naming::At { flags: None }),
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER_CALLS: &[(c_long, Naming)] = &[];

pub fn numbers() -> impl Iterator<Item = c_long> {
    CALLS.iter().chain(OLDER_CALLS).map(|(number, _)| *number)
}

/// What cannot be found on disk is left to the kernel: it is a pipe, a deleted file, or not there.
pub fn would_change_outside(call: &HeldCall, open: &[PathBuf]) -> bool {
    real_file(call).is_some_and(|file| !open.iter().any(|place| file.starts_with(place)))
}

fn real_file(call: &HeldCall) -> Option<PathBuf> {
    let (_, naming) = CALLS.iter().chain(OLDER_CALLS).find(|(number, _)| *number == call.number)?;
    match *naming {
        Naming::Path => fs::canonicalize(call.file(None, Some(0))?).ok(),
        Naming::Link => without_following(&call.file(None, Some(0))?),
        Naming::Descriptor => fs::canonicalize(call.file(Some(0), None)?).ok(),
        Naming::At { flags } => {
            let file = call.file(Some(0), Some(1))?;
            let means_link = flags.is_some_and(|flags| call.arguments[flags] as i32 & libc::AT_SYMLINK_NOFOLLOW != 0);
            let has_path = file != call.file(Some(0), None)?;
            if means_link && has_path { without_following(&file) } else { fs::canonicalize(file).ok() }
        }
    }
}

fn without_following(path: &Path) -> Option<PathBuf> {
    if !path.is_symlink() {
        return fs::canonicalize(path).ok();
    }
    Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?))
}
