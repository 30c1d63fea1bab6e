//! One test on one runtime. On Linux it runs in a second copy of this program, inside the confinement.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::file::{SetupKeys, Test};
use super::play::{Play, Purpose};
use super::profile::Profile;
use super::results::{JobResult, StepResult, TestResult, TestStatus};
use super::verdict::Trial;
use super::{excerpt, payloads, survey};
use crate::install::{self, Installed};
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::run::{self, Fixture};
use crate::spec::Surface;
use crate::{confine, process, stderr};

/// The name under which this executable runs a job.
pub const NAME: &str = "agent-hook-job";
/// A verdict run, a control run, a fresh twin and a diagnosis, each with its installer.
const MOST_LAUNCHES: u64 = 10;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    pub test: Test,
    /// The test's set-up on this runtime.
    pub setup: SetupKeys,
    pub file: String,
    /// Where the set-up's paths start.
    pub directory: PathBuf,
    /// Copied into the workspace first.
    pub project: Option<PathBuf>,
    pub runtime: String,
    pub installed: Installed,
    pub surface: Surface,
    pub timeout: u64,
    /// Made by `check`, and not read from a test file.
    pub survey: bool,
    pub confined: bool,
    pub keep_fixture: bool,
    pub save_payloads: bool,
}

/// The entry point inside the confinement, at `<job>/bin/`.
pub fn run_inside(called_as: &Path) -> ExitCode {
    process::take_charge();
    let directory = called_as.ancestors().nth(2).unwrap_or(called_as);
    let attempt = || -> std::result::Result<(), Box<dyn std::error::Error>> {
        confine::seal()?;
        let job: Job = serde_json::from_slice(&std::fs::read(directory.join("job.json"))?)?;
        Ok(serde_json::to_writer(std::io::stdout(), &job.run_here(directory))?)
    };
    attempt().map_or_else(
        |error| {
            stderr::line(error);
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

impl Job {
    pub fn run(&self, fixture: &Fixture) -> JobResult {
        let attempt = || {
            let directory = fixture.new_directory()?;
            if self.confined { self.run_confined(&directory) } else { Ok(self.run_here(&directory)) }
        };
        attempt().unwrap_or_else(|problem| self.failed(problem))
    }

    fn run_confined(&self, directory: &Path) -> Result<JobResult> {
        let program = directory.join("bin").join(NAME);
        std::fs::create_dir(directory.join("bin"))?;
        run::link_self(&program)?;
        std::fs::write(directory.join("job.json"), serde_json::to_vec(self).map_err(Problem::internal)?)?;
        let cache = install::cache::root()?;
        let mut env = install::isolated_env(&Profile::load(&self.runtime)?.contract, directory, directory)?;
        env.insert("AGENT_HOOK_PROBE_CACHE".into(), cache.clone().into());

        let sources = self
            .setup
            .copy
            .iter()
            .flatten()
            .map(|(from, _)| from)
            .chain(&self.setup.plugin)
            .chain(self.setup.path.iter().flatten());
        let mut needed = vec![std::env::current_exe()?, self.installed.program.clone(), cache, self.directory.clone()];
        needed.extend(
            sources
                .map(|source| self.directory.join(source))
                .chain(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())),
        );
        let command = confine::wrap(
            &process::Command { program, env, cwd: directory.to_owned(), args: Vec::new() },
            directory,
            &needed,
        )?;
        let finished = process::run(&command, Duration::from_secs(self.timeout.saturating_mul(MOST_LAUNCHES)))?;
        serde_json::from_str(&finished.stdout).map_err(|_| match process::cancelled() {
            true => Problem::interrupted(),
            false => Problem::new(
                Code::Crashed,
                format!("The confined run gave no result. {}", excerpt(&finished.stderr)),
                READ_THE_LOGS,
            ),
        })
    }

    fn run_here(&self, directory: &Path) -> JobResult {
        let attempt = || {
            let (profile, fixture) = (Profile::load(&self.runtime)?, Fixture::within(directory, self.keep_fixture));
            if self.survey && self.test.name == survey::SESSION_NAME {
                self.survey(profile, &fixture)
            } else {
                self.test(profile, &fixture)
            }
        };
        attempt().unwrap_or_else(|problem| self.failed(problem))
    }

    fn test(&self, profile: &Profile, fixture: &Fixture) -> Result<JobResult> {
        let trial = Trial::run(self, profile, fixture)?;
        let tests = vec![self.result(&trial.play, &self.test.name, &self.file, trial.judge()?)];
        let payloads = if self.save_payloads { payloads::scrubbed(trial.diagnosis()?) } else { Vec::new() };
        Ok(JobResult { tests, payloads, problems: Vec::new() })
    }

    fn survey(&self, profile: &Profile, fixture: &Fixture) -> Result<JobResult> {
        let run = |purpose| Play::run(self, profile, fixture, self.test.steps.clone(), purpose);
        let play = run(Purpose::Diagnosis)?;
        let hooks = survey::hooks(&play, self.setup.trust != Some(false));
        let mut tests: Vec<_> =
            hooks.into_iter().map(|(hook, links)| self.result(&play, &hook.title(), &hook.file, links)).collect();
        // Only one surface may have a hook log, but the session belongs on the one that was asked for.
        let asked_for = (play.surface != self.surface).then(|| run(Purpose::Verdict)).transpose()?;
        let mut session = survey::session(asked_for.as_ref().unwrap_or(&play))?;
        for (step, explained) in session.iter_mut().zip(survey::session(&play)?) {
            if step.status == TestStatus::Fail && explained.status == TestStatus::Fail {
                (step.cause, step.detail) = (explained.cause, explained.detail);
            }
        }
        tests.push(self.result(asked_for.as_ref().unwrap_or(&play), &self.test.name, &self.file, session));
        Ok(JobResult {
            tests,
            payloads: if self.save_payloads { payloads::scrubbed(&play) } else { Vec::new() },
            problems: Vec::new(),
        })
    }

    fn result(&self, play: &Play, name: &str, file: &str, steps: Vec<StepResult>) -> TestResult {
        TestResult {
            name: name.to_owned(),
            file: file.to_owned(),
            surface: play.profile.contract.mode(play.surface).to_owned(),
            trust_granted: play.profile.users.needs_trust && self.setup.trust != Some(false),
            ..self.label(TestResult::of(steps))
        }
    }

    fn label(&self, result: TestResult) -> TestResult {
        TestResult {
            name: self.test.name.clone(),
            file: self.file.clone(),
            runtime: self.runtime.clone(),
            runtime_version: self.installed.version_line.clone(),
            surface: Profile::mode_of(&self.runtime, self.surface),
            confined: self.confined,
            ..result
        }
    }

    pub fn failed(&self, mut problem: Problem) -> JobResult {
        if problem.code != Code::Interrupted {
            problem.message = format!("{} ({}): {}", self.test.name, self.runtime, problem.message);
        }
        JobResult {
            tests: vec![self.label(TestResult { status: TestStatus::Error, ..TestResult::default() })],
            problems: vec![problem],
            payloads: Vec::new(),
        }
    }
}
