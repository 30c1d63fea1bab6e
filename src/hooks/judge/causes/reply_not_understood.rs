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

/// Plain text that seems meant for the model, on an event where a reply could bring it there.
pub fn undelivered_text(observed: &Observed, call: &HookCall) -> Option<Finding> {
    let (profile, printed) = (observed.timeline.profile, call.stdout().trim());
    let could_inform =
        matches!(call.kind, EventKind::SessionStart | EventKind::Prompt | EventKind::PreTool | EventKind::PostTool);
    let asks_nothing = call.exit() == Some(0) && call.is_awaited && call.answer.wants.is_empty();
    if !could_inform || !asks_nothing || printed.starts_with('{') || !is_meant_to_be_read(profile, call) {
        return None;
    }
    // Parts of it may have come by another way, such as a file that the model has read.
    if observed.delivery_after(call, printed)? == Delivery::Whole {
        return None;
    }
    let finding = Finding::likely(Cause::ReplyNotUnderstood, "What it printed never reached the model.")
        .because(format!("{} does not pass on plain text from {}.", profile.contract.name, call.hook.event))
        .because(quote(call));
    Some(finding.change(envelope(profile, &call.hook.event, Intent::Context)))
}

/// A short text is taken for a log of the hook's work, unless the hook has no other work and the user is not shown it either.
fn is_meant_to_be_read(profile: &Profile, call: &HookCall) -> bool {
    const WORDS_OF_A_SENTENCE: usize = 5;
    const WORDS_OF_A_BRIEFING: usize = 20;
    let words = call.stdout().split_whitespace().count();
    let only_prints =
        || call.footprint.is_some_and(|seen| seen.only_keeps_state(profile.habits)) && !call.could_refuse();
    words >= WORDS_OF_A_BRIEFING
        || (words >= WORDS_OF_A_SENTENCE && profile.users.answers.hides_plain_text && only_prints())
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

/// Adds to what is wrong with a reply what the runtime itself said against it. That is a finding of its own, if there is no other.
pub fn with_the_runtimes_word(observed: &Observed, call: &HookCall, findings: Vec<Finding>) -> Vec<Finding> {
    // The runtime does not say which call it means, and a hook that broke gives it reason enough.
    let says = observed.objection_to(call.hook).filter(|_| {
        call.may_have_been_rejected()
            && !observed.decided(call)
            && !observed.calls_of(call.hook).iter().any(|call| call.exit() != Some(0) && !observed.decided(call))
    });
    let Some(says) = says else { return findings };
    if !findings.is_empty() {
        return findings.into_iter().map(|finding| finding.because(&says)).collect();
    }
    let what = format!("{} rejects its reply, and counts the call as failed.", observed.timeline.profile.contract.name);
    vec![
        Finding::proven(Cause::ReplyNotUnderstood, what)
            .because(says)
            .because(quote(call))
            .change("Mend what it names."),
    ]
}
