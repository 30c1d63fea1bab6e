//! Keeps "broken" apart from "could not test": proves, without hooks, that a trial's trigger happened.

use super::View;
use crate::evidence::{Ending, Evidence};
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::scenario::{Probe, Proof, Trial};
use crate::step;

/// False for a trial in a shared launch whose turn was ended by an earlier one.
pub fn was_reached(trial: &Trial, evidence: &Evidence) -> bool {
    trial.calls.first().is_none_or(|call| evidence.calls.contains_key(&call.id))
}

impl View<'_> {
    pub(super) fn prove_trigger(&self) -> Result<()> {
        let trial = self.trial;
        let void = |code, why: &str| Err(Problem::new(code, format!("{}: {why}.", trial.title), READ_THE_LOGS));
        for call in trial.twins.iter().chain(&trial.calls).filter(|call| call.must_run) {
            if !self.evidence.calls.contains_key(&call.id) {
                return void(Code::ToolNotCalled, "the turn ended before the model could call the tool");
            }
            if !self.ran(call) {
                return void(Code::ToolNotRun, "the runtime did not carry out a call that no hook objected to");
            }
        }
        let answered = |call: &Probe| self.evidence.calls.get(&call.id).is_some_and(|seen| seen.result.is_some());
        if trial.shares_launch && trial.ends.is_empty() && trial.calls.iter().all(answered) {
            return Ok(());
        }
        let endings = &self.evidence.endings;
        let accepted = |ending: &Ending| *ending == Ending::Completed || trial.ends.contains(ending);
        if endings.len() < trial.turns || !endings.iter().all(accepted) {
            return void(Code::Crashed, "the turn did not end as planned");
        }
        if endings.contains(&Ending::Cut) && trial.calls.last().is_some_and(|call| self.ran_to_its_end(call)) {
            return void(Code::Crashed, "the runtime did not react to being interrupted");
        }
        if endings.contains(&Ending::Early) && !self.acting_hook_ran(None) {
            return void(Code::Crashed, "the turn ended early, and no hook had asked for that");
        }
        Ok(())
    }

    pub(super) fn ran(&self, call: &Probe) -> bool {
        let result = self.evidence.calls.get(&call.id).and_then(|seen| seen.result.as_ref());
        match &call.proof {
            Proof::File { name, holds } => self.evidence.files.get(name).is_some_and(|text| text.contains(holds)),
            Proof::Output(text) => result.is_some_and(|result| result.text.contains(text)),
            Proof::Child => self.evidence.exchanges.iter().any(|exchange| exchange.child_of.as_ref() == Some(&call.id)),
            Proof::Result => result.is_some(),
        }
    }

    fn ran_to_its_end(&self, call: &Probe) -> bool {
        let result = self.evidence.calls.get(&call.id).and_then(|seen| seen.result.as_ref());
        result.is_some_and(|result| result.text.contains(&step::output(&call.id)))
    }

    /// True too when no hook was to act, or when the one that was cannot leave a record.
    pub(super) fn acting_hook_ran(&self, call: Option<&Probe>) -> bool {
        let mut acting = self.trial.hooks.iter().filter(|hook| hook.acts).peekable();
        acting.peek().is_none()
            || acting.any(|hook| hook.missing || !self.records_of(hook, call.filter(|_| hook.per_call)).is_empty())
    }
}
