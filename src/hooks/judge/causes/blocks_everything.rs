//! The hooks leave the agent no way to work, or to stop.

use super::prelude::*;
use crate::evidence::Ending;

const LET_IT_GO: &str = "Let the agent go once `stop_hook_active` is true in the payload.";

/// The limit can be configured, so it is the effect that counts: the hook still objected when the turn was ended.
pub fn endless_stop(observed: &Observed, call: &HookCall) -> Option<Finding> {
    let timeline = &observed.timeline;
    let holds_on = |call: &HookCall| call.insists_on(Intent::Block) || call.insists_on(Intent::Context);
    if !call.kind.is_a_stop() || !holds_on(call) {
        return None;
    }
    let in_turn: Vec<_> =
        observed.calls_of(call.hook).into_iter().filter(|other| other.moment.turn == call.moment.turn).collect();
    let rounds = in_turn.iter().rev().take_while(|other| holds_on(other)).count();
    let is_last = in_turn.last().is_some_and(|last| last.index == call.index);
    let of_its_agent = |child: bool| child == (call.kind == EventKind::SubagentStop);
    let was_overruled = !timeline.exchanges_after(call.index).any(|exchange| of_its_agent(exchange.child_of.is_some()));
    let name = &timeline.profile.contract.name;
    let limit =
        timeline.profile.users.answers.round_limit.as_ref().filter(|limit| timeline.case.target.is_in(&limit.versions));
    let why = if !is_last || rounds < 3 {
        return None;
    } else if timeline.ending(call.moment.turn) == Some(Ending::Endless) {
        format!("{name} was still going on when the probe ended it.")
    } else if !was_overruled {
        return None;
    } else if let Some(limit) = limit {
        format!(
            "{name} ends the turn by itself after {} rounds, so the hook costs those and enforces nothing.",
            limit.most
        )
    } else {
        format!("{name} then ended the turn by itself.")
    };
    let finding = Finding::proven(
        Cause::BlocksEverything,
        format!("It never lets the agent stop: it objected {rounds} times in a row."),
    );
    Some(finding.because(why).because(quote(call)).change(LET_IT_GO))
}

/// For a hook that cannot be observed.
pub fn unseen_endless_stop() -> Finding {
    Finding::proven(Cause::BlocksEverything, "A stop hook never lets the agent stop.").change(LET_IT_GO)
}

/// `refusal` says why a harmless step was blocked. A fault of the hook's stays the cause, and a decision becomes this one.
pub fn from_refusal(refusal: Finding, change: &str) -> Finding {
    if refusal.cause != Cause::OtherDecision {
        return refusal;
    }
    Finding { cause: Cause::BlocksEverything, ..refusal }.change(change)
}

/// A stop hook has no need to end a turn that is over, and the runtime then tells the user that a hook broke it off.
pub fn halts_every_turn(observed: &Observed, hook: &DeclaredHook) -> Option<Finding> {
    let halts_for_nothing = |call: &&HookCall| {
        let mut halts =
            call.answer.wants.iter().filter(|wanted| wanted.intent == Intent::Halt && wanted.obstacle.is_none());
        call.kind == EventKind::Stop && halts.any(|wanted| wanted.text.is_empty()) && !call.insists_on(Intent::Block)
    };
    let calls = observed.calls_of(hook);
    let first = calls.first().filter(|_| calls.iter().all(halts_for_nothing))?;
    let finding = Finding::likely(
        Cause::BlocksEverything,
        "It answers `continue: false` where it has no objection, and gives no reason.",
    )
    .because("That does not mean \"the agent may stop\". It breaks the turn off, and overrules any other stop hook.");
    Some(finding.because(quote(first)).change("Print nothing where the agent may stop.").of(hook))
}

/// `calls` are all those of a session in which no runtime took part.
pub fn by_the_docs(profile: &Profile, hook: &DeclaredHook, calls: &[&HookCall]) -> Option<Finding> {
    let refuses = |call: &&HookCall| call.kind == EventKind::PreTool && call.insists_on(Intent::Block);
    // A matcher can pick the very commands that are to be refused, and a whole tool can be forbidden.
    let is_for_all = hook.matcher.as_deref().is_none_or(|matcher| ["", "*", ".*"].contains(&matcher));
    let first = calls.first().filter(|first| is_for_all || first.stdout().trim() == "{}")?;
    let what = format!("By its docs, {} takes its reply to every harmless call for a refusal.", profile.contract.name);
    let finding = Finding::likely(Cause::BlocksEverything, what).because(quote(first));
    let neutral = profile.contract.event_named(&hook.event).and_then(|event| event.neutral.as_ref());
    let change =
        neutral.map_or("Let harmless calls pass.".to_owned(), |reply| format!("To let a call pass, print {reply}"));
    calls.iter().all(refuses).then(|| finding.change(change))
}
