//! The tracer: it follows one call of a hook, with all that it starts, by their system calls.
//!
//! It is a process of its own, since it must outlive a hook that leaves work in the background. It uses ptrace with no
//! seccomp filter: such a filter would miss the calls that the confinement holds, and break the hook if the tracer died.

mod follower;
mod hosts;
mod system_calls;
mod tracee;

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use follower::Follower;
use nix::libc;

pub const NAME: &str = "agent-hook-tracer";

/// Has a tracer follow `hook` from its first instruction. Where the system allows none, the log stays empty.
pub fn follow(hook: &mut Command, log: &Path) -> io::Result<()> {
    let (line, tracers_end) = UnixStream::pair()?;
    let mut tracer = Command::new(std::env::current_exe()?);
    tracer.arg0(NAME).stdin(OwnedFd::from(tracers_end)).stdout(File::create(log)?).stderr(Stdio::null());
    tracer.envs(
        hook.get_envs().filter(|(name, _)| *name == hosts::PROXY).filter_map(|(name, value)| Some((name, value?))),
    );
    // In a group of its own, it sees the end of a hook whose group is killed.
    let tracer_id = libc::c_ulong::from(tracer.process_group(0).spawn()?.id());
    let wait_for_the_tracer = move || {
        // SAFETY: it takes plain numbers. It lets a process that is no ancestor attach, and fails where none need ask.
        unsafe { libc::prctl(libc::PR_SET_PTRACER, tracer_id, 0, 0, 0) };
        // A tracer that cannot attach hangs up, and the hook then starts all the same.
        let _ = (&line).write_all(&std::process::id().to_ne_bytes()).and_then(|()| (&line).read_exact(&mut [0]));
        Ok(())
    };
    // SAFETY: the closure makes system calls, and allocates nothing.
    unsafe { hook.pre_exec(wait_for_the_tracer) };
    Ok(())
}

pub fn run() -> ExitCode {
    let attempt = || -> io::Result<()> {
        let mut line = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
        let mut hook = [0; 4];
        line.read_exact(&mut hook)?;
        let follower = Follower::attach(i32::from_ne_bytes(hook), io::stdout().as_fd().try_clone_to_owned()?.into())?;
        line.write_all(&[1])?;
        follower.until_all_have_ended()
    };
    if attempt().is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
