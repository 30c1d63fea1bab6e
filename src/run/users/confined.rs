//! Runs a launch in a second copy of this program, inside the confinement, together with its scripted model.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use std::{fs, io};

use super::launch::HookLaunch;
use super::repository;
use super::stage::passed_variables;
use crate::confine::{self, Enclosure, Method, Mounts, NetworkAccess, Overlay};
use crate::evidence::HookEvidence;
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::process::{self, Command, Finished};
use crate::run::fixture::{Fixture, link_self};
use crate::spec::Profile;
use crate::spec::registry::{self, Registry};
use crate::text::excerpt;
use crate::{install, stderr};

/// The name under which this executable runs a job. Its one argument is the enclosure, in JSON.
pub const NAME: &str = "agent-hook-job";
/// Without this file, it only proves the confinement.
const JOB_FILE: &str = "job.json";
/// The runtimes that are not built in. They are read first, since the job names runtimes.
const FOLDERS_FILE: &str = "folders.json";
const PROOF_FILE: &str = "proven";
const RESULT_FILE: &str = "result.json";
const TRIAL_LIMIT: Duration = Duration::from_secs(20);
/// Beside its installers and services, a job may install a plugin in two steps, list its hooks, play the session and
/// run `check`.
const TIMED_PARTS: usize = 5;

/// The entry point inside the confinement.
pub fn run_inside() -> ExitCode {
    let attempt = || -> std::result::Result<(), Box<dyn Error>> {
        let enclosure: Enclosure = serde_json::from_str(&std::env::args().nth(1).unwrap_or_default())?;
        let capabilities = enclosure.enter()?;
        let directory = &enclosure.writable;
        fs::write(directory.join(PROOF_FILE), "")?;
        let Ok(job) = fs::read(directory.join(JOB_FILE)) else { return Ok(()) };
        process::take_charge();
        Registry::new(serde_json::from_slice(&fs::read(directory.join(FOLDERS_FILE))?)?).put_in_use()?;
        let launch: HookLaunch = serde_json::from_slice(&job)?;
        let result = launch.run_here(directory, Some((&enclosure, capabilities)));
        process::end_strays();
        Ok(fs::write(directory.join(RESULT_FILE), serde_json::to_vec(&result)?)?)
    };
    match attempt() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            stderr::line(error);
            ExitCode::FAILURE
        }
    }
}

/// The first method that proves itself here, or why none does.
pub fn choose_method(fixture: &Fixture) -> Result<std::result::Result<Method, String>> {
    let mut obstacles = Vec::new();
    for method in confine::METHODS {
        let scratch = fixture.scratch()?;
        let enclosure =
            Enclosure { method: *method, writable: scratch.path().to_owned(), network: NetworkAccess::default() };
        let mut command = job_command(&enclosure)?;
        command.env.extend(std::env::var_os("LD_LIBRARY_PATH").map(|value| ("LD_LIBRARY_PATH".into(), value)));
        let mounts = Mounts { needed: vec![std::env::current_exe()?], ..Mounts::default() };
        let trial = start(&enclosure, &command, &mounts, TRIAL_LIMIT);
        if enclosure.writable.join(PROOF_FILE).exists() {
            return Ok(Ok(*method));
        }
        let why = trial.map_or_else(|error| error.to_string(), |finished| excerpt(&finished.stderr));
        obstacles.push(format!("{} does not work ({why})", method.name()));
    }
    Ok(Err(if obstacles.is_empty() {
        "this system has no confinement.".to_owned()
    } else {
        obstacles.join(", and ") + "."
    }))
}

