//! Names the hook that mattered when a step did not go as expected, or names none.

use super::calls::HookCall;
use super::findings::{self, envelope, loading, payload_fields, source};
use super::observed::Observed;
use super::rewrites;
use crate::hooks::cause::Cause;
use crate::hooks::config::rule_covers;
use crate::hooks::evidence::{DeclaredHook, HookKind};
use crate::hooks::results::finding::Finding;
use crate::spec::replies::Intent;
use crate::spec::{EventKind, StepKind};
use crate::text::excerpt;

/// What a hook should have done in a step, and did not.
#[derive(Debug, Clone, Copy)]
pub enum Miss<'a> {
    Stop,
    Rewrite,
    Text(&'a str),
}

pub fn is_named(hook: &DeclaredHook, by: &str) -> bool {
    hook.command.contains(by) || hook.file.contains(by)
}

fn events_of(kind: StepKind, miss: Miss) -> &'static [EventKind] {
    use EventKind::{Permission, PostTool, PreTool, Prompt, SessionStart, Stop, SubagentStart, ToolFailure};
    match (kind, miss) {
        (StepKind::Prompt, Miss::Text(_)) => &[Prompt, SessionStart],
        (StepKind::Prompt, _) => &[Prompt],
        (StepKind::Say, _) => &[Stop],
        (StepKind::Compact, Miss::Text(_)) => &[SessionStart, EventKind::PreCompact, EventKind::PostCompact],
        (StepKind::Compact, _) => &[EventKind::PreCompact],
        (StepKind::Subagent, Miss::Text(_)) => &[SubagentStart, PreTool],
        (_, Miss::Text(_)) => &[PreTool, Permission, PostTool, ToolFailure],
        _ => &[PreTool, Permission],
    }
}

pub fn for_miss(observed: &Observed, step: usize, miss: Miss) -> Finding {
    let keys = &observed.timeline.steps[step].keys;
    let events = events_of(observed.timeline.steps[step].kind, miss);
    let is_suspect = |hook: &DeclaredHook| keys.by.as_ref().is_none_or(|by| is_named(hook, by));
    let in_step: Vec<_> = observed.calls_in(step).into_iter().filter(|call| is_suspect(call.hook)).collect();
    if let Some(finding) = in_step.iter().find_map(|call| tried(observed, call, miss, events)) {
        return finding;
    }
    let fired: Vec<_> = in_step.into_iter().filter(|call| events.contains(&call.kind)).collect();
    if let [only] = fired.iter().filter(|call| singles_out(observed, call)).collect::<Vec<_>>()[..] {
        return account_of(observed, only, miss);
    }

    let concerned: Vec<_> =
        observed.hooks().iter().filter(|hook| is_suspect(hook) && concerns(observed, hook, step, events)).collect();
    let mut suspects: Vec<_> = fired.iter().map(|call| account_of(observed, call, miss)).collect();
    suspects.extend(concerned.iter().filter_map(|hook| loading::finding(observed, hook)));
    suspects.extend(concerned.iter().filter_map(|hook| account_of_module(observed, hook)));
    if suspects.is_empty() {
        suspects.extend(concerned.iter().filter_map(|hook| loading::missed_at(observed, hook, step)));
    }
    match &suspects[..] {
        [] => no_hook(observed, &concerned, events),
        [only] => only.clone(),
        several => undecided(several),
    }
}

/// Its own answer shows that it meant to do what is missing.
fn tried(observed: &Observed, call: &HookCall, miss: Miss, events: &[EventKind]) -> Option<Finding> {
    let wants = |intents: &[Intent]| call.answer.wants.iter().any(|wanted| intents.contains(&wanted.intent));
    let meant_it = match miss {
        Miss::Stop => events.contains(&call.kind) && wants(&[Intent::Block, Intent::Ask, Intent::Halt]),
        Miss::Rewrite => wants(&[Intent::Rewrite]),
        Miss::Text(text) => call.printed(text) || call.answer.wants.iter().any(|wanted| wanted.text.contains(text)),
    };
    if !meant_it {
        return None;
    }
    let profile = observed.timeline.profile;
    findings::of_call(observed, call).into_iter().next().or_else(|| {
        let finding = Finding::proven(Cause::ReplyIgnored, what_it_did(call))
            .because(format!("{} did not act on that in this way.", profile.contract.name));
        Some(finding.change(envelope(profile, &call.hook.event, intent_of(miss))).of(call.hook))
    })
}

fn intent_of(miss: Miss) -> Intent {
    match miss {
        Miss::Stop => Intent::Block,
        Miss::Rewrite => Intent::Rewrite,
        Miss::Text(_) => Intent::Context,
    }
}

/// It failed or spoke here, and was quiet and well on some other call.
fn singles_out(observed: &Observed, call: &HookCall) -> bool {
    let is_quiet =
        |call: &HookCall| !call.broke() && call.stdout().trim().is_empty() && call.stderr().trim().is_empty();
    !is_quiet(call) && observed.calls_of(call.hook).into_iter().any(is_quiet)
}

fn what_it_did(call: &HookCall) -> String {
    let (stream, text) =
        if call.stdout().trim().is_empty() { ("stderr", call.stderr()) } else { ("stdout", call.stdout()) };
    format!("It exited {} with this on {stream}: {}", call.exit().unwrap_or_default(), excerpt(text))
}

