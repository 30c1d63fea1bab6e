//! What a confinement is to allow, and what it turned out to offer.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    Bubblewrap,
    Namespaces,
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

/// Only a method with namespaces has a use for these.
#[derive(Debug, Clone, Default)]
pub struct Mounts {
    /// What must stay readable, even where it lies under the real `/tmp`.
    pub needed: Vec<PathBuf>,
    pub overlays: Vec<Overlay>,
    /// Real files, each with the text that it is to show instead.
    pub masked: Vec<(PathBuf, String)>,
}

/// A directory whose changes do not last. Its place may be its own.
#[derive(Debug, Clone)]
pub struct Overlay {
    pub original: PathBuf,
    pub place: PathBuf,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capabilities {
    /// Without it, `/tmp` is the host's and cannot be written.
    pub private_tmp: bool,
    pub private_loopback: bool,
    pub no_network: bool,
    /// Without it, no Unix socket can be opened at all.
    pub own_sockets: bool,
    /// A hook cannot script or open an app of macOS, or change its preferences.
    pub refuses_other_apps: bool,
    /// Not even a mode or a time can be changed outside, so a link that leads there does no harm.
    pub is_sealed: bool,
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bubblewrap => "bubblewrap",
            Self::Namespaces => "namespaces",
            Self::Landlock => "Landlock",
            Self::Seatbelt => "Seatbelt",
        }
    }

    pub fn has_namespaces(self) -> bool {
        matches!(self, Self::Bubblewrap | Self::Namespaces)
    }

    pub fn has_own_network(self, network: &NetworkAccess) -> bool {
        self.has_namespaces() && !network.anywhere
    }
}

impl Enclosure {
    pub fn has_own_network(&self) -> bool {
        self.method.has_own_network(&self.network)
    }
}
