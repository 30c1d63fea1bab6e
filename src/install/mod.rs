//! Finds a runtime's executable and its version, or fetches a version into the cache.

pub mod cache;
mod environment;
mod fetch;
mod installer;
mod node;
mod npm;
mod pypi;
mod version;

use std::path::PathBuf;
use std::time::Duration;

pub use environment::{isolated_env, users_directory};
pub use fetch::{fetch, published_versions};
use semver::Version;
use version::{asked_version, missing, packaged_version};

use crate::problem::Result;
use crate::spec::version_text::loose_version;
use crate::spec::{Contract, unknown_version};
use crate::template;

#[derive(Debug, Clone)]
pub enum Choice {
    OnPath,
    Executable(PathBuf),
    /// A version or a tag.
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
        Choice::Fetch(wanted) => fetch(contract, wanted)?,
    };
    let program = std::path::absolute(program)?;
    let packaged = packaged_version(contract, &program);
    node::check_is_new_enough(contract, packaged.as_deref().and_then(loose_version).as_ref())?;
    let written = match packaged {
        Some(version) => Some(version),
        None => asked_version(contract, &program, limit)?,
    };
    // Rebuilt from the number, so that nothing else that the program prints reaches a report.
    let line =
        |version: &str| template::fill(&contract.package.version_line, &template::pairs(&[("version", version)]));
    let version_line = written.as_deref().map_or_else(unknown_version, line);
    Ok(Installed { program, version_line, version: written.as_deref().and_then(loose_version) })
}

/// Has a runtime that unpacks or compiles itself into the cache do so now: a confined launch cannot write there.
pub fn unpack(contract: &Contract, installed: &Installed) -> Result<()> {
    let done = cache::unpacked(&contract.id)?
        .join(format!(".ready-{}", installed.version.as_ref().map(Version::to_string).unwrap_or_default()));
    if contract.package.env.values().any(|value| value == "${cache}") && !done.exists() {
        asked_version(contract, &installed.program, fetch::FIRST_START_LIMIT)?;
        // Without the mark, this is merely done again.
        let _ = std::fs::write(done, "");
    }
    Ok(())
}
