//! Learns which version an executable is.

use std::path::Path;
use std::time::Duration;

use semver::Version;

use super::environment::isolated_env;
use crate::problem::{Code, Problem, Result};
use crate::process;
use crate::spec::{Contract, version_in};

pub fn missing(contract: &Contract, how: &str) -> Problem {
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
pub fn packaged_version(contract: &Contract, program: &Path) -> Option<Version> {
    let package = contract.package.npm.as_deref()?;
    dunce::canonicalize(program).ok()?.ancestors().skip(1).take(3).find_map(|directory| {
        let manifest: serde_json::Value =
            serde_json::from_slice(&std::fs::read(directory.join("package.json")).ok()?).ok()?;
        if manifest["name"] != package {
            return None;
        }
        manifest["version"].as_str()?.parse().ok()
    })
}

pub fn asked_version(contract: &Contract, program: &Path, limit: Duration) -> Result<Option<Version>> {
    let home = tempfile::Builder::new().prefix("agent-hook-probe-").tempdir_in(process::temp_dir())?;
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
    Ok([finished.stdout, finished.stderr].iter().find_map(|text| version_in(text.lines().next()?)))
}
