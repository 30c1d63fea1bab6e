//! Namespaces with nothing to install: this executable, under another name, does what bubblewrap would.

use std::error::Error;
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{fs, io};

use nix::errno::Errno;
use nix::libc;
use nix::sched::{CloneFlags, unshare};
use nix::sys::signal::Signal;
use nix::sys::wait::{WaitStatus, wait};
use nix::unistd::{ForkResult, Pid, fork, getegid, geteuid};
use serde::{Deserialize, Serialize};

use super::file_systems;
use crate::confine::mounts::Mount;
use crate::confine::policy::Enclosure;
use crate::process::{self, Command};
use crate::stderr;

/// Its one argument is the orders, in JSON.
pub const NAME: &str = "agent-hook-namespaces";
/// Root needs this one to map itself into the nested namespace of a runtime's own sandbox.
const CAP_SETFCAP: libc::c_ulong = 31;

#[derive(Serialize, Deserialize)]
struct Orders {
    has_own_network: bool,
    mounts: Vec<Mount>,
    program: PathBuf,
    args: Vec<String>,
    directory: PathBuf,
}

pub fn wrap(enclosure: &Enclosure, command: &Command, mounts: Vec<Mount>) -> io::Result<Command> {
    let program = enclosure.writable.join(NAME);
    if !program.is_symlink() {
        process::link_file(&std::env::current_exe()?, &program)?;
    }
    let orders = Orders {
        has_own_network: enclosure.has_own_network(),
        mounts,
        program: command.program.clone(),
        args: command.args.clone(),
        directory: command.cwd.clone(),
    };
    Ok(Command { program, args: vec![serde_json::to_string(&orders)?], ..command.clone() })
}

pub fn run() -> ExitCode {
    enter_and_start().unwrap_or_else(|error| {
        stderr::line(error);
        ExitCode::FAILURE
    })
}

fn enter_and_start() -> Result<ExitCode, Box<dyn Error>> {
    let orders: Orders = serde_json::from_str(&std::env::args().nth(1).ok_or("no orders were given")?)?;
    leave_the_machines_namespaces(orders.has_own_network)
        .map_err(|error| format!("user namespaces are not allowed here: {error}"))?;
    // Only a child is in the new namespace of processes. It is the first there, so all the others end with it.
    // SAFETY: this process has one thread.
    if let ForkResult::Parent { child } = unsafe { fork() }? {
        return reap_until(child);
    }
    nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?;
    file_systems::mount_all(&orders.mounts, orders.has_own_network)?;
    if orders.has_own_network {
        start_loopback()?;
    }
    withhold_capabilities()?;
    let job = std::process::Command::new(&orders.program).args(&orders.args).current_dir(&orders.directory).spawn()?;
    reap_until(Pid::from_raw(job.id().cast_signed()))
}

fn leave_the_machines_namespaces(has_own_network: bool) -> io::Result<()> {
    let (user, group) = (geteuid(), getegid());
    let mut kinds = CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNS | CloneFlags::CLONE_NEWPID;
    kinds |= CloneFlags::CLONE_NEWIPC;
    kinds.set(CloneFlags::CLONE_NEWNET, has_own_network);
    unshare(kinds)?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))
}

fn start_loopback() -> io::Result<()> {
    let socket = std::os::unix::net::UnixDatagram::unbound()?;
    // SAFETY: this is plain data, and the kernel only reads it.
    unsafe {
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as libc::c_char, b'o' as libc::c_char]);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
        Errno::result(libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &raw mut request))?;
    }
    Ok(())
}

/// A program that an ordinary user starts has none anyway, but one of root's could undo the mounts.
fn withhold_capabilities() -> io::Result<()> {
    for capability in (0..).filter(|capability| *capability != CAP_SETFCAP) {
        // SAFETY: the call takes no pointer.
        match Errno::result(unsafe { libc::prctl(libc::PR_CAPBSET_DROP, capability, 0, 0, 0) }) {
            Ok(_) => {}
            // This kernel has no more of them.
            Err(Errno::EINVAL) => break,
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

fn reap_until(child: Pid) -> Result<ExitCode, Box<dyn Error>> {
    loop {
        match wait()? {
            WaitStatus::Exited(ended, code) if ended == child => return Ok(ExitCode::from(code as u8)),
            WaitStatus::Signaled(ended, ..) if ended == child => return Ok(ExitCode::FAILURE),
            _ => {}
        }
    }
}
