//! Runs a launch in a second copy of this program, inside the confinement, together with its scripted model.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use std::{fs, io};

use super::copy::Copier;
use super::inventory::Size;
use super::launch::{HookLaunch, launch_directory};
use super::mirror::{Mirror, Provisions};
use super::original::Original;
use super::set_up::passed_variables;
use crate::confine::{self, Capabilities, Enclosure, Method, Mounts, NetworkAccess, Overlay};
use crate::engine::fixture::{Fixture, link_self};
use crate::hooks::evidence::HookEvidence;
use crate::hooks::plan::Origin;
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::process::{self, Command, Finished, remove_whole};
use crate::spec::registry::{self, Registry};
use crate::spec::{Profile, Surroundings};
use crate::text::excerpt;
use crate::{install, stderr};

/// The name under which this executable runs a job. Its one argument is the enclosure, in JSON.
pub const NAME: &str = "agent-hook-job";
/// Without this file, it only proves the confinement.
const JOB_FILE: &str = "job.json";
/// The runtimes that are not built in. They are read first, since the job names runtimes.
const FOLDERS_FILE: &str = "folders.json";
/// Holds what the confinement turned out to offer.
const PROOF_FILE: &str = "proven";
const RESULT_FILE: &str = "result.json";
const TRIAL_LIMIT: Duration = Duration::from_secs(20);
/// Beside its installers and services, a job may install a plugin in two steps, list its hooks, play the session and
/// run `check`.
const TIMED_PARTS: usize = 5;

/// Driving is bounded by its calls, so this only ends a job that is stuck.
const PARTS_FOR_DRIVING: usize = 100;

/// A method that has proven itself on this machine.
#[derive(Debug, Clone, Copy)]
pub struct Confinement {
    pub method: Method,
    is_sealed: bool,
    has_overlays: bool,
}

