//! Follows each thing that a hook asked for to what happened next.

use super::answer::Wanted;
use super::calls::HookCall;
use super::delivery::{Delivery, delivery, has_letters};
use super::observed::Observed;
use super::rewrites;
use super::timeline::joined;
use crate::spec::replies::Intent;
use crate::spec::{EventKind, StepOutcome};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Took,
    /// Only a part of the text arrived, or another hook's rewrite won.
    Partly,
    Lost,
    /// Nothing that followed could have shown it.
    Unknown,
}

impl Effect {
    fn of(happened: bool) -> Self {
        if happened { Self::Took } else { Self::Lost }
    }
}

impl Observed<'_> {
    pub fn effect(&self, call: &HookCall, wanted: &Wanted) -> Effect {
        match wanted.intent {
            _ if self.timeline.is_cut_off(call.index) => Effect::Unknown,
            Intent::Block | Intent::Ask => self.effect_of_objection(call, wanted),
            Intent::Halt => self.effect_of_halt(call, wanted),
            Intent::Context => self.effect_of_context(call, wanted),
            Intent::Rewrite => self.effect_of_rewrite(call),
        }
    }

    /// Whether its answer or its failure changed what happened, or what the model saw.
    pub fn decided(&self, call: &HookCall) -> bool {
        self.interfered(call) || call.answer.wants.iter().any(|wanted| self.effect(call, wanted) == Effect::Took)
    }

    /// The same, apart from context that only informs.
    pub fn interfered(&self, call: &HookCall) -> bool {
        let mut wants =
            call.answer.wants.iter().filter(|wanted| wanted.intent != Intent::Context || call.kind.is_a_stop());
        let is_culprit = |id: &String| self.culprits(id).iter().any(|culprit| culprit.index == call.index);
        wants.any(|wanted| self.effect(call, wanted) == Effect::Took)
            || call.moment.call.as_ref().is_some_and(is_culprit)
    }

    /// The hooks that made a call end as `hook_error`.
    pub fn culprits(&self, call: &str) -> Vec<&HookCall<'_>> {
        if self.fate(call) != Some(StepOutcome::HookError) {
            return Vec::new();
        }
        let guards = self.guards_of(call).into_iter();
        if self.rewrite_broke(&self.timeline, call) {
            return guards.filter(|guard| guard.insists_on(Intent::Rewrite)).collect();
        }
        let broken: Vec<_> = guards.filter(|guard| guard.broke() || guard.exit() != Some(0)).collect();
        let is_quoted =
            |guard: &&HookCall| has_letters(guard.stderr()) && self.timeline.told(call).contains(guard.stderr().trim());
        let quoted: Vec<_> = broken.iter().copied().filter(is_quoted).collect();
        if quoted.is_empty() { broken } else { quoted }
    }

    /// None when no request followed, or there is no text.
    pub fn delivery_after(&self, call: &HookCall, text: &str) -> Option<Delivery> {
        let later: Vec<_> = self.timeline.exchanges_after(call.index).collect();
        (!later.is_empty() && has_letters(text)).then(|| delivery(text, &joined(later)))
    }

    fn effect_of_objection(&self, call: &HookCall, wanted: &Wanted) -> Effect {
        let timeline = &self.timeline;
        let as_expected = wanted.obstacle.is_none() && !call.is_async;
        let happened = match (call.kind, &call.moment.call) {
            (kind, Some(id)) if kind.guards_a_call() => match self.fate(id) {
                Some(StepOutcome::Ran) => false,
                Some(StepOutcome::Blocked) if wanted.intent == Intent::Block => true,
                Some(StepOutcome::Asked) if wanted.intent == Intent::Ask => true,
                _ => return Effect::Unknown,
            },
            (kind, Some(_)) if kind.follows_a_call() => match self.delivery_after(call, &wanted.text) {
                Some(delivery) => return Effect::of(delivery != Delivery::Nothing),
                None if as_expected => return Effect::Unknown,
                None => false,
            },
            // The event also comes for a subagent's task and for a stop hook's reason, where there is no step to stop.
            (EventKind::Prompt, _) if call.moment.played > 0 => return Effect::Unknown,
            (EventKind::Prompt, _) => !timeline.was_asked_in(call.moment.turn),
            (EventKind::Stop, _) => timeline.exchanges_after(call.index).next().is_some(),
            (EventKind::SubagentStop, Some(_)) => {
                timeline.exchanges_after(call.index).any(|exchange| exchange.child_of.is_some())
            }
            _ if as_expected => return Effect::Unknown,
            _ => false,
        };
        // What the contract expects nothing of cannot take the credit for another hook's answer.
        let is_rival = |other: &HookCall| {
            other.moment == call.moment && other.kind == call.kind && other.insists_on(wanted.intent)
        };
        if happened && !as_expected && self.calls.iter().any(is_rival) {
            return Effect::Unknown;
        }
        Effect::of(happened)
    }

    fn effect_of_halt(&self, call: &HookCall, wanted: &Wanted) -> Effect {
        let went_on = self.timeline.exchanges_after(call.index).any(|exchange| exchange.child_of.is_none());
        let reason_arrived = self.delivery_after(call, &wanted.text) == Some(Delivery::Whole);
        if call.kind.is_a_stop() || call.kind == EventKind::SessionEnd || !call.is_awaited {
            return Effect::Unknown;
        }
        Effect::of(!went_on || reason_arrived)
    }

    fn effect_of_context(&self, call: &HookCall, wanted: &Wanted) -> Effect {
        let call_was_stopped = call.kind.guards_a_call()
            && call.moment.call.as_ref().is_some_and(|id| self.fate(id) != Some(StepOutcome::Ran));
        match self.delivery_after(call, &wanted.text) {
            Some(Delivery::Whole) => Effect::Took,
            Some(Delivery::Part) => Effect::Partly,
            // A background hook's text may be due in a later turn.
            _ if !call.is_awaited || call_was_stopped => Effect::Unknown,
            // A resumed session may not repeat what its history already holds.
            Some(Delivery::Nothing)
                if delivery(&wanted.text, &joined(&self.timeline.launch.exchanges)) == Delivery::Whole =>
            {
                Effect::Unknown
            }
            Some(Delivery::Nothing) => Effect::Lost,
            None if wanted.obstacle.is_some() && has_letters(&wanted.text) && call.kind.is_a_stop() => Effect::Lost,
            None => Effect::Unknown,
        }
    }

    fn effect_of_rewrite(&self, call: &HookCall) -> Effect {
        let changes = rewrites::changes(&self.timeline, call);
        let Some(id) = call.moment.call.as_ref() else { return Effect::Unknown };
        let Some(input) = self.timeline.final_input(id) else { return Effect::Unknown };
        let has_rival =
            self.guards_of(id).iter().any(|other| other.index != call.index && other.insists_on(Intent::Rewrite));
        if changes.is_empty() {
            Effect::Unknown
        } else if changes.iter().any(|(key, _, new)| input[key] == *new) {
            Effect::Took
        } else if changes.iter().all(|(key, old, _)| input[key] == *old) {
            Effect::Lost
        } else if has_rival {
            Effect::Partly
        } else {
            // The runtime has put the new value into its own form, as it does with a path.
            Effect::Took
        }
    }
}
