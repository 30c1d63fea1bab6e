//! Replies that did not have the effect that they asked for.

use super::advice::{envelope, quote};
use crate::evidence::Ending;
use crate::hooks::cause::Cause;
use crate::hooks::judge::answer::{Channel, Wanted};
use crate::hooks::judge::calls::HookCall;
use crate::hooks::judge::delivery::Delivery;
use crate::hooks::judge::effects::Effect;
use crate::hooks::judge::observed::Observed;
use crate::hooks::judge::rewrites;
use crate::hooks::results::finding::{Certainty, Finding};
use crate::spec::EventKind;
use crate::spec::replies::Intent;
use crate::text::excerpt;

pub fn findings(observed: &Observed, call: &HookCall) -> Vec<Finding> {
    if let Some(finding) = endless_stop(observed, call).or_else(|| broken_rewrite(observed, call)) {
        return vec![finding.of(call.hook)];
    }
    let effects: Vec<_> = call.answer.wants.iter().map(|wanted| (wanted, observed.effect(call, wanted))).collect();
    let took =
        |intent: Intent| effects.iter().any(|(wanted, effect)| wanted.intent == intent && *effect == Effect::Took);
    let mut findings = Vec::new();
    // An exit code comes last among the wants, and is what a runtime looks at first.
    for (wanted, effect) in effects.iter().rev() {
        let is_ours = wanted.obstacle.as_ref().is_some_and(|obstacle| obstacle.our_doing);
        let had_its_way = took(wanted.intent) || (wanted.intent != Intent::Context && took(Intent::Block));
        match effect {
            Effect::Lost if !is_ours && !had_its_way => findings.push(ignored(observed, call, wanted)),
            Effect::Partly if wanted.intent == Intent::Context => findings.push(cut_context(observed, wanted)),
            Effect::Partly => findings.push(outdone_rewrite()),
            _ => {}
        }
    }
    if took(Intent::Block) {
        findings.extend(lost_reason(observed, call));
    }
    findings.extend(unread_reply(observed, call));
    if findings.is_empty() {
        findings.extend(rejected_text(observed, call));
    }
    findings.into_iter().map(|finding| finding.of(call.hook)).collect()
}

fn ignored(observed: &Observed, call: &HookCall, wanted: &Wanted) -> Finding {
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
    if finding.cause == Cause::BlocksNothing && !call.kind.is_a_gate() {
        finding.change = "If it failed, mend that; otherwise exit 0.".to_owned();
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

fn cut_context(observed: &Observed, wanted: &Wanted) -> Finding {
    let timeline = &observed.timeline;
    let length = wanted.text.chars().count();
    let finding = Finding::likely(
        Cause::ContextCut,
        format!("Its context of {length} characters was cut short on the way to the model."),
    );
    let limit = timeline.profile.users.answers.context_limit.as_ref();
    match limit.filter(|limit| timeline.case.target.is_in(&limit.versions) && length > limit.most) {
        Some(limit) => finding
            .because(format!(
                "{} passes on at most {} characters from one hook.",
                timeline.profile.contract.name, limit.most
            ))
            .change("Shorten it, or split it over several hooks."),
        None => finding.change("Shorten it."),
    }
}

fn outdone_rewrite() -> Finding {
    Finding::likely(Cause::ReplyIgnored, "It rewrote the input, but another hook's rewrite ran.")
        .because("Each hook gets the original input, and only one answer counts.")
        .change("Make both changes in one hook.")
}

/// A blocked prompt's reason is for the user, so it is not looked for.
fn lost_reason(observed: &Observed, call: &HookCall) -> Option<Finding> {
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
        finding = finding.because(format!("The model was told: {}", excerpt(told)));
    }
    let wants = envelope(observed.timeline.profile, &call.hook.event, Intent::Block);
    let on_wrong_stream = wanted.channel == Channel::ExitCode && call.stderr().trim().is_empty();
    Some(finding.change(if on_wrong_stream {
        format!("Print the reason on stderr, or reply in JSON. {wants}")
    } else {
        wants
    }))
}

fn unread_reply(observed: &Observed, call: &HookCall) -> Option<Finding> {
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
fn rejected_text(observed: &Observed, call: &HookCall) -> Option<Finding> {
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

fn broken_rewrite(observed: &Observed, call: &HookCall) -> Option<Finding> {
    let id = call.moment.call.as_ref()?;
    let rewrite = call.answer.wants.iter().find(|wanted| wanted.intent == Intent::Rewrite)?;
    if !observed.culprits(id).iter().any(|culprit| culprit.index == call.index) {
        return None;
    }
    let Channel::Key(pointer) = &rewrite.channel else { return None };
    let key = pointer.rsplit('/').next().unwrap_or_default();
    let mut finding =
        Finding::proven(Cause::RewriteBrokeCall, format!("The runtime would not take the call with its `{key}`."));
    let dropped = rewrites::dropped_keys(&observed.timeline, call);
    if !dropped.is_empty() {
        finding = finding
            .because(format!("`{key}` replaces the whole input, and this one lacks `{}`.", dropped.join("`, `")))
            .change("Start from the input in the payload, and change only what you mean to.");
    }
    Some(finding.because(format!("The model was told: {}", excerpt(observed.timeline.told(id)))))
}

/// The limit can be configured, so it is the effect that counts: the hook still objected when the turn was ended.
fn endless_stop(observed: &Observed, call: &HookCall) -> Option<Finding> {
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
    Some(
        finding
            .because(why)
            .because(quote(call))
            .change("Let the agent go once `stop_hook_active` is true in the payload."),
    )
}
