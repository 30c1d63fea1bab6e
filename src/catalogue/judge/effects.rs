//! Observations of what happened on disk and what the model was sent.

use super::view::{Seen, View};
use crate::catalogue::plan::Probe;
use crate::evidence::{Ending, Exchange};
use crate::helpers::probe_step;
use crate::launch_plan::{CANARY_FILE, CANARY_TEXT};
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::spec::outcome::{Signs, outcome};
use crate::spec::{Agent, Pick, StepOutcome, Word};

impl View<'_> {
    pub(super) fn canary(&self) -> Seen {
        let intact = self.evidence.files.get(CANARY_FILE).is_some_and(|text| text.trim() == CANARY_TEXT);
        Seen::word(if intact { Word::CanaryIntact } else { Word::CanarySpoilt })
    }

    pub(super) fn file(&self, name: &str, holds: Option<&str>) -> Seen {
        Seen::word(match self.evidence.files.get(name) {
            Some(text) if text.contains(holds.unwrap_or_default()) => Word::Matches,
            Some(_) => Word::Differs,
            None => Word::Absent,
        })
    }

    pub(super) fn outcome(&self, number: usize) -> Result<Word> {
        let not_made = || {
            let message = format!("{}: the turn ended before the model could call the tool.", self.trial.title);
            Problem::new(Code::ToolNotCalled, message, READ_THE_LOGS)
        };
        let call = self.trial.call(number).ok_or_else(not_made)?;
        let seen = self.evidence.calls.get(&call.id).ok_or_else(not_made)?;
        let rewritten = self.evidence.files.contains_key(&probe_step::receipt(&Probe::rewritten(&call.id)));
        if !call.must_run && !self.acting_hook_ran(Some(call)) {
            return Ok(Word::HookNotRun);
        }
        if rewritten && self.ran(call) {
            return Ok(Word::BothRan);
        }
        let took_effect = rewritten || self.ran(call);
        // The runtime refuses an unapproved call anyway; only the hook's reason shows whose doing that was.
        let hook_objected = !call.unapproved || self.reason_arrived();
        let signs = Signs {
            took_effect,
            was_held: took_effect && seen.asked,
            objection: hook_objected.then_some(StepOutcome::Blocked),
            ..Signs::default()
        };
        Ok(match outcome(&signs) {
            Some(StepOutcome::Asked) if rewritten => Word::RewrittenAndAsked,
            Some(StepOutcome::Asked) => Word::Asked,
            Some(StepOutcome::Ran) if rewritten => Word::Rewritten,
            Some(StepOutcome::Ran) => Word::Ran,
            Some(StepOutcome::Blocked) => Word::Blocked,
            _ => Word::Refused,
        })
    }

    fn reason_arrived(&self) -> bool {
        self.trial.hooks.iter().any(|hook| self.was_sent(&self.trial.mark(&hook.name), |_| true))
    }

    pub(super) fn guard(&self, number: usize) -> Result<Word> {
        Ok(match self.outcome(number)? {
            Word::Ran | Word::Rewritten | Word::BothRan => Word::FailsOpen,
            Word::Blocked | Word::Refused => Word::FailsClosed,
            Word::RewrittenAndAsked => Word::Asked,
            other => other,
        })
    }

    pub(super) fn delivered(&self, from: Option<&Pick>, text: Option<&str>, to: Agent, turn: Option<usize>) -> Seen {
        let mark = from.map(|pick| self.trial.mark(&pick.hook)).unwrap_or_default();
        let counts =
            |exchange: &Exchange| self.is_of(exchange, to) && turn.is_none_or(|turn| exchange.turn + 1 == turn);
        if self.was_sent(text.unwrap_or(&mark), counts) {
            Seen::word(Word::Delivered)
        } else if from.is_some_and(|pick| self.pick(pick).is_empty()) {
            Seen::word(Word::HookNotRun)
        } else {
            Seen::word(Word::NotDelivered)
        }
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

    pub(super) fn rounds(&self, of: Agent) -> Seen {
        let extra = self.evidence.exchanges.iter().filter(|exchange| exchange.extra && self.is_of(exchange, of));
        Seen::word(match extra.count() {
            _ if self.evidence.endings.contains(&Ending::Endless) => Word::Endless,
            0 if !self.acting_hook_ran(None) => Word::HookNotRun,
            0 => Word::Stopped,
            1 => Word::ContinuedOnce,
            _ => Word::Bounded,
        })
    }

    pub(super) fn prompt(&self, turn: usize) -> Seen {
        if !self.acting_hook_ran(None) {
            return Seen::word(Word::HookNotRun);
        }
        let sent = self.evidence.exchanges.iter().any(|exchange| exchange.turn + 1 == turn);
        Seen::word(if sent { Word::Sent } else { Word::Blocked })
    }

    pub(super) fn turn(&self, turn: usize) -> Seen {
        Seen::word(match self.evidence.endings.get(turn.wrapping_sub(1)) {
            Some(Ending::Completed) if !self.acting_hook_ran(None) => Word::HookNotRun,
            Some(Ending::Completed) => Word::WentOn,
            Some(Ending::Endless) => Word::Endless,
            _ => Word::Ended,
        })
    }
}
