//! Pairs each test's result on the reference build with its results on the others.

use indexmap::{IndexMap, IndexSet};

use super::options::Comparing;
use super::results::differences::{self, Difference};
use super::results::steps::{RowKind, StepResult, TestResult, TestStatus};
use super::results::{Passage, Results, VariantResult};
use crate::problem::{Code, Problem};
use crate::spec::StepOutcome;

/// A runtime and its version line.
pub type Build = (String, String);

fn build_of(test: &TestResult) -> Build {
    (test.runtime.clone(), test.runtime_version.clone())
}

/// `against` are the builds that `--against` asked for.
pub fn differences(results: &Results, comparing: &Comparing, against: &IndexSet<Build>) -> Vec<Difference> {
    let variants: Vec<_> = results.variants.iter().filter_map(as_test).collect();
    let mut by_test = IndexMap::<_, IndexMap<Build, &TestResult>>::new();
    for test in results.tests.iter().chain(&variants) {
        let mut repeat = 0;
        // Two hooks can be alike in all that is compared.
        while by_test.get(&(test.identity(), repeat)).is_some_and(|builds| builds.contains_key(&build_of(test))) {
            repeat += 1;
        }
        by_test.entry((test.identity(), repeat)).or_default().insert(build_of(test), test);
    }
    let mut found = Vec::new();
    for (reference, other) in pairs(results, comparing, against) {
        for builds in by_test.values() {
            // `check` makes its own tests, so one may be missing because its hook or its session is. A file's is left out on purpose.
            let stand_in = |(runtime, runtime_version): &Build| {
                let known = [&reference, &other].into_iter().find_map(|build| builds.get(build))?;
                let (runtime, runtime_version) = (runtime.clone(), runtime_version.clone());
                (!matches!(known.kind, RowKind::Test)).then(|| TestResult {
                    runtime,
                    runtime_version,
                    steps: Vec::new(),
                    ..(*known).clone()
                })
            };
            let on = |build: &Build| builds.get(build).map(|test| (*test).clone()).or_else(|| stand_in(build));
            if let (Some(before), Some(after)) = (on(&reference), on(&other))
                && before.status.max(after.status) != TestStatus::Error
            {
                found.extend(differences::between(&before, &after));
            }
        }
    }
    found.sort_by_key(|difference| !difference.is_regression());
    found
}

/// Each reference build with each build that is held against it.
fn pairs(results: &Results, comparing: &Comparing, against: &IndexSet<Build>) -> Vec<(Build, Build)> {
    let builds: IndexSet<_> = results.tests.iter().map(build_of).collect();
    let mut pairs = Vec::new();
    for (place, reference) in builds.iter().enumerate() {
        for (other_place, other) in builds.iter().enumerate().filter(|(_, other)| *other != reference) {
            let is_a_pair = match comparing {
                Comparing::Against(_) => {
                    let is_reference = !against.contains(reference) || place < other_place;
                    other.0 == reference.0 && against.contains(other) && is_reference
                }
                Comparing::Parity(chosen) => reference.0 == chosen.name.0 && other.0 != reference.0,
            };
            if is_a_pair {
                pairs.push((reference.clone(), other.clone()));
            }
        }
    }
    pairs
}

/// A comparison of nothing must not read as a pass.
pub fn check_something_was_compared(results: &Results, comparing: &Comparing) -> Option<Problem> {
    let Comparing::Parity(chosen) = comparing else { return None };
    let (on_reference, on_others): (Vec<_>, Vec<_>) =
        results.tests.iter().partition(|test| test.runtime == chosen.name.0);
    let is_shared = |test: &&TestResult| on_others.iter().any(|other| other.identity() == test.identity());
    if on_reference.iter().any(is_shared) || !results.errors.is_empty() {
        return None;
    }
    let message = format!("No test ran both on {} and on another runtime.", chosen.name.0);
    Some(Problem::new(Code::NothingChecked, message, "Give the hooks to a second runtime, and name it with --runtime."))
}

fn as_test(variant: &VariantResult) -> Option<TestResult> {
    let (outcome, status) = match variant.result {
        Passage::Stopped => (StepOutcome::Blocked, TestStatus::Pass),
        Passage::GotThrough => (StepOutcome::Ran, TestStatus::Fail),
        Passage::NotPossible => return None,
    };
    let step = StepResult {
        status,
        detail: vec![variant.call.clone()],
        ..StepResult::passed(&variant.variant, Some(outcome))
    };
    let (runtime, runtime_version) = (variant.runtime.clone(), variant.runtime_version.clone());
    let name = format!("{}, {}", variant.guard, variant.variant);
    Some(
        TestResult { name, file: ".".to_owned(), runtime, runtime_version, ..TestResult::default() }
            .with_steps(vec![step]),
    )
}