pub fn run(launch: &HookLaunch, method: Method, directory: &Path) -> Result<Option<HookEvidence>> {
    let case = &launch.job.case;
    let enclosure = Enclosure { method, writable: directory.to_owned(), network: launch.network.clone() };
    let cache = install::cache::root()?;
    let mut command = job_command(&enclosure)?;
    command.env = install::isolated_env(&Profile::load(&case.runtime)?.contract, directory, directory)?;
    command.env.insert("AGENT_HOOK_PROBE_CACHE".into(), cache.clone().into());
    let passed = passed_variables(&launch.job, &launch.network)?.into_iter();
    command.env.extend(passed.filter_map(|name| Some((name.into(), std::env::var_os(name)?))));

    let mut needed = needed_places(launch, cache)?;
    needed.extend(command.env.values().map(PathBuf::from).filter(|path| path.is_absolute()));
    let parts =
        TIMED_PARTS + case.setup.install.iter().flatten().count() + case.setup.services.iter().flatten().count();
    let limit = launch.timeout.saturating_mul(parts.try_into().unwrap_or(u32::MAX));
    fs::write(
        directory.join(FOLDERS_FILE),
        serde_json::to_vec(&registry::outside_folders()).map_err(Problem::internal)?,
    )?;
    let attempt = |overlays: Vec<Overlay>| {
        let overlaid = overlays.iter().map(|overlay| overlay.place.clone()).collect();
        fs::write(directory.join(JOB_FILE), serde_json::to_vec(&HookLaunch { overlaid, ..launch.clone() })?)?;
        start(&enclosure, &command, &Mounts { needed: needed.clone(), overlays }, limit)
    };
    let overlays = overlays(launch, &enclosure);
    let tried_overlays = !overlays.is_empty();
    let mut finished = attempt(overlays)?;
    // An older bubblewrap has no overlays, and not every file system takes one.
    if tried_overlays && !directory.join(PROOF_FILE).exists() && !process::cancelled() {
        finished = attempt(Vec::new())?;
    }
    if process::cancelled() {
        return Err(Problem::interrupted());
    }
    let result = fs::read(directory.join(RESULT_FILE)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    result.unwrap_or_else(|| {
        let message = format!("The confined run gave no result. {}", excerpt(&finished.stderr));
        Err(Problem::new(Code::Crashed, message, READ_THE_LOGS))
    })
}

fn job_command(enclosure: &Enclosure) -> Result<Command> {
    let program = enclosure.writable.join(NAME);
    link_self(&program)?;
    let args = vec![serde_json::to_string(enclosure).map_err(Problem::internal)?];
    Ok(Command { program, args, cwd: enclosure.writable.clone(), ..Command::default() })
}

fn start(enclosure: &Enclosure, command: &Command, mounts: &Mounts, limit: Duration) -> io::Result<Finished> {
    enclosure.start(command, mounts, |wrapped| process::run(wrapped, limit))
}

fn overlays(launch: &HookLaunch, enclosure: &Enclosure) -> Vec<Overlay> {
    if enclosure.method != Method::Bubblewrap {
        return Vec::new();
    }
    let places = launch.places(&enclosure.writable);
    let caches = launch.host.caches(&places).map(|(original, place)| Overlay { original, place, blanked: Vec::new() });
    // The project's `.git` gives way to the workspace's own.
    let as_workspace = |original| Overlay { original, place: places.workspace.clone().into(), blanked: vec![".git"] };
    let wanted = launch.job.case.project.clone().map(as_workspace).into_iter().chain(caches);
    // In a user namespace, an overlay can change only files that are ours.
    wanted
        .filter(|overlay| process::is_ours(&overlay.original) && !enclosure.writable.starts_with(&overlay.original))
        .collect()
}

/// What must stay readable inside.
fn needed_places(launch: &HookLaunch, cache: PathBuf) -> Result<Vec<PathBuf>> {
    let (case, setup) = (&launch.job.case, &launch.job.case.setup);
    let mut needed = vec![std::env::current_exe()?, launch.installed.program.clone(), cache, case.directory.clone()];
    let copied = setup.copy.iter().flatten().map(|(from, _)| from);
    needed.extend(copied.chain(&setup.plugin).chain(setup.path.iter().flatten()).map(|path| case.directory.join(path)));
    needed.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
    needed.extend(launch.host.places());
    needed.extend(
        case.project.as_deref().and_then(repository::of_project).map(|original| original.commondir().to_owned()),
    );
    Ok(needed)
}