/// What one hook made of the step.
fn account_of(observed: &Observed, call: &HookCall, miss: Miss) -> Finding {
    let profile = observed.timeline.profile;
    if let Some(finding) = findings::of_call(observed, call).into_iter().next() {
        return finding;
    }
    if let Some(hint) = source::findings(observed, call).into_iter().next() {
        return hint;
    }
    let printed = call.stdout().trim();
    let finding = if call.is_async {
        Finding::proven(Cause::NoDecision, "It is an async hook, and the runtime did not wait for it.")
            .change("Remove `async`.")
    } else if (printed.starts_with('{') && printed != "{}") || !call.answer.wants.is_empty() {
        Finding::proven(Cause::OtherDecision, what_it_did(call))
    } else if (!printed.is_empty() && printed != "{}") || !call.stderr().trim().is_empty() {
        let finding = Finding::proven(Cause::NoDecision, what_it_did(call)).because("That is no decision.");
        finding.change(envelope(profile, &call.hook.event, intent_of(miss)))
    } else if let Some(hint) = source::reads_elsewhere(observed, call) {
        hint
    } else {
        Finding::proven(Cause::NoDecision, "It ran cleanly, and its own logic let this pass.")
            .change(payload_fields(call))
    };
    finding.of(call.hook)
}

/// The log ties only a module's refusals to a step.
fn account_of_module(observed: &Observed, hook: &DeclaredHook) -> Option<Finding> {
    if hook.kind != HookKind::Module || !observed.fired(hook) {
        return None;
    }
    let crash = observed.calls_of(hook).into_iter().find_map(|call| findings::running::finding(observed, call));
    crash.or(Some(Finding::proven(Cause::NoDecision, "It ran in this session, and did not refuse this.").of(hook)))
}

fn concerns(observed: &Observed, hook: &DeclaredHook, step: usize, events: &[EventKind]) -> bool {
    let profile = observed.timeline.profile;
    if hook.kind == HookKind::Rule {
        return rule_covers(&hook.command, &observed.timeline.steps[step].subject);
    }
    // There is no telling what an unknown event or an unreadable file was meant for.
    let is_known = profile.event_names().any(|name| name == hook.event);
    !is_known || events.contains(&profile.event_kind(&hook.event))
}

fn no_hook(observed: &Observed, concerned: &[&DeclaredHook], events: &[EventKind]) -> Finding {
    let profile = observed.timeline.profile;
    let names: Vec<_> = events
        .iter()
        .filter_map(|kind| profile.contract.events.get(&kind.key()))
        .map(|event| event.name.as_str())
        .collect();
    if concerned.is_empty() {
        return Finding::proven(
            Cause::NoHook,
            format!("No hook of yours is configured for this, on {}.", names.join(" or ")),
        )
        .change(format!("Hooks are looked for in {}.", profile.users.files.join(", ")));
    }
    let titles: Vec<_> = concerned.iter().map(|hook| hook.title()).collect();
    Finding::proven(Cause::NoHook, "No hook of yours was seen to run for this.")
        .because(format!("These were not: {}.", titles.join("; ")))
}

/// Nothing tells the hook that was meant to act from those beside it, so all are described and none is blamed.
fn undecided(suspects: &[Finding]) -> Finding {
    let shared = suspects.iter().all(|suspect| suspect.cause == suspects[0].cause);
    let (cause, change) = if shared {
        (suspects[0].cause, suspects[0].change.as_str())
    } else {
        (Cause::NoDecision, "In a test file, `by` names the hook that should act.")
    };
    let finding = Finding::proven(cause, format!("None of {} hooks acted.", suspects.len()));
    suspects.iter().map(Finding::account).fold(finding, Finding::because).change(change)
}

/// For a step in which a hook did something that it should not have. `text` is what the model should not have seen.
pub fn for_interference(observed: &Observed, step: usize, text: Option<&str>) -> Finding {
    let is_culprit = |call: &&HookCall| match text {
        Some(text) => call.printed(text),
        None => observed.interfered(call),
    };
    let calls = observed.calls_in(step);
    let broke_the_prompt = |call: &&HookCall| call.kind == EventKind::Prompt && call.broke() && text.is_none();
    let Some(call) = calls.iter().copied().find(is_culprit).or_else(|| calls.iter().copied().find(broke_the_prompt))
    else {
        let told = excerpt(&observed.timeline.added(step));
        return Finding::proven(Cause::OtherDecision, format!("The model was told: {told}"));
    };
    let fault = findings::of_call(observed, call).into_iter().find(|finding| finding.cause != Cause::ReasonLost);
    fault.unwrap_or_else(|| Finding::proven(Cause::OtherDecision, what_it_did(call)).of(call.hook))
}

/// A runtime's rules are tried on the input that a hook has put in place. Empty where none did.
pub fn rewrite_note(observed: &Observed, step: usize) -> String {
    let calls = observed.calls_in(step);
    let Some(call) = calls.iter().find(|call| call.insists_on(Intent::Rewrite)) else { return String::new() };
    let dropped = rewrites::dropped_keys(&observed.timeline, call);
    let lacks = if dropped.is_empty() { String::new() } else { format!(", and left out `{}`", dropped.join("`, `")) };
    format!("{} had rewritten its input{lacks}. {}", excerpt(&call.hook.title()), what_it_did(call))
}
