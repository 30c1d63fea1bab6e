//! `sees` and `never_sees`: what a step added to the model's input, and whether that was a hook's doing.

use super::blame::{self, Miss};
use super::effects::Effect;
use super::launches::Pair;
use super::played::Played;
use super::trace::what_the_model_saw;
use crate::hooks::cause::Cause;
use crate::hooks::evidence::HookEvidence;
use crate::hooks::plan::controlled;
use crate::hooks::results::finding::Finding;
use crate::spec::replies::Wish;
use crate::spec::step::listed;

pub struct Sight<'a> {
    pair: &'a Pair<'a>,
    /// The launch without hooks, and which of the test's steps each of its own is.
    control: Option<(Played<'a>, Vec<usize>)>,
}

/// The steps that a launch without hooks must play; none where the hooks' own output accounts for every `sees`.
pub fn steps_to_control(pair: &Pair) -> Vec<usize> {
    let steps = &pair.plain.case.test.steps;
    let needs_control = |index: &usize| {
        let mut seen = listed(&steps[*index].keys.sees).iter().filter(|text| holds(&pair.plain, *index, text));
        controlled(steps, *index).contains(index) && seen.any(|text| !is_accounted_for(pair, *index, text))
    };
    (0..steps.len()).rfind(needs_control).map(|last| controlled(steps, last)).unwrap_or_default()
}

fn holds(launch: &Played, step: usize, text: &str) -> bool {
    launch.added(step).contains(&launch.expand(text))
}

/// The model got the text as often as hooks gave it in answers that arrived, and no more often.
fn is_accounted_for(pair: &Pair, step: usize, text: &str) -> bool {
    let (observed, played) = (&pair.observed, &pair.observed.played);
    let in_plain = pair.plain.added(step).matches(&pair.plain.expand(text)).count();
    let mut given = 0;
    for call in observed.calls_in(step) {
        // Only context adds to what the model gets anyway. Another answer may replace that with the same words.
        let context =
            call.answer.wants.iter().filter(|wanted| wanted.wish == Wish::Context && wanted.obstacle.is_none());
        let arrived = context.filter(|wanted| observed.effect(call, wanted) == Effect::Took);
        given += arrived.map(|wanted| wanted.text.matches(&played.expand(text)).count()).max().unwrap_or_default();
    }
    given > 0 && in_plain == given && pair.difference(step).is_none()
}

impl<'a> Sight<'a> {
    pub fn new(pair: &'a Pair<'a>, control: Option<&'a HookEvidence>) -> Self {
        let control = control.map(|evidence| {
            let indices = steps_to_control(pair);
            let steps = indices.iter().map(|index| pair.plain.steps[*index].clone()).collect();
            (Played::new(pair.plain.profile, pair.plain.case, steps, evidence), indices)
        });
        Self { pair, control }
    }

    pub fn failure(&self, index: usize) -> Option<Finding> {
        let (pair, keys) = (self.pair, &self.pair.plain.steps[index].keys);
        if let Some(text) = listed(&keys.sees).iter().find(|text| !holds(&pair.plain, index, text)) {
            let seen = what_the_model_saw(&pair.plain, &pair.observed, index, Some(text));
            let what = format!("The model did not see `{text}`. {seen}");
            let sought = pair.observed.played.expand(text);
            return Some(pair.explained(index, what, |observed| blame::for_miss(observed, index, Miss::Text(&sought))));
        }
        if let Some(text) = listed(&keys.never_sees).iter().find(|text| holds(&pair.plain, index, text)) {
            let what = format!("The model saw `{text}`.");
            return Some(pair.explained(index, what, |observed| blame::for_interference(observed, index, Some(text))));
        }
        let (control, indices) = self.control.as_ref()?;
        let own_index = indices.iter().position(|own| *own == index)?;
        let anyway = listed(&keys.sees).iter().find(|text| holds(control, own_index, text))?;
        let finding =
            Finding::proven(Cause::ProvesNothing, format!("The model sees `{anyway}` with your hooks removed too."));
        Some(finding.change("Look for text that only a hook gives."))
    }
}
