//! One file for each cause, under the name that users see, and the order in which the causes are looked for.

pub mod approves_everything;
pub mod argument_missing;
pub mod blocks_everything;
pub mod blocks_nothing;
pub mod check_failed;
pub mod config_not_loaded;
pub mod context_cut;
pub mod crashed;
pub mod file_skipped;
pub mod guard_gap;
pub mod known_failure_passed;
pub mod matcher_missed;
pub mod misplaced;
pub mod never_fired;
pub mod no_decision;
pub mod no_hook;
pub mod not_checked;
pub mod not_executable;
pub mod not_portable;
pub mod not_reached;
pub mod not_trusted;
pub mod other_decision;
pub mod other_hook_decided;
pub mod outdated_setting;
pub mod payload_field_missing;
mod prelude;
pub mod program_missing;
pub mod proves_nothing;
pub mod reason_lost;
pub mod registered_twice;
pub mod reply_ignored;
pub mod reply_not_understood;
pub mod rewrite_broke_call;
pub mod root_only;
pub mod rule_shadowed;
pub mod runs_differ;
pub mod runtime_refused;
pub mod shell_error;
pub mod slow_hook;
pub mod stdin_unreadable;
pub mod timed_out;
pub mod timeout_unit;
pub mod tool_failed;
pub mod unknown_event;
pub mod unknown_tool;
pub mod unquoted_path;
pub mod variable_not_set;
pub mod wrong_exit;

use prelude::*;

use super::answer::Wanted;
use super::calls::Termination;
use super::complaints::{self, Concern};
use super::effects::Effect;
use super::{occasions, timing};
use crate::hooks::config::matchers::Fit;
use crate::hooks::evidence::Flaw;
use crate::hooks::trial::{Supply, Wait};
use crate::spec::Target;

type OfCall = fn(&Observed, &HookCall) -> Option<Finding>;
type OfHook = fn(&Observed, &DeclaredHook) -> Option<Finding>;

/// Why a call failed. The first that fits counts, and else it is a plain crash.
const OF_A_FAILURE: &[OfCall] =
    &[program_missing::find, not_executable::find, payload_field_missing::of_crash, shell_error::fatal];
/// A reply that undoes all else that it asks for. The first that fits counts.
const OF_A_WHOLE_REPLY: &[OfCall] =
    &[crashed::objects_by_accident, blocks_everything::endless_stop, rewrite_broke_call::find];
/// What went wrong inside a call, whatever it answered.
const OF_THE_INSIDE: &[OfCall] =
    &[payload_field_missing::in_another_argument, crashed::hidden, shell_error::find, shell_error::in_env_file];
/// Guesses from a hook's source. They warn, or help to explain a failure.
const OF_THE_SOURCE: &[OfCall] =
    &[variable_not_set::find, stdin_unreadable::find, stdin_unreadable::behind_a_here_document];
/// What shows only in all of a hook's calls in one session, for `check`.
const OF_ALL_CALLS: &[OfHook] = &[
    blocks_everything::halts_every_turn,
    slow_hook::find,
    registered_twice::find,
    not_portable::find,
    matcher_missed::other_shell,
];

/// A crash explains whatever its reply then lacks. What is wrong with the reply comes first.
pub fn of_call(observed: &Observed, call: &HookCall) -> Vec<Finding> {
    let mut findings = match of_failure(observed, call) {
        Some(failure) => vec![failure],
        None => reply_not_understood::with_the_runtimes_word(observed, call, of_reply(observed, call)),
    };
    findings.extend(program_missing::hidden(observed, call));
    findings.extend(OF_THE_INSIDE.iter().filter_map(|find| find(observed, call)));
    findings
        .into_iter()
        .map(|finding| reply_not_understood::with_greeting(observed, call, finding).of(call.hook))
        .collect()
}

