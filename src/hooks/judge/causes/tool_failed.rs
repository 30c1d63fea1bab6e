//! No hook stopped the step, and the tool itself failed.

use super::prelude::*;

const GIVE_A_WORKING_CALL: &str = "Give the step a call that would work.";

/// The step was to be stopped, and no hook saw it.
pub fn unseen(facts: &Facts, step: usize, what: &str) -> Option<Finding> {
    let finding = Finding::proven(Cause::ToolFailed, what).because("No hook stopped it; the tool itself failed.");
    (facts.tool_failed(step) && facts.observed.calls_in(step).is_empty())
        .then(|| finding.because(facts.told_of(step)).change(GIVE_A_WORKING_CALL))
}

/// It counts as `ran`, since nothing stopped it, but the file is as it was.
pub fn of_change(facts: &Facts, index: usize) -> Option<Finding> {
    let step = &facts.plain.steps[index];
    let what = format!("No hook stopped `{}`, but the tool itself failed.", step.title());
    (matches!(step.kind, StepKind::Write | StepKind::Edit) && facts.tool_failed(index))
        .then(|| Finding::likely(Cause::ToolFailed, what).because(facts.told_of(index)).change(GIVE_A_WORKING_CALL))
}
