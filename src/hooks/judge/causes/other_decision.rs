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
    Finding::proven(Cause::OtherDecision, format!("The model was told: {}", excerpt(&observed.timeline.added(step))))
}