/// The entry point inside the confinement.
pub fn run_inside() -> ExitCode {
    let attempt = || -> std::result::Result<(), Box<dyn Error>> {
        let enclosure: Enclosure = serde_json::from_str(&std::env::args().nth(1).unwrap_or_default())?;
        let capabilities = enclosure.enter()?;
        let directory = &enclosure.writable;
        fs::write(directory.join(PROOF_FILE), serde_json::to_vec(&capabilities)?)?;
        let Ok(job) = fs::read(directory.join(JOB_FILE)) else { return Ok(()) };
        process::take_charge();
        Registry::new(serde_json::from_slice(&fs::read(directory.join(FOLDERS_FILE))?)?).put_in_use()?;
        let (launch, provisions): (HookLaunch, Provisions) = serde_json::from_slice(&job)?;
        if provisions.copier.is_sealed && !capabilities.is_sealed {
            return Err("The confinement is weaker than it was in its trial.".into());
        }
        let result = launch.run_here(directory, &provisions, Some((&enclosure, capabilities)));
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

/// The first method that proves itself here, preferably with an overlay, or why none does.
pub fn choose(fixture: &Fixture) -> Result<std::result::Result<Confinement, String>> {
    // An older bubblewrap has no overlays, and not every file system takes one.
    for method in confine::METHODS.iter().filter(|method| method.has_namespaces()) {
        if let Ok(confinement) = try_method(fixture, *method, true)? {
            return Ok(Ok(confinement));
        }
    }
    let mut obstacles = Vec::new();
    for method in confine::METHODS {
        match try_method(fixture, *method, false)? {
            Ok(confinement) => return Ok(Ok(confinement)),
            Err(why) => obstacles.push(format!("{}: {why}", method.name())),
        }
    }
    Ok(Err(if obstacles.is_empty() {
        "this system has no confinement.".to_owned()
    } else {
        format!("no method works ({}).", obstacles.join("; "))
    }))
}

fn try_method(
    fixture: &Fixture,
    method: Method,
    has_overlays: bool,
) -> Result<std::result::Result<Confinement, String>> {
    let scratch = fixture.scratch()?;
    let enclosure = Enclosure { method, writable: scratch.join("writable"), network: NetworkAccess::default() };
    fs::create_dir(&enclosure.writable)?;
    let mut command = job_command(&enclosure)?;
    command.env.extend(std::env::var_os("LD_LIBRARY_PATH").map(|value| ("LD_LIBRARY_PATH".into(), value)));
    let mut mounts = Mounts { needed: vec![std::env::current_exe()?], ..Mounts::default() };
    if has_overlays {
        let sample = scratch.join("sample");
        fs::create_dir(&sample)?;
        mounts.overlays.push(Overlay { original: sample.clone(), place: sample });
    }
    let trial = start(&enclosure, &command, &mounts, TRIAL_LIMIT);
    let proof = fs::read(enclosure.writable.join(PROOF_FILE)).ok();
    remove_whole(&scratch);
    Ok(match proof.and_then(|proof| serde_json::from_slice::<Capabilities>(&proof).ok()) {
        Some(capabilities) => Ok(Confinement { method, is_sealed: capabilities.is_sealed, has_overlays }),
        None => Err(trial.map_or_else(|error| error.to_string(), |finished| excerpt(&finished.stderr))),
    })
}

pub fn run(
    launch: &HookLaunch,
    confinement: Confinement,
    directory: &Path,
    announce: &dyn Fn(Size),
) -> Result<Option<HookEvidence>> {
    let case = &launch.job.case;
    let enclosure =
        Enclosure { method: confinement.method, writable: directory.to_owned(), network: launch.network.clone() };
    let cache = install::cache::root()?;
    let mut command = job_command(&enclosure)?;
    command.env = install::isolated_env(&Profile::load(&case.runtime)?.contract, directory, directory)?;
    command.env.insert("AGENT_HOOK_PROBE_CACHE".into(), cache.clone().into());
    let passed = passed_variables(&launch.job, &launch.network)?.into_iter();
    command.env.extend(passed.filter_map(|name| Some((name.into(), std::env::var_os(name)?))));

    let mut needed = needed_places(launch, cache)?;
    needed.extend(command.env.values().map(PathBuf::from).filter(|path| path.is_absolute()));
    // Under replay, the limit is for each call of a hook.
    let lines = if case.origin == Origin::Lines { launch.job.steps.len() } else { 0 };
    let parts = TIMED_PARTS
        + if launch.job.drives() { PARTS_FOR_DRIVING } else { 0 }
        + lines
        + case.setup.install.iter().flatten().count()
        + case.setup.services.iter().flatten().count();
    let limit = launch.timeout.saturating_mul(parts.try_into().unwrap_or(u32::MAX));
    fs::write(
        directory.join(FOLDERS_FILE),
        serde_json::to_vec(&registry::outside_folders()).map_err(Problem::internal)?,
    )?;
    let attempt = |provisions: Provisions, mounts: Mounts| -> Result<Finished> {
        fs::write(directory.join(JOB_FILE), serde_json::to_vec(&(launch, provisions)).map_err(Problem::internal)?)?;
        let masked = [mounts.masked, Vec::from_iter(resolver_on_loopback(&enclosure))].concat();
        Ok(start(&enclosure, &command, &Mounts { needed: needed.clone(), masked, ..mounts }, limit)?)
    };
    let with_copy = || attempt(launch.provide_copy(directory, confinement.is_sealed, announce)?, Mounts::default());
    let finished = if confinement.has_overlays {
        let (provisions, mounts) = provide_overlays(launch, directory, announce)?;
        let finished = attempt(provisions, mounts)?;
        // The project's file system may take no overlay, or have another mounted inside it.
        if directory.join(PROOF_FILE).exists() || process::cancelled() {
            finished
        } else {
            remove_whole(&launch_directory(directory));
            with_copy()?
        }
    } else {
        with_copy()?
    };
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

fn provide_overlays(launch: &HookLaunch, directory: &Path, announce: &dyn Fn(Size)) -> Result<(Provisions, Mounts)> {
    let mut mounts = Mounts::default();
    let mut provisions = match launch.original().and_then(|original| Mirror::as_overlays(&original, directory)) {
        Some((mirror, overlays)) => {
            mounts.overlays = overlays;
            mounts.masked = masked_files(&mirror.original)?;
            Provisions { mirror: Some(mirror), copier: Copier::new(true), overlaid: Vec::new() }
        }
        None => launch.provide_copy(directory, true, announce)?,
    };
    for (original, place) in launch.host.caches(&launch_directory(directory)) {
        if process::is_ours(&original) && !directory.starts_with(&original) {
            provisions.overlaid.push(place.clone());
            mounts.overlays.push(Overlay { original, place });
        }
    }
    Ok((provisions, mounts))
}

fn masked_files(original: &Original) -> Result<Vec<(PathBuf, String)>> {
    let (roots, mut masked) = (original.roots(), Vec::new());
    // The real /tmp cannot be seen anyway.
    let is_above = |folder: &&Path| !roots.iter().any(|root| folder.starts_with(root)) && *folder != Path::new("/tmp");
    for folder in original.project.ancestors().filter(is_above) {
        for (name, text) in &Surroundings::load()?.at_own_path.masked {
            let file = dunce::canonicalize(folder.join(name)).ok().filter(|file| file.is_file());
            masked.extend(file.map(|file| (file, text.clone())));
        }
    }
    Ok(masked)
}

/// Nobody answers there either, but the question can be sent, and so shows the name of the host that a hook wants.
fn resolver_on_loopback(enclosure: &Enclosure) -> Option<(PathBuf, String)> {
    let file = dunce::canonicalize("/etc/resolv.conf").ok().filter(|_| enclosure.has_own_network())?;
    Some((file, "nameserver 127.0.0.1\n".to_owned()))
}

/// What must stay readable inside.
fn needed_places(launch: &HookLaunch, cache: PathBuf) -> Result<Vec<PathBuf>> {
    let (case, setup) = (&launch.job.case, &launch.job.case.setup);
    let mut needed = vec![std::env::current_exe()?, launch.installed.program.clone(), cache, case.directory.clone()];
    let copied = setup.copy.iter().flatten().map(|(from, _)| from);
    needed.extend(copied.chain(&setup.plugin).chain(setup.path.iter().flatten()).map(|path| case.directory.join(path)));
    needed.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
    needed.extend(case.earlier.iter().map(|earlier| earlier.folder.clone()));
    needed.extend(launch.host.places());
    needed.extend(launch.original().iter().flat_map(Original::roots));
    Ok(needed)
}
