//! Pure: a trial and its evidence in, checks and behaviours out.

mod effects;
mod payloads;
mod records;
mod shapes;
#[cfg(test)]
mod tests;
mod trigger;

pub use shapes::add_shapes;
pub use trigger::was_reached;

use crate::evidence::{Evidence, Record};
use crate::problem::Result;
use crate::report::{Check, Skipped, Status};
use crate::scenario::{Observation, Pick, Probe, Question, Trial, Watched};

const HOOK_NOT_RUN: &str = "hook not run";

#[derive(Debug, Clone, PartialEq)]
pub enum Verdict {
    Check(Check),
    Behaviour { name: String, word: String },
    Skipped(Skipped),
}

/// What an observation found. Nothing in it comes from the runtime.
struct Finding {
    word: String,
    /// Reported in place of the word.
    observed: Option<String>,
    /// What exactly was amiss.
    note: Option<String>,
}

impl Finding {
    fn word(word: impl ToString) -> Self {
        Self { word: word.to_string(), observed: None, note: None }
    }

    fn because(word: &str, note: String) -> Self {
        Self { note: Some(note), ..Self::word(word) }
    }
}

/// A trial's view of the evidence, which it may share with others.
struct View<'a> {
    trial: &'a Trial,
    evidence: &'a Evidence,
}

/// Fails, with no verdict at all, unless the trial's trigger is proven.
pub fn judge(trial: &Trial, evidence: &Evidence) -> Result<Vec<Verdict>> {
    let view = View { trial, evidence };
    let skip = |question: &Question, reason: &str| {
        Verdict::Skipped(Skipped { name: question.name.clone(), reason: reason.to_owned() })
    };
    if let Some(reason) = view.reason_to_skip() {
        return Ok(trial.questions.iter().map(|question| skip(question, reason)).collect());
    }
    view.prove_trigger()?;
    let answer = |question| match view.lacks_a_payload(question) {
        true => Ok(skip(question, "no payload came, and nothing promises this event here")),
        false => Ok(view.verdict(question, view.observe(&question.observation)?)),
    };
    trial.questions.iter().map(answer).collect()
}

impl<'a> View<'a> {
    fn observe(&self, observation: &Observation) -> Result<Finding> {
        Ok(match observation {
            Observation::Count { hook, tool } => self.count(hook, tool.as_deref()),
            Observation::Fired { hook, control } => self.fired(hook, control.as_ref()),
            Observation::Paired { pre, post } => self.paired(pre, post),
            Observation::Balanced { pre, post } => self.balanced(pre, post),
            Observation::Order { hooks } => self.order(hooks),
            Observation::Finished { hook } => self.finished(hook),
            Observation::Schema { hooks } => self.schema(hooks)?,
            Observation::Field { hook, at, equals, contains } => {
                self.field(hook, at, equals.as_ref(), contains.as_deref())
            }
            Observation::Same { hooks, at } => self.same(hooks, at),
            Observation::Canary {} => self.canary(),
            Observation::File { name, holds } => self.file(name, holds.as_deref()),
            Observation::Outcome { call } => Finding::word(self.outcome(*call)?),
            Observation::Guard { call } => Finding::word(self.guard(*call)?),
            Observation::Delivered { from, text, to, turn } => {
                self.delivered(from.as_ref(), text.as_deref(), *to, *turn)
            }
            Observation::Rounds { of } => self.rounds(*of),
            Observation::Prompt { turn } => self.prompt(*turn),
            Observation::Turn { turn } => self.turn(*turn),
        })
    }

    fn verdict(&self, question: &Question, finding: Finding) -> Verdict {
        let name = question.name.clone();
        let Some(expectation) = &question.expectation else { return Verdict::Behaviour { name, word: finding.word } };
        let passed = finding.word == expectation.word;
        let failure = [finding.note, Some(expectation.means.clone())].into_iter().flatten().filter(|_| !passed);
        let detail = self.native_name(question).into_iter().chain(failure).collect::<Vec<_>>().join(" ");
        Verdict::Check(Check {
            name,
            status: if passed { Status::Pass } else { Status::Fail },
            expected: expectation.text.clone(),
            observed: finding.observed.unwrap_or(finding.word),
            detail,
        })
    }

    /// Lifecycle checks have the same names on every runtime, so the detail gives the runtime's own.
    fn native_name(&self, question: &Question) -> Option<String> {
        let Observation::Count { hook, tool } = &question.observation else { return None };
        let tool = tool.as_ref().and_then(|key| self.trial.contract.tools.get(key)?.hook_names.first());
        let native =
            [&self.trial.hook(&hook.hook)?.event].into_iter().chain(tool).cloned().collect::<Vec<_>>().join(":");
        (!question.name.starts_with(&native) && !question.name.contains('/')).then(|| format!("Natively {native}."))
    }

    /// The picked records, each with its place in the launch's order.
    fn pick(&self, pick: &Pick) -> Vec<(usize, &'a Record)> {
        let Some(hook) = self.trial.hook(&pick.hook) else { return Vec::new() };
        let records = self.records_of(hook, pick.call.and_then(|number| self.trial.call(number)));
        match pick.nth {
            Some(nth) => records.into_iter().skip(nth - 1).take(1).collect(),
            None => records,
        }
    }

    /// A per-call hook also hears other cases' calls and twins; those are left out.
    fn records_of(&self, hook: &Watched, call: Option<&Probe>) -> Vec<(usize, &'a Record)> {
        let ours = |record: &Record| match call {
            Some(call) => self.is_about(record, call),
            None => !hook.per_call || self.trial.calls.iter().any(|call| self.is_about(record, call)),
        };
        self.evidence
            .records
            .iter()
            .enumerate()
            .filter(|(_, record)| record.label == hook.label && ours(record))
            .collect()
    }

    fn is_about(&self, record: &Record, call: &Probe) -> bool {
        self.trial.contract.tool_input(&record.payload).to_string().contains(&call.needle)
    }

    fn event_of(&self, pick: &'a Pick) -> &'a str {
        self.trial.hook(&pick.hook).map_or(&pick.hook, |hook| &hook.event)
    }
}
