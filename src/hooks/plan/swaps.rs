//! Sessions in which a hook gets a derived input, while the runtime makes a harmless call and acts on the hook's reply.

use std::collections::BTreeMap;
use std::path::Path;

use super::cues::{OPENING, neutral};
use super::job::{Origin, SwappedInput, TestCase};
use super::marked::{MARK, call_like};
use super::steps::harmless;
use super::substitution::replacements;
use crate::helpers::tap_settings::Swap;
use crate::hooks::evidence::DeclaredHook;
use crate::hooks::test_file::Test;
use crate::hooks::trial::Input;
use crate::spec::replies::Intent;
use crate::spec::step::Approval;
use crate::spec::{Profile, StepKind, StepOutcome, TestStep};

/// All marks have two digits, so that none is the start of another.
const FIRST_NUMBER: usize = 10;
pub const MOST_SWAPS: usize = 40;

/// `session` is the one whose calls were replayed. The hooks that have no part in it are left out, unless they may prepare something.
pub fn session_for(
    session: &TestCase,
    name: String,
    swaps: Vec<SwappedInput>,
    hooks: &[&DeclaredHook],
    profile: &Profile,
) -> TestCase {
    let mut steps: Vec<_> =
        swaps.iter().enumerate().filter_map(|(number, swap)| harmless_step(&swap.input, number)).collect();
    // A message ends its turn, and a prompt starts one.
    steps.sort_by_key(|step| (step.kind == StepKind::Say, step.kind == StepKind::Prompt));
    if steps.is_empty() {
        steps.push(harmless(StepKind::Prompt));
    }
    let has_no_part = |hook: &&&DeclaredHook| {
        !OPENING.contains(&profile.event_kind(&hook.event)) && swaps.iter().all(|swap| !swap.is_for(hook))
    };
    let left_out = hooks.iter().filter(has_no_part).map(|hook| (hook.file.clone(), hook.pointer.clone()));
    let mut case = TestCase {
        test: Test { name, steps, ..Test::default() },
        origin: Origin::Derived,
        subdirectory: None,
        ..session.clone()
    };
    case.silenced.extend(left_out);
    case.driving.swaps = swaps;
    case
}

fn harmless_step(input: &Input, number: usize) -> Option<TestStep> {
    let (like, number) = (input.step()?, FIRST_NUMBER + number);
    let mut step = match like.kind {
        StepKind::Prompt => TestStep::plain(like.kind, &format!("{MARK}_prompt_{number}")),
        StepKind::Say => {
            TestStep::plain(like.kind, &format!("{MARK}_message_{number}")).expecting(StepOutcome::Stopped)
        }
        _ => call_like(&like, number),
    };
    step.keys.approval = input.needs_approval.then_some(Approval::Required);
    Some(step)
}

/// One for each of the case's swaps, in their order. One whose hook is gone fits no call.
pub fn orders(case: &TestCase, declared: &[DeclaredHook], profile: &Profile, workspace: &str, home: &str) -> Vec<Swap> {
    let order = |(number, swap): (usize, &SwappedInput)| {
        let hook = declared.iter().find(|hook| swap.is_for(hook));
        let label = hook.and_then(|hook| hook.label.clone()).unwrap_or_default();
        let mut order =
            Swap { label, marks: Vec::new(), replacements: Vec::new(), preparation: swap.input.preparation.clone() };
        if let (Some(hook), Some(sent), Some(wanted)) = (hook, harmless_step(&swap.input, number), swap.input.step()) {
            let (wanted, output) = (wanted.expanded(workspace, home), swap.input.text.as_deref());
            order.replacements =
                replacements(&sent, &wanted, output, profile.dialect(&hook.event), Path::new(workspace));
            // The read before an edit has the same path.
            order.marks = [sent.subject].into_iter().chain(sent.keys.new).collect();
        }
        order
    };
    case.driving.swaps.iter().enumerate().map(order).collect()
}

pub fn silences(case: &TestCase, declared: &[DeclaredHook], profile: &Profile) -> BTreeMap<String, String> {
    let has_swaps = |hook: &&DeclaredHook| case.driving.swaps.iter().any(|swap| swap.is_for(hook));
    let hooks = declared.iter().filter(has_swaps).filter(|hook| !OPENING.contains(&profile.event_kind(&hook.event)));
    hooks.filter_map(|hook| Some((hook.label.clone()?, neutral(profile, &hook.event)))).collect()
}

pub fn rewriting_keys(profile: &Profile) -> Vec<String> {
    let rewrites =
        profile.users.answers.keys.iter().chain(&profile.habits.keys).filter(|rule| rule.means == Intent::Rewrite);
    rewrites.filter_map(|rule| rule.at.rsplit('/').next()).map(str::to_owned).collect()
}
