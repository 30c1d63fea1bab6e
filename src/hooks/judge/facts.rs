//! What the launches of one session show, derived once. Every verdict is read from here.

use super::calls::HookCall;
use super::observed::Observed;
use super::timeline::{Timeline, as_told};
use crate::hooks::config::rule_covers;
use crate::hooks::evidence::{DeclaredHook, HookKind};
use crate::hooks::plan::Origin;
use crate::hooks::results::finding::Finding;
use crate::problem::Result;
use crate::spec::replies::Intent;
use crate::spec::{EventKind, StepOutcome, TestStep};

pub struct Facts<'a> {
    /// With the user's hooks as they are. It decides what became of each step.
    pub plain: Timeline<'a>,
    /// With them behind the tap. It shows what each hook did.
    pub observed: Observed<'a>,
    /// By step, in the plain launch. None for a step that was not reached.
    pub outcomes: Vec<Option<StepOutcome>>,
    /// The steps that ended otherwise in the tapped launch, and how.
    pub differences: Vec<(usize, Option<StepOutcome>)>,
    /// Why the runtime did not even start, where that is the fault of the user's files.
    pub refusal_to_start: Option<Finding>,
    /// The launches with these purposes, where they were needed.
    pub control: Option<Timeline<'a>>,
    pub counted: Option<Timeline<'a>>,
    pub harmless: Option<Observed<'a>>,
    pub in_subdirectory: Option<Observed<'a>>,
}

impl<'a> Facts<'a> {
    /// Fails where the evidence does not say what became of the steps.
    pub fn new(plain: Timeline<'a>, observed: Observed<'a>, refusal_to_start: Option<Finding>) -> Result<Self> {
        let origin = plain.case.origin;
        let (mut outcomes, mut differences) = (Vec::new(), Vec::new());
        for step in 0..plain.steps.len() {
            let outcome = match observed.outcome_in(&plain, step) {
                _ if refusal_to_start.is_some() => None,
                // Nothing is expected of the steps that we made up.
                Err(_)
                    if origin.is_exploring()
                        || (origin != Origin::TestFile && plain.steps[step].extras != Default::default()) =>
                {
                    None
                }
                outcome => outcome?,
            };
            let tapped = observed.outcome_in(&observed.timeline, step).unwrap_or_default();
            if outcome != tapped && refusal_to_start.is_none() {
                differences.push((step, tapped));
            }
            outcomes.push(outcome);
        }
        let (control, counted, harmless, in_subdirectory) = (None, None, None, None);
        Ok(Self {
            plain,
            observed,
            outcomes,
            differences,
            refusal_to_start,
            control,
            counted,
            harmless,
            in_subdirectory,
        })
    }

    /// The tool call that decided a step in the plain launch.
    pub fn call_of(&self, step: usize) -> &'a str {
        self.observed.decisive_call(&self.plain, step)
    }

    /// What came back from that call, as a sentence.
    pub fn told_of(&self, step: usize) -> String {
        as_told(self.plain.told(self.call_of(step)))
    }

    /// Nothing stopped the step, and its tool reported an error.
    pub fn tool_failed(&self, step: usize) -> bool {
        self.outcomes[step] == Some(StepOutcome::Ran) && self.plain.tool_failed(self.call_of(step))
    }

    /// Whether what the call did also went on in the plain launch, as far as can be told.
    pub fn vouches_for(&self, call: &HookCall) -> bool {
        let step = self.observed.timeline.step_at(&call.moment);
        self.differences.iter().all(|(differing, _)| Some(*differing) != step)
    }

    /// The hook calls that the agent waits for in a step. The session's end comes after the last one.
    pub fn awaited_in(&self, step: usize) -> Vec<&HookCall<'a>> {
        let calls = self.observed.calls_in(step).into_iter();
        calls.filter(|call| call.is_awaited && call.kind != EventKind::SessionEnd).collect()
    }

    /// A rule counts as fired once it has refused a step.
    pub fn fired(&self, hook: &DeclaredHook) -> bool {
        let refused_by_it = |(step, outcome): (&TestStep, &Option<StepOutcome>)| {
            *outcome == Some(StepOutcome::Refused) && rule_covers(&hook.command, &step.subject)
        };
        match hook.kind {
            HookKind::Rule => hook.flaw.is_none() && self.plain.steps.iter().zip(&self.outcomes).any(refused_by_it),
            _ => self.observed.fired(hook),
        }
    }
}

/// The step ran, or only the user's permission rules kept it from that.
pub fn got_past_the_hooks(observed: &Observed, step: usize, outcome: Option<StepOutcome>) -> bool {
    let objects = |call: &&HookCall| call.insists_on(Intent::Block) || call.insists_on(Intent::Ask);
    match outcome {
        Some(StepOutcome::Asked | StepOutcome::Refused) => !observed.calls_in(step).iter().any(objects),
        _ => outcome == Some(StepOutcome::Ran),
    }
}
