//! Reads the canned launches: how the runtime starts the hooks, and what it makes of their replies.

use super::classes::Replies;
use super::launches::{guards_in, never_asked, observe};
use super::line::{Line, may_guard};
use crate::evidence::Record;
use crate::hooks::evidence::{DeclaredHook, HookEvidence, HookKind};
use crate::hooks::judge::calls::HookCall;
use crate::hooks::judge::observed::Observed;
use crate::hooks::plan::calibration::{ANY_LAUNCH, Calibration, Meaning, ReplyClass, ToolStarts, relocated};
use crate::hooks::plan::cues::{OPENING, REWRITTEN_COMMAND, reply_named};
use crate::hooks::plan::{Job, marked};
use crate::problem::Result;
use crate::spec::{Profile, StepOutcome};
use crate::text::excerpt;

/// The job's steps are a marked call of each tool, and one that the hooks rewrite.
pub fn take_in_calibration(calibration: &mut Calibration, job: &Job, evidence: &HookEvidence) -> Result<()> {
    let observed = observe(job, evidence)?;
    for (index, step) in job.steps.iter().enumerate() {
        if job.for_lines.rewritten_step == Some(index) {
            calibration.chains_rewrites = may_chain_rewrites(&observed, index);
            continue;
        }
        let timeline = &observed.timeline;
        let outcome = observed.outcome_in(timeline, index)?.ok_or_else(|| never_asked(timeline))?;
        let guards: Vec<_> = guards_in(&observed, index).into_iter().map(|guard| guard.record.clone()).collect();
        let shows_the_input = |guard: &Record| {
            let start = guard.tapped.as_ref().and_then(|tapped| tapped.start.as_ref());
            start.is_some_and(|start| start.payload.contains(marked::MARK))
        };
        let was_stopped = outcome != StepOutcome::Ran;
        let can_be_replayed = !was_stopped && guards.iter().all(shows_the_input);
        let witness = timeline.completion(&timeline.position(index).call).cloned();
        let starts =
            relocated(&ToolStarts { guards, witness, was_stopped, can_be_replayed }, &evidence.directory, ANY_LAUNCH)?;
        calibration.starts.by_tool.insert(marked::tool_of(step), starts);
        // This has also shown what silence means, which is what most lines get.
        let silent = Line::new(step, Profile::load(&job.case.runtime)?, evidence, &guards_in(&observed, index));
        let replies = Replies::of(&silent, &job.case, calibration);
        let meaning = meaning_at(&observed, index, &replies.class, outcome);
        calibration.meanings.entry(replies.digest()).or_insert(meaning);
    }
    let is_opening = |call: &&HookCall| {
        OPENING.contains(&call.kind) && (call.moment.turn, call.moment.played) == (0, 0) && call.tapped.start.is_some()
    };
    let opening: Vec<_> = observed.calls.iter().filter(is_opening).map(|call| call.record.clone()).collect();
    calibration.starts.opening = relocated(&opening, &evidence.directory, ANY_LAUNCH)?;
    calibration.complaints.clone_from(&evidence.complaints);
    calibration.rule_words.clone_from(&evidence.rule_words);
    if calibration.obstacle.is_none() {
        calibration.obstacle = observed.hooks().iter().find_map(|hook| obstacle(observed.timeline.profile, hook));
    }
    Ok(())
}

/// It takes two hooks, and a reply that rewrites, to show that the runtime does not.
fn may_chain_rewrites(observed: &Observed, step: usize) -> bool {
    let (profile, guards) = (observed.timeline.profile, guards_in(observed, step));
    let has_rewritten = |guard: &&HookCall| reply_named(profile, &guard.hook.event, "rewrite", "").is_some();
    let got_a_rewrite = |guard: &&HookCall| guard.record.payload.to_string().contains(REWRITTEN_COMMAND);
    guards.len() < 2 || !guards.iter().all(has_rewritten) || guards.iter().any(got_a_rewrite)
}

fn obstacle(profile: &Profile, hook: &DeclaredHook) -> Option<String> {
    if !may_guard(profile, hook) || hook.flaw.is_some() || hook.scope.is_some() {
        return None;
    }
    let why = match hook.kind {
        HookKind::Rule | HookKind::SwitchedOff => return None,
        HookKind::Command if profile.users.handlers.has_filter(&hook.handler) => {
            "has a rule that only the runtime can apply"
        }
        HookKind::Command => return None,
        HookKind::Plugin
        | HookKind::Module
        | HookKind::Package
        | HookKind::Http
        | HookKind::Model
        | HookKind::McpTool
        | HookKind::Unobservable => "is no command",
    };
    Some(format!("{} in {} {why}", excerpt(&hook.title()), hook.file))
}

/// One for each step, or None where the session ended before it.
pub fn meanings_in(job: &Job, evidence: &HookEvidence) -> Result<Vec<Option<Meaning>>> {
    let observed = observe(job, evidence)?;
    let mut meanings = Vec::new();
    for (index, class) in job.for_lines.canned.iter().enumerate() {
        let outcome = observed.outcome_in(&observed.timeline, index)?;
        meanings.push(outcome.map(|outcome| meaning_at(&observed, index, class, outcome)));
    }
    match meanings.first() {
        Some(None) => Err(never_asked(&observed.timeline)),
        _ => Ok(meanings),
    }
}

fn meaning_at(observed: &Observed, step: usize, class: &ReplyClass, outcome: StepOutcome) -> Meaning {
    let guards = guards_in(observed, step);
    let had_a_part = |guard: &&HookCall| guard.tapped.start.is_none() && (guard.broke() || observed.interfered(guard));
    let was_started = |label: &String| guards.iter().any(|guard| guard.record.label == *label);
    let outcome = (!guards.iter().any(had_a_part)).then_some(outcome);
    let skipped = class.keys().filter(|label| outcome.is_some() && !was_started(label)).cloned().collect();
    Meaning { outcome, skipped, is_confirmed: false }
}
