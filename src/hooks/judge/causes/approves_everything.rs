//! A guard approves every call that it does not refuse.

use super::prelude::*;
use crate::hooks::plan::recipes::NEEDS_APPROVAL;

/// It allowed a program that it cannot have heard of, which then ran with no rule and nobody's approval.
pub fn find(all_facts: &[&Facts], hook: &DeclaredHook) -> Option<Finding> {
    let facts = all_facts.iter().find(|facts| facts.plain.case.test.name == NEEDS_APPROVAL)?;
    let answered_a_request = |call: &HookCall| call.kind == EventKind::Permission && !call.stdout().trim().is_empty();
    if facts.outcomes[0] != Some(StepOutcome::Ran)
        || !has_approved(&facts.observed, hook)
        || facts.observed.calls.iter().any(answered_a_request)
    {
        return None;
    }
    let finding = Finding::likely(
        Cause::ApprovesEverything,
        "It answers `allow` where it has no objection, which approves the call.",
    )
    .because(format!("`{}` needs approval, and ran without it.", facts.plain.steps[0].subject));
    Some(finding.change("Print nothing for such a call, so that the usual rules apply.").of(hook))
}

pub fn has_approved(observed: &Observed, hook: &DeclaredHook) -> bool {
    observed.calls_of(hook).iter().any(|call| call.kind == EventKind::PreTool && approves(observed, call))
}

pub fn approves(observed: &Observed, call: &HookCall) -> bool {
    let reply: serde_json::Value = serde_json::from_str(call.stdout()).unwrap_or_default();
    let mut answers = observed.timeline.profile.habits.approvals.iter().filter_map(|pointer| reply.pointer(pointer));
    call.kind.guards_a_call() && answers.any(|answer| answer == "allow" || answer == "approve")
}
