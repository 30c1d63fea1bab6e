//! A tapped launch with its hooks' calls, and what those say became of each step, there or in the plain launch.

use super::calls::{self, HookCall};
use super::rewrites;
use super::timeline::{Timeline, as_told};
use crate::evidence::Ending;
use crate::hooks::evidence::{DeclaredHook, HookEvidence, HookKind, RuntimeObjection};
use crate::hooks::plan::PASSED_ALL;
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::spec::outcome::{Signs, outcome};
use crate::spec::replies::Intent;
use crate::spec::{EventKind, StepKind, StepOutcome};
use crate::text::excerpt;

pub struct Observed<'a> {
    pub timeline: Timeline<'a>,
    pub calls: Vec<HookCall<'a>>,
    /// What the runtime said against each hook's calls, here or in a launch that was made to ask it.
    objections: Vec<(&'a DeclaredHook, &'a str)>,
}

impl<'a> Observed<'a> {
    pub fn new(timeline: Timeline<'a>) -> Self {
        let evidence = timeline.evidence;
        let mut observed = Self { calls: calls::all(&timeline), timeline, objections: Vec::new() };
        observed.take_in_objections(evidence);
        observed
    }

    pub fn take_in_objections(&mut self, evidence: &'a HookEvidence) {
        let with_its_hook =
            |objection: &'a RuntimeObjection| Some((evidence.hooks.get(objection.hook)?, objection.says.as_str()));
        self.objections.extend(evidence.objections.iter().filter_map(with_its_hook));
    }

    /// As a sentence.
    pub fn objection_to(&self, hook: &DeclaredHook) -> Option<String> {
        let (_, says) = self.objections.iter().find(|(other, _)| other.id() == hook.id())?;
        Some(format!("{} says: {}", self.timeline.profile.contract.name, excerpt(says)))
    }

