//! Linux and macOS: sessions, signals and strays.

use std::collections::BTreeSet;
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, killpg, raise, sigaction};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::{Pid, getegid, geteuid, setsid};

use super::family;

pub use strays::{adopt_orphans, end_strays, end_those_at_home_in};

pub const HAS_PTY: bool = true;
pub const LINKS_ARE_SYMBOLIC: bool = true;
/// Where an absolute path starts when nothing says more.
pub const DEFAULT_ROOT: &str = "/";
/// What a program needs from the user's environment merely to start.
pub const INHERITED_VARIABLES: &[&str] = &["PATH", "LD_LIBRARY_PATH", "USER", "LOGNAME"];

pub static STOP_REQUESTED: AtomicBool = AtomicBool::new(false);

extern "C" fn note_request_to_stop(_signal: nix::libc::c_int) {
    STOP_REQUESTED.store(true, Ordering::SeqCst);
}

pub fn catch_requests_to_stop() {
    let noting = SigAction::new(SigHandler::Handler(note_request_to_stop), SaFlags::SA_RESTART, SigSet::empty());
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGQUIT, Signal::SIGHUP] {
        // SAFETY: the handler only stores to an atomic.
        let Ok(before) = (unsafe { sigaction(signal, &noting) }) else { continue };
        // `nohup` has asked for the run to outlive its terminal.
        if signal == Signal::SIGHUP && matches!(before.handler(), SigHandler::SigIgn) {
            // SAFETY: ignoring a signal installs no code.
            let _ = unsafe { sigaction(signal, &before) };
        }
    }
}

/// Gives the child a session of its own, so that it cannot reach our terminal and we can signal its group.
pub fn detach(command: &mut std::process::Command) {
    // SAFETY: setsid is async-signal-safe, and the closure allocates nothing.
    unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) };
}

/// A hook and all that it starts. Unlike a `Group`, they live on unless they are killed.
pub struct Family(Pid);

impl Family {
    pub fn found(command: &mut std::process::Command) {
        command.process_group(0);
    }

    pub fn of(leader: &std::process::Child) -> io::Result<Self> {
        Ok(Self(Pid::from_raw(leader.id().try_into().map_err(io::Error::other)?)))
    }

    /// They may have ended by themselves just now.
    pub fn kill(self) {
        let _ = killpg(self.0, Signal::SIGKILL);
    }
}

pub struct Group(Pid);

impl Group {
    pub fn of(leader: &dyn portable_pty::Child) -> io::Result<Self> {
        let id = leader.process_id().and_then(|id| i32::try_from(id).ok()).ok_or(io::ErrorKind::NotFound)?;
        Ok(Self(Pid::from_raw(id)))
    }

    pub fn interrupt(&self) {
        self.signal(Signal::SIGINT);
    }

    pub fn terminate(&self) {
        self.signal(Signal::SIGTERM);
    }

    pub fn kill(&self) {
        strays::kill_descendants(self.0);
        self.signal(Signal::SIGKILL);
    }

    pub fn descendants(&self) -> Option<BTreeSet<u32>> {
        family::descendants(self.0.as_raw().cast_unsigned())
    }

    /// The one likely failure is that the group has already gone.
    fn signal(&self, signal: Signal) {
        let _ = killpg(self.0, signal);
    }

    /// Call only once the leader has been waited for: this reaps the members that we adopted.
    pub fn is_empty(&self) -> bool {
        let members = Pid::from_raw(-self.0.as_raw());
        while waitpid(members, Some(WaitPidFlag::WNOHANG)).is_ok_and(|status| status != WaitStatus::StillAlive) {}
        killpg(self.0, None).is_err()
    }
}

/// Orphans are handed to us, wherever they moved, and are ended when the run is over.
#[cfg(target_os = "linux")]
mod strays {
    use std::path::Path;
    use std::sync::OnceLock;
    use std::time::Duration;

    use nix::errno::Errno;
    use nix::sys::signal::{Signal, kill};
    use nix::sys::wait::{Id, WaitPidFlag, waitid, waitpid};
    use nix::unistd::{Pid, getsid};

    use crate::process::platform::family;

    const MOST_ROUNDS: usize = 100;

    /// A shell that `exec`s us can leave us children that we did not start.
    static INHERITED: OnceLock<Vec<Pid>> = OnceLock::new();

    pub fn adopt_orphans() {
        INHERITED.get_or_init(children);
        let _ = nix::sys::prctl::set_child_subreaper(true);
    }