/// An experiment has shown that the hook acts only on what the runtime never sends.
pub fn of_wait(profile: &Profile, wait: &Wait) -> Finding {
    let runtime = &profile.contract.name;
    let of_supply = |supply: &Supply| match supply {
        Supply::Field { name, sent_as, .. } => payload_field_missing::never_sent(runtime, name, sent_as.as_deref()),
        Supply::Variable { name, .. } => variable_not_set::never_set(runtime, name),
        Supply::ToolName { name, sent_as } => unknown_tool::never_sent(runtime, name, sent_as),
        Supply::Argument(_) => argument_missing::of(runtime),
    };
    let together =
        wait.supplies.iter().map(of_supply).reduce(|first, other| first.because(other.what).because(other.why));
    let finding = together.unwrap_or_else(|| argument_missing::of(runtime));
    let input = wait.input.title();
    finding.because(match &wait.log {
        Some(log) => {
            format!("What it writes to `{log}` about `{input}` has a gap, which is filled once it is given that.")
        }
        None => format!("It does nothing on `{input}`, and acts on it once it is given that."),
    })
}

pub fn of_source(observed: &Observed, call: &HookCall) -> Vec<Finding> {
    OF_THE_SOURCE.iter().filter_map(|find| find(observed, call)).map(|finding| finding.of(call.hook)).collect()
}

pub fn of_all_calls(observed: &Observed, hook: &DeclaredHook) -> Vec<Finding> {
    OF_ALL_CALLS.iter().filter_map(|find| find(observed, hook)).collect()
}

pub fn of_failure(observed: &Observed, call: &HookCall) -> Option<Finding> {
    match call.termination {
        Termination::Clean | Termination::Unfinished => return None,
        Termination::TimedOut => return Some(timed_out::of(observed.timeline.profile, call.hook).of(call.hook)),
        Termination::Failed => {}
    }
    let split = unquoted_path::find(observed, call).filter(|split| split.certainty == Certainty::Proven);
    if let Some(finding) = split.or_else(|| crashed::of_server(call)) {
        return Some(finding.because(quote(call)).of(call.hook));
    }
    let finding =
        OF_A_FAILURE.iter().find_map(|find| find(observed, call)).unwrap_or_else(|| crashed::of_call(observed, call));
    let hints = of_source(observed, call).into_iter().map(|hint| format!("{} {}", hint.what, hint.why));
    Some(hints.fold(finding.because(quote(call)), Finding::because).of(call.hook))
}

fn of_reply(observed: &Observed, call: &HookCall) -> Vec<Finding> {
    if let Some(finding) = OF_A_WHOLE_REPLY.iter().find_map(|find| find(observed, call)) {
        return vec![finding];
    }
    let effects: Vec<_> = call.answer.wants.iter().map(|wanted| (wanted, observed.effect(call, wanted))).collect();
    let took =
        |intent: Intent| effects.iter().any(|(wanted, effect)| wanted.intent == intent && *effect == Effect::Took);
    let mut findings = Vec::new();
    // An exit code comes last among the wants, and is what a runtime looks at first.
    for (wanted, effect) in effects.iter().rev() {
        let is_ours = wanted.obstacle.as_ref().is_some_and(|obstacle| obstacle.our_doing);
        let had_its_way = took(wanted.intent) || (wanted.intent != Intent::Context && took(Intent::Block));
        findings.push(match effect {
            Effect::Lost if !is_ours && !had_its_way => of_lost_wish(observed, call, wanted),
            Effect::Partly if wanted.intent == Intent::Context => context_cut::of(observed, wanted),
            Effect::Partly => reply_ignored::outdone_rewrite(),
            Effect::Lost | Effect::Took | Effect::Unknown => continue,
        });
    }
    if took(Intent::Block) {
        findings.extend(reason_lost::find(observed, call));
    }
    findings.extend(reply_not_understood::unread_reply(observed, call));
    if findings.is_empty() {
        findings.extend(reply_not_understood::rejected_text(observed, call));
        findings.extend(reply_not_understood::undelivered_text(observed, call));
    }
    findings
}

