//! The events that came for a hook, by the records of our own hooks.

use super::observed::Observed;
use super::timeline::Moment;
use crate::evidence::Record;
use crate::hooks::config::matchers::{Fit, fit};
use crate::hooks::evidence::{Audience, DeclaredHook, HookKind};
use crate::spec::EventKind;
use crate::spec::replies::Intent;

/// An event that came, by the record of one of our own hooks.
pub struct Occasion<'a> {
    /// What a matcher is tried on: the tool's name, or how the session started.
    pub subject: Option<&'a str>,
    /// The contract's key for the tool.
    pub tool: Option<&'a str>,
}

impl Occasion<'_> {
    pub fn fit(&self, hook: &DeclaredHook) -> Fit {
        fit(hook.matcher.as_deref(), self.subject)
    }
}

/// The events that were for this hook, as far as can be told.
pub fn all<'a>(observed: &Observed<'a>, hook: &DeclaredHook) -> Vec<Occasion<'a>> {
    let (profile, target) = (observed.timeline.profile, &observed.timeline.case.target);
    let is_filtered = profile.users.handlers.has_filter(&hook.handler);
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

/// The read before a change is part of the step, but is not what the hook should have matched.
pub fn in_step<'a>(observed: &Observed<'a>, hook: &DeclaredHook, step: usize) -> Option<Occasion<'a>> {
    let read = &observed.timeline.position(step).read_first;
    let is_of_step =
        |moment: &Moment| observed.timeline.step_at(moment) == Some(step) && (read.is_none() || moment.call != *read);
    let (record, _) = witnesses(observed, hook).into_iter().find(|(_, moment)| is_of_step(moment))?;
    Some(occasion(observed, hook, record))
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
