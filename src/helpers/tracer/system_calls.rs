//! What a system call is about to do, as far as a footprint cares.

use std::path::Path;

use nix::libc::{self, AT_FDCWD, c_long};

use super::hosts;
use super::tracee::Tracee;
use crate::helpers::trace_log::{Access, Address};

/// Enough for a request's first line, or for a screen of errors.
const LONGEST_TEXT: usize = 4096;
/// Every program reads these, and nothing in them says what a hook does.
const NEVER_OF_INTEREST: [&str; 8] =
    ["/proc/", "/sys/", "/dev/", "/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/", "/usr/share/"];

pub enum Intention {
    Start(String),
    Touch(Vec<(Access, String)>),
    Connect { descriptor: i32, address: Address },
    OpenDatagramSocket,
    Send { descriptor: i32, bytes: Vec<u8> },
    Exit(i32),
}

/// `is_heard` says whether it matters what is written to a descriptor.
pub fn intention(
    tracee: Tracee,
    number: c_long,
    arguments: [u64; 6],
    is_heard: impl Fn(i32) -> bool,
) -> Option<Intention> {
    let [first, second, third, ..] = arguments;
    let descriptor = first as i32;
    let send = |address, length: u64| {
        Some(Intention::Send { descriptor, bytes: tracee.bytes(address, LONGEST_TEXT.min(length as usize))? })
    };
    let send_first_part = |parts: u64| send(tracee.word(parts)?, tracee.word(parts.checked_add(8)?)?);
    match number {
        libc::SYS_execve => tracee.path(AT_FDCWD, first).map(Intention::Start),
        libc::SYS_execveat => tracee.path(descriptor, second).map(Intention::Start),
        libc::SYS_exit_group => Some(Intention::Exit(i32::from(first as u8))),
        libc::SYS_connect => {
            let bytes = tracee.bytes(second, (third as u32 as usize).min(size_of::<libc::sockaddr_storage>()))?;
            Some(Intention::Connect { descriptor, address: hosts::address(&bytes)? })
        }
        libc::SYS_socket => {
            let is_datagram = second as i32 & 0xf == libc::SOCK_DGRAM;
            (is_datagram && [libc::AF_INET, libc::AF_INET6].contains(&descriptor))
                .then_some(Intention::OpenDatagramSocket)
        }
        libc::SYS_write | libc::SYS_sendto if is_heard(descriptor) => send(second, third),
        libc::SYS_writev if is_heard(descriptor) => send_first_part(second),
        // A message's parts follow its address and that one's length.
        libc::SYS_sendmsg | libc::SYS_sendmmsg if is_heard(descriptor) => {
            send_first_part(tracee.word(second.checked_add(16)?)?)
        }
        _ => {
            let mut touched = Vec::new();
            for (access, start, address) in files(tracee, number, arguments)? {
                touched.extend(tracee.path(start, address).and_then(|path| of_interest(access, path)));
            }
            Some(Intention::Touch(touched))
        }
    }
}

fn of_interest(access: Access, path: String) -> Option<(Access, String)> {
    match access {
        _ if path.starts_with("/dev/") || path.starts_with("/proc/") => None,
        Access::Probe | Access::Read if NEVER_OF_INTEREST.iter().any(|start| path.starts_with(start)) => None,
        Access::Create if Path::new(&path).symlink_metadata().is_ok() => Some((Access::Write, path)),
        _ => Some((access, path)),
    }
}

/// Each with the descriptor at which its path starts, and that path's address.
fn files(tracee: Tracee, number: c_long, arguments: [u64; 6]) -> Option<Vec<(Access, i32, u64)>> {
    use Access::{Create, Probe, Remove, Write};
    let [first, second, third, fourth, ..] = arguments;
    let at = |access| vec![(access, first as i32, second)];
    Some(match number {
        libc::SYS_openat => at(of_opening(third)?),
        libc::SYS_openat2 => at(of_opening(tracee.word(third)?)?),
        libc::SYS_newfstatat | libc::SYS_statx | libc::SYS_faccessat | libc::SYS_faccessat2 => at(Probe),
        libc::SYS_mkdirat | libc::SYS_mknodat => at(Create),
        libc::SYS_fchmodat | libc::SYS_fchownat | libc::SYS_utimensat => at(Write),
        libc::SYS_unlinkat => at(Remove),
        libc::SYS_truncate => vec![(Write, AT_FDCWD, first)],
        libc::SYS_symlinkat => vec![(Create, second as i32, third)],
        libc::SYS_linkat => vec![(Create, third as i32, fourth)],
        libc::SYS_renameat2 => vec![(Remove, first as i32, second), (Create, third as i32, fourth)],
        _ => return of_older_call(number, arguments),
    })
}

/// Newer architectures have only the calls that start at a descriptor.
#[cfg(target_arch = "x86_64")]
fn of_older_call(number: c_long, [first, second, third, fourth, ..]: [u64; 6]) -> Option<Vec<(Access, i32, u64)>> {
    use Access::{Create, Probe, Remove, Write};
    let here = |access| vec![(access, AT_FDCWD, first)];
    Some(match number {
        libc::SYS_open => here(of_opening(second)?),
        libc::SYS_stat | libc::SYS_lstat | libc::SYS_access => here(Probe),
        libc::SYS_creat | libc::SYS_mkdir => here(Create),
        libc::SYS_chmod | libc::SYS_chown | libc::SYS_lchown => here(Write),
        libc::SYS_unlink | libc::SYS_rmdir => here(Remove),
        libc::SYS_symlink | libc::SYS_link => vec![(Create, AT_FDCWD, second)],
        libc::SYS_rename => vec![(Remove, AT_FDCWD, first), (Create, AT_FDCWD, second)],
        libc::SYS_renameat => vec![(Remove, first as i32, second), (Create, third as i32, fourth)],
        _ => return None,
    })
}

/// The C library renames with this call, which has no name in its bindings for ARM.
#[cfg(not(target_arch = "x86_64"))]
fn of_older_call(number: c_long, [first, second, third, fourth, ..]: [u64; 6]) -> Option<Vec<(Access, i32, u64)>> {
    const RENAMEAT: c_long = 38;
    (number == RENAMEAT).then(|| vec![(Access::Remove, first as i32, second), (Access::Create, third as i32, fourth)])
}

/// None for a directory that is only listed or passed through.
fn of_opening(flags: u64) -> Option<Access> {
    let flags = flags as i32;
    if flags & (libc::O_DIRECTORY | libc::O_PATH) != 0 {
        None
    } else if flags & libc::O_CREAT != 0 {
        Some(Access::Create)
    } else if flags & libc::O_ACCMODE == libc::O_RDONLY {
        Some(Access::Read)
    } else {
        Some(Access::Write)
    }
}
