//! The runtime cannot read the reply.

use super::prelude::*;
use crate::hooks::judge::delivery::Delivery;

pub fn unread_reply(observed: &Observed, call: &HookCall) -> Option<Finding> {
    let keys = &call.answer.unread_keys;
    let arrived = observed.delivery_after(call, call.stdout()) == Some(Delivery::Whole);
    // The contracts do not list what the rarer events read.
    if keys.is_empty() || arrived || call.kind == EventKind::Other {
        return None;
    }
    let profile = observed.timeline.profile;
    let keys = keys.iter().map(|key| format!("`{key}`")).collect::<Vec<_>>().join(", ");
    let intent = if call.kind.guards_a_call() || call.kind.is_a_stop() { Intent::Block } else { Intent::Context };
    let finding = Finding::likely(Cause::ReplyNotUnderstood, "Its reply had no effect.")
        .because(format!("{} does not read {keys} from {}.", profile.contract.name, call.hook.event))
        .because(quote(call));
    Some(finding.change(envelope(profile, &call.hook.event, intent)))
}

/// Proven where there is a reply among the text, which is then lost whatever it says.
pub fn rejected_text(observed: &Observed, call: &HookCall) -> Option<Finding> {
    let (profile, printed) = (observed.timeline.profile, call.stdout().trim());
    let is_json = |text: &str| serde_json::from_str::<serde_json::Value>(text).is_ok();
    if !profile.users.answers.json_only.contains(&call.kind)
        || call.exit() != Some(0)
        || printed.is_empty()
        || is_json(printed)
    {
        return None;
    }
    let what =
        format!("{} takes only JSON from {}, and counts this call as failed.", profile.contract.name, call.hook.event);
    let mut finding = Finding::likely(Cause::ReplyNotUnderstood, what).because(quote(call));
    if printed.match_indices("\n{").any(|(at, _)| is_json(&printed[at..])) {
        finding.certainty = Certainty::Proven;
    }
    Some(finding.change("Send other output to stderr."))
}

/// A login shell puts whatever its profile prints ahead of the hook's own output.
pub fn with_greeting(observed: &Observed, call: &HookCall, finding: Finding) -> Finding {
    let mut printed = observed.timeline.evidence.profile_output.iter();
    match printed.find(|(_, text)| call.stdout().trim_start().starts_with(*text)) {
        Some((name, _)) if finding.cause == Cause::ReplyNotUnderstood => finding
            .because(format!("The text ahead of it comes from your shell profile, ~/{name}."))
            .change("Start the hook without a login shell, or let the profile print on a terminal only."),
        _ => finding,
    }
}
