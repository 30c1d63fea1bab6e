//! Where a runtime comes from: the typed form of `[package]` in its contract.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use semver::Version;
use serde::Deserialize;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Package {
    /// The npm package that `--runtime-version` fetches.
    pub npm: Option<String>,
    /// The PyPI package that `--runtime-version` fetches, in place of one from npm.
    pub pypi: Option<String>,
    /// The name of its executable.
    pub program: String,
    /// The oldest Node.js that the supported versions run on.
    pub node: Option<Version>,
    /// The Python versions that it runs on, as in `>=3.11,<3.14`.
    pub python: Option<String>,
    /// The version that the folder was last tested with.
    pub pinned: Option<Version>,
    /// The oldest version that the folder supports.
    pub oldest: Version,
    /// The first line of `--version`, with `${version}`.
    #[serde(default = "bare_version")]
    pub version_line: String,
    /// Set whenever the program runs in a throwaway home. `${cache}` is a directory that outlives it.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
}

impl Package {
    pub fn can_be_fetched(&self) -> bool {
        self.npm.is_some() || self.pypi.is_some()
    }
}

fn bare_version() -> String {
    "${version}".to_owned()
}
