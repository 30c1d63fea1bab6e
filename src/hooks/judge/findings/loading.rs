//! Why a hook never fired, where the evidence shows that it should have.

use super::complaints::{self, Concern};
use super::{declaration, timing};
use crate::evidence::Record;
use crate::hooks::cause::Cause;
use crate::hooks::config::matchers::{Fit, fit, listed_names};
use crate::hooks::evidence::{Audience, DeclaredHook, HookKind};
use crate::hooks::judge::observed::Observed;
use crate::hooks::judge::timeline::Moment;
use crate::hooks::results::finding::{Certainty, Finding};
use crate::spec::replies::Intent;
use crate::spec::{EventKind, StepOutcome};

/// An event that came, by the record of one of our own hooks.
struct Occasion<'a> {
    /// What a matcher is tried on: the tool's name, or how the session started.
    subject: Option<&'a str>,
    /// The contract's key for the tool.
    tool: Option<&'a str>,
}

/// None for a hook that fired, or that nothing here called for.
pub fn finding(observed: &Observed, hook: &DeclaredHook) -> Option<Finding> {
    if observed.fired(hook) {
        return None;
    }
    let timeline = &observed.timeline;
    let complaint = complaints::about(timeline, hook);
    if let Some(mut finding) = declaration::finding(timeline.profile, &timeline.case.target, hook) {
        if let Some((Concern::Hook, says)) = complaint {
            finding = Finding { certainty: Certainty::Proven, ..finding }.because(says);
        }
        return Some(finding);
    }
    let finding = match hook.kind {
        HookKind::Rule | HookKind::SwitchedOff | HookKind::Module | HookKind::Package => None,
        HookKind::Plugin => unloaded_plugin(observed, hook),
        _ => untrusted(observed)
            .or_else(|| rejected(observed, hook, complaint.as_ref()))
            .or_else(|| all_switched_off(observed))
            .or_else(|| passed_over(observed, hook, complaint.as_ref())),
    };
    Some(finding?.of(hook))
}

fn unloaded_plugin(observed: &Observed, hook: &DeclaredHook) -> Option<Finding> {
    let timeline = &observed.timeline;
    let was_set_up = timeline.launch.records.iter().any(|record| Some(&record.label) == hook.label.as_ref());
    if was_set_up || !hook.event.is_empty() || hook.label.is_none() || !timeline.was_asked_in(0) {
        return None;
    }
    let finding = Finding::proven(
        Cause::ConfigNotLoaded,
        format!("{} never started this plugin.", timeline.profile.contract.name),
    );
    Some(finding.change("Export plugin functions from it, and nothing else."))
}

fn untrusted(observed: &Observed) -> Option<Finding> {
    let timeline = &observed.timeline;
    if timeline.case.is_trusted() || !timeline.profile.users.needs_trust {
        return None;
    }
    let what = format!("{} skips this hook until it has been trusted.", timeline.profile.contract.name);
    Some(Finding::proven(Cause::NotTrusted, what).change("Trust the project and its hooks."))
}

fn rejected(observed: &Observed, hook: &DeclaredHook, complaint: Option<&(Concern, String)>) -> Option<Finding> {
    let (Concern::Hook, says) = complaint? else { return None };
    let finding = Finding::proven(
        Cause::ConfigNotLoaded,
        format!("{} did not load it.", observed.timeline.profile.contract.name),
    );
    Some(with_loose_syntax(finding.because(says).change("Mend what it names."), hook))
}

fn with_loose_syntax(finding: Finding, hook: &DeclaredHook) -> Finding {
    match &hook.loose_syntax {
        Some(fault) => finding
            .because(format!("The file may be to blame: {fault}."))
            .change("Save it as strict JSON in UTF-8, with no byte order mark."),
        None => finding,
    }
}

fn all_switched_off(observed: &Observed) -> Option<Finding> {
    let timeline = &observed.timeline;
    let ran_well = |call: &String| observed.fate(call) == Some(StepOutcome::Ran) && !timeline.tool_failed(call);
    if !timeline.launch.records.is_empty() || !timeline.launch.calls.keys().any(ran_well) {
        return None;
    }
    let finding = Finding::proven(Cause::ConfigNotLoaded, "No hook ran at all, not even the probe's own.");
    Some(finding.because("A setting has switched hooks off.").change("Remove that setting."))
}

/// Its event came, and its matcher fits or was plainly meant to.
fn passed_over(observed: &Observed, hook: &DeclaredHook, complaint: Option<&(Concern, String)>) -> Option<Finding> {
    let profile = observed.timeline.profile;
    let occasions = occasions(observed, hook);
    let fit_of = |occasion: &Occasion| fit(hook.matcher.as_deref(), occasion.subject);
    let best = occasions.iter().max_by_key(|occasion| fit_of(occasion))?;
    let file_is_loaded = observed.calls.iter().any(|call| call.hook.path == hook.path);
    let fits = fit_of(best) >= Fit::AsPattern;
    if fits && timing::tiny_timeout(profile, hook).is_some() {
        return Some(timing::timed_out(profile, hook));
    }
    let meant = if fits { best } else { occasions.iter().find(|occasion| was_meant(observed, hook, occasion))? };
    let is_the_matchers_doing = match fit_of(best) {
        Fit::Plainly => false,
        Fit::AsPattern => file_is_loaded,
        // A runtime may know further names for a tool, so a matcher proves nothing in a file that was dropped.
        Fit::Partly | Fit::No => file_is_loaded || !has_a_silent_neighbour(observed, hook),
    };
    if is_the_matchers_doing {
        return Some(missed(hook, meant));
    }
    let what = format!("Its event came, but {} never ran it.", profile.contract.name);
    let finding = Finding::proven(Cause::ConfigNotLoaded, what).because(complaint.map_or("", |(_, says)| says));
    if file_is_loaded {
        return Some(finding.change("Look for a flaw in this entry."));
    }
    Some(with_loose_syntax(
        finding.change("Look for a flaw in any entry of its file, which can void the whole file."),
        hook,
    ))
}

