//! Fetches one version into the cache. A version's directory exists only once it is whole.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use semver::Version;

use super::installer::{Installer, failed};
use super::npm::Npm;
use super::pypi::Uv;
use super::version::asked_version;
use super::{cache, node};
use crate::problem::{Code, Problem, Result};
use crate::spec::Contract;
use crate::spec::version_text::{checked_version, is_tag, loose_version};
use crate::{process, stderr};

pub const FIRST_START_LIMIT: Duration = Duration::from_secs(180);

pub fn fetch(contract: &Contract, wanted: &str) -> Result<PathBuf> {
    let (installer, shelf) = (installer_of(contract)?, made_shelf(contract)?);
    checked_version(wanted).map_err(|why| Problem::usage(why + "."))?;
    let name = if is_tag(wanted) {
        installer.version_tagged(wanted, scratch(&shelf, ".view-")?.path())?
    } else {
        wanted.to_owned()
    };
    let version =
        loose_version(&name).ok_or_else(|| failed(format!("{} has no `{wanted}` version.", contract.name)))?;
    let directory = shelf.join(version.to_string());
    let program = || program_in(contract, &*installer, &directory);
    if program().is_err() {
        node::check_is_new_enough(contract, Some(&version))?;
        let _lock = wait_for_lock(&shelf.join(format!(".{version}.lock")))?;
        if program().is_err() {
            install(contract, &*installer, name.trim_start_matches('v'), &shelf, &directory)?;
        }
    }
    program()
}

pub fn published_versions(contract: &Contract) -> Result<Vec<Version>> {
    installer_of(contract)?.versions(scratch(&made_shelf(contract)?, ".view-")?.path())
}

fn installer_of(contract: &Contract) -> Result<Box<dyn Installer + '_>> {
    match (&contract.package.npm, &contract.package.pypi) {
        (Some(package), _) => Ok(Box::new(Npm { contract, package })),
        (None, Some(package)) => Ok(Box::new(Uv { contract, package })),
        (None, None) => {
            let message = format!("{} is not published on npm or PyPI, so no version can be fetched.", contract.name);
            Err(Problem::new(Code::Unsupported, message, "Install it, and name it with --executable."))
        }
    }
}

fn made_shelf(contract: &Contract) -> Result<PathBuf> {
    let shelf = cache::shelf(&contract.id)?;
    fs::create_dir_all(&shelf).map_err(cache::problem)?;
    Ok(shelf)
}

fn scratch(shelf: &Path, prefix: &str) -> Result<tempfile::TempDir> {
    tempfile::Builder::new().prefix(prefix).tempdir_in(shelf).map_err(cache::problem)
}

fn wait_for_lock(path: &Path) -> Result<File> {
    let file = File::create(path).map_err(cache::problem)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if process::cancelled() => return Err(Problem::interrupted()),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(100)),
            Err(TryLockError::Error(error)) => return Err(cache::problem(error)),
        }
    }
}

fn install(
    contract: &Contract,
    installer: &dyn Installer,
    version: &str,
    shelf: &Path,
    directory: &Path,
) -> Result<()> {
    let prefix = format!(".{version}.partial-");
    for entry in fs::read_dir(shelf).map_err(cache::problem)?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(&prefix) || entry.path() == directory {
            // Left by an install that was killed; its npm may even still be running, so it gets no heir.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
    stderr::line(format!("Fetching {}", installer.describe(version)));
    let scratch = scratch(shelf, &prefix)?;
    let project = scratch.path().join("project");
    installer.install(version, &project, scratch.path())?;
    // npm reports success even when the platform's binary, an optional dependency, failed to arrive.
    match asked_version(contract, &program_in(contract, installer, &project)?, FIRST_START_LIMIT) {
        Ok(_) => fs::rename(project, directory).map_err(cache::problem),
        Err(problem) if problem.code == Code::Interrupted => Err(problem),
        Err(_) => {
            let problem =
                failed(format!("{} {version} was fetched, but does not start on this machine.", contract.name));
            Err(Problem {
                remedy: installer.why_it_may_not_start(scratch.path()).unwrap_or(problem.remedy.clone()),
                ..problem
            })
        }
    }
}

fn program_in(contract: &Contract, installer: &dyn Installer, directory: &Path) -> Result<PathBuf> {
    which::which(directory.join(installer.programs()).join(&contract.package.program))
        .map_err(|_| failed(format!("That version has no `{}` program.", contract.package.program)))
}
