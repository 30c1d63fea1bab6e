//! Finds a runtime's executable and its version, or fetches a version into the cache.

pub mod cache;
mod environment;
mod npm;
mod version;

use std::path::PathBuf;
use std::time::Duration;

pub use environment::{isolated_env, users_directory};
pub use npm::published_versions;
use semver::Version;
use version::{asked_version, missing, packaged_version};

use crate::problem::Result;
use crate::spec::Contract;
use crate::template;

#[derive(Debug, Clone)]
pub enum Choice {
    OnPath,
    Executable(PathBuf),
    /// An npm version or tag.
    Fetch(String),
}

#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Installed {
    pub program: PathBuf,
    pub version: Option<Version>,
    /// As the runtime's `--version` puts it.
    pub version_line: String,
}

pub fn resolve(contract: &Contract, choice: &Choice, limit: Duration) -> Result<Installed> {
    let program = match choice {
        Choice::OnPath => which::which(&contract.package.program).map_err(|_| missing(contract, "is not on PATH"))?,
        Choice::Executable(path) => {
            which::which(path).map_err(|_| missing(contract, "is not at the given path, or is not executable"))?
        }
        Choice::Fetch(wanted) => npm::fetch(contract, wanted)?,
    };
    let program = std::path::absolute(program)?;
    let version = match packaged_version(contract, &program) {
        Some(version) => Some(version),
        None => asked_version(contract, &program, limit)?,
    };
    // Rebuilt from the number, so that nothing else that the program prints reaches a report.
    let line = |version: &Version| {
        template::fill(&contract.package.version_line, &template::pairs(&[("version", &version.to_string())]))
    };
    Ok(Installed { program, version_line: version.as_ref().map_or_else(crate::spec::unknown_version, line), version })
}

/// Has a runtime that unpacks or compiles itself into the cache do so now: a confined launch cannot write there.
pub fn unpack(contract: &Contract, installed: &Installed) -> Result<()> {
    let done = cache::unpacked(&contract.id)?
        .join(format!(".ready-{}", installed.version.as_ref().map(Version::to_string).unwrap_or_default()));
    if contract.package.env.values().any(|value| value == "${cache}") && !done.exists() {
        asked_version(contract, &installed.program, npm::FIRST_START_LIMIT)?;
        // Without the mark, this is merely done again.
        let _ = std::fs::write(done, "");
    }
    Ok(())
}
