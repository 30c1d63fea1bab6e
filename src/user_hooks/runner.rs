//! Gives each test its runtimes and its confinement, and runs them side by side.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use super::file::{RuntimeName, SetupKeys, Test};
use super::job::Job;
use super::profile::Profile;
use super::results::{Results, TestResult, TestStatus};
use crate::install::{self, Choice, Installed};
use crate::probe::Observer;
use crate::problem::{Code, Problem, Result};
use crate::run::{self, Fixture};
use crate::spec::{Surface, Target};
use crate::{confine, files};

pub struct Options {
    /// Those asked for, each perhaps with a version to fetch.
    pub runtimes: Vec<(RuntimeName, Option<String>)>,
    pub executables: BTreeMap<String, PathBuf>,
    pub filter: Option<String>,
    pub unconfined: bool,
    pub surface: Surface,
    pub timeout: u64,
    pub jobs: usize,
    pub keep_fixture: bool,
    pub save_payloads: Option<PathBuf>,
}

/// A test and a runtime, before any build of it has been found.
pub struct Order {
    pub test: Test,
    pub setup: SetupKeys,
    pub file: String,
    pub directory: PathBuf,
    pub project: Option<PathBuf>,
    pub runtime: RuntimeName,
    pub survey: bool,
}

impl Options {
    pub fn selects(&self, name: &str) -> bool {
        self.filter.as_ref().is_none_or(|filter| name.contains(filter))
    }

    /// One runtime may be asked for at several versions.
    fn builds(&self, runtime: &RuntimeName, observer: &dyn Observer) -> Result<Vec<Installed>> {
        let profile = Profile::load(&runtime.0)?;
        let contract = &profile.contract;
        if let Some(reason) = &profile.users.cannot_run {
            return Err(Problem::new(Code::Unsupported, reason, "Leave that runtime out."));
        }
        run::check_surface(contract, self.surface)?;
        let local = || self.executables.get(&runtime.0).cloned().map_or(Choice::OnPath, Choice::Executable);
        let versions: indexmap::IndexSet<_> =
            self.runtimes.iter().filter(|(name, _)| name == runtime).map(|(_, version)| version.clone()).collect();
        let mut choices: Vec<_> =
            versions.into_iter().map(|version| version.map_or_else(local, Choice::Fetch)).collect();
        choices.extend(choices.is_empty().then(local));
        let build = |choice: &Choice| {
            let installed =
                install::resolve(contract, choice, Duration::from_secs(self.timeout)).map_err(|mut problem| {
                    problem.remedy = problem
                        .remedy
                        .replace("--executable", &format!("--{}", profile.runtime.flag))
                        .replace("--runtime-version ", &format!("--runtime {}@", runtime.0));
                    problem
                })?;
            install::unpack(contract, &installed)?;
            run::cautions(contract, &Target { version: installed.version.clone(), surface: self.surface })
                .for_each(|caution| observer.warn(&caution));
            Ok(installed)
        };
        choices.iter().map(build).collect()
    }
}

/// `tests` are results that needed no launch.
pub fn run(
    orders: Vec<Order>,
    mut tests: Vec<TestResult>,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Results> {
    let obstacle = if options.unconfined { None } else { confine::obstacle() };
    let (mut jobs, mut errors, mut builds) = (Vec::new(), Vec::new(), BTreeMap::new());
    for order in orders {
        let Order { test, setup, file, directory, project, runtime, survey } = order;
        let risky = setup.install.iter().flatten().next().is_some()
            || test.steps.iter().any(|step| step.is_meant_to_be_stopped());
        if let Some(obstacle) = obstacle.as_ref().filter(|_| risky) {
            let message = format!(
                "`{}` has an installer or a step that is meant to be stopped, and cannot be confined: {obstacle}",
                test.name
            );
            return Err(Problem::new(
                Code::SandboxUnavailable,
                message,
                format!("{} Or pass --unconfined: if a guard then fails, its command really runs.", confine::REMEDY),
            ));
        }
        match builds
            .entry(runtime.clone())
            .or_insert_with(|| options.builds(&runtime, observer).inspect_err(|problem| errors.push(problem.clone())))
        {
            Ok(installed) => jobs.extend(installed.iter().map(|installed| Job {
                test: test.clone(),
                setup: setup.clone(),
                file: file.clone(),
                directory: directory.clone(),
                project: project.clone(),
                runtime: runtime.0.clone(),
                installed: installed.clone(),
                surface: options.surface,
                timeout: options.timeout,
                survey,
                confined: !options.unconfined && obstacle.is_none(),
                keep_fixture: options.keep_fixture,
                save_payloads: options.save_payloads.is_some(),
            })),
            Err(_) => {
                let (runtime_version, surface) =
                    (crate::spec::unknown_version(), Profile::mode_of(&runtime.0, options.surface));
                tests.push(TestResult {
                    name: test.name,
                    file,
                    runtime: runtime.0,
                    runtime_version,
                    surface,
                    status: TestStatus::Error,
                    ..TestResult::default()
                });
            }
        }
    }
    obstacle.inspect(|obstacle| observer.warn(&format!("Hooks run unconfined: {obstacle}")));

    let fixture = Fixture::create(options.keep_fixture)?;
    observer.launches_added(jobs.len());
    let results = run::pool::map(&jobs, options.jobs, |job| {
        let result = job.run(&fixture);
        observer.launch_finished();
        result
    });
    let mut saved = HashSet::new();
    for result in results {
        tests.extend(result.tests);
        errors.extend(result.problems);
        for ((name, payload), directory) in result
            .payloads
            .into_iter()
            .filter(|(name, _)| saved.insert(name.clone()))
            .zip(options.save_payloads.iter().cycle())
        {
            errors.extend(files::write(&directory.join(name), &format!("{payload:#}\n"), true).err());
        }
    }
    Ok(Results { fixture_path: fixture.kept_path(), ..Results::new(tests, errors) })
}
