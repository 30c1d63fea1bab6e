//! Runs a launch in a second copy of this program, inside the confinement, together with its scripted model.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::launch::HookLaunch;
use crate::evidence::HookEvidence;
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::run::fixture::link_self;
use crate::spec::Profile;
use crate::text::excerpt;
use crate::{confine, install, process, stderr};

/// The name under which this executable runs a job.
pub const NAME: &str = "agent-hook-job";
const JOB_FILE: &str = "job.json";
const RESULT_FILE: &str = "result.json";
/// Beside its installers, a job may install a plugin in two steps, list its hooks, play the session and run `check`.
const TIMED_PARTS: u32 = 5;

/// The entry point inside the confinement, at `<directory>/bin/`.
pub fn run_inside(called_as: &Path) -> ExitCode {
    process::take_charge();
    let directory = called_as.ancestors().nth(2).unwrap_or(called_as);
    let attempt = || -> std::result::Result<(), Box<dyn std::error::Error>> {
        confine::seal()?;
        let launch: HookLaunch = serde_json::from_slice(&std::fs::read(directory.join(JOB_FILE))?)?;
        Ok(std::fs::write(directory.join(RESULT_FILE), serde_json::to_vec(&launch.run_here(directory))?)?)
    };
    match attempt() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            stderr::line(error);
            ExitCode::FAILURE
        }
    }
}

pub fn run(launch: &HookLaunch, directory: &Path) -> Result<Option<HookEvidence>> {
    let case = &launch.job.case;
    let program = directory.join("bin").join(NAME);
    std::fs::create_dir(directory.join("bin"))?;
    link_self(&program)?;
    std::fs::write(directory.join(JOB_FILE), serde_json::to_vec(launch).map_err(Problem::internal)?)?;
    let cache = install::cache::root()?;
    let mut env = install::isolated_env(&Profile::load(&case.runtime)?.contract, directory, directory)?;
    env.insert("AGENT_HOOK_PROBE_CACHE".into(), cache.clone().into());

    let command = process::Command { program, env, cwd: directory.to_owned(), args: Vec::new() };
    let command = confine::wrap(&command, directory, &needed_places(launch, cache)?)?;
    let installers = case.setup.install.as_ref().map_or(0, Vec::len).try_into().unwrap_or(u32::MAX);
    let finished = process::run(&command, launch.timeout.saturating_mul(TIMED_PARTS.saturating_add(installers)))?;
    if process::cancelled() {
        return Err(Problem::interrupted());
    }
    let result = std::fs::read(directory.join(RESULT_FILE)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    result.unwrap_or_else(|| {
        let message = format!("The confined run gave no result. {}", excerpt(&finished.stderr));
        Err(Problem::new(Code::Crashed, message, READ_THE_LOGS))
    })
}

/// What must stay readable inside.
fn needed_places(launch: &HookLaunch, cache: PathBuf) -> Result<Vec<PathBuf>> {
    let (case, setup) = (&launch.job.case, &launch.job.case.setup);
    let mut needed = vec![std::env::current_exe()?, launch.installed.program.clone(), cache, case.directory.clone()];
    let copied = setup.copy.iter().flatten().map(|(from, _)| from);
    needed.extend(copied.chain(&setup.plugin).chain(setup.path.iter().flatten()).map(|path| case.directory.join(path)));
    needed.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
    Ok(needed)
}
