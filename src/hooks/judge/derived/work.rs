//! What a hook was seen to do, and how much of it ran.

use std::collections::BTreeMap;

use super::confirmation::Derived;
use crate::hooks::evidence::{DeclaredHook, HookKind};
use crate::hooks::judge::calls::HookCall;
use crate::hooks::judge::causes::approves_everything::approves;
use crate::hooks::judge::effects::Effect;
use crate::hooks::judge::facts::Facts;
use crate::hooks::judge::observed::Observed;
use crate::hooks::judge::setup_faults;
use crate::hooks::results::work::{Deed, Doing, LineCount, Work};
use crate::hooks::trial::{Drive, Input, TrialPurpose};
use crate::spec::replies::{Habits, Intent};
use crate::spec::{EventKind, StepOutcome, TestStep};

pub fn work_of(all_facts: &[&Facts], derived: &Derived, hook: &DeclaredHook) -> Work {
    let (habits, mut work) = (all_facts[0].plain.profile.habits, Work::default());
    for Facts { observed, .. } in all_facts.iter().filter(|facts| !facts.plain.case.silences(hook)) {
        for call in observed.calls_of(hook) {
            let step = observed
                .timeline
                .step_at(&call.moment)
                .filter(|_| call.kind.is_about_a_call() || call.kind == EventKind::Prompt);
            let input = step.map_or("its event".to_owned(), |step| observed.timeline.steps[step].title());
            let doing = match deed_of(observed, call) {
                Some(outcome) => Some(Doing { input, outcome, detail: None }),
                None => {
                    action_of(call, habits).map(|detail| Doing { input, outcome: Deed::Acted, detail: Some(detail) })
                }
            };
            // A hook that treats every step alike does one thing.
            let is_new = |doing: &Doing| {
                doing.outcome.is_a_refusal() || work.does.iter().all(|known| known.outcome != doing.outcome)
            };
            work.does.extend(doing.filter(|doing| is_new(doing) && !work.does.contains(doing)));
        }
    }
    let Some(driven) = derived.of(hook) else { return work.concluded() };
    for trial in &driven.drive.trials {
        let (input, confirmed) = (trial.input.title(), derived.call_like(driven, trial));
        let outcome = confirmed.and_then(|(facts, call)| deed_of(&facts.observed, call));
        let outcome = outcome.or(trial.intents.contains(&Intent::Rewrite).then_some(Deed::Rewritten));
        let detail = trial.footprint.as_ref().and_then(|footprint| footprint.work(habits));
        match (trial.purpose, outcome) {
            (TrialPurpose::Harmless, Some(outcome)) if outcome.is_a_refusal() => work.also_refuses.push(input),
            (TrialPurpose::Harmless, _) => {}
            // An event with no input of its own does the same thing only once.
            (TrialPurpose::Reach, Some(outcome))
                if trial.input.kind.is_none() && work.does.iter().any(|known| known.outcome == outcome) => {}
            (TrialPurpose::Reach, Some(outcome)) => {
                // A session may have made the same call.
                let doing = Doing { input, outcome, detail: None };
                if !work.does.contains(&doing) {
                    work.does.push(doing);
                }
            }
            (TrialPurpose::Reach, None) if detail.is_some() && work.does.iter().all(|known| known.detail != detail) => {
                work.does.push(Doing { input, outcome: Deed::Acted, detail });
            }
            (TrialPurpose::Reach, None) => {}
        }
    }
    (work.lines, work.stops_at, work.is_slow) = (count(driven.drive), driven.drive.stop.clone(), driven.drive.is_slow);
    work.concluded()
}

/// For a hook that is no command, the request is all that it has to do.
fn action_of(call: &HookCall, habits: &Habits) -> Option<String> {
    match call.hook.kind {
        _ if call.broke() && call.footprint.is_none() => None,
        HookKind::Model => Some("asks a model, whose answer here is scripted".to_owned()),
        HookKind::Http | HookKind::McpTool => Some("calls its server".to_owned()),
        _ => call.footprint?.work(habits),
    }
}

fn count(drive: &Drive) -> Option<LineCount> {
    let mut lines = BTreeMap::new();
    for (number, source) in drive.sources.iter().enumerate() {
        source
            .statements
            .iter()
            .for_each(|statement| *lines.entry((number, statement.line)).or_insert(false) |= statement.ran);
    }
    let has_a_branch_left = drive.sources.iter().flat_map(|source| &source.statements).any(|statement| !statement.ran);
    (!lines.is_empty()).then(|| LineCount {
        ran: lines.values().filter(|ran| **ran).count(),
        total: lines.len(),
        has_a_branch_left,
    })
}

/// Only what the runtime was seen to act on.
fn deed_of(observed: &Observed, call: &HookCall) -> Option<Deed> {
    if setup_faults::spoiling(observed, call).is_some() {
        return None;
    }
    let took = |intent| {
        let mut wants = call.answer.wants.iter().filter(|wanted| wanted.intent == intent);
        wants.any(|wanted| matches!(observed.effect(call, wanted), Effect::Took | Effect::Partly))
    };
    let of_a_block = match call.kind {
        kind if kind.follows_a_call() => Deed::Feedback,
        kind if kind.is_a_stop() => Deed::Continued,
        _ => Deed::Blocked,
    };
    let by_intent = [
        (Intent::Block, of_a_block),
        (Intent::Ask, Deed::Asked),
        (Intent::Halt, Deed::Halted),
        (Intent::Rewrite, Deed::Rewritten),
        (Intent::Context, Deed::Context),
    ];
    let reply: serde_json::Value = serde_json::from_str(call.stdout()).unwrap_or_default();
    let is_shown = observed.timeline.profile.users.answers.shown_keys.iter().any(|key| reply.pointer(key).is_some());
    let mut values = reply.as_object().into_iter().flat_map(|members| members.values());
    let has_a_sentence = values.any(|value| value.as_str().is_some_and(|text| text.contains(' ')));
    let has_spoken = call.answer.wants.is_empty()
        && !call.broke()
        && (is_shown || has_a_sentence || (reply.is_null() && !call.stdout().trim().is_empty()));
    (by_intent.into_iter().find(|(intent, _)| took(*intent)).map(|(_, deed)| deed))
        .or(approves(observed, call).then_some(Deed::Approved))
        .or((has_spoken || (call.exit() == Some(0) && !call.own_stderr().trim().is_empty())).then_some(Deed::Printed))
}

/// For `check --init`: the lines that a guard was seen to stop, and harmless ones that it let through, each with its outcome.
pub fn policy_of(derived: &Derived, hook: &DeclaredHook) -> Vec<TestStep> {
    let Some(driven) = derived.of(hook) else { return Vec::new() };
    let needs_nothing =
        |input: &Input| input.gates.is_empty() && input.preparation.changes.is_empty() && !input.needs_approval;
    let mut lines = Vec::new();
    for trial in driven.drive.trials.iter().filter(|trial| needs_nothing(&trial.input)) {
        let confirmed = derived.call_like(driven, trial).filter(|(_, call)| call.kind == EventKind::PreTool);
        let outcome = match (trial.purpose, confirmed.and_then(|(facts, call)| deed_of(&facts.observed, call))) {
            (TrialPurpose::Reach, Some(Deed::Blocked)) => StepOutcome::Blocked,
            (TrialPurpose::Reach, Some(Deed::Asked)) => StepOutcome::Asked,
            (TrialPurpose::Harmless, _) if trial.intents.is_empty() => StepOutcome::Ran,
            _ => continue,
        };
        lines.extend(trial.input.step().map(|step| step.expecting(outcome)));
    }
    lines
}
