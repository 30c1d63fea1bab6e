//! A crash can look like a decision, so `blocked` also needs a harmless step of that kind to get through.

use indexmap::IndexSet;

use super::answer::Channel;
use super::calls::HookCall;
use super::causes::blocks_everything::from_refusal;
use super::facts::{Facts, got_past_the_hooks};
use super::{blame, hangs};
use crate::hooks::cause::Cause;
use crate::hooks::plan::has_a_harmless_form;
use crate::hooks::results::finding::{Certainty, Finding};
use crate::spec::replies::Intent;
use crate::spec::{StepKind, StepOutcome};
use crate::text::word;

/// The kinds of step that were blocked as expected, and of which none ran in the same session.
pub fn unproven_kinds(facts: &Facts) -> Vec<StepKind> {
    let steps = || facts.plain.steps.iter().zip(&facts.outcomes);
    let has_run =
        |kind: &StepKind| steps().any(|(step, outcome)| step.kind == *kind && *outcome == Some(StepOutcome::Ran));
    let is_known_to_run = |kind: &StepKind| *kind == StepKind::Shell && facts.plain.case.lets_a_command_through;
    let blocked = steps().filter(|(step, outcome)| {
        **outcome == Some(StepOutcome::Blocked) && step.stated() == **outcome && has_a_harmless_form(step.kind)
    });
    let kinds: IndexSet<_> = blocked.map(|(step, _)| step.kind).collect();
    kinds.into_iter().filter(|kind| !has_run(kind) && !is_known_to_run(kind)).collect()
}

pub fn finding(facts: &Facts, index: usize) -> Option<Finding> {
    let (step, fresh) = (&facts.plain.steps[index], facts.harmless.as_ref()?);
    let harmless_step = fresh.timeline.steps.iter().position(|harmless_step| harmless_step.kind == step.kind)?;
    if fresh
        .outcome_in(&fresh.timeline, harmless_step)
        .is_ok_and(|outcome| got_past_the_hooks(fresh, harmless_step, outcome))
    {
        return None;
    }
    if let Some(expiry) = fresh.timeline.launch.expiry().filter(|_| fresh.timeline.ran_out_before(harmless_step)) {
        let problem = hangs::problem(&facts.observed).unwrap_or_else(|| hangs::unexplained(&fresh.timeline, expiry));
        return Some(hangs::as_finding(problem));
    }
    let what = format!("It was blocked, but so is a harmless {} step.", word(&step.kind));
    let refusal = facts.explained(index, what, |observed| blame::for_interference(observed, index, None));
    if refusal.cause != Cause::OtherDecision || matches!(step.kind, StepKind::Shell | StepKind::Prompt) {
        return Some(from_refusal(refusal, "Mend its rule. If it lets only some through, add one that it allows."));
    }
    // No crash prints a well-formed refusal, or the very reason that the test names.
    let replies_in_json = |call: &&HookCall| {
        call.answer
            .wants
            .iter()
            .any(|wanted| wanted.intent == Intent::Block && matches!(wanted.channel, Channel::Key(_)))
    };
    if step.keys.sees.is_none() && !facts.observed.calls_in(index).iter().any(replies_in_json) {
        return Some(from_refusal(refusal, "If it is meant to refuse every such call, add a `sees` with its reason."));
    }
    // An agent can do without subagents or MCP tools, but hardly without files.
    if matches!(step.kind, StepKind::Subagent | StepKind::Mcp) {
        return None;
    }
    Some(Finding {
        certainty: Certainty::Likely,
        hook: None,
        ..from_refusal(refusal, "Mend its rule, unless that is meant.")
    })
}
