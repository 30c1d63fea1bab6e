//! Signals pass through the tap in both directions.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus};
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};

use nix::libc::c_int;
use nix::sys::signal::{SigHandler, Signal, kill, raise, signal};
use nix::unistd::Pid;

static HOOK: AtomicI32 = AtomicI32::new(0);
static FORWARDED: AtomicBool = AtomicBool::new(false);

extern "C" fn forward(number: c_int) {
    FORWARDED.store(true, Ordering::SeqCst);
    let _ = kill(Pid::from_raw(HOOK.load(Ordering::SeqCst)), Signal::try_from(number).ok());
}

pub fn forward_signals_to(hook: &Child) {
    let Ok(id) = i32::try_from(hook.id()) else { return };
    HOOK.store(id, Ordering::SeqCst);
    for stop in [Signal::SIGTERM, Signal::SIGINT, Signal::SIGHUP] {
        // SAFETY: the handler only touches atomics and calls kill, which is async-signal-safe.
        let _ = unsafe { signal(stop, SigHandler::Handler(forward)) };
    }
}

pub fn signals_were_forwarded() -> bool {
    FORWARDED.load(Ordering::SeqCst)
}

/// Returns unless a signal ended the hook.
pub fn die_as_it_did(hook: ExitStatus) {
    let Some(Ok(cause)) = hook.signal().map(Signal::try_from) else { return };
    // SAFETY: restoring the default action installs no code.
    let _ = unsafe { signal(cause, SigHandler::SigDfl) };
    let _ = raise(cause);
}
