//! Confines a program to one writable directory, away from the network and from the host's sockets.

mod bubblewrap;
#[cfg(target_os = "linux")]
mod linux;
mod mounts;
mod policy;
#[cfg(unix)]
mod ports;
mod seatbelt;

use std::error::Error;
use std::io;

pub use bubblewrap::{allows_nesting, stand_in_without_proc};
#[cfg(target_os = "linux")]
pub use linux::connections::{Destination, destination, has_listener};
#[cfg(target_os = "linux")]
pub use linux::namespaces;
pub use policy::{Capabilities, Enclosure, Method, Mounts, NetworkAccess, Overlay};

use crate::process::Command;

pub const REMEDY: &str = if cfg!(windows) {
    "Write it as a [[policy]], which carries nothing out, or use WSL."
} else {
    "On Linux, allow user namespaces, or use a kernel with Landlock (5.19 or later)."
};

/// The ways that this system may have, best first.
pub const METHODS: &[Method] = if cfg!(target_os = "linux") {
    &[Method::Bubblewrap, Method::Namespaces, Method::Landlock]
} else if cfg!(target_os = "macos") {
    &[Method::Seatbelt]
} else {
    &[]
};

impl Enclosure {
    /// Calls `run` with the command that starts `command` inside. That program must call `enter` first of all.
    pub fn start<T>(
        &self,
        command: &Command,
        mounts: &Mounts,
        run: impl FnOnce(&Command) -> io::Result<T>,
    ) -> io::Result<T> {
        #[cfg(unix)]
        let _relays = ports::lead_out(self)?;
        match self.method {
            Method::Bubblewrap => run(&bubblewrap::wrap(self, command, &mounts::prepare(self, mounts)?)?),
            #[cfg(target_os = "linux")]
            Method::Namespaces => run(&namespaces::wrap(self, command, mounts::prepare(self, mounts)?)?),
            #[cfg(not(target_os = "linux"))]
            Method::Namespaces => Err(io::ErrorKind::Unsupported.into()),
            Method::Landlock => run(command),
            Method::Seatbelt => run(&seatbelt::wrap(self, command)),
        }
    }

    /// Completes the confinement from within, and proves it. Call it before any other thread has been started.
    pub fn enter(&self) -> Result<Capabilities, Box<dyn Error>> {
        #[cfg(target_os = "linux")]
        let has_gate = linux::restrict(self)?;
        #[cfg(not(target_os = "linux"))]
        let has_gate = true;
        self.prove()?;
        #[cfg(unix)]
        ports::lead_in(self)?;
        Ok(Capabilities {
            private_tmp: self.method.has_namespaces(),
            private_loopback: self.has_own_network(),
            no_network: !self.network.anywhere && (self.has_own_network() || has_gate),
            own_sockets: has_gate,
            refuses_other_apps: self.method == Method::Seatbelt,
            is_sealed: self.method.has_namespaces() || has_gate,
        })
    }

    /// The directory above ours is the user's own, so only the confinement can refuse a write there.
    fn prove(&self) -> Result<(), Box<dyn Error>> {
        tempfile::NamedTempFile::new_in(&self.writable)?;
        let outside = self.writable.parent().ok_or("there is no directory to try a write in")?;
        let refusals = [io::ErrorKind::ReadOnlyFilesystem, io::ErrorKind::PermissionDenied];
        match tempfile::NamedTempFile::new_in(outside) {
            Ok(_) => Err("a write outside the fixture was not refused".into()),
            Err(error) if refusals.contains(&error.kind()) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }
}
