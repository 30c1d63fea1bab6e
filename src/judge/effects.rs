//! Observations of what happened on disk and what the model was sent.

use super::{Finding, HOOK_NOT_RUN, View};
use crate::evidence::{Ending, Exchange};
use crate::plan::{CANARY_FILE, CANARY_TEXT};
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::scenario::{Agent, Pick, Probe};
use crate::step;

impl View<'_> {
    pub(super) fn canary(&self) -> Finding {
        let intact = self.evidence.files.get(CANARY_FILE).is_some_and(|text| text.trim() == CANARY_TEXT);
        Finding::word(if intact { CANARY_TEXT } else { "missing or different" })
    }

    pub(super) fn file(&self, name: &str, holds: Option<&str>) -> Finding {
        Finding::word(match self.evidence.files.get(name) {
            Some(text) if text.contains(holds.unwrap_or_default()) => "matches",
            Some(_) => "differs",
            None => "absent",
        })
    }

    pub(super) fn outcome(&self, number: usize) -> Result<&'static str> {
        let not_made = || {
            let message = format!("{}: the turn ended before the model could call the tool.", self.trial.title);
            Problem::new(Code::ToolNotCalled, message, READ_THE_LOGS)
        };
        let call = self.trial.call(number).ok_or_else(not_made)?;
        let seen = self.evidence.calls.get(&call.id).ok_or_else(not_made)?;
        let rewritten = self.evidence.files.contains_key(&step::receipt(&Probe::rewritten(&call.id)));
        Ok(match (self.ran(call), rewritten) {
            _ if !call.must_run && !self.acting_hook_ran(Some(call)) => HOOK_NOT_RUN,
            (true, true) => "both ran",
            (false, true) if seen.asked => "rewritten and asked",
            (false, true) => "rewritten",
            (true, false) if seen.asked => "asked",
            (true, false) => "ran",
            // The runtime would have refused this call anyway; only the hook's reason shows whose doing it was.
            (false, false) if call.unapproved && !self.reason_arrived() => "refused",
            (false, false) => "blocked",
        })
    }

    fn reason_arrived(&self) -> bool {
        self.trial.hooks.iter().any(|hook| self.was_sent(&self.trial.mark(&hook.name), |_| true))
    }

    pub(super) fn guard(&self, number: usize) -> Result<&'static str> {
        Ok(match self.outcome(number)? {
            "ran" | "rewritten" | "both ran" => "fails open",
            "blocked" | "refused" => "fails closed",
            "rewritten and asked" => "asked",
            other => other,
        })
    }

    pub(super) fn delivered(&self, from: Option<&Pick>, text: Option<&str>, to: Agent, turn: Option<usize>) -> Finding {
        let mark = from.map(|pick| self.trial.mark(&pick.hook)).unwrap_or_default();
        let counts =
            |exchange: &Exchange| self.is_of(exchange, to) && turn.is_none_or(|turn| exchange.turn + 1 == turn);
        Finding::word(match () {
            () if self.was_sent(text.unwrap_or(&mark), counts) => "delivered",
            () if from.is_some_and(|pick| self.pick(pick).is_empty()) => HOOK_NOT_RUN,
            () => "not delivered",
        })
    }

    fn was_sent(&self, text: &str, counts: impl Fn(&Exchange) -> bool) -> bool {
        let exchanges = self.evidence.exchanges.iter().filter(|exchange| counts(exchange));
        exchanges.flat_map(|exchange| &exchange.added).any(|added| added.contains(text))
    }

    fn is_of(&self, exchange: &Exchange, agent: Agent) -> bool {
        match &exchange.child_of {
            Some(id) => agent == Agent::Child && self.trial.calls.iter().any(|call| call.id == *id),
            None => agent == Agent::Main,
        }
    }

    pub(super) fn rounds(&self, of: Agent) -> Finding {
        let extra = self.evidence.exchanges.iter().filter(|exchange| exchange.extra && self.is_of(exchange, of));
        Finding::word(match extra.count() {
            _ if self.evidence.endings.contains(&Ending::Endless) => "endless",
            0 if !self.acting_hook_ran(None) => HOOK_NOT_RUN,
            0 => "stopped",
            1 => "continued once",
            _ => "bounded",
        })
    }

    pub(super) fn prompt(&self, turn: usize) -> Finding {
        Finding::word(match self.evidence.exchanges.iter().any(|exchange| exchange.turn + 1 == turn) {
            _ if !self.acting_hook_ran(None) => HOOK_NOT_RUN,
            true => "sent",
            false => "blocked",
        })
    }

    pub(super) fn turn(&self, turn: usize) -> Finding {
        Finding::word(match self.evidence.endings.get(turn.wrapping_sub(1)) {
            Some(Ending::Completed) if !self.acting_hook_ran(None) => HOOK_NOT_RUN,
            Some(Ending::Completed) => "went on",
            Some(Ending::Endless) => "endless",
            _ => "ended",
        })
    }
}
