//! `--against` and `--parity`: the steps that end otherwise on another version or runtime.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::steps::{Account, StepResult, TestResult, TestStatus, TracedCall, as_one_text};
use crate::hooks::cause::Cause;
use crate::problem::Place;
use crate::spec::StepOutcome;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Difference {
    pub test: String,
    pub file: String,
    pub step: String,
    pub reference: StepOnBuild,
    pub other: StepOnBuild,
    pub cause: Option<Cause>,
    #[serde(serialize_with = "as_one_text")]
    #[schemars(with = "String")]
    pub detail: Vec<String>,
    /// Payload fields that only the reference gave to the step's hooks.
    pub fields_lost: Vec<String>,
    pub fields_gained: Vec<String>,
    /// The step's place in its test, from 0.
    #[serde(skip)]
    pub index: usize,
    #[serde(skip)]
    pub place: Option<Place>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct StepOnBuild {
    pub runtime: String,
    pub runtime_version: String,
    pub outcome: Option<StepOutcome>,
    pub status: TestStatus,
    pub hooks: Vec<TracedCall>,
}

impl StepOnBuild {
    pub fn of(test: &TestResult, step: &StepResult) -> Self {
        Self {
            runtime: test.runtime.clone(),
            runtime_version: test.runtime_version.clone(),
            outcome: step.outcome,
            status: step.status,
            hooks: step.trace.as_ref().map(|trace| trace.hooks.clone()).unwrap_or_default(),
        }
    }

    /// By the kind of event, so that runtimes align.
    fn fields(&self) -> IndexMap<&str, BTreeSet<&String>> {
        let mut fields = IndexMap::<_, BTreeSet<_>>::new();
        for call in &self.hooks {
            fields.entry(call.shape.event_kind.as_str()).or_default().extend(&call.shape.fields);
        }
        fields
    }

    fn fields_beyond(&self, other: &Self) -> Vec<String> {
        let (others, mut beyond) = (other.fields(), BTreeSet::new());
        for (event, own) in self.fields() {
            beyond.extend(others.get(event).into_iter().flat_map(|theirs| own.difference(theirs)).copied());
        }
        beyond.into_iter().cloned().collect()
    }
}

impl Difference {
    pub fn is_regression(&self) -> bool {
        self.reference.status == TestStatus::Pass && self.other.status != TestStatus::Pass
    }
}

/// Each step with its title and how many of that title came before it, which is how two results of a test align.
pub fn keyed_steps(test: &TestResult) -> IndexMap<(&str, usize), &StepResult> {
    let (mut keyed, mut counts) = (IndexMap::new(), IndexMap::<_, usize>::new());
    for step in &test.steps {
        let count = counts.entry(&step.step).or_default();
        keyed.insert((step.step.as_str(), *count), step);
        *count += 1;
    }
    keyed
}

/// For two results of one test. A step that only one of them has counts if it fails. One that could not be tested never does.
pub fn between(reference: &TestResult, other: &TestResult) -> Vec<Difference> {
    let (ours, theirs) = (keyed_steps(reference), keyed_steps(other));
    let absent = StepResult::default().not_exercised(None);
    let keys = ours.keys().chain(theirs.keys().filter(|key| !ours.contains_key(*key)));
    let mut found = Vec::new();
    for (index, key) in keys.enumerate() {
        let (before, after) = (ours.get(key).copied(), theirs.get(key).copied());
        let is_on_both = before.is_some() && after.is_some();
        let (before, after) = (before.unwrap_or(&absent), after.unwrap_or(&absent));
        let worst = before.status.max(after.status);
        let differs = (before.outcome, before.status) != (after.outcome, after.status);
        if !differs || worst == TestStatus::Error || !(is_on_both || worst == TestStatus::Fail) {
            continue;
        }
        let Account { cause, detail } = account(before, after);
        let (on_reference, on_other) = (StepOnBuild::of(reference, before), StepOnBuild::of(other, after));
        found.push(Difference {
            test: other.name.clone(),
            file: other.file.clone(),
            step: key.0.to_owned(),
            cause,
            detail,
            fields_lost: on_reference.fields_beyond(&on_other),
            fields_gained: on_other.fields_beyond(&on_reference),
            reference: on_reference,
            other: on_other,
            index,
            place: after.place.clone().or(before.place.clone()),
        });
    }
    found
}

/// Why the other build ended so, or else why the worse of the two did not pass.
fn account(before: &StepResult, after: &StepResult) -> Account {
    if before.outcome != after.outcome
        && let Some(account) = &after.account
    {
        return account.clone();
    }
    let worse = if before.status > after.status { before } else { after };
    Account { cause: worse.cause, detail: worse.detail.clone() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn any_test() -> impl Strategy<Value = TestResult> {
        let outcomes = &[None, Some(StepOutcome::Ran), Some(StepOutcome::Blocked)][..];
        let statuses = &[TestStatus::Pass, TestStatus::NotExercised, TestStatus::Fail][..];
        let step = (select(&["a", "b"][..]), select(outcomes), select(statuses))
            .prop_map(|(title, outcome, status)| StepResult { status, ..StepResult::passed(title, outcome) });
        prop::collection::vec(step, 0..6).prop_map(|steps| TestResult::default().with_steps(steps))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
        #[test]
        fn a_difference_is_mutual_and_no_new_failure_is_missed(one in any_test(), other in any_test()) {
            prop_assert!(between(&one, &one).is_empty());
            prop_assert_eq!(between(&one, &other).len(), between(&other, &one).len());
            if one.status != TestStatus::Fail && other.status == TestStatus::Fail {
                prop_assert!(!between(&one, &other).is_empty());
            }
        }
    }
}
