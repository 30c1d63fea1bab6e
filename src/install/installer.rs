//! What fetching needs from a package manager.

use std::path::{Path, PathBuf};
use std::time::Duration;

use semver::Version;

use crate::problem::{Code, Problem, Result};
use crate::process::{self, Command, Exit};

const TIME_LIMIT: Duration = Duration::from_secs(15 * 60);

/// All that the package manager writes, apart from `project`, goes into `scratch`.
pub trait Installer {
    /// As in "NAME@1.2.3 with npm".
    fn describe(&self, version: &str) -> String;
    fn version_tagged(&self, tag: &str, scratch: &Path) -> Result<String>;
    fn versions(&self, scratch: &Path) -> Result<Vec<Version>>;
    /// `project` does not exist yet, and is moved afterwards.
    fn install(&self, version: &str, project: &Path, scratch: &Path) -> Result<()>;
    /// The directory of a project's programs, from there.
    fn programs(&self) -> PathBuf;
    /// A remedy, where one of the user's settings may be to blame.
    fn why_it_may_not_start(&self, _scratch: &Path) -> Option<String> {
        None
    }
}

/// A package manager on PATH, with the user's own variables and so with their registry settings.
pub fn command(name: &str, remedy: &str, args: &[&str], scratch: &Path) -> Result<Command> {
    let program =
        which::which(name).map_err(|_| Problem::new(Code::InstallFailed, format!("{name} is not on PATH."), remedy))?;
    let args = args.iter().map(|argument| (*argument).to_owned()).collect();
    let mut command = Command { program, args, env: std::env::vars_os().collect(), cwd: scratch.to_owned() };
    command.env.insert("TMPDIR".into(), scratch.into());
    Ok(command)
}

/// Returns stdout. `explain` may make a problem of a failure's stderr.
pub fn run(title: &str, command: &Command, explain: impl FnOnce(&str) -> Option<Problem>) -> Result<String> {
    let finished = process::run(command, TIME_LIMIT)
        .map_err(|error| failed(format!("{title} could not be started: {}.", error.kind())))?;
    match finished.exit {
        Some(Exit::Code(0)) => Ok(finished.stdout),
        _ if process::cancelled() => Err(Problem::interrupted()),
        Some(exit) => Err(explain(&finished.stderr).unwrap_or_else(|| failed(format!("{title} ended with {exit}.")))),
        None => Err(failed(format!("{title} did not finish in time."))),
    }
}

pub fn failed(message: impl Into<String>) -> Problem {
    Problem::new(Code::InstallFailed, message, "Check the version, the network and the registry settings of npm or uv.")
}
