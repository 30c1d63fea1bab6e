//! Finds a runtime's executable and its version, or fetches a version into the cache.

pub mod cache;
mod npm;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use npm::published_versions;
use semver::Version;

use crate::contract::Contract;
use crate::problem::{Code, Problem, Result};
use crate::{process, template};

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
    Ok(Installed { program, version_line: version.as_ref().map_or_else(crate::report::unknown, line), version })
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

fn missing(contract: &Contract, how: &str) -> Problem {
    let fetch =
        contract.package.npm.as_ref().map(|_| ", or pass --runtime-version latest to fetch a private copy with npm");
    let remedy = format!(
        "Install {} and put it on PATH or name it with --executable{}.",
        contract.name,
        fetch.unwrap_or_default()
    );
    Problem::new(Code::RuntimeMissing, format!("`{}` {how}.", contract.package.program), remedy)
}

/// An npm package says its version for free, where asking the program can cost as much as a turn.
fn packaged_version(contract: &Contract, program: &Path) -> Option<Version> {
    let package = contract.package.npm.as_deref()?;
    dunce::canonicalize(program).ok()?.ancestors().skip(1).take(3).find_map(|directory| {
        let manifest: serde_json::Value =
            serde_json::from_slice(&std::fs::read(directory.join("package.json")).ok()?).ok()?;
        manifest["version"].as_str().filter(|_| manifest["name"] == package)?.parse().ok()
    })
}

fn asked_version(contract: &Contract, program: &Path, limit: Duration) -> Result<Option<Version>> {
    let home = tempfile::Builder::new().prefix("agent-hook-probe-").tempdir()?;
    let env = isolated_env(contract, home.path(), home.path())?;
    let command = process::Command {
        program: program.to_owned(),
        args: vec!["--version".to_owned()],
        env,
        cwd: home.path().to_owned(),
    };
    let finished = process::run(&command, limit)
        .map_err(|error| missing(contract, &format!("could not be started ({})", error.kind())))?;
    let remedy = format!("Run `{} --version` yourself to see why.", contract.package.program);
    match finished.exit {
        Some(process::Exit::Code(0)) => {}
        Some(exit) => {
            return Err(Problem::new(
                Code::Crashed,
                format!("{} ended with {exit} when asked its version.", contract.name),
                remedy,
            ));
        }
        None if process::cancelled() => return Err(Problem::interrupted()),
        None => {
            return Err(Problem::new(
                Code::Timeout,
                format!("{} did not say its version in time.", contract.name),
                remedy,
            ));
        }
    }
    Ok([finished.stdout, finished.stderr].iter().find_map(|text| crate::report::version_in(text.lines().next()?)))
}

/// The environment of a runtime in a throwaway home: an allow-list, so none of the user's keys.
pub fn isolated_env(contract: &Contract, home: &Path, temp: &Path) -> Result<BTreeMap<OsString, OsString>> {
    // Version managers' shims look under the real home unless told where they live.
    const TOOL_HOMES: [(&str, &str); 3] =
        [("VOLTA_HOME", ".volta"), ("ASDF_DATA_DIR", ".asdf"), ("MISE_DATA_DIR", ".local/share/mise")];
    let mut env = BTreeMap::<OsString, OsString>::new();
    env.extend(process::INHERITED_VARIABLES.iter().filter_map(|name| Some((name.into(), std::env::var_os(name)?))));
    for (name, usual) in TOOL_HOMES {
        let usual = || Some(std::env::home_dir()?.join(usual)).filter(|path| path.is_dir()).map(OsString::from);
        env.extend(std::env::var_os(name).or_else(usual).map(|path| (name.into(), path)));
    }
    env.extend(["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"].map(|name| (name.into(), home.into())));
    env.extend(["TMPDIR", "TEMP", "TMP"].map(|name| (name.into(), temp.into())));
    env.extend([("TERM", "xterm-256color"), ("LANG", "C.UTF-8")].map(|(name, value)| (name.into(), value.into())));
    env.extend(which::which("bash").ok().map(|bash| ("SHELL".into(), bash.into())));
    for (name, value) in &contract.package.env {
        let value = if value == "${cache}" { cache::unpacked(&contract.id)?.into() } else { value.into() };
        env.insert(name.into(), value);
    }
    Ok(env)
}
