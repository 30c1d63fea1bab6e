//! Gathers the evidence for tests: first the plain and the tapped launch, then whatever the judge finds missing.

use std::time::Duration;

use super::judge::{Launches, further_launches};
use super::machine::{Launched, Machine};
use super::options::HookOptions;
use super::plan::{Job, Origin, Purpose, TestCase, attempts, short_session, with_harmless_steps};
use crate::install::Installed;
use crate::problem::Result;
use crate::spec::{Profile, TestStep};

/// A test, and the build to run it on.
#[derive(Clone)]
pub struct Assignment {
    pub case: TestCase,
    pub installed: Installed,
}

pub struct Gathered {
    pub assignment: Assignment,
    pub launches: Result<Launches>,
    /// Of the plain launch.
    pub duration: Duration,
}

impl Assignment {
    pub fn new(case: &TestCase, installed: &Installed) -> Self {
        let mut case = case.clone();
        case.target.version.clone_from(&installed.version);
        Self { case, installed: installed.clone() }
    }

    fn job(&self, purpose: Purpose, steps: Vec<TestStep>, options: &HookOptions) -> (Job, &Installed) {
        let wants_payloads = options.save_payloads.is_some();
        let mut case = self.case.clone();
        if purpose == Purpose::Subdirectory {
            case.setup.start_in.clone_from(&case.subdirectory);
        }
        (Job { case, purpose, steps, wants_payloads }, &self.installed)
    }
}

pub fn gather(assignments: Vec<Assignment>, options: &HookOptions, machine: &dyn Machine) -> Vec<Gathered> {
    let unlaunched = |assignment| Gathered { assignment, launches: Ok(Launches::default()), duration: Duration::ZERO };
    let mut all: Vec<_> = assignments.into_iter().map(unlaunched).collect();
    launch_round(&mut all, options, machine, |case, _| first_launches(case));
    // What cannot be judged now will say so when it is judged.
    launch_round(&mut all, options, machine, |case, launches| {
        if launches.plain.positions.is_empty() {
            Vec::new()
        } else {
            further_launches(case, launches).unwrap_or_default()
        }
    });
    all
}

fn first_launches(case: &TestCase) -> Vec<(Purpose, Vec<TestStep>)> {
    let mut wanted =
        Vec::from([Purpose::Plain, Purpose::Tapped].map(|purpose| (purpose, with_harmless_steps(&case.test.steps))));
    if let (Origin::Attempts, on_files @ [_, ..]) = (case.origin, attempts::on_files(&case.test.steps)) {
        wanted.push((Purpose::Control, on_files.to_vec()));
    }
    if let (Some(_), Ok(profile)) = (&case.subdirectory, Profile::load(&case.runtime)) {
        wanted.push((Purpose::Subdirectory, short_session(&profile.contract)));
    }
    wanted
}

fn launch_round(
    all: &mut [Gathered],
    options: &HookOptions,
    machine: &dyn Machine,
    wanted: impl Fn(&TestCase, &Launches) -> Vec<(Purpose, Vec<TestStep>)>,
) {
    let (mut owners, mut jobs) = (Vec::new(), Vec::new());
    for (index, Gathered { assignment, launches, .. }) in all.iter().enumerate() {
        for (purpose, steps) in launches.iter().flat_map(|launches| wanted(&assignment.case, launches)) {
            owners.push((index, purpose));
            jobs.push(assignment.job(purpose, steps, options));
        }
    }
    for ((index, purpose), launched) in owners.into_iter().zip(machine.launch(&jobs)) {
        all[index].add(purpose, launched);
    }
}

impl Gathered {
    /// None where it could not be played, or there was no hook to play it for.
    pub fn run(&self) -> Option<(&TestCase, &Launches)> {
        let launches = self.launches.as_ref().ok().filter(|launches| !launches.plain.positions.is_empty())?;
        Some((&self.assignment.case, launches))
    }

    /// The first problem stands for the whole test.
    fn add(&mut self, purpose: Purpose, launched: Result<Launched>) {
        let Ok(launches) = &mut self.launches else { return };
        let Launched { evidence, duration } = match launched {
            Ok(launched) => launched,
            Err(problem) => return self.launches = Err(problem),
        };
        match purpose {
            Purpose::Plain => (launches.plain, self.duration) = (evidence.unwrap_or_default(), duration),
            Purpose::Tapped => launches.tapped = evidence,
            Purpose::Control => launches.control = evidence,
            Purpose::Harmless => launches.harmless_launch = evidence,
            Purpose::Subdirectory => launches.subdirectory = evidence,
        }
    }
}
