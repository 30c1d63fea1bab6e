//! `bisect --test`: the release in which a step of the user's own tests changed.

use std::collections::HashMap;
use std::path::PathBuf;

use semver::Version;

use super::machine::Machine;
use super::options::HookOptions;
use super::results::Results;
use super::results::differences::{Difference, between, keyed_steps};
use super::results::steps::{StepResult, TestResult, TestStatus};
use super::suite::{self, Pinned};
use super::test;
use crate::bisect::{self, Boundary, Side, Tried, unconfirmed};
use crate::problem::{Code, Problem, Result};
use crate::spec::StepKind;
use crate::text::word;

pub struct TestChange {
    pub boundary: Boundary,
    /// Between its two versions.
    pub difference: Difference,
    /// None for a test's `check` or `fires`.
    pub kind: Option<StepKind>,
}

/// `options` name the one runtime, with no version. The step that is followed is the first that got worse, or else the
/// first that differs.
pub fn bisect_tests(
    paths: &[PathBuf],
    [good, bad]: [&Version; 2],
    published: Vec<Version>,
    options: &HookOptions,
    machine: &dyn Machine,
    announce: impl Fn(&Tried),
) -> Result<TestChange> {
    let tests = suite::load(paths, options)?.concat();
    let (at_good, at_bad) = (run_end(&tests, good, options, machine)?, run_end(&tests, bad, options, machine)?);
    let mut candidates = Vec::new();
    for ((test, on_good), on_bad) in tests.iter().zip(at_good).zip(at_bad) {
        let got_no_better = |found: &Difference| found.other.status >= found.reference.status;
        for difference in between(&on_good, &on_bad).into_iter().filter(got_no_better) {
            candidates.push((difference, test, on_good.clone(), on_bad.clone()));
        }
    }
    let first = candidates.into_iter().min_by_key(|(difference, ..)| !difference.is_regression());
    let (difference, test, on_good, on_bad) =
        first.ok_or_else(|| unconfirmed(format!("No step that is right on {good} ends otherwise on {bad}.")))?;

    let reading = |result: &TestResult| {
        keyed_steps(result).get_index(difference.index).map(|(_, step)| told(step)).unwrap_or_default()
    };
    let end =
        |version: &Version, verdict, result| Tried { version: version.clone(), verdict, observed: reading(result) };
    let ends = [end(good, Side::Good, &on_good), end(bad, Side::Bad, &on_bad)];
    let as_on_good = reading(&on_good);
    let mut seen = HashMap::from([(good.clone(), on_good), (bad.clone(), on_bad)]);
    let place = |version: &Version| {
        let mut results = run_on(std::slice::from_ref(test), version, options, machine)?;
        bisect::check_none_is_fatal(&results.errors)?;
        if let Some(problem) = results.errors.first() {
            // Only the code, since a message may quote the user's files.
            return Ok((Side::Untestable, word(&problem.code)));
        }
        let Some(result) = results.tests.pop() else { return Ok((Side::Untestable, String::new())) };
        let observed = reading(&result);
        seen.insert(version.clone(), result);
        Ok((if observed == as_on_good { Side::Good } else { Side::Bad }, observed))
    };
    let boundary = bisect::narrow(ends, published, place, announce)?;
    let at_the_boundary =
        between(&seen[&boundary.good], &seen[&boundary.bad]).into_iter().find(|found| found.index == difference.index);
    if let (Some(path), Some(observer)) = (machine.fixture_path(), machine.observer()) {
        observer.warn(&format!("The fixture is kept in {path}."));
    }
    let kind = test.case.test.steps.get(difference.index).map(|step| step.kind);
    Ok(TestChange { boundary, difference: at_the_boundary.unwrap_or(difference), kind })
}

fn told(step: &StepResult) -> String {
    let parts = step.outcome.iter().map(word).chain([word(&step.status)]);
    parts.collect::<Vec<_>>().join(", ")
}

fn run_on(tests: &[Pinned], version: &Version, options: &HookOptions, machine: &dyn Machine) -> Result<Results> {
    let mut tests = tests.to_vec();
    for test in &mut tests {
        (test.pins, test.case.is_compared) = (vec![Some(version.to_string())], true);
    }
    test::run(&tests, options, machine)
}

/// One result for each test. Those that cannot be run here are passed over, as long as some can.
fn run_end(
    tests: &[Pinned],
    version: &Version,
    options: &HookOptions,
    machine: &dyn Machine,
) -> Result<Vec<TestResult>> {
    let results = run_on(tests, version, options, machine)?;
    let none_ran = results.tests.iter().all(|test| test.status == TestStatus::Error);
    match results.errors.into_iter().find(|problem| none_ran || problem.code == Code::Interrupted) {
        Some(problem) => Err(Problem { message: format!("On {version}: {}", problem.message), ..problem }),
        None => Ok(results.tests),
    }
}
