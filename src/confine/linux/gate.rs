//! Has the kernel hold some system calls until we have seen their arguments. A hostile program could swap those afterwards.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use nix::errno::Errno;
use nix::libc;

pub struct HeldCall {
    pub number: libc::c_long,
    pub arguments: [u64; 6],
    /// The calling thread's id.
    caller: u32,
}

impl HeldCall {
    /// Up to `length` bytes of what an argument points at. None if the caller has closed its memory to debuggers.
    pub fn bytes(&self, argument: usize, length: usize) -> Option<Vec<u8>> {
        let memory = File::open(format!("/proc/{}/mem", self.caller)).ok()?;
        let mut bytes = vec![0; length];
        let count = memory.read_at(&mut bytes, self.arguments[argument]).ok()?;
        bytes.truncate(count);
        Some(bytes)
    }

    /// The file that two arguments name: a descriptor, or else the working directory, and a path from there.
    pub fn file(&self, descriptor: Option<usize>, path: Option<usize>) -> Option<PathBuf> {
        let text = match path.filter(|path| self.arguments[*path] != 0) {
            Some(path) => self.bytes(path, libc::PATH_MAX as usize)?,
            None => Vec::new(),
        };
        let path = Path::new(OsStr::from_bytes(text.split(|byte| *byte == 0).next()?));
        Some(self.seen_from_here(descriptor.map_or(libc::AT_FDCWD, |index| self.arguments[index] as i32), path))
    }

    /// A path by which this process reaches what the caller means.
    pub fn seen_from_here(&self, descriptor: i32, path: &Path) -> PathBuf {
        let process = PathBuf::from(format!("/proc/{}", self.caller));
        let whole = if let Ok(rest) = path.strip_prefix("/proc/self") {
            process.join(rest)
        } else if descriptor == libc::AT_FDCWD {
            process.join("cwd").join(path)
        } else {
            process.join(format!("fd/{descriptor}")).join(path)
        };
        // Joining an empty path leaves a slash at the end, which only a directory may have.
        whole.components().collect()
    }
}

/// Applies to this thread, and to all that it starts. A call goes on unless `decide` gives the error that it is to get.
pub fn install(
    numbers: &[libc::c_long],
    decide: impl FnMut(&HeldCall) -> Result<(), Errno> + Send + 'static,
) -> io::Result<()> {
    // Started first, so that it is not held at its own gate.
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || receiver.recv().map(|listener| serve(&listener, decide)));
    sender.send(hold(numbers)?).map_err(io::Error::other)
}

fn hold(numbers: &[libc::c_long]) -> io::Result<OwnedFd> {
    let instruction = |code: u32, k: u32, jf: u8| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let mut instructions = vec![instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0)];
    for number in numbers {
        instructions.push(instruction(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, *number as u32, 1));
        instructions.push(instruction(libc::BPF_RET | libc::BPF_K, libc::SECCOMP_RET_USER_NOTIF, 0));
    }
    instructions.push(instruction(libc::BPF_RET | libc::BPF_K, libc::SECCOMP_RET_ALLOW, 0));
    let program = libc::sock_fprog { len: instructions.len() as u16, filter: instructions.as_mut_ptr() };
    // Kernels that know the second flag (5.19) can also let a held call go on. It keeps signals from breaking that call off.
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
    // SAFETY: the program outlives the call, which returns a descriptor that nothing else owns.
    unsafe {
        let listener = libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program);
        Ok(OwnedFd::from_raw_fd(Errno::result(listener)? as i32))
    }
}

fn serve(listener: &OwnedFd, mut decide: impl FnMut(&HeldCall) -> Result<(), Errno>) {
    loop {
        // SAFETY: this is plain data, which the kernel wants zeroed and then fills.
        let mut held: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        match Errno::result(unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut held) })
        {
            Ok(_) => {}
            // The second means that the caller has died meanwhile.
            Err(Errno::EINTR | Errno::ENOENT) => continue,
            Err(_) => return,
        }
        let mut answer = libc::seccomp_notif_resp { id: held.id, val: 0, error: 0, flags: 0 };
        match decide(&HeldCall { number: held.data.nr.into(), arguments: held.data.args, caller: held.pid }) {
            Ok(()) => answer.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Err(refusal) => answer.error = -(refusal as i32),
        }
        // SAFETY: the kernel only reads the answer. It fails if the caller has died, which needs nothing from us.
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut answer) };
    }
}