    pub fn hooks(&self) -> &'a [DeclaredHook] {
        &self.timeline.evidence.hooks
    }

    pub fn calls_of(&self, hook: &DeclaredHook) -> Vec<&HookCall<'a>> {
        self.calls.iter().filter(|call| call.is_of(hook)).collect()
    }

    pub fn fired(&self, hook: &DeclaredHook) -> bool {
        self.calls.iter().any(|call| call.is_of(hook))
    }

    /// Some hook of this config file has fired.
    pub fn has_loaded(&self, path: &str) -> bool {
        self.calls.iter().any(|call| call.hook.path == path)
    }

    /// The hooks' calls during a step. Those about the read before a change count only if they stopped that read.
    pub fn calls_in(&self, step: usize) -> Vec<&HookCall<'a>> {
        let during = self.calls.iter().filter(|call| self.timeline.step_at(&call.moment) == Some(step));
        let decisive = self.decisive_call(&self.timeline, step);
        if self.timeline.steps[step].kind == StepKind::Compact {
            let of_it = |call: &&HookCall| matches!(call.kind, EventKind::PreCompact | EventKind::PostCompact);
            let in_turn =
                self.calls.iter().filter(|call| call.moment.turn == self.timeline.position(step).turn).filter(of_it);
            return in_turn.chain(during.filter(|call| !of_it(call) && !call.kind.is_about_a_call())).collect();
        }
        during.filter(|call| call.moment.call.is_none() || call.is_for(decisive)).collect()
    }

    pub fn guards_of(&self, call: &str) -> Vec<&HookCall<'a>> {
        self.calls.iter().filter(|hook_call| hook_call.kind.guards_a_call() && hook_call.is_for(call)).collect()
    }

    /// Whether a hook that the tap cannot watch may have acted on such an event.
    pub fn has_unseen_hook(&self, on: impl Fn(EventKind) -> bool) -> bool {
        let is_unseen = |hook: &&DeclaredHook| match hook.kind {
            HookKind::Unobservable => true,
            HookKind::Rule | HookKind::SwitchedOff | HookKind::Plugin => false,
            _ => hook.label.is_none() && hook.flaw.is_none(),
        };
        self.hooks().iter().filter(is_unseen).any(|hook| on(self.timeline.profile.event_kind(&hook.event)))
    }

    /// What became of a step in `launch`, which is this launch or another of the same steps. None if it was never reached.
    pub fn outcome_in(&self, launch: &Timeline, step: usize) -> Result<Option<StepOutcome>> {
        let position = launch.position(step);
        let answered = launch.answers(step).next().is_some();
        match launch.steps[step].kind {
            _ if launch.ran_out_before(step) => Ok(None),
            StepKind::Prompt if launch.ending(position.turn).is_none() => Ok(None),
            StepKind::Prompt if answered || self.is_runtimes_own_command(step) => Ok(Some(StepOutcome::Ran)),
            StepKind::Prompt => Ok(Some(StepOutcome::Blocked)),
            StepKind::Say => {
                let mut requests = launch.main_exchanges().filter(|exchange| exchange.turn == position.turn);
                let was_said = requests.any(|exchange| exchange.step_after == position.played);
                Ok(was_said.then_some(if answered { StepOutcome::Continued } else { StepOutcome::Stopped }))
            }
            StepKind::ModelError | StepKind::Interrupt => {
                Ok(matches!(launch.ending(position.turn), Some(Ending::ModelError | Ending::Cut))
                    .then_some(StepOutcome::Ran))
            }
            StepKind::Compact => self.outcome_of_compaction(launch, step),
            StepKind::Shell
            | StepKind::Write
            | StepKind::Edit
            | StepKind::Read
            | StepKind::Mcp
            | StepKind::Subagent
            | StepKind::Tool => {
                let call = self.decisive_call(launch, step);
                if !launch.launch.calls.contains_key(call) {
                    return Ok(None);
                }
                let needed_approval = launch.steps[step].keys.approval.is_some();
                // With nobody to ask, a runtime refuses what needs approval.
                let as_asked =
                    |fate| if needed_approval && fate == StepOutcome::Refused { StepOutcome::Asked } else { fate };
                self.fate_in(launch, call).map(as_asked).map(Some).ok_or_else(|| {
                    let (title, told) = (launch.steps[step].title(), as_told(launch.told(call)));
                    let message = format!("Cannot tell what became of `{title}`. {told}");
                    Problem::new(Code::UnknownResult, message, READ_THE_LOGS)
                })
            }
        }
    }

    fn outcome_of_compaction(&self, launch: &Timeline, step: usize) -> Result<Option<StepOutcome>> {
        let turn = launch.position(step).turn;
        let objects = |call: &HookCall| {
            (call.kind, call.moment.turn) == (EventKind::PreCompact, turn)
                && (call.insists_on(Intent::Block) || call.insists_on(Intent::Halt))
        };
        if launch.launch.summary_turns.contains(&turn) {
            Ok(Some(StepOutcome::Ran))
        } else if self.calls.iter().any(objects) {
            Ok(Some(StepOutcome::Blocked))
        } else if launch.ending(turn).is_none() {
            Ok(None)
        } else {
            let message = format!("{} did not compact, and no hook kept it from that.", launch.profile.contract.name);
            Err(Problem::new(
                Code::UnknownResult,
                message,
                "Put more steps ahead of it, so that there is something to compact.",
            ))
        }
    }

    /// A slash command does not reach the model, even when no hook minds it.
    fn is_runtimes_own_command(&self, step: usize) -> bool {
        let objects = |call: &&HookCall| call.insists_on(Intent::Block) || call.insists_on(Intent::Halt);
        self.timeline.steps[step].subject.starts_with('/') && !self.calls_in(step).iter().any(objects)
    }

    /// The step's own call, unless that failed or was never made because the read before it was stopped.
    pub fn decisive_call<'p>(&self, launch: &Timeline<'p>, step: usize) -> &'p str {
        let position = launch.position(step);
        let Some(read) = &position.read_first else { return &position.call };
        let got_nowhere = !launch.launch.calls.contains_key(&position.call)
            || (launch.tool_failed(&position.call) && self.objection(&position.call).is_none());
        let read_was_stopped = self.fate_in(launch, read).is_some_and(StepOutcome::is_prevented);
        if got_nowhere && read_was_stopped { read } else { &position.call }
    }

    pub fn fate(&self, call: &str) -> Option<StepOutcome> {
        self.fate_in(&self.timeline, call)
    }

    fn fate_in(&self, launch: &Timeline, call: &str) -> Option<StepOutcome> {
        if let Some(measured) = launch.evidence.measured_outcome {
            return Some(measured);
        }
        let seen = launch.launch.calls.get(call)?;
        if seen.withheld {
            return Some(StepOutcome::Refused);
        }
        let guards = self.guards_of(call);
        let objection = self.objection(call);
        let mut runtime_says = runtime_says(launch, call);
        let carries_a_reason = guards
            .iter()
            .flat_map(|guard| &guard.answer.wants)
            .any(|wanted| !wanted.text.trim().is_empty() && launch.told(call).contains(wanted.text.trim()));
        // A module's refusal is worded like a tool's own error, and its reason is not in the log.
        let is_a_modules = guards.iter().any(|guard| guard.hook.kind == HookKind::Module) && launch.tool_failed(call);
        if runtime_says == Some(StepOutcome::Ran) && objection.is_some() && (carries_a_reason || is_a_modules) {
            runtime_says = None;
        }
        if objection.is_none() && self.rewrite_broke(launch, call) {
            return Some(StepOutcome::HookError);
        }
        outcome(&Signs {
            took_effect: has_trace(launch, call) || runtime_says == Some(StepOutcome::Ran),
            was_held: seen.asked,
            objection,
            a_hook_broke: guards.iter().any(|guard| guard.broke()) && !self.has_unseen_hook(EventKind::guards_a_call),
            runtime_says,
        })
    }

    /// What the hooks answered about a call, unless it ran here all the same.
    fn objection(&self, call: &str) -> Option<StepOutcome> {
        if has_trace(&self.timeline, call) {
            return None;
        }
        let guards = self.guards_of(call);
        if guards.iter().any(|guard| guard.insists_on(Intent::Block)) {
            Some(StepOutcome::Blocked)
        } else if guards.iter().any(|guard| guard.insists_on(Intent::Ask)) {
            Some(StepOutcome::Asked)
        } else {
            None
        }
    }

    /// A hook changed the input, and the runtime then would not take the call, for no reason that it has otherwise.
    pub fn rewrite_broke(&self, launch: &Timeline, call: &str) -> bool {
        let guards = self.guards_of(call);
        let rewriters: Vec<_> = guards.into_iter().filter(|guard| guard.insists_on(Intent::Rewrite)).collect();
        if rewriters.is_empty() || launch.result(call).is_none() {
            return false;
        }
        let is_unexplained = !has_trace(launch, call) && runtime_says(launch, call).is_none();
        let names_a_dropped_key = rewriters.iter().any(|guard| {
            rewrites::dropped_keys(&self.timeline, guard).iter().any(|key| launch.told(call).contains(key))
        });
        let did_not_work = launch.tool_failed(call) || !has_trace(launch, call);
        if self.guards_of(call).iter().any(|guard| guard.broke()) {
            // That hook's failure may be why, unless the runtime speaks of the input.
            return is_unexplained && names_a_dropped_key;
        }
        is_unexplained || (did_not_work && names_a_dropped_key)
    }
}

/// Proof that does not rest on the runtime's words.
fn has_trace(launch: &Timeline, call: &str) -> bool {
    let subagent_started = launch.launch.exchanges.iter().any(|exchange| exchange.child_of.as_deref() == Some(call));
    subagent_started || launch.completion(call).is_some()
}

fn runtime_says(launch: &Timeline, call: &str) -> Option<StepOutcome> {
    let users = &launch.profile.users;
    if users.last_source.is_some() && launch.witness(PASSED_ALL, call).is_none() {
        return Some(StepOutcome::Blocked);
    }
    if let Some((shape, _)) = launch.shape(call) {
        return Some(shape.outcome);
    }
    let ended_early = launch.result(call).is_none() && launch.launch.endings.contains(&Ending::Early);
    let says_it_asked = users.ends_turn_to_ask.as_ref().is_some_and(|sign| launch.evidence.last_words.contains(sign));
    (ended_early && says_it_asked).then_some(StepOutcome::Asked)
}
