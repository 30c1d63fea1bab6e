//! The hook blocked, and the model never got its reason.

use super::prelude::*;
use crate::hooks::judge::answer::{Channel, Wanted};
use crate::hooks::judge::delivery::Delivery;

/// A blocked prompt's reason is for the user, so it is not looked for.
pub fn find(observed: &Observed, call: &HookCall) -> Option<Finding> {
    if !call.kind.guards_a_call() && !call.kind.is_a_stop() {
        return None;
    }
    let blocks = |other: &&HookCall| other.moment == call.moment && other.kind == call.kind;
    let deliveries: Vec<_> = (observed.calls.iter().filter(blocks))
        .flat_map(|other| other.answer.wants.iter().filter(|wanted| wanted.intent == Intent::Block))
        .filter_map(|wanted| observed.delivery_after(call, &wanted.text))
        .collect();
    // Of several hooks that block, a runtime may pass on one reason only.
    if deliveries.iter().any(|delivery| *delivery != Delivery::Nothing) {
        return None;
    }
    let mut own = call.answer.wants.iter().filter(|wanted| wanted.intent == Intent::Block);
    let wanted = own.find(|wanted| observed.delivery_after(call, &wanted.text).is_some())?;
    let told = observed.timeline.told(call.moment.call.as_deref().unwrap_or_default());
    let mut finding =
        Finding::likely(Cause::ReasonLost, "It blocked, but the model never got its reason.").because(quote(call));
    if !told.is_empty() {
        finding = finding.because(as_told(told));
    }
    let wants = envelope(observed.timeline.profile, &call.hook.event, Intent::Block);
    let on_wrong_stream = wanted.channel == Channel::ExitCode && call.stderr().trim().is_empty();
    Some(finding.change(if on_wrong_stream {
        format!("Print the reason on stderr, or reply in JSON. {wants}")
    } else {
        wants
    }))
}

/// After a call, an objection is nothing but its reason.
pub fn on_stdout(observed: &Observed, call: &HookCall, wanted: &Wanted) -> Option<Finding> {
    let is_misplaced =
        wanted.channel == Channel::ExitCode && wanted.obstacle.is_none() && call.stderr().trim().is_empty();
    let finding =
        Finding::likely(Cause::ReasonLost, "It objected, but the model never got its findings, which are on stdout.");
    let change = format!(
        "Print them on stderr, or reply in JSON. {}",
        envelope(observed.timeline.profile, &call.hook.event, Intent::Block)
    );
    (is_misplaced && call.kind.follows_a_call() && !call.is_async).then(|| finding.because(quote(call)).change(change))
}
