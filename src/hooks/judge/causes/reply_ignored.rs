//! The runtime did not act on a reply.

use super::prelude::*;
use crate::hooks::judge::answer::{Channel, Wanted};

/// Where the contract knows why, its cause takes the place of this one.
pub fn of(observed: &Observed, call: &HookCall, wanted: &Wanted) -> Finding {
    let profile = observed.timeline.profile;
    let what = match (wanted.intent, call.kind) {
        (Intent::Block, _) if wanted.channel == Channel::ExitCode && !call.kind.is_a_gate() => {
            "Its exit code stopped nothing."
        }
        (Intent::Block, EventKind::Prompt) => "It asked to block the prompt, which reached the model.",
        (Intent::Block, kind) if kind.is_a_stop() => "It asked the agent to go on, but the agent stopped.",
        (Intent::Block, kind) if kind.guards_a_call() => "It asked to block the call, which ran.",
        (Intent::Block, _) => "It asked for a block, and nothing came of that.",
        (Intent::Ask, _) => "It asked for approval, but nobody was asked.",
        (Intent::Halt, _) => "It asked to end the turn, which went on.",
        (Intent::Context, _) => "Its context never reached the model.",
        (Intent::Rewrite, _) => "It rewrote the input, but the call ran with the old one.",
    };
    let wants = envelope(profile, &call.hook.event, wanted.intent);
    let mut finding = match &wanted.obstacle {
        _ if call.is_async => Finding::proven(Cause::ReplyIgnored, what)
            .because("It is an async hook, and the runtime does not wait for one.")
            .change("Remove `async` from a hook that decides."),
        None if call.end().is_some_and(|end| end.output_is_open) => {
            let left = call.footprint.and_then(|footprint| footprint.leaves.first());
            let process = left.map_or("A process".to_owned(), |program| format!("`{program}`"));
            Finding::proven(Cause::ReplyIgnored, what)
                .because(format!(
                    "{process}, which it left in the background, still held its output open when it ended."
                ))
                .change(
                    "Redirect that process's output, and close any copy of it, as in `command >/dev/null 2>&1 3>&- &`.",
                )
        }
        Some(obstacle) => Finding::proven(obstacle.cause, what)
            .because(&obstacle.says)
            .change(obstacle.change.clone().unwrap_or(wants)),
        None => Finding::proven(Cause::ReplyIgnored, what).because(unexplained(observed, call, wanted)).change(wants),
    };
    // People exit 2 on other events to show a message, and add `continue: false` for good measure.
    let may_be_meant = (wanted.channel == Channel::ExitCode && !call.kind.is_a_gate()) || wanted.intent == Intent::Halt;
    if may_be_meant {
        finding.certainty = Certainty::Likely;
    }
    finding.because(quote(call))
}

fn unexplained(observed: &Observed, call: &HookCall, wanted: &Wanted) -> String {
    let name = &observed.timeline.profile.contract.name;
    let is_rival = |other: &HookCall| {
        other.index != call.index && other.moment == call.moment && other.kind == call.kind && observed.decided(other)
    };
    match observed.calls.iter().find(|other| is_rival(other) && other.answer.validly_wants(wanted.intent)) {
        Some(rival) => format!("{name} kept only the answer of {} in {}.", rival.hook.title(), rival.hook.file),
        None => format!("{name} did not act on it."),
    }
}

pub fn outdone_rewrite() -> Finding {
    Finding::likely(Cause::ReplyIgnored, "It rewrote the input, but another hook's rewrite ran.")
        .because("Each hook gets the original input, and only one answer counts.")
        .change("Make both changes in one hook.")
}

/// The hook asked for what a test expects, and no other cause says why that did not come.
pub fn in_step(profile: &Profile, call: &HookCall, intent: Intent) -> Finding {
    let finding = Finding::proven(Cause::ReplyIgnored, what_it_did(call))
        .because(format!("{} did not act on that in this way.", profile.contract.name));
    finding.change(envelope(profile, &call.hook.event, intent)).of(call.hook)
}

/// Where no runtime ran, and only its contract speaks against the reply.
pub fn by_the_docs(profile: &Profile, call: &HookCall, wanted: &Wanted) -> Option<Finding> {
    let obstacle = wanted.obstacle.as_ref()?;
    let finding = Finding::likely(obstacle.cause, "Its reply would have no effect.").because(&obstacle.says);
    let change = obstacle.change.clone().unwrap_or_else(|| envelope(profile, &call.hook.event, wanted.intent));
    Some(finding.because(quote(call)).change(change))
}
