//! Names the hook that mattered when a step did not go as expected, or names none.

use super::calls::HookCall;
use super::causes::{self, no_decision, no_hook, other_decision, payload_field_missing, reply_ignored, unknown_event};
use super::observed::Observed;
use crate::hooks::cause::Cause;
use crate::hooks::config::rule_covers;
use crate::hooks::evidence::{DeclaredHook, HookKind};
use crate::hooks::results::finding::Finding;
use crate::spec::replies::Intent;
use crate::spec::{EventKind, StepKind};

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
    use StepKind::{Edit, Interrupt, Mcp, ModelError, Read, Shell, Subagent, Tool, Write};
    let wants_text = matches!(miss, Miss::Text(_));
    match kind {
        StepKind::Prompt if wants_text => &[Prompt, SessionStart],
        StepKind::Prompt => &[Prompt],
        StepKind::Say => &[Stop],
        StepKind::Compact if wants_text => &[SessionStart, EventKind::PreCompact, EventKind::PostCompact],
        StepKind::Compact => &[EventKind::PreCompact],
        StepKind::Subagent if wants_text => &[SubagentStart, PreTool],
        Shell | Write | Edit | Read | Mcp | Subagent | Tool | ModelError | Interrupt => {
            if wants_text {
                &[PreTool, Permission, PostTool, ToolFailure]
            } else {
                &[PreTool, Permission]
            }
        }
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
    suspects.extend(concerned.iter().filter_map(|hook| causes::of_silent_hook(observed, hook)));
    suspects.extend(concerned.iter().filter_map(|hook| account_of_module(observed, hook)));
    if suspects.is_empty() {
        suspects.extend(concerned.iter().filter_map(|hook| causes::of_hook_silent_in(observed, hook, step)));
    }
    match &suspects[..] {
        [] => no_hook::of(observed, &concerned, events),
        [only] => only.clone(),
        several => no_decision::of_several(several),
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
    let fault = causes::of_call(observed, call).into_iter().next();
    Some(fault.unwrap_or_else(|| reply_ignored::in_step(observed.timeline.profile, call, intent_of(miss))))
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

/// What one hook made of the step.
fn account_of(observed: &Observed, call: &HookCall, miss: Miss) -> Finding {
    let mut faults = causes::of_call(observed, call).into_iter().chain(causes::of_source(observed, call));
    let finding = (faults.next())
        .or_else(|| no_decision::of_async(call))
        .or_else(|| other_decision::find(call))
        .or_else(|| no_decision::of_output(observed, call, intent_of(miss)))
        .or_else(|| payload_field_missing::reads_elsewhere(observed, call));
    finding.unwrap_or_else(|| no_decision::of_silence(call)).of(call.hook)
}

/// The log ties only a module's refusals to a step.
fn account_of_module(observed: &Observed, hook: &DeclaredHook) -> Option<Finding> {
    if hook.kind != HookKind::Module || !observed.fired(hook) {
        return None;
    }
    let crash = observed.calls_of(hook).into_iter().find_map(|call| causes::of_failure(observed, call));
    crash.or(Some(Finding::proven(Cause::NoDecision, "It ran in this session, and did not refuse this.").of(hook)))
}

fn concerns(observed: &Observed, hook: &DeclaredHook, step: usize, events: &[EventKind]) -> bool {
    let profile = observed.timeline.profile;
    if hook.kind == HookKind::Rule {
        return rule_covers(&hook.command, &observed.timeline.steps[step].subject);
    }
    let is_known = profile.event_names().any(|name| name == hook.event);
    let event = if is_known { Some(hook.event.as_str()) } else { unknown_event::meant(profile, &hook.event) };
    // Otherwise there is no telling what an unknown event or an unreadable file was meant for.
    event.is_none_or(|event| events.contains(&profile.event_kind(event)))
}

/// For a step in which a hook did something that it should not have. `text` is what the model should not have seen.
pub fn for_interference(observed: &Observed, step: usize, text: Option<&str>) -> Finding {
    let events = events_of(observed.timeline.steps[step].kind, Miss::Stop);
    let can_stop_it = |kind| events.contains(&kind) || matches!(kind, EventKind::SessionStart | EventKind::Other);
    let is_culprit = |call: &&HookCall| match text {
        Some(text) => call.printed(text),
        None => observed.interfered(call) && (can_stop_it(call.kind) || call.insists_on(Intent::Halt)),
    };
    let calls = observed.calls_in(step);
    let broke_the_prompt = |call: &&HookCall| call.kind == EventKind::Prompt && call.broke() && text.is_none();
    let Some(call) = calls.iter().copied().find(is_culprit).or_else(|| calls.iter().copied().find(broke_the_prompt))
    else {
        return other_decision::of_unseen_hook(observed, step);
    };
    let fault = causes::of_call(observed, call).into_iter().find(|finding| finding.cause != Cause::ReasonLost);
    fault.unwrap_or_else(|| other_decision::of(call))
}
