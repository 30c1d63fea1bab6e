//! The part of a launch's evidence that concerns one trial.

use crate::catalogue::plan::{Probe, Trial, Watched};
use crate::evidence::{Evidence, Record};
use crate::spec::{Pick, Word};

/// What an observation found. Nothing in it comes from the runtime.
pub struct Seen {
    pub word: Word,
    /// Reported in place of the word.
    pub observed: Option<String>,
    /// What exactly was amiss.
    pub note: Option<String>,
}

impl Seen {
    pub fn word(word: Word) -> Self {
        Self { word, observed: None, note: None }
    }

    pub fn because(word: Word, note: String) -> Self {
        Self { note: Some(note), ..Self::word(word) }
    }
}

/// A trial's view of the evidence, which it may share with others.
pub struct View<'a> {
    pub trial: &'a Trial,
    pub evidence: &'a Evidence,
}

impl<'a> View<'a> {
    /// The picked records, each with its place in the launch's order.
    pub fn pick(&self, pick: &Pick) -> Vec<(usize, &'a Record)> {
        let Some(hook) = self.trial.hook(&pick.hook) else { return Vec::new() };
        let records = self.records_of(hook, pick.call.and_then(|number| self.trial.call(number)));
        match pick.nth {
            Some(nth) => records.into_iter().skip(nth - 1).take(1).collect(),
            None => records,
        }
    }

    /// A per-call hook also hears other cases' calls and control calls; those are left out.
    pub fn records_of(&self, hook: &Watched, call: Option<&Probe>) -> Vec<(usize, &'a Record)> {
        let ours = |record: &Record| match call {
            Some(call) => self.is_about(record, call),
            None => !hook.per_call || self.trial.calls.iter().any(|call| self.is_about(record, call)),
        };
        let only = self.trial.contract.event_named(&hook.event).and_then(|event| event.only.as_ref());
        let is_meant = |record: &Record| only.is_none_or(|test| test.holds_for(&record.payload));
        self.evidence
            .records
            .iter()
            .enumerate()
            .filter(|(_, record)| record.label == hook.label && ours(record) && is_meant(record))
            .collect()
    }

    pub fn is_about(&self, record: &Record, call: &Probe) -> bool {
        self.trial.contract.tool_input(&record.payload).to_string().contains(&call.needle)
    }

    pub fn event_of(&self, pick: &'a Pick) -> &'a str {
        self.trial.hook(&pick.hook).map_or(&pick.hook, |hook| &hook.event)
    }
}
