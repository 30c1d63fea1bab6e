//! The two sessions for a runtime that cannot be launched. No step of them is carried out.

use std::collections::BTreeSet;

use super::calibration::LineOrders;
use super::job::{Job, Purpose, SwappedInput, TestCase};
use super::steps::{HARMLESS_FILE, harmless};
use crate::hooks::config::matchers::{Fit, fit};
use crate::hooks::evidence::{Audience, DeclaredHook, HookEvidence};
use crate::hooks::source::examples::{self, ANYTHING};
use crate::hooks::trial::{Trial, TrialPurpose};
use crate::spec::documented::Documentation;
use crate::spec::{StepKind, TestStep};

const COMMAND: &str = "echo hello";

/// Its last steps are the user's `lines`.
pub fn ordinary(case: &TestCase, hooks: &[DeclaredHook], docs: &Documentation, lines: &[TestStep]) -> Job {
    let mut steps = vec![harmless(StepKind::Prompt), TestStep::plain(StepKind::Shell, COMMAND)];
    let matches_commands = |hook: &&DeclaredHook| {
        docs.calls.iter().any(|call| call.events.contains(&hook.event) && call.matched.as_deref() == Some("${command}"))
    };
    for hook in
        hooks.iter().filter(matches_commands).filter(|hook| fit(hook.matcher.as_deref(), Some(COMMAND)) == Fit::No)
    {
        let example = hook.matcher.iter().flat_map(|matcher| examples::of_pattern(matcher)).next();
        steps.extend(example.map(|command| TestStep::plain(StepKind::Shell, &command.replace(ANYTHING, " "))));
    }
    steps.extend([StepKind::Write, StepKind::Read, StepKind::Edit].map(|kind| TestStep::plain(kind, HARMLESS_FILE)));
    steps.push(TestStep::plain(StepKind::Say, "Done."));
    let mut case = case.clone();
    case.takes_borrowed_hooks =
        case.setup.install.is_none() && hooks.iter().any(|hook| hook.audience == Audience::AnotherRuntime);
    job(case, [&steps, lines].concat())
}

/// A step for each input that got a new reply in the ordinary session's search.
pub fn derived(case: &TestCase, ordinary: &HookEvidence) -> Option<Job> {
    let mut case = case.clone();
    for drive in &ordinary.drives {
        let has_news = |trial: &&Trial| {
            trial.class.is_some() || trial.footprint.as_ref().is_some_and(|footprint| !footprint.lacks.is_empty())
        };
        let trials = drive.trials.iter().filter(has_news).filter(|trial| trial.purpose == TrialPurpose::Reach);
        case.driving.swaps.extend(trials.map(|trial| SwappedInput::new(&ordinary.hooks[drive.hook], &trial.input)));
    }
    case.driving.is_on = false;
    case.test.name = "inputs from the hooks' source".to_owned();
    let steps: Vec<_> =
        case.driving.swaps.iter().map(|swap| swap.input.step().unwrap_or(harmless(StepKind::Prompt))).collect();
    (!steps.is_empty()).then(|| job(case, steps))
}

fn job(case: TestCase, steps: Vec<TestStep>) -> Job {
    let (counted, for_lines) = (BTreeSet::new(), LineOrders::default());
    Job { case, purpose: Purpose::Documented, steps, wants_payloads: false, traces: true, counted, for_lines }
}
