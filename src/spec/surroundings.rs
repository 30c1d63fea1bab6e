//! What hooks need from the machine around them: the typed form of `contracts/families/surroundings.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::embedded;
use super::pattern::Pattern;
use crate::problem::{Problem, Result};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Surroundings {
    pub profiles: Vec<String>,
    pub registry_variables: Vec<String>,
    pub registry_files: Vec<RegistryFile>,
    pub network_variables: Vec<String>,
    pub offline: BTreeMap<String, String>,
    pub at_own_path: OwnPath,
    pub homes: BTreeMap<String, Vec<String>>,
    pub caches: Vec<PackageCache>,
    pub noise: Noise,
    pub sensitive: Vec<SensitiveFiles>,
    pub signs: SetupFaultSigns,
}

/// Files whose use stands out in an audit.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SensitiveFiles {
    pub what: String,
    /// It is reading them that stands out, and not writing.
    #[serde(default)]
    pub on_reading: bool,
    /// Glob patterns for a footprint's paths.
    paths: Vec<String>,
}

impl SensitiveFiles {
    pub fn holds(&self, path: &str) -> bool {
        self.paths.iter().any(|pattern| glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(path)))
    }
}

/// What a footprint leaves out.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Noise {
    /// Starts of paths.
    pub system: Vec<String>,
    /// Parts of paths.
    pub libraries: Vec<String>,
    /// Ends of paths.
    pub interpreter_files: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OwnPath {
    pub variables: BTreeMap<String, String>,
    /// By their paths from each folder above the repository, with the text that they show instead.
    pub masked: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RegistryFile {
    pub place: String,
    /// A regular expression for the lines to keep.
    pub keeps: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PackageCache {
    pub variable: String,
    pub usual: Vec<String>,
    /// Glob patterns, from the cache's top.
    pub links: Vec<String>,
    pub copies: Vec<String>,
    /// npm rewrites an entry of its index in order to read it, so those that `npx` needs are copied.
    pub has_npm_index: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SetupFaultSigns {
    pub read_only: Pattern,
    pub denied: Pattern,
    /// Its first group is the port.
    pub port: Pattern,
    pub network: Pattern,
    pub absent: Pattern,
    pub unset_variable: Pattern,
    pub long_socket_path: Pattern,
    pub other_app: Pattern,
    /// The programs that the `offline` variables are for.
    pub launchers: Vec<String>,
}

impl Surroundings {
    pub fn load() -> Result<&'static Self> {
        static LOADED: LazyLock<Result<Surroundings>> =
            LazyLock::new(|| embedded::required("families/surroundings.toml"));
        LOADED.as_ref().map_err(Problem::clone)
    }
}
