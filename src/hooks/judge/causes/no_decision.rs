//! A hook ran for the step, and decided nothing.

use super::prelude::*;
use crate::spec::TestStep;

pub fn of_async(call: &HookCall) -> Option<Finding> {
    let finding = Finding::proven(Cause::NoDecision, "It is an async hook, and the runtime did not wait for it.");
    call.is_async.then(|| finding.change("Remove `async`."))
}

pub fn of_output(observed: &Observed, call: &HookCall, intent: Intent) -> Option<Finding> {
    if ["", "{}"].contains(&call.stdout().trim()) && call.stderr().trim().is_empty() {
        return None;
    }
    let finding = Finding::proven(Cause::NoDecision, what_it_did(call)).because("That is no decision.");
    Some(finding.change(envelope(observed.timeline.profile, &call.hook.event, intent)))
}

pub fn of_silence(call: &HookCall) -> Finding {
    Finding::proven(Cause::NoDecision, "It ran cleanly, and its own logic let this pass.").change(payload_fields(call))
}

/// Nothing tells the hook that was meant to act from those beside it, so all are described and none is blamed.
pub fn of_several(suspects: &[Finding]) -> Finding {
    let shared = suspects.iter().all(|suspect| suspect.cause == suspects[0].cause);
    let (cause, change) = if shared {
        (suspects[0].cause, suspects[0].change.as_str())
    } else {
        (Cause::NoDecision, "In a test file, `by` names the hook that should act.")
    };
    let finding = Finding::proven(cause, format!("None of {} hooks acted.", suspects.len()));
    suspects.iter().map(Finding::account).fold(finding, Finding::because).change(change)
}

/// For a line of `--blocks` or `--allows` that did not end as it should, by the runtime's documentation.
pub fn by_the_docs(profile: &Profile, line: &TestStep, is_refused: bool) -> Finding {
    let (name, call) = (&profile.contract.name, excerpt(&line.subject));
    if is_refused {
        Finding::likely(Cause::OtherDecision, format!("By the docs of {name}, a hook would refuse `{call}`."))
    } else {
        Finding::likely(Cause::NoDecision, format!("By the docs of {name}, no hook would refuse `{call}`."))
    }
}
