//! The cache: `runtimes/<runtime>/<version>/` for fetched builds, `unpacked/<runtime>/` for what one unpacks, and
//! `calibrations/<runtime>/` for replay.

use std::path::{Path, PathBuf};

use semver::Version;

use crate::problem::{Code, Problem, Result};
use crate::process;

const REMEDY: &str = "Set AGENT_HOOK_PROBE_CACHE to a writable directory.";

pub fn root() -> Result<PathBuf> {
    let chosen = std::env::var_os("AGENT_HOOK_PROBE_CACHE").filter(|path| !path.is_empty()).map(PathBuf::from);
    let root = chosen.or_else(|| Some(process::cache_home()?.join("agent-hook-probe")));
    root.and_then(|root| std::path::absolute(root).ok())
        .ok_or_else(|| Problem::new(Code::Io, "There is no place for the cache.", REMEDY))
}

pub(super) fn shelf(runtime: &str) -> Result<PathBuf> {
    Ok(root()?.join("runtimes").join(runtime))
}

pub fn unpacked(runtime: &str) -> Result<PathBuf> {
    Ok(root()?.join("unpacked").join(runtime))
}

pub fn calibrations(runtime: &str) -> Result<PathBuf> {
    Ok(root()?.join("calibrations").join(runtime))
}

pub(super) fn problem(error: std::io::Error) -> Problem {
    Problem::new(Code::Io, format!("Could not write to the cache: {}.", error.kind()), REMEDY)
}

/// Oldest first.
pub fn versions(runtime: &str) -> Result<Vec<Version>> {
    let entries = std::fs::read_dir(shelf(runtime)?).into_iter().flatten().flatten();
    let mut versions: Vec<Version> = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    versions.sort();
    Ok(versions)
}

pub fn build_size(runtime: &str, version: &Version) -> Result<u64> {
    Ok(size(&shelf(runtime)?.join(version.to_string())))
}

/// Of what all versions of a runtime have unpacked or compiled.
pub fn unpacked_size(runtime: &str) -> Result<u64> {
    Ok(size(&unpacked(runtime)?))
}

fn size(directory: &Path) -> u64 {
    let entries = ignore::WalkBuilder::new(directory).standard_filters(false).build().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).filter(std::fs::Metadata::is_file).map(|file| file.len()).sum()
}

/// Removes only directories of our own, since the cache may have been pointed at one that holds other things.
pub fn remove(runtime: &str, version: Option<&Version>) -> Result<()> {
    let directories = match version {
        Some(version) => vec![shelf(runtime)?.join(version.to_string())],
        None => vec![shelf(runtime)?, unpacked(runtime)?, calibrations(runtime)?],
    };
    for directory in directories.iter().filter(|directory| directory.exists()) {
        // Moved away first, so that a half-removed build is never taken for a whole one.
        let bin = tempfile::Builder::new().prefix(".removing-").tempdir_in(root()?).map_err(problem)?;
        std::fs::rename(directory, bin.path().join("old")).and_then(|()| bin.close()).map_err(problem)?;
    }
    Ok(())
}
