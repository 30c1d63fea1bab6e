//! Has the kernel hold each `connect` until we have seen its address. A hostile program could swap the address afterwards.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::sync::mpsc;

use nix::errno::Errno;
use nix::libc;

/// The bytes of a `sockaddr`. They cannot be read from a process that has closed its memory to debuggers.
pub enum RawAddress {
    Read(Vec<u8>),
    Unread { length: usize },
}

/// Applies to this thread, and to all that it starts. `admits` is given the calling thread's id.
pub fn install(admits: impl FnMut(u32, RawAddress) -> bool + Send + 'static) -> io::Result<()> {
    // Started first, so that it is not held at its own gate.
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || receiver.recv().map(|listener| serve(&listener, admits)));
    sender.send(hold_connects()?).map_err(io::Error::other)
}

fn hold_connects() -> io::Result<OwnedFd> {
    let instruction = |code: u32, k: u32, jf: u8| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let mut instructions = [
        instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        instruction(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, libc::SYS_connect as u32, 1),
        instruction(libc::BPF_RET | libc::BPF_K, libc::SECCOMP_RET_USER_NOTIF, 0),
        instruction(libc::BPF_RET | libc::BPF_K, libc::SECCOMP_RET_ALLOW, 0),
    ];
    let program = libc::sock_fprog { len: instructions.len() as u16, filter: instructions.as_mut_ptr() };
    // Kernels that know the second flag (5.19) can also let a held call go on. It keeps signals from breaking that call off.
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
    // SAFETY: the program outlives the call, which returns a descriptor that nothing else owns.
    unsafe {
        let listener = libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program);
        Ok(OwnedFd::from_raw_fd(Errno::result(listener)? as i32))
    }
}

fn serve(listener: &OwnedFd, mut admits: impl FnMut(u32, RawAddress) -> bool) {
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
        if admits(held.pid, address_of(&held)) {
            answer.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
        } else {
            // What a caller gets in a network of its own, where nobody listens at that address.
            answer.error = -libc::ECONNREFUSED;
        }
        // SAFETY: the kernel only reads the answer. It fails if the caller has died, which needs nothing from us.
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut answer) };
    }
}

fn address_of(held: &libc::seccomp_notif) -> RawAddress {
    let [_, pointer, length, ..] = held.data.args;
    let length = (length as u32 as usize).min(size_of::<libc::sockaddr_storage>());
    let mut bytes = vec![0; length];
    match File::open(format!("/proc/{}/mem", held.pid)).and_then(|memory| memory.read_exact_at(&mut bytes, pointer)) {
        Ok(()) => RawAddress::Read(bytes),
        Err(_) => RawAddress::Unread { length },
    }
}
