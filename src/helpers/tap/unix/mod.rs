//! The tap's dealings with descriptors, signals and processes, on Linux and macOS.

mod relay;
mod signals;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::FromRawFd;
use std::os::unix::ffi::OsStringExt;

use nix::unistd::{ForkResult, fork};
pub use relay::{Relay, own_channels};
pub use signals::{die_as_it_did, forward_signals_to, signals_were_forwarded};

use crate::helpers::tap_call::COMMAND_DESCRIPTOR;

pub fn here_document() -> io::Result<OsString> {
    let mut text = Vec::new();
    // SAFETY: the command that starts the tap opens this descriptor, and nothing else here uses it.
    unsafe { File::from_raw_fd(COMMAND_DESCRIPTOR) }.read_to_end(&mut text)?;
    // It ends in a line break of its own.
    text.pop();
    Ok(OsString::from_vec(text))
}

/// Splits this process in two, and is true in the copy, which the runtime does not wait for.
pub fn is_a_copy_that_stays() -> bool {
    // SAFETY: the tap has one thread.
    matches!(unsafe { fork() }, Ok(ForkResult::Child))
}

/// Where that fails, the hook fails as it would without us.
pub fn grant_execute_bit(path: &str) {
    use std::os::unix::fs::PermissionsExt;
    if let Some(file) = std::fs::metadata(path).ok().filter(|file| file.is_file() && path.contains('/')) {
        std::fs::set_permissions(path, std::fs::Permissions::from_mode(file.permissions().mode() | 0o111)).ok();
    }
}
