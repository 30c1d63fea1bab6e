//! Keeps "broken" apart from "could not test": proves, without hooks, that a trial's trigger happened.

use super::view::View;
use crate::catalogue::plan::{Probe, Proof, Question, Trial, Watched};
use crate::evidence::{Ending, Evidence, ToolResult};
use crate::helpers::probe_step;
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::spec::{Observation, Pick};

/// False for a trial in a shared launch whose turn was ended by an earlier one.
pub fn was_reached(trial: &Trial, evidence: &Evidence) -> bool {
    trial.calls.first().is_none_or(|call| evidence.calls.contains_key(&call.id))
}

impl View<'_> {
    pub(super) fn prove_trigger(&self) -> Result<()> {
        let trial = self.trial;
        let void = |code, why: &str| Err(Problem::new(code, format!("{}: {why}.", trial.title), READ_THE_LOGS));
        for call in trial.control_calls.iter().chain(&trial.calls).filter(|call| call.must_run) {
            if !self.evidence.calls.contains_key(&call.id) {
                return void(Code::ToolNotCalled, "the turn ended before the model could call the tool");
            }
            if !self.ran(call) {
                return void(Code::ToolNotRun, "the runtime did not carry out a call that no hook objected to");
            }
        }
        let answered = |call: &Probe| self.result(call).is_some();
        if trial.shares_launch && trial.ends.is_empty() && trial.calls.iter().all(answered) {
            return Ok(());
        }
        let endings = &self.evidence.endings;
        if endings.len() < trial.turns || !endings.iter().all(|ending| trial.accepts(*ending)) {
            return void(Code::Crashed, "the turn did not end as planned");
        }
        let ran_to_its_end = |call: &Probe| self.result_holds(call, &probe_step::output(&call.id));
        if endings.contains(&Ending::Cut) && trial.calls.last().is_some_and(ran_to_its_end) {
            return void(Code::Crashed, "the runtime did not react to being interrupted");
        }
        if endings.contains(&Ending::Early) && !self.acting_hook_ran(None) {
            return void(Code::Crashed, "the turn ended early, and no hook had asked for that");
        }
        Ok(())
    }

    pub(super) fn ran(&self, call: &Probe) -> bool {
        match &call.proof {
            Proof::File { name, holds } => self.evidence.files.get(name).is_some_and(|text| text.contains(holds)),
            Proof::Output(text) => self.result_holds(call, text),
            Proof::Child => self.evidence.exchanges.iter().any(|exchange| exchange.child_of.as_ref() == Some(&call.id)),
            Proof::Result => self.result(call).is_some(),
        }
    }

    /// Why the trigger could not be had from this build, where only a run can show that.
    pub(super) fn reason_to_skip(&self) -> Option<&'static str> {
        let (trial, contract) = (self.trial, &self.trial.contract);
        let never_asks =
            |sign: &String| trial.calls.iter().any(|call| call.unapproved && self.result_holds(call, sign));
        if contract.never_asks.as_ref().is_some_and(never_asks) {
            return Some("this version never asks for approval on this surface");
        }
        let heard_of_compaction = trial.hooks.iter().any(|hook| {
            let on = |key| contract.events.get(key).is_some_and(|event| event.name == hook.event);
            (on("pre_compact") || on("post_compact")) && !self.records_of(hook, None).is_empty()
        });
        let ignored = trial.calls_for_compaction && !self.evidence.summarised && !heard_of_compaction;
        (ignored && self.prove_trigger().is_ok())
            .then_some("this version did not compact when the context was reported full, or when told to")
    }

    /// A schema is promised for the payloads that come. Their absence fails it only if the event is promised too.
    pub(super) fn lacks_a_payload(&self, question: &Question) -> bool {
        let Observation::Schema { hooks } = &question.observation else { return false };
        let may_be_silent = |pick: &Pick| {
            let mut behaviours = self.trial.questions.iter().filter(|other| other.expectation.is_none());
            behaviours.any(|other| match &other.observation {
                Observation::Fired { hook, .. } | Observation::Count { hook, .. } => hook.hook == pick.hook,
                _ => false,
            })
        };
        let was_silent = |pick: &Pick| {
            let heard = |hook: &Watched| self.evidence.records.iter().any(|record| record.label == hook.label);
            !self.trial.hook(&pick.hook).is_some_and(heard)
        };
        hooks.iter().all(|pick| may_be_silent(pick) && was_silent(pick))
    }

    fn result_holds(&self, call: &Probe, text: &str) -> bool {
        self.result(call).is_some_and(|result| result.text.contains(text))
    }

    fn result(&self, call: &Probe) -> Option<&ToolResult> {
        self.evidence.calls.get(&call.id)?.result.as_ref()
    }

    /// True too when no hook was to act, or when the one that was cannot leave a record.
    pub(super) fn acting_hook_ran(&self, call: Option<&Probe>) -> bool {
        let mut acting = self.trial.hooks.iter().filter(|hook| hook.acts).peekable();
        let ran = |hook: &Watched| !self.records_of(hook, if hook.per_call { call } else { None }).is_empty();
        acting.peek().is_none() || acting.any(|hook| hook.missing || ran(hook))
    }
}
