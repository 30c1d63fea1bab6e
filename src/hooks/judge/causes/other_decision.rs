//! A hook decided otherwise than the test expects.

use super::prelude::*;

pub fn find(call: &HookCall) -> Option<Finding> {
    let printed = call.stdout().trim();
    ((printed.starts_with('{') && printed != "{}") || !call.answer.wants.is_empty()).then(|| of(call))
}

pub fn of(call: &HookCall) -> Finding {
    Finding::proven(Cause::OtherDecision, what_it_did(call)).of(call.hook)
}

pub fn of_unseen_hook(observed: &Observed, step: usize) -> Finding {
    let finding = Finding::proven(Cause::OtherDecision, "No hook that can stop this was seen to do so.");
    finding.because(as_told(&observed.timeline.added(step)))
}
