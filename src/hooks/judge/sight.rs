//! `sees` and `never_sees`: what a step added to the model's input, and whether that was a hook's doing.

use super::blame::{self, Miss};
use super::causes::proves_nothing;
use super::effects::Effect;
use super::facts::Facts;
use super::timeline::Timeline;
use super::trace::what_the_model_saw;
use crate::hooks::plan::controlled;
use crate::hooks::results::finding::Finding;
use crate::spec::replies::Intent;
use crate::spec::step::listed;

/// The steps that a launch without hooks must play; none where the hooks' own output accounts for every `sees`.
pub fn steps_to_control(facts: &Facts) -> Vec<usize> {
    let steps = &facts.plain.case.test.steps;
    let needs_control = |index: &usize| {
        let mut seen = listed(&steps[*index].keys.sees).iter().filter(|text| holds(&facts.plain, *index, text));
        controlled(steps, *index).contains(index) && seen.any(|text| !is_accounted_for(facts, *index, text))
    };
    (0..steps.len()).rfind(needs_control).map(|last| controlled(steps, last)).unwrap_or_default()
}

fn holds(launch: &Timeline, step: usize, text: &str) -> bool {
    launch.added(step).contains(&launch.expand(text))
}

/// The model got the text as often as hooks gave it in answers that arrived, and no more often.
fn is_accounted_for(facts: &Facts, step: usize, text: &str) -> bool {
    let (observed, timeline) = (&facts.observed, &facts.observed.timeline);
    let in_plain = facts.plain.added(step).matches(&facts.plain.expand(text)).count();
    let mut given = 0;
    for call in observed.calls_in(step) {
        // Only context adds to what the model gets anyway. Another answer may replace that with the same words.
        let context =
            call.answer.wants.iter().filter(|wanted| wanted.intent == Intent::Context && wanted.obstacle.is_none());
        let arrived = context.filter(|wanted| observed.effect(call, wanted) == Effect::Took);
        given += arrived.map(|wanted| wanted.text.matches(&timeline.expand(text)).count()).max().unwrap_or_default();
    }
    given > 0 && in_plain == given && facts.differences.iter().all(|(differing, _)| *differing != step)
}

pub fn failure(facts: &Facts, index: usize) -> Option<Finding> {
    let keys = &facts.plain.steps[index].keys;
    if let Some(text) = listed(&keys.sees).iter().find(|text| !holds(&facts.plain, index, text)) {
        let seen = what_the_model_saw(&facts.plain, &facts.observed, index, Some(text));
        let what = format!("The model did not see `{text}`. {seen}");
        let sought = facts.observed.timeline.expand(text);
        return Some(facts.explained(index, what, |observed| blame::for_miss(observed, index, Miss::Text(&sought))));
    }
    if let Some(text) = listed(&keys.never_sees).iter().find(|text| holds(&facts.plain, index, text)) {
        let what = format!("The model saw `{text}`.");
        return Some(facts.explained(index, what, |observed| blame::for_interference(observed, index, Some(text))));
    }
    let control = facts.control.as_ref()?;
    let own_index = steps_to_control(facts).iter().position(|own| *own == index)?;
    listed(&keys.sees).iter().find(|text| holds(control, own_index, text)).map(|text| proves_nothing::of(text))
}
