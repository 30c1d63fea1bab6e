//! Windows: a job object holds each child and all that it starts.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use win32job::{ExtendedLimitInfo, Job};

use crate::process::bell::lock;

pub const HAS_PTY: bool = false;
pub const LINKS_ARE_SYMBOLIC: bool = false;
/// Where an absolute path starts when nothing says more.
pub const DEFAULT_ROOT: &str = r"C:\";
/// What a program needs from the user's environment merely to start.
pub const INHERITED_VARIABLES: &[&str] = &[
    "PATH",
    "PATHEXT",
    "SystemRoot",
    "SystemDrive",
    "ComSpec",
    "windir",
    "ProgramFiles",
    "ProgramFiles(x86)",
    "ProgramData",
];

pub static STOP_REQUESTED: AtomicBool = AtomicBool::new(false);

pub fn catch_requests_to_stop() {
    // This fails only when called twice, and then the first handler serves.
    let _ = ctrlc::set_handler(|| STOP_REQUESTED.store(true, Ordering::SeqCst));
}

pub fn detach(command: &mut std::process::Command) {
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP);
}

/// A hook and all that it starts. Nothing else would end what it leaves running, so that ends with this.
pub struct Family(Group);

impl Family {
    /// It gets a hidden console of its own, as it does from a runtime.
    pub fn found(command: &mut std::process::Command) {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NO_WINDOW);
    }

    pub fn of(leader: &std::process::Child) -> io::Result<Self> {
        Group::of(leader).map(Self)
    }

    pub fn kill(self) {
        self.0.kill();
    }
}

pub struct Group(Mutex<Option<Job>>);

impl Group {
    pub fn of(leader: &dyn portable_pty::Child) -> io::Result<Self> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        job.assign_process(leader.as_raw_handle().ok_or(io::ErrorKind::NotFound)? as isize)?;
        Ok(Self(Mutex::new(Some(job))))
    }

    /// Only the driver of a TUI asks, and no TUI is driven here.
    pub fn descendants(&self) -> Option<std::collections::BTreeSet<u32>> {
        None
    }

    /// There are no signals to send, so the cases that need one are skipped here.
    pub fn interrupt(&self) {
        self.kill();
    }

    pub fn terminate(&self) {
        self.kill();
    }

    pub fn kill(&self) {
        lock(&self.0).take();
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.0).as_ref().and_then(|job| job.query_process_id_list().ok()).is_none_or(|ids| ids.is_empty())
    }
}

pub fn adopt_orphans() {}

pub fn end_strays() {}

/// The job objects have ended them.
pub fn end_those_at_home_in(_fixture: &Path) {}

/// Each user has a temporary directory of their own.
pub fn is_this_users(_path: &Path) -> bool {
    true
}

pub fn die_by_signal() {
    std::process::abort();
}

/// A user's temporary directory is already private to them.
pub fn make_private(_directory: &Path) -> io::Result<()> {
    Ok(())
}

/// Symbolic links need a privilege, and hard links need the same volume.
pub fn link_file(file: &Path, link: &Path) -> io::Result<()> {
    std::fs::hard_link(file, link).or_else(|_| std::fs::copy(file, link).map(drop))
}

/// Lets a file or a folder of the user's be reached from a second place. A junction needs no privilege, and a file is
/// copied, since a write to a hard link would change the original.
pub fn link_original(original: &Path, link: &Path) -> io::Result<()> {
    if original.is_dir() { junction::create(original, link) } else { std::fs::copy(original, link).map(drop) }
}

/// A link to a folder becomes a junction to `target`, and one to a file becomes a copy.
pub fn copy_link(original: &Path, target: &Path, to: &Path) -> io::Result<()> {
    match std::fs::metadata(original) {
        Ok(metadata) if metadata.is_dir() => junction::create(to.parent().unwrap_or(to).join(target), to),
        Ok(_) => std::fs::copy(original, to).map(drop),
        Err(_) => Ok(()),
    }
}

pub fn allow_writing(path: &Path) -> io::Result<()> {
    let mut permissions = path.metadata()?.permissions();
    #[expect(clippy::permissions_set_readonly_false, reason = "that lint is about Unix")]
    permissions.set_readonly(false);
    std::fs::set_permissions(path, permissions)
}

pub fn could_change(_file: &Path) -> bool {
    true
}

pub fn free_bytes(_directory: &Path) -> Option<u64> {
    None
}

/// These two serve the confinement, of which there is none here.
pub fn is_ours(_path: &Path) -> bool {
    false
}

pub fn permits_writing(_path: &Path) -> bool {
    false
}

pub fn cache_home() -> Option<PathBuf> {
    std::env::var_os("LOCALAPPDATA").map(PathBuf::from)
}

pub fn is_root() -> bool {
    false
}
