//! Pure: a trial and its evidence in, checks and behaviours out.

mod effects;
mod payloads;
mod records;
mod shapes;
#[cfg(test)]
mod tests;
mod trigger;
mod view;

pub use shapes::add_shapes;
pub use trigger::was_reached;

use view::{Seen, View};

use super::plan::{Question, Trial};
use super::report::{Check, Skipped, Status};
use crate::evidence::Evidence;
use crate::problem::Result;
use crate::spec::Observation;

#[derive(Debug, Clone, PartialEq)]
pub enum Verdict {
    Check(Check),
    Behaviour { name: String, word: String },
    Skipped(Skipped),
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
    let answer = |question| {
        if view.lacks_a_payload(question) {
            return Ok(skip(question, "no payload came, and nothing promises this event here"));
        }
        Ok(view.verdict(question, view.observe(&question.observation)?))
    };
    trial.questions.iter().map(answer).collect()
}

impl View<'_> {
    fn observe(&self, observation: &Observation) -> Result<Seen> {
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
            Observation::Outcome { call } => Seen::word(self.outcome(*call)?),
            Observation::Guard { call } => Seen::word(self.guard(*call)?),
            Observation::Delivered { from, text, to, turn } => {
                self.delivered(from.as_ref(), text.as_deref(), *to, *turn)
            }
            Observation::Rounds { of } => self.rounds(*of),
            Observation::Prompt { turn } => self.prompt(*turn),
            Observation::Turn { turn } => self.turn(*turn),
        })
    }

    fn verdict(&self, question: &Question, seen: Seen) -> Verdict {
        let (name, word) = (question.name.clone(), seen.word.to_string());
        let Some(expectation) = &question.expectation else { return Verdict::Behaviour { name, word } };
        let passed = word == expectation.word;
        let mut sentences = Vec::from_iter(self.native_name(question));
        if !passed {
            sentences.extend(seen.note);
            sentences.push(expectation.means.clone());
        }
        Verdict::Check(Check {
            name,
            status: if passed { Status::Pass } else { Status::Fail },
            expected: expectation.text.clone(),
            observed: seen.observed.unwrap_or(word),
            detail: sentences.join(" "),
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
}
