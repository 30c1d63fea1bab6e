//! What a confinement is to allow, and what it turned out to offer.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    Bubblewrap,
    Landlock,
    Seatbelt,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct NetworkAccess {
    pub anywhere: bool,
    /// On the host's loopback.
    pub ports: BTreeSet<u16>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Enclosure {
    pub method: Method,
    /// A real path, with no link in it.
    pub writable: PathBuf,
    pub network: NetworkAccess,
}

/// Only bubblewrap has a use for these.
#[derive(Debug, Default)]
pub struct Mounts {
    /// What must stay readable, even where it lies under the real `/tmp`.
    pub needed: Vec<PathBuf>,
    pub overlays: Vec<Overlay>,
}

/// A directory that appears at a second place, where changes to it do not last.
#[derive(Debug)]
pub struct Overlay {
    pub original: PathBuf,
    pub place: PathBuf,
    /// Names at its top that are to appear as empty files.
    pub blanked: Vec<&'static str>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capabilities {
    /// Without it, `/tmp` is the host's and cannot be written.
    pub private_tmp: bool,
    pub private_loopback: bool,
    pub no_network: bool,
    /// Without it, no Unix socket can be opened at all.
    pub own_sockets: bool,
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bubblewrap => "bubblewrap",
            Self::Landlock => "Landlock",
            Self::Seatbelt => "Seatbelt",
        }
    }

    pub fn has_own_network(self, network: &NetworkAccess) -> bool {
        self == Self::Bubblewrap && !network.anywhere
    }
}

impl Enclosure {
    pub fn has_own_network(&self) -> bool {
        self.method.has_own_network(&self.network)
    }
}
