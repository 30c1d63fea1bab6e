//! Fetches one version through the user's npm. A version's directory exists only once it is whole.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use semver::Version;
use serde_json::json;

use super::cache;
use super::version::asked_version;
use crate::problem::{Code, Problem, Result};
use crate::process::{self, Exit};
use crate::spec::Contract;
use crate::spec::runtime_name::is_tag;
use crate::stderr;

const NPM_LIMIT: Duration = Duration::from_secs(15 * 60);
pub const FIRST_START_LIMIT: Duration = Duration::from_secs(180);

pub fn fetch(contract: &Contract, wanted: &str) -> Result<PathBuf> {
    let package = package(contract)?;
    let shelf = made_shelf(contract)?;
    let version = exact_version(package, wanted, &shelf)?;
    let directory = shelf.join(version.to_string());
    if program_in(contract, &directory).is_err() {
        let _lock = wait_for_lock(&shelf.join(format!(".{version}.lock")))?;
        if program_in(contract, &directory).is_err() {
            install(contract, &version, &shelf, &directory)?;
        }
    }
    program_in(contract, &directory)
}

fn package(contract: &Contract) -> Result<&str> {
    let message = format!("{} is not published on npm, so no version can be fetched.", contract.name);
    contract
        .package
        .npm
        .as_deref()
        .ok_or_else(|| Problem::new(Code::Unsupported, message, "Install it, and name it with --executable."))
}

fn made_shelf(contract: &Contract) -> Result<PathBuf> {
    let shelf = cache::shelf(&contract.id)?;
    fs::create_dir_all(&shelf).map_err(cache::problem)?;
    Ok(shelf)
}

fn exact_version(package: &str, wanted: &str, shelf: &Path) -> Result<Version> {
    if let Ok(version) = wanted.trim_start_matches('v').parse() {
        return Ok(version);
    }
    if !is_tag(wanted) {
        return Err(Problem::usage("A runtime version is a full one, such as 1.2.3, or a tag, such as latest."));
    }
    let answer = view(&[&format!("{package}@{wanted}"), "version"], shelf)?;
    answer.trim().parse().map_err(|_| failed(format!("npm knows no `{wanted}` version of {package}.")))
}

pub fn published_versions(contract: &Contract) -> Result<Vec<Version>> {
    let answer = view(&[package(contract)?, "versions", "--json"], &made_shelf(contract)?)?;
    serde_json::from_str(&answer).map_err(|_| failed("npm did not list the package's versions."))
}

fn view(question: &[&str], shelf: &Path) -> Result<String> {
    let scratch = tempfile::Builder::new().prefix(".view-").tempdir_in(shelf).map_err(cache::problem)?;
    npm(&[&["view"], question].concat(), scratch.path())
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

fn install(contract: &Contract, version: &Version, shelf: &Path, directory: &Path) -> Result<()> {
    let package = package(contract)?;
    let prefix = format!(".{version}.partial-");
    for entry in fs::read_dir(shelf).map_err(cache::problem)?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(&prefix) || entry.path() == directory {
            // Left by an install that was killed; its npm may even still be running, so it gets no heir.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
    stderr::line(format!("Fetching {package}@{version} with npm"));
    let scratch = tempfile::Builder::new().prefix(&prefix).tempdir_in(shelf).map_err(cache::problem)?;
    let project = scratch.path().join("project");
    fs::create_dir(&project).map_err(cache::problem)?;
    let manifest =
        json!({"private": true, "dependencies": {package: version.to_string()}, "allowScripts": {package: true}});
    fs::write(project.join("package.json"), manifest.to_string()).map_err(cache::problem)?;
    let options = ["--no-audit", "--no-fund", "--include=optional", "--global=false"];
    npm(&[&["install", "--prefix", &project.to_string_lossy()], &options[..]].concat(), scratch.path())?;
    // npm reports success even when the platform's binary, an optional dependency, failed to arrive.
    asked_version(contract, &program_in(contract, &project)?, FIRST_START_LIMIT).map_err(|problem| {
        match problem.code {
            Code::Interrupted => problem,
            _ => failed(format!("{package}@{version} was fetched, but does not start on this machine.")),
        }
    })?;
    fs::rename(project, directory).map_err(cache::problem)
}

fn program_in(contract: &Contract, directory: &Path) -> Result<PathBuf> {
    which::which(directory.join("node_modules").join(".bin").join(&contract.package.program))
        .map_err(|_| failed(format!("That version has no `{}` program.", contract.package.program)))
}

/// Runs npm with the user's registry settings, and everything that it or a package script writes kept in `scratch`.
fn npm(args: &[&str], scratch: &Path) -> Result<String> {
    let no_npm = |_| {
        Problem::new(
            Code::InstallFailed,
            "npm is not on PATH.",
            "Install Node.js, or name an installed CLI with --executable.",
        )
    };
    let mut command = process::Command {
        program: which::which("npm").map_err(no_npm)?,
        cwd: scratch.to_owned(),
        ..Default::default()
    };
    command.args = args.iter().map(|arg| (*arg).to_owned()).collect();
    command.args.extend([format!("--cache={}", scratch.join("npm").display()), "--update-notifier=false".to_owned()]);
    command.env = std::env::vars_os().collect();
    let redirected = ["TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"];
    command.env.extend(redirected.map(|name| (name.into(), scratch.into())));
    let finished = process::run(&command, NPM_LIMIT)
        .map_err(|error| failed(format!("npm could not be started: {}.", error.kind())))?;
    match finished.exit {
        Some(Exit::Code(0)) => Ok(finished.stdout),
        _ if process::cancelled() => Err(Problem::interrupted()),
        _ if ["ETARGET", "E404"].iter().any(|code| finished.stderr.contains(code)) => {
            Err(failed("The npm registry has no such version."))
        }
        Some(exit) => Err(failed(format!("npm {} ended with {exit}.", args[0]))),
        None => Err(failed(format!("npm {} did not finish in time.", args[0]))),
    }
}

fn failed(message: impl Into<String>) -> Problem {
    Problem::new(
        Code::InstallFailed,
        message,
        "Check the version, the network and npm's registry settings with `npm view`.",
    )
}