    pub fn kill_descendants(_leader: Pid) {}

    /// Call only when no launch is running. Killing a stray hands us its children, hence the loop.
    pub fn end_strays() {
        let Some(inherited) = INHERITED.get() else { return };
        loop {
            let ours = |child: &Pid| !inherited.contains(child) && getsid(Some(*child)) != getsid(None);
            let killed: Vec<Pid> =
                children().into_iter().filter(ours).filter(|child| kill(*child, Signal::SIGKILL).is_ok()).collect();
            if killed.is_empty() {
                return;
            }
            for child in killed {
                let _ = waitpid(child, None);
            }
        }
    }

    /// Ends what a dead run has left: each process whose home or temporary directory is in its fixture, and their children.
    pub fn end_those_at_home_in(fixture: &Path) {
        // One of them may start another just before it dies.
        for _ in 0..MOST_ROUNDS {
            let mut doomed = family::at_home_in(fixture);
            doomed.extend(doomed.clone().into_iter().filter_map(family::descendants).flatten());
            doomed.remove(&std::process::id());
            if doomed.is_empty() {
                return;
            }
            for id in doomed {
                let _ = kill(Pid::from_raw(id.cast_signed()), Signal::SIGKILL);
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    fn children() -> Vec<Pid> {
        // Reading every process's parent takes milliseconds, and there is seldom a child to find.
        let any_child = waitid(Id::All, WaitPidFlag::WEXITED | WaitPidFlag::WNOHANG | WaitPidFlag::WNOWAIT);
        if any_child == Err(Errno::ECHILD) {
            return Vec::new();
        }
        family::children(std::process::id()).map(|id| Pid::from_raw(id.cast_signed())).collect()
    }
}

/// Orphans go to init here, so only descendants that are still attached can be found.
#[cfg(not(target_os = "linux"))]
mod strays {
    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;

    use crate::process::platform::family;

    pub fn adopt_orphans() {}

    pub fn end_strays() {}

    pub fn end_those_at_home_in(_fixture: &std::path::Path) {}

    pub fn kill_descendants(leader: Pid) {
        for id in family::descendants(leader.as_raw().cast_unsigned()).into_iter().flatten() {
            let _ = kill(Pid::from_raw(id.cast_signed()), Signal::SIGKILL);
        }
    }
}

pub fn die_by_signal() {
    let _ = raise(Signal::SIGKILL);
}

/// Its owner may do everything with it, and nobody else anything.
pub fn make_private(path: &Path) -> io::Result<()> {
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o700))
}

pub fn link_file(file: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(file, link)
}

/// Lets a file or a folder of the user's be reached from a second place.
pub fn link_original(original: &Path, link: &Path) -> io::Result<()> {
    link_file(original, link)
}

/// Makes at `to` what `_original` is, but leading to `target`.
pub fn copy_link(_original: &Path, target: &Path, to: &Path) -> io::Result<()> {
    link_file(target, to)
}

/// For its owner.
pub fn allow_writing(path: &Path) -> io::Result<()> {
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(path.metadata()?.mode() | 0o200))
}

/// Whether this user could change the file's content, or at least its mode.
pub fn could_change(file: &Path) -> bool {
    is_root() || permits_writing(file) || is_this_users(file)
}

/// None where the file system does not say.
pub fn free_bytes(directory: &Path) -> Option<u64> {
    let space = nix::sys::statvfs::statvfs(directory).ok().filter(|space| space.blocks() > 0)?;
    (u128::from(space.blocks_available()) * u128::from(space.fragment_size())).try_into().ok()
}

pub fn is_this_users(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.uid() == geteuid().as_raw())
}

/// It belongs to this user and their group.
pub fn is_ours(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| (metadata.uid(), metadata.gid()) == (geteuid().as_raw(), getegid().as_raw()))
}

/// By its permissions alone, whatever a mount or a sandbox adds to them. Root may write to other users' files.
pub fn permits_writing(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| {
        let bit = if metadata.uid() == geteuid().as_raw() {
            0o200
        } else if metadata.gid() == getegid().as_raw() {
            0o020
        } else {
            0o002
        };
        metadata.mode() & bit != 0 || (is_root() && metadata.uid() != 0)
    })
}

pub fn cache_home() -> Option<PathBuf> {
    let default = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    chosen.or_else(|| Some(std::env::home_dir()?.join(default)))
}

pub fn is_root() -> bool {
    geteuid().is_root()
}
