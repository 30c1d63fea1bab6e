//! Puts the causes to work on the facts of one session.

use super::blame::{self, Miss};
use super::calls::HookCall;
use super::causes::{self, runs_differ, runtime_refused, unquoted_path};
use super::facts::Facts;
use super::observed::Observed;
use super::{setup_faults, trace};
use crate::hooks::cause::Cause;
use crate::hooks::evidence::DeclaredHook;
use crate::hooks::results::finding::{Certainty, Finding};
use crate::hooks::results::steps::{Account, StepResult};
use crate::spec::StepOutcome;

impl Facts<'_> {
    /// What happened in the plain launch, with the tapped launch's reason for it.
    pub fn explained(&self, step: usize, what: String, reason: impl FnOnce(&Observed) -> Finding) -> Finding {
        runs_differ::find(self, step).unwrap_or_else(|| reason(&self.observed)).explaining(what)
    }

    /// All that is wrong with one hook in this test.
    pub fn findings_of(&self, hook: &DeclaredHook, counts: impl Fn(&HookCall) -> bool) -> Vec<Finding> {
        let observed = &self.observed;
        let calls = observed.calls_of(hook);
        let mut of_calls = Vec::new();
        for call in calls.iter().filter(|call| self.vouches_for(call) && counts(call)) {
            for finding in causes::of_call(observed, call) {
                let finding = self.allow_for_made_up_input(call, finding);
                of_calls.push(setup_faults::weigh_for_call(&self.plain, observed, call, finding));
            }
        }
        let mut found = Vec::from_iter(causes::of_silent_hook(observed, hook));
        found.extend(calls.first().into_iter().flat_map(|call| causes::of_source(observed, call)));
        if of_calls.iter().all(|finding| finding.cause != Cause::UnquotedPath) {
            let unquoted = calls.first().and_then(|call| unquoted_path::find(observed, call));
            found.extend(unquoted.filter(|finding| finding.certainty == Certainty::Likely));
        }
        of_calls.into_iter().chain(found.into_iter().map(|finding| self.weighed(None, finding.of(hook)))).collect()
    }

    /// A linter may well dislike a file of ours, and a hook may need an argument that we could not know of.
    fn allow_for_made_up_input(&self, call: &HookCall, finding: Finding) -> Finding {
        let step = self.observed.timeline.step_at(&call.moment).map(|step| &self.plain.steps[step]);
        match step.filter(|step| step.extras.is_made_up) {
            Some(step) if matches!(finding.cause, Cause::Crashed | Cause::PayloadFieldMissing) => {
                Finding { certainty: Certainty::Likely, ..finding }
                    .because(format!("That was for `{}`, whose input we made up.", step.title()))
            }
            _ => finding,
        }
    }

    /// Marked, if our own set-up may be why.
    pub fn weighed(&self, step: Option<usize>, finding: Finding) -> Finding {
        setup_faults::weigh(&self.plain, &self.observed, step, finding)
    }

    /// A step's result, before anything is expected of it.
    pub fn result(&self, step: usize) -> StepResult {
        StepResult {
            trace: Some(trace::of_step(&self.plain, &self.observed, step)),
            account: match self.outcomes[step] {
                Some(outcome) if self.plain.case.is_compared => Some(self.account(step, outcome)),
                _ => None,
            },
            ..StepResult::passed(self.plain.steps[step].title(), self.outcomes[step])
        }
    }

    fn account(&self, step: usize, outcome: StepOutcome) -> Account {
        let finding = runs_differ::find(self, step).unwrap_or_else(|| match outcome {
            StepOutcome::Ran | StepOutcome::Stopped => blame::for_miss(&self.observed, step, Miss::Stop),
            StepOutcome::Refused => Finding::proven(Cause::RuntimeRefused, runtime_refused::WHY),
            _ => blame::for_interference(&self.observed, step, None),
        });
        Account::of(&finding.explaining(""))
    }
}
