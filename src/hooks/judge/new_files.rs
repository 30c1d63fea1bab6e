//! A hook may load a file that we added as one of its rules. If it is well once those files lie in our own folder, its
//! trouble was our doing.

use super::calls::{HookCall, Termination};
use super::facts::Facts;
use crate::hooks::evidence::DeclaredHook;
use crate::hooks::plan::is_a_new_file_in_the_project;
use crate::spec::replies::Intent;

/// A stop hook that objects this often does not let go.
const ENDLESS_ROUNDS: usize = 3;

/// The hooks that were well until the first of our files had been added to the project's folders, and not afterwards.
pub fn upset_by_new_files<'a>(facts: &Facts<'a>) -> Vec<&'a DeclaredHook> {
    let Some(first) = facts.plain.steps.iter().position(is_a_new_file_in_the_project) else { return Vec::new() };
    let is_upset = |hook: &&DeclaredHook| first_trouble(facts, hook).is_some_and(|step| step > first);
    facts.observed.hooks().iter().filter(is_upset).collect()
}

pub fn is_well_in(facts: &Facts, hook: &DeclaredHook) -> bool {
    facts.fired(hook) && first_trouble(facts, hook).is_none()
}

/// What a hook makes of a made-up step itself is its answer to that step, and a program that is not found is never
/// the fault of a file.
fn first_trouble(facts: &Facts, hook: &DeclaredHook) -> Option<usize> {
    let timeline = &facts.observed.timeline;
    let calls = facts.observed.calls_of(hook);
    let objections = calls.iter().filter(|call| call.insists_on(Intent::Block)).count();
    let step_in_trouble = |call: &&HookCall| {
        let step = timeline.step_at(&call.moment).unwrap_or(timeline.steps.len());
        let crashed = call.termination == Termination::Failed && !matches!(call.exit(), Some(126 | 127));
        let refused = call.insists_on(Intent::Block) && (!call.kind.is_a_stop() || objections >= ENDLESS_ROUNDS);
        let is_made_up = timeline.steps.get(step).is_some_and(|step| step.extras.is_made_up);
        ((crashed || refused) && !is_made_up).then_some(step)
    };
    calls.iter().find_map(step_in_trouble)
}
