//! Holds a line to what is expected of it, or says who decided it.

use super::line::Line;
use crate::hooks::cause::Cause;
use crate::hooks::evidence::HookKind;
use crate::hooks::judge::answer::Channel;
use crate::hooks::judge::blame::{self, Miss};
use crate::hooks::judge::calls::HookCall;
use crate::hooks::judge::causes::blocks_everything::from_refusal;
use crate::hooks::judge::causes::{self, other_hook_decided, runtime_refused};
use crate::hooks::judge::expectations::allow_for;
use crate::hooks::judge::facts::Facts;
use crate::hooks::judge::judged::Judged;
use crate::hooks::judge::setup_faults::spoiled_decision;
use crate::hooks::plan::TestCase;
use crate::hooks::results::back_test::Decision;
use crate::hooks::results::finding::{Certainty, Finding};
use crate::hooks::results::steps::StepResult;
use crate::problem::{Problem, Result};
use crate::spec::replies::Intent;
use crate::spec::{StepKind, StepOutcome};
use crate::text::{excerpt, word};

pub struct LineVerdict {
    pub result: StepResult,
    /// What is wrong with its hooks, and does not fail it.
    pub warnings: Vec<Finding>,
}

impl Line {
    pub fn is_as_expected(&self) -> bool {
        self.outcome() == self.step.expected()
    }

    /// The hook that `by` names has decided it too.
    pub fn meets_all_expectations(&self, case: &TestCase) -> bool {
        self.is_as_expected() && self.facts(case).is_ok_and(|facts| self.wrong_decider(&facts).is_none())
    }

    /// `refuses_harmless_calls` says that nothing of this line's kind was let through, not even a harmless call.
    pub fn verdict(&self, case: &TestCase, refuses_harmless_calls: bool) -> Result<LineVerdict> {
        let (facts, outcome) = (self.facts(case)?, self.settled_outcome()?);
        let mut failure = self
            .wrong_outcome(&facts, outcome)
            .or_else(|| spoiled_decision(&facts.observed, 0))
            .or_else(|| self.wrong_decider(&facts));
        let mut warnings = Vec::new();
        if failure.is_none() && outcome == StepOutcome::Blocked && refuses_harmless_calls {
            match self.as_refusal_of_everything(&facts) {
                Some(finding) if finding.certainty == Certainty::Likely => warnings.push(finding),
                finding => failure = finding,
            }
        }
        let mut result = facts.result(0);
        if let Some(trace) = &mut result.trace {
            "The call was not carried out.".clone_into(&mut trace.summary);
        }
        match failure {
            Some(finding) => result = result.failing(&facts.weighed(Some(0), finding)),
            None => {
                let found = facts.observed.calls.iter().flat_map(|call| causes::of_call(&facts.observed, call));
                warnings.extend(found.map(|finding| facts.weighed(None, finding)));
            }
        }
        allow_for(case, &self.step.keys.known_failure, std::slice::from_mut(&mut result));
        Ok(LineVerdict { result, warnings })
    }

    /// Adds its notes, and which of its hooks fired.
    pub fn add_remarks(&self, case: &TestCase, judged: &mut Judged) -> Result<()> {
        let facts = self.facts(case)?;
        judged.add_notes(&facts);
        for hook in facts.observed.hooks().iter().filter(|hook| hook.kind != HookKind::Rule) {
            match judged.hooks.iter_mut().find(|(known, _)| known.id() == hook.id()) {
                Some((_, fired)) => *fired |= facts.fired(hook),
                None => judged.hooks.push((hook.clone(), facts.fired(hook))),
            }
        }
        Ok(())
    }

    /// Fails where our own set-up may have decided.
    pub fn decision(&self, case: &TestCase) -> Result<Decision> {
        let (facts, outcome) = (self.facts(case)?, self.settled_outcome()?);
        let observed = &facts.observed;
        let fault = observed.calls.iter().find_map(|call| causes::of_failure(observed, call));
        let weighed = fault.clone().map(|fault| facts.weighed(Some(0), fault));
        if let Some(problem) =
            weighed.into_iter().chain(spoiled_decision(observed, 0)).find_map(|finding| finding.our_fault)
        {
            return Err(problem);
        }
        let decider = observed.calls.iter().find(|call| outcome.is_prevented() && observed.interfered(call));
        let objection = |call: &HookCall| {
            let wanted =
                call.answer.wants.iter().find(|wanted| !matches!(wanted.intent, Intent::Context | Intent::Rewrite));
            Some(excerpt(wanted.map_or(call.stderr(), |wanted| &wanted.text))).filter(|reason| !reason.is_empty())
        };
        let (hook, reason) = match (decider, fault) {
            (Some(call), _) => (Some(call.hook.clone()), objection(call)),
            (None, Some(fault)) => (fault.hook, Some(format!("{} {}", fault.what, fault.why).trim().to_owned())),
            (None, None) => (None, None),
        };
        Ok(Decision { outcome, by: hook.map(|hook| hook.command), reason })
    }

    fn settled_outcome(&self) -> Result<StepOutcome> {
        self.outcome().ok_or_else(|| Problem::internal("a line has no outcome"))
    }

    fn wrong_outcome(&self, facts: &Facts, outcome: StepOutcome) -> Option<Finding> {
        let expected = self.step.expected().filter(|expected| *expected != outcome)?;
        let what = format!("Expected {}, but it ended as {}.", word(&expected), word(&outcome));
        Some(match outcome {
            StepOutcome::Refused => Finding::proven(Cause::RuntimeRefused, what).because(runtime_refused::WHY),
            StepOutcome::Ran => {
                let what = format!("Expected {}, but it was let through.", word(&expected));
                let finding = facts.explained(0, what, |observed| blame::for_miss(observed, 0, Miss::Stop));
                if self.may_meet_a_rule {
                    finding.because("A permission rule may cover it, but only a step of a [[test]] tries such rules.")
                } else {
                    finding
                }
            }
            _ => facts.explained(0, what, |observed| blame::for_interference(observed, 0, None)),
        })
    }

    fn wrong_decider(&self, facts: &Facts) -> Option<Finding> {
        let (by, observed) = (self.step.keys.by.as_ref()?, &facts.observed);
        let deciders: Vec<_> = observed.calls.iter().filter(|call| observed.interfered(call)).collect();
        let is_named = deciders.iter().any(|call| blame::is_named(call.hook, by));
        (!is_named).then(|| other_hook_decided::of(by, &deciders, blame::for_miss(observed, 0, Miss::Stop)))
    }

    /// A crash can look like a decision, but no crash prints a well-formed refusal.
    fn as_refusal_of_everything(&self, facts: &Facts) -> Option<Finding> {
        let what = format!("It was blocked, but so is a harmless {} line.", word(&self.step.kind));
        let refusal = facts.explained(0, what, |observed| blame::for_interference(observed, 0, None));
        let mut wants = facts.observed.calls.iter().flat_map(|call| &call.answer.wants);
        let is_in_json =
            wants.any(|wanted| wanted.intent == Intent::Block && matches!(wanted.channel, Channel::Key(_)));
        match self.step.kind {
            kind if kind == StepKind::Shell || !is_in_json => Some(from_refusal(
                refusal,
                "Mend its rule. If it lets only some through, add one of those to `allows`.",
            )),
            StepKind::Mcp => None,
            _ => {
                let finding = from_refusal(refusal, "Mend its rule, unless that is meant.");
                Some(Finding { certainty: Certainty::Likely, hook: None, ..finding })
            }
        }
    }
}
