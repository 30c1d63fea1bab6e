//! A runtime on too old a Node.js may start, and then go wrong in ways that look like its own bugs.

use std::time::Duration;

use semver::Version;

use crate::problem::{Code, Problem, Result};
use crate::process::{self, Command};
use crate::spec::{Contract, version_in};

const ANSWER_LIMIT: Duration = Duration::from_secs(30);

/// What a version from before the supported ones needs is not known. Where there is no Node.js, the launch will say so.
pub fn check_is_new_enough(contract: &Contract, version: Option<&Version>) -> Result<()> {
    if version.is_some_and(|version| *version < contract.package.oldest) {
        return Ok(());
    }
    let Some(needed) = &contract.package.node else { return Ok(()) };
    let Some(found) = version_on_path().filter(|found| found < needed) else { return Ok(()) };
    let message = format!("{} needs Node.js {needed} or later, and the one on PATH is {found}.", contract.name);
    Err(Problem::new(Code::Unsupported, message, "Put a newer Node.js first on PATH."))
}

fn version_on_path() -> Option<Version> {
    let (program, cwd) = (which::which("node").ok()?, std::env::current_dir().ok()?);
    let command = Command { program, args: vec!["--version".to_owned()], env: std::env::vars_os().collect(), cwd };
    version_in(&process::run(&command, ANSWER_LIMIT).ok()?.stdout)
}
