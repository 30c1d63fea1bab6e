//! The files that our own namespaces show: the machine's, read-only, with a launch's mounts and a `/dev` and `/proc` over them.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{fs, io};

use nix::errno::Errno;
use nix::mount::{MsFlags, mount};
use nix::{NixPath, libc};

use crate::confine::mounts::Mount;
use crate::process;

const DEVICES: [&str; 6] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"];
const DEVICE_LINKS: [(&str, &str); 5] = [
    ("/dev/ptmx", "pts/ptmx"),
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
];
/// Root may write to these without any capability, and would change the machine.
const KERNEL_SETTINGS: [&str; 4] = ["/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"];

/// A file or a folder that can still be named when a later mount has covered its path.
struct Source(File);

impl Source {
    fn open(path: &Path) -> io::Result<Self> {
        File::options().read(true).custom_flags(libc::O_PATH).open(path).map(Self)
    }

    fn path(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.0.as_raw_fd()).into()
    }

    /// The mount is read-only, as its source is by then.
    fn bind(&self, at: &Path) -> io::Result<()> {
        if !at.exists() {
            if self.0.metadata()?.is_dir() { fs::create_dir_all(at) } else { fs::write(at, "") }?;
        }
        Ok(mount(Some(&self.path()), at, None::<&str>, MsFlags::MS_BIND | MsFlags::MS_REC, None::<&str>)?)
    }
}

pub fn mount_all(mounts: &[Mount], has_own_network: bool) -> io::Result<()> {
    mount(None::<&str>, "/", None::<&str>, MsFlags::MS_PRIVATE | MsFlags::MS_REC, None::<&str>)?;
    let open_source = |mount: &Mount| match mount {
        Mount::Writable { from, .. } | Mount::ReadOnly { from, .. } => Source::open(from),
        Mount::Overlay { original, .. } => Source::open(original),
    };
    let sources = mounts.iter().map(open_source).collect::<io::Result<Vec<_>>>()?;
    change_attributes(Path::new("/"), libc::AT_RECURSIVE, libc::MOUNT_ATTR_RDONLY, 0)?;
    mount_processes(has_own_network)?;
    mount_devices()?;
    for (wanted, source) in mounts.iter().zip(&sources) {
        match wanted {
            Mount::ReadOnly { at, .. } => source.bind(at)?,
            Mount::Writable { at, .. } => {
                source.bind(at)?;
                change_attributes(at, 0, 0, libc::MOUNT_ATTR_RDONLY)?;
            }
            Mount::Overlay { changes, work, at, .. } => {
                // By their descriptors, since a comma or a colon in a path would end an option.
                let (changes, work) = (Source::open(changes)?, Source::open(work)?);
                let [lower, upper, work] = [source, &changes, &work].map(|layer| layer.path().display().to_string());
                mount_new("overlay", at, &format!("lowerdir={lower},upperdir={upper},workdir={work},userxattr"))?;
            }
        }
    }
    Ok(())
}

fn mount_processes(has_own_network: bool) -> io::Result<()> {
    let flags = MsFlags::MS_NOSUID | MsFlags::MS_NODEV | MsFlags::MS_NOEXEC;
    mount(Some("proc"), "/proc", Some("proc"), flags, None::<&str>)?;
    if has_own_network {
        // So that `--allow-port` can carry any port.
        fs::write("/proc/sys/net/ipv4/ip_unprivileged_port_start", "0")?;
    }
    if process::is_root() {
        for path in KERNEL_SETTINGS.map(Path::new).into_iter().filter(|path| path.exists()) {
            Source::open(path)?.bind(path)?;
            change_attributes(path, libc::AT_RECURSIVE, libc::MOUNT_ATTR_RDONLY, 0)?;
        }
    }
    Ok(())
}

/// A device can be written even on a read-only mount, so only the harmless ones are there.
fn mount_devices() -> io::Result<()> {
    let devices = DEVICES.map(Path::new).map(|path| (path, Source::open(path)));
    mount_new("tmpfs", Path::new("/dev"), "mode=755")?;
    for (path, device) in devices {
        device?.bind(path)?;
    }
    for (link, target) in DEVICE_LINKS {
        symlink(target, link)?;
    }
    fs::create_dir("/dev/shm")?;
    fs::create_dir("/dev/pts")?;
    mount_new("devpts", Path::new("/dev/pts"), "newinstance,ptmxmode=0666,mode=620")
}

fn mount_new(kind: &str, at: &Path, options: &str) -> io::Result<()> {
    Ok(mount(Some(kind), at, Some(kind), MsFlags::MS_NOSUID, Some(options))?)
}

fn change_attributes(at: &Path, flags: libc::c_int, attr_set: u64, attr_clr: u64) -> io::Result<()> {
    let attributes = libc::mount_attr { attr_set, attr_clr, propagation: 0, userns_fd: 0 };
    // SAFETY: the path and the attributes outlive the call, which only reads them.
    let outcome = at.with_nix_path(|path| unsafe {
        let size = size_of::<libc::mount_attr>();
        libc::syscall(libc::SYS_mount_setattr, libc::AT_FDCWD, path.as_ptr(), flags, &raw const attributes, size)
    })?;
    Ok(Errno::result(outcome).map(drop)?)
}