/// Whether another hook of its file should have fired, whatever the runtime makes of matchers.
fn has_a_silent_neighbour(observed: &Observed, hook: &DeclaredHook) -> bool {
    let is_due = |other: &DeclaredHook| {
        occasions(observed, other)
            .iter()
            .any(|occasion| fit(other.matcher.as_deref(), occasion.subject) == Fit::Plainly)
    };
    observed.hooks().iter().filter(|other| other.path == hook.path).any(is_due)
}

fn was_meant(observed: &Observed, hook: &DeclaredHook, occasion: &Occasion) -> bool {
    let habitual = occasion.tool.and_then(|tool| observed.timeline.profile.habits.tool_names.get(tool));
    let spellings: Vec<_> = habitual.into_iter().flatten().map(String::as_str).chain(occasion.subject).collect();
    let listed = listed_names(hook.matcher.as_deref().unwrap_or_default());
    listed.iter().any(|name| spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(name)))
}

fn missed(hook: &DeclaredHook, occasion: &Occasion) -> Finding {
    let (matcher, subject) = (hook.matcher.as_deref().unwrap_or_default(), occasion.subject.unwrap_or_default());
    let what = if occasion.tool.is_some() { "the tool's name" } else { "the value to match" };
    Finding::proven(Cause::MatcherMissed, format!("The matcher `{matcher}` did not match: {what} is `{subject}`."))
        .change(format!("Write `{subject}`, letter for letter."))
}

/// For a step that no hook fired on: why this one, which is on the right event, did not.
pub fn missed_at(observed: &Observed, hook: &DeclaredHook, step: usize) -> Option<Finding> {
    let timeline = &observed.timeline;
    // The read before a change is part of the step, but is not what the hook should have matched.
    let read = &timeline.position(step).read_first;
    let is_of_step =
        |moment: &Moment| timeline.step_at(moment) == Some(step) && (read.is_none() || moment.call != *read);
    let (record, _) = witnesses(observed, hook).into_iter().find(|(_, moment)| is_of_step(moment))?;
    let occasion = occasion(observed, hook, record);
    if fit(hook.matcher.as_deref(), occasion.subject) < Fit::AsPattern {
        return occasion.subject.is_some().then(|| missed(hook, &occasion).of(hook));
    }
    // It can be killed before the tap has stored its call.
    timing::tiny_timeout(timeline.profile, hook).is_some().then(|| timing::timed_out(timeline.profile, hook).of(hook))
}

/// The events that were for this hook, as far as can be told.
fn occasions<'a>(observed: &Observed<'a>, hook: &DeclaredHook) -> Vec<Occasion<'a>> {
    let (profile, target) = (observed.timeline.profile, &observed.timeline.case.target);
    let is_filtered = profile.users.handlers.filter_keys.iter().any(|key| hook.handler.get(key).is_some());
    let may_go_unread = hook.audience == Audience::AnotherRuntime && !target.is_in(&profile.users.borrows);
    // A skill's hook applies only while that is in use, and a server may not have been ready.
    let may_be_inactive = hook.scope.is_some() || hook.kind == HookKind::McpTool;
    if hook.label.is_none() || is_filtered || may_go_unread || may_be_inactive {
        return Vec::new();
    }
    let kind = profile.event_kind(&hook.event);
    // Once a hook has blocked, a runtime may skip the rest.
    let is_undisturbed = |moment: &Moment| {
        let mut others = observed.calls.iter().filter(|call| call.kind == kind && call.moment == *moment);
        others.all(|call| !call.insists_on(Intent::Block) && !call.insists_on(Intent::Halt))
    };
    // Where the time ran out, it may still have been waiting for its turn.
    let timeline = &observed.timeline;
    let is_over = |moment: &Moment| {
        let mut records = timeline.moments.iter().enumerate().filter(|(_, other)| *other == moment);
        !records.any(|(record, _)| timeline.is_cut_off(record))
    };
    let undisturbed =
        witnesses(observed, hook).into_iter().filter(|(_, moment)| is_undisturbed(moment) && is_over(moment));
    undisturbed.map(|(record, _)| occasion(observed, hook, record)).collect()
}

fn witnesses<'a, 'o>(observed: &'o Observed<'a>, hook: &DeclaredHook) -> Vec<(&'a Record, &'o Moment)> {
    let kind = match observed.timeline.profile.event_kind(&hook.event) {
        // A call that ran has been before the pre-tool hooks.
        EventKind::PreTool => EventKind::PostTool,
        other => other,
    };
    observed.timeline.witnessed(&kind.key())
}

fn occasion<'a>(observed: &Observed<'a>, hook: &DeclaredHook, record: &'a Record) -> Occasion<'a> {
    let timeline = &observed.timeline;
    let (contract, dialect) = (&*timeline.profile.contract, timeline.profile.dialect(&hook.event));
    let text = |field| contract.field(&record.payload, field).and_then(serde_json::Value::as_str);
    let Some(name) = text("tool_name") else { return Occasion { subject: text("start_source"), tool: None } };
    let tool = contract.tool_name(&record.payload).map_or("", |(key, _)| key);
    // Our own hook heard the name in the runtime's first dialect.
    let in_dialect = dialect.variant.as_ref().and(dialect.tools.get(tool)).and_then(|tool| tool.hook_names.first());
    Occasion { subject: Some(in_dialect.map_or(name, String::as_str)), tool: Some(tool) }
}
