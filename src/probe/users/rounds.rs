//! Gathers the evidence for tests: first the plain and the tapped launch, then whatever the judge finds missing.

use std::time::Duration;

use super::machine::{Launched, Machine};
use super::options::HookOptions;
use crate::install::Installed;
use crate::judge::hooks::{Launches, further_launches};
use crate::plan::users::{Job, Purpose, TestCase, with_twins};
use crate::problem::{Problem, Result};
use crate::spec::TestStep;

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
        (Job { case: self.case.clone(), purpose, steps, wants_payloads }, &self.installed)
    }
}

pub fn gather(assignments: Vec<Assignment>, options: &HookOptions, machine: &dyn Machine) -> Vec<Gathered> {
    let jobs_for = |purpose| -> Vec<_> {
        assignments
            .iter()
            .map(|assignment| assignment.job(purpose, with_twins(&assignment.case.test.steps), options))
            .collect()
    };
    let (plain, tapped) = (jobs_for(Purpose::Plain), jobs_for(Purpose::Tapped));
    // Unconfined, the two would share /tmp, where hooks keep their state.
    let mut plain = if machine.is_confined() {
        machine.launch(&[plain, tapped].concat())
    } else {
        machine.launch(&plain).into_iter().chain(machine.launch(&tapped)).collect()
    };
    let tapped = plain.split_off(assignments.len());
    let mut all = Vec::new();
    for ((assignment, plain), tapped) in assignments.into_iter().zip(plain).zip(tapped) {
        let duration = plain.as_ref().map_or(Duration::ZERO, |plain| plain.duration);
        all.push(Gathered { assignment, launches: first_two(plain, tapped), duration });
    }
    add_further(&mut all, options, machine);
    all
}

fn first_two(plain: Result<Launched>, tapped: Result<Launched>) -> Result<Launches> {
    let plain = plain?.evidence.ok_or_else(|| Problem::internal("The plain launch was not made."))?;
    Ok(Launches { plain, tapped: tapped?.evidence, control: None, twins: None })
}

fn add_further(all: &mut [Gathered], options: &HookOptions, machine: &dyn Machine) {
    let (mut owners, mut jobs) = (Vec::new(), Vec::new());
    for (index, Gathered { assignment, launches, .. }) in all.iter().enumerate() {
        // What cannot be judged now will say so when it is judged.
        let Ok(Ok(wanted)) = launches.as_ref().map(|launches| further_launches(&assignment.case, launches)) else {
            continue;
        };
        for (purpose, steps) in wanted {
            owners.push((index, purpose));
            jobs.push(assignment.job(purpose, steps, options));
        }
    }
    for ((index, purpose), launched) in owners.into_iter().zip(machine.launch(&jobs)) {
        match (&mut all[index].launches, launched) {
            (Ok(launches), Ok(launched)) if purpose == Purpose::Control => launches.control = launched.evidence,
            (Ok(launches), Ok(launched)) => launches.twins = launched.evidence,
            (launches @ Ok(_), Err(problem)) => *launches = Err(problem),
            (Err(_), _) => {}
        }
    }
}
