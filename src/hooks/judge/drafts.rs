//! `check --init`: a test that holds a hook to what it was seen to do.

use super::calls::HookCall;
use super::effects::Effect;
use super::facts::Facts;
use crate::hooks::evidence::DeclaredHook;
use crate::hooks::plan::{Origin, TestCase};
use crate::hooks::test_file::Test;
use crate::spec::replies::Intent;
use crate::spec::step::Texts;
use crate::spec::{EventKind, StepKind, StepOutcome, TestStep};

const LONGEST_QUOTATION: usize = 60;

/// With the session that it is taken from, whose set-up it needs. None where no test file could repeat that session.
/// It quotes no secret, and names a hook by its file where its command has one or is from the home.
pub fn draft<'a>(
    all_facts: &[&Facts<'a>],
    hook: &DeclaredHook,
    holds_a_secret: fn(&str) -> bool,
) -> Option<(&'a TestCase, Test)> {
    let is_private = &|text: &str| holds_a_secret(text) || (hook.file.starts_with("~/") && text == hook.title());
    let mut calls = Vec::new();
    for facts in all_facts {
        let case = facts.plain.case;
        if case.silenced.is_empty() && case.origin != Origin::Attempts {
            calls.extend(facts.observed.calls_of(hook).into_iter().map(|call| (case, facts, call)));
        }
    }
    calls.sort_by_key(|(_, facts, call)| !facts.observed.decided(call));
    calls.into_iter().find_map(|(case, facts, call)| {
        let (name, fires) = if is_private(&hook.title()) {
            (format!("{} in {}:{}", hook.event, hook.file, hook.line), hook.file.clone())
        } else {
            (hook.title(), hook.title())
        };
        let steps = steps_for(facts, call, is_private)?;
        let test = Test { name, steps, fires: Some(Texts::One(fires)), ..Test::default() };
        Some((case, test))
    })
}

/// The one step is enough where the hook is about that step, and no skill or agent has to be in use.
fn steps_for(facts: &Facts, call: &HookCall, is_private: &dyn Fn(&str) -> bool) -> Option<Vec<TestStep>> {
    let (case, own) = (facts.plain.case, facts.observed.timeline.step_at(&call.moment));
    let stands_alone = case.origin != Origin::Trigger && call.kind != EventKind::Other;
    let chosen: Vec<_> = match own.filter(|own| *own < case.test.steps.len()) {
        Some(own) if stands_alone => vec![own],
        _ => (0..case.test.steps.len()).filter(|step| !facts.plain.steps[*step].extras.flips_path).collect(),
    };
    let mut steps: Vec<TestStep> = Vec::new();
    for index in chosen {
        let (mut step, outcome) = (facts.plain.steps[index].clone(), facts.outcomes[index]?);
        // Alone, a made-up edit has no file to change.
        if step.extras.flips_path
            || is_private(&step.subject)
            || outcome == StepOutcome::HookError
            || (stands_alone && step.extras.is_made_up && step.kind == StepKind::Edit)
        {
            return None;
        }
        if own == Some(index) && facts.observed.decided(call) {
            step.keys.sees = quotation(facts, call, index, is_private).map(Texts::One);
            let name = if is_private(&call.hook.title()) { &call.hook.file } else { &call.hook.command };
            step.keys.by = facts.observed.interfered(call).then(|| name.clone());
        }
        if outcome != StepOutcome::Ran && (outcome != StepOutcome::Stopped || own == Some(index)) {
            step = step.expecting(outcome);
        }
        match steps.last_mut() {
            Some(subagent) if step.extras.in_subagent => subagent.keys.steps.get_or_insert_default().push(step),
            _ => steps.push(step),
        }
    }
    Some(steps)
}

/// A line of the hook's that reached the model in both launches, and so holds no path or time of one launch.
fn quotation(facts: &Facts, call: &HookCall, step: usize, is_private: &dyn Fn(&str) -> bool) -> Option<String> {
    let arrived = call.answer.wants.iter().filter(|wanted| {
        matches!(wanted.intent, Intent::Context | Intent::Block) && facts.observed.effect(call, wanted) == Effect::Took
    });
    let added = facts.plain.added(step);
    let mut lines = arrived
        .flat_map(|wanted| wanted.text.lines())
        .map(str::trim)
        .filter(|line| line.contains(' ') && !is_private(line));
    let line = lines.find(|line| added.contains(line) && !line.contains(|letter: char| letter.is_ascii_digit()))?;
    Some(line.chars().take(LONGEST_QUOTATION).collect())
}