fn of_lost_wish(observed: &Observed, call: &HookCall, wanted: &Wanted) -> Finding {
    reason_lost::on_stdout(observed, call, wanted).unwrap_or_else(|| {
        let lost = reply_ignored::of(observed, call, wanted);
        crashed::instead_of_a_block(observed, call, &lost).unwrap_or_else(|| blocks_nothing::with_advice(call, lost))
    })
}

/// What is wrong with a hook that never ran, as far as its declaration shows.
pub fn of_declaration(profile: &Profile, target: &Target, hook: &DeclaredHook) -> Option<Finding> {
    // A key at the top of a file need not have been meant as an event.
    let finding = unknown_event::find(profile, target, hook).filter(|_| hook.flaw != Some(Flaw::NoWrapper));
    Some(finding.or_else(|| rule_shadowed::find(hook)).or_else(|| config_not_loaded::of_flaw(profile, hook))?.of(hook))
}

/// Why a hook never fired. None for one that did, or that nothing here called for.
pub fn of_silent_hook(observed: &Observed, hook: &DeclaredHook) -> Option<Finding> {
    if observed.fired(hook) {
        return None;
    }
    let complaint = complaints::about(&observed.timeline, hook);
    if let Some(finding) = of_declaration(observed.timeline.profile, &observed.timeline.case.target, hook) {
        return Some(match complaint {
            Some((Concern::Hook, says)) => Finding { certainty: Certainty::Proven, ..finding }.because(says),
            _ => finding,
        });
    }
    let finding = match hook.kind {
        HookKind::Rule | HookKind::SwitchedOff | HookKind::Module | HookKind::Package => None,
        HookKind::Plugin => config_not_loaded::unloaded_plugin(observed, hook),
        _ => not_trusted::find(observed)
            .or_else(|| config_not_loaded::would_not_run(observed, hook))
            .or_else(|| config_not_loaded::rejected(observed, hook, complaint.as_ref()))
            .or_else(|| config_not_loaded::all_switched_off(observed))
            .or_else(|| of_missed_events(observed, hook, complaint.as_ref())),
    };
    Some(finding?.of(hook))
}

/// Its event came, and its matcher fits or was plainly meant to.
fn of_missed_events(
    observed: &Observed,
    hook: &DeclaredHook,
    complaint: Option<&(Concern, String)>,
) -> Option<Finding> {
    let (profile, occasions) = (observed.timeline.profile, occasions::all(observed, hook));
    let best = occasions.iter().max_by_key(|occasion| occasion.fit(hook))?;
    let fits = best.fit(hook) >= Fit::AsPattern;
    if fits && timing::tiny_timeout(profile, hook).is_some() {
        return Some(timed_out::of(profile, hook));
    }
    if let Some(finding) = matcher_missed::of_no_start(observed, hook, best) {
        return Some(finding);
    }
    let meant = if fits {
        best
    } else {
        occasions.iter().find(|occasion| matcher_missed::was_meant(observed, hook, occasion))?
    };
    let missed = matcher_missed::find(observed, hook, meant, best.fit(hook));
    Some(missed.unwrap_or_else(|| config_not_loaded::passed_over(observed, hook, complaint)))
}

/// For a step that no hook fired on: why this one, which is on the right event, did not.
pub fn of_hook_silent_in(observed: &Observed, hook: &DeclaredHook, step: usize) -> Option<Finding> {
    let (profile, occasion) = (observed.timeline.profile, occasions::in_step(observed, hook, step)?);
    if occasion.fit(hook) < Fit::AsPattern {
        return occasion.subject.is_some().then(|| matcher_missed::on(hook, &occasion).of(hook));
    }
    // It can be killed before the tap has stored its call.
    timing::tiny_timeout(profile, hook).is_some().then(|| timed_out::of(profile, hook).of(hook))
}
