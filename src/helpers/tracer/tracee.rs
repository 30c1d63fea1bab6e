//! One traced thread: how to stop and resume it, and how to read its memory.

use std::io::{self, IoSliceMut};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::libc;
use nix::sys::uio::{RemoteIoVec, process_vm_readv};
use nix::unistd::Pid;

use crate::files;

const GET_SYSCALL_INFO: u32 = 0x420e;
const SMALLEST_PAGE: u64 = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Tracee(pub i32);

pub enum CallStop {
    Entry { number: libc::c_long, arguments: [u64; 6] },
    Exit { result: i64 },
}

/// The kernel's `ptrace_syscall_info`, which not every C library declares.
#[repr(C)]
#[derive(Default)]
struct CallInfo {
    kind: u8,
    architecture: u32,
    pointers: [u64; 2],
    number_or_result: u64,
    arguments: [u64; 6],
}

impl Tracee {
    /// The bindings' own functions know no real-time signals, which a tracee may well get.
    fn request(self, request: u32, address: usize, data: usize) -> io::Result<()> {
        // SAFETY: the callers pass numbers, or the address of memory that is large enough for the request.
        Errno::result(unsafe { libc::syscall(libc::SYS_ptrace, request, self.0, address, data) })?;
        Ok(())
    }

    /// It stops soon afterwards.
    pub fn seize(self) -> io::Result<()> {
        let options = libc::PTRACE_O_TRACESYSGOOD
            | libc::PTRACE_O_TRACEFORK
            | libc::PTRACE_O_TRACEVFORK
            | libc::PTRACE_O_TRACECLONE
            | libc::PTRACE_O_TRACEEXEC;
        self.request(libc::PTRACE_SEIZE as _, 0, options as usize)?;
        self.request(libc::PTRACE_INTERRUPT as _, 0, 0)
    }

    /// Until its next system call. It may have been killed meanwhile, which the next wait tells.
    pub fn resume(self, signal: i32) {
        let _ = self.request(libc::PTRACE_SYSCALL as _, 0, signal as usize);
    }

    /// It stays stopped until someone else continues it.
    pub fn leave_stopped(self) {
        let _ = self.request(libc::PTRACE_LISTEN as _, 0, 0);
    }

    pub fn new_child(self) -> io::Result<Self> {
        let mut id: libc::c_ulong = 0;
        self.request(libc::PTRACE_GETEVENTMSG as _, 0, &raw mut id as usize)?;
        Ok(Self(id as i32))
    }

    pub fn call_stop(self) -> io::Result<Option<CallStop>> {
        let mut info = CallInfo::default();
        self.request(GET_SYSCALL_INFO, size_of::<CallInfo>(), &raw mut info as usize)?;
        Ok(match info.kind {
            1 => Some(CallStop::Entry { number: info.number_or_result as libc::c_long, arguments: info.arguments }),
            2 => Some(CallStop::Exit { result: info.number_or_result as i64 }),
            _ => None,
        })
    }

    pub fn bytes(self, address: u64, length: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; length];
        let remote = [RemoteIoVec { base: address as usize, len: length }];
        let count = process_vm_readv(Pid::from_raw(self.0), &mut [IoSliceMut::new(&mut bytes)], &remote).ok()?;
        bytes.truncate(count);
        Some(bytes)
    }

    pub fn word(self, address: u64) -> Option<u64> {
        Some(u64::from_ne_bytes(*self.bytes(address, 8)?.first_chunk()?))
    }

    /// Page by page, since the next one may not be there.
    pub fn text(self, address: u64) -> Option<String> {
        let mut text = Vec::new();
        while text.len() < libc::PATH_MAX as usize {
            let next = address.checked_add(text.len() as u64)?;
            let part = self.bytes(next, (SMALLEST_PAGE - next % SMALLEST_PAGE) as usize)?;
            if let Ok(rest) = std::ffi::CStr::from_bytes_until_nul(&part) {
                text.extend_from_slice(rest.to_bytes());
                return Some(String::from_utf8_lossy(&text).into_owned());
            }
            text.extend(part);
        }
        None
    }

    /// The whole path for a text in its memory, which starts at a descriptor or else at its working directory.
    pub fn path(self, descriptor: i32, address: u64) -> Option<String> {
        let given = self.text(address).filter(|given| !given.is_empty())?;
        let start = match descriptor {
            _ if given.starts_with('/') => PathBuf::new(),
            libc::AT_FDCWD => self.link("cwd")?,
            _ => self.link(&format!("fd/{descriptor}"))?,
        };
        Some(files::without_dots(&start.join(Path::new(&given))).to_string_lossy().into_owned())
    }

    pub fn link(self, name: &str) -> Option<PathBuf> {
        std::fs::read_link(format!("/proc/{}/{name}", self.0)).ok()
    }

    pub fn arguments(self) -> Option<Vec<String>> {
        let line = std::fs::read(format!("/proc/{}/cmdline", self.0)).ok()?;
        Some(String::from_utf8_lossy(&line).split_terminator('\0').map(str::to_owned).collect())
    }

    /// A number from its status, such as `Tgid`.
    pub fn status(self, name: &str) -> Option<i32> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0)).ok()?;
        status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')?.trim().parse().ok())
    }
}
