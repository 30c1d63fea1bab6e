//! The sessions that confirm the replies to derived inputs, and what they show to be wrong.

use indexmap::IndexMap;

use crate::hooks::cause::Cause;
use crate::hooks::evidence::{DeclaredHook, HookKind};
use crate::hooks::judge::calls::HookCall;
use crate::hooks::judge::facts::Facts;
use crate::hooks::judge::inquiry::Inquiry;
use crate::hooks::judge::{causes, setup_faults};
use crate::hooks::plan::swaps::{MOST_SWAPS, session_for};
use crate::hooks::plan::{SwappedInput, TestCase};
use crate::hooks::results::finding::{Certainty, Finding};
use crate::hooks::trial::{Drive, Input, Trial};
use crate::hooks::unset_variable;
use crate::problem::Problem;
use crate::spec::replies::Intent;
use crate::spec::{EventKind, StepKind};

/// A reply that ends the turn leaves the later inputs for another session.
const MOST_ROUNDS: usize = 3;
const MOST_FAILURES_TRIED_ALONE: usize = 8;

/// What a runtime could make a difference between.
type ReplyKind<'a> = (Option<StepKind>, Option<&'a String>, Vec<&'a str>);

pub struct Driven<'a> {
    pub hook: &'a DeclaredHook,
    pub drive: &'a Drive,
    /// The session whose calls were replayed.
    session: &'a TestCase,
}

#[derive(Default)]
pub struct Derived<'a> {
    pub driven: Vec<Driven<'a>>,
    /// The last one that has an input counts for it.
    pub sessions: Vec<Facts<'a>>,
    pub problems: Vec<Problem>,
}

pub fn kind_of(trial: &Trial) -> ReplyKind<'_> {
    let mut inside = Vec::new();
    if let Some(footprint) = &trial.footprint {
        inside.extend(footprint.lacks.iter().map(|lack| lack.name.as_str()));
        inside.extend(footprint.shell_errors.first().map(|_| "a shell's error"));
        inside.extend(
            footprint.failed_scripts.iter().filter(|_| trial.class.is_none()).map(|(script, _)| script.as_str()),
        );
    }
    (trial.input.kind, trial.class.as_ref(), inside)
}

impl<'a> Derived<'a> {
    /// None until all the launches that it needs have been made.
    pub fn gather(inquiry: &mut Inquiry<'a>, all_facts: &[&Facts<'a>]) -> Option<Self> {
        let mut derived = Self::default();
        for facts in all_facts {
            let timeline = &facts.observed.timeline;
            for drive in &timeline.evidence.drives {
                let hook = &timeline.evidence.hooks[drive.hook];
                if derived.of(hook).is_none() {
                    derived.driven.push(Driven { hook, drive, session: timeline.case });
                }
            }
        }
        let Some(first) = all_facts.first() else { return Some(derived) };
        let commands: Vec<_> = first
            .observed
            .hooks()
            .iter()
            .filter(|hook| hook.kind == HookKind::Command && hook.label.is_some())
            .collect();
        let mut sessions = 0;
        let mut case_for = |(session, swaps): (&TestCase, Vec<SwappedInput>)| {
            sessions += 1;
            session_for(
                session,
                format!("inputs from the hooks' source ({sessions})"),
                swaps,
                &commands,
                first.plain.profile,
            )
        };
        for _ in 0..MOST_ROUNDS {
            let cases: Vec<_> = derived.unconfirmed().into_iter().map(&mut case_for).collect();
            derived.play(inquiry, &cases)?;
        }
        let alone: Vec<_> =
            derived.failing_beside_others().into_iter().take(MOST_FAILURES_TRIED_ALONE).map(case_for).collect();
        derived.play(inquiry, &alone)?;
        Some(derived)
    }

    fn play(&mut self, inquiry: &mut Inquiry<'a>, cases: &[TestCase]) -> Option<()> {
        for facts in inquiry.tapped_sessions(cases)? {
            match facts {
                Ok(facts) => self.sessions.push(facts),
                Err(problem) => self.problems.push(problem),
            }
        }
        Some(())
    }

    pub fn of(&self, hook: &DeclaredHook) -> Option<&Driven<'a>> {
        self.driven.iter().find(|driven| driven.hook.id() == hook.id())
    }

    /// The first trial of each kind of reply. A rewrite is left out, since the runtime would carry it out.
    fn to_confirm(driven: &Driven<'a>) -> Vec<&'a Trial> {
        let mut by_kind = IndexMap::new();
        for trial in driven.drive.trials.iter().filter(|trial| !trial.intents.contains(&Intent::Rewrite)) {
            by_kind.entry(kind_of(trial)).or_insert(trial);
        }
        by_kind
            .into_iter()
            .filter(|((_, class, inside), _)| class.is_some() || !inside.is_empty())
            .map(|(_, trial)| trial)
            .collect()
    }

    /// By the session that they come from. An event with no input of its own comes once in a session.
    fn unconfirmed(&self) -> Vec<(&'a TestCase, Vec<SwappedInput>)> {
        let mut by_session: IndexMap<&str, (&TestCase, Vec<SwappedInput>)> = IndexMap::new();
        for driven in self.driven.iter().filter(|_| self.problems.is_empty()) {
            let open =
                Self::to_confirm(driven).into_iter().filter(|trial| self.call_for(driven.hook, &trial.input).is_none());
            let (with_a_step, without): (Vec<_>, Vec<_>) = open.partition(|trial| trial.input.kind.is_some());
            for trial in with_a_step.into_iter().chain(without.into_iter().take(1)) {
                let (_, swaps) = by_session.entry(&driven.session.test.name).or_insert((driven.session, Vec::new()));
                swaps.extend((swaps.len() < MOST_SWAPS).then(|| SwappedInput::new(driven.hook, &trial.input)));
            }
        }
        by_session.into_values().collect()
    }

    /// A hook that keeps state may have failed only for the inputs before.
    fn failing_beside_others(&self) -> Vec<(&'a TestCase, Vec<SwappedInput>)> {
        let mut failing = IndexMap::new();
        for driven in &self.driven {
            for trial in Self::to_confirm(driven) {
                let Some((facts, call)) = self.call_for(driven.hook, &trial.input) else { continue };
                let is_its_first =
                    facts.observed.calls_of(driven.hook).first().is_some_and(|first| first.index == call.index);
                let failures = findings_of_call(facts, call, &trial.input)
                    .into_iter()
                    .filter(|finding| finding.certainty == Certainty::Proven);
                for failure in failures {
                    let again =
                        (!is_its_first).then(|| (driven.session, vec![SwappedInput::new(driven.hook, &trial.input)]));
                    failing.entry((driven.hook.id(), failure.cause, failure.what)).or_insert(again);
                }
            }
        }
        failing.into_values().flatten().collect()
    }

    pub fn call_for(&self, hook: &DeclaredHook, input: &Input) -> Option<(&Facts<'a>, &HookCall<'a>)> {
        self.sessions.iter().rev().find_map(|facts| {
            let number =
                facts.plain.case.driving.swaps.iter().position(|swap| swap.is_for(hook) && swap.input == *input)?;
            Some((facts, facts.observed.calls.iter().find(|call| call.tapped.swap == Some(number))?))
        })
    }

    /// The call that the runtime made for a trial with the same kind of reply.
    pub fn call_like(&self, driven: &Driven<'a>, trial: &Trial) -> Option<(&Facts<'a>, &HookCall<'a>)> {
        let like = Self::to_confirm(driven).into_iter().find(|other| kind_of(other) == kind_of(trial))?;
        self.call_for(driven.hook, &like.input)
    }

    pub fn findings_of(&self, hook: &DeclaredHook, first: &Facts) -> Vec<Finding> {
        let Some(driven) = self.of(hook) else { return Vec::new() };
        let mut findings =
            Vec::from_iter(driven.drive.wait.as_ref().map(|wait| causes::of_wait(first.plain.profile, wait).of(hook)));
        let lacked = causes::crashed::lacked_setting(&first.observed, hook);
        for trial in Self::to_confirm(driven) {
            let Some((facts, call)) = self.call_for(hook, &trial.input) else { continue };
            // An exit for the same lack as on every ordinary call is no wish to block.
            let ends_as_usual = lacked.is_some() && unset_variable::named_by(call.record) == lacked;
            let of_call = findings_of_call(facts, call, &trial.input).into_iter();
            findings.extend(of_call.filter(|finding| !(ends_as_usual && finding.cause == Cause::BlocksNothing)));
        }
        findings
    }
}

fn findings_of_call(facts: &Facts, call: &HookCall, input: &Input) -> Vec<Finding> {
    // The tap kept such a reply from the runtime.
    if call.answer.wants.iter().any(|wanted| wanted.intent == Intent::Rewrite) {
        return Vec::new();
    }
    if call.footprint.is_some_and(|footprint| input.is_taken_for_a_program(footprint)) {
        return Vec::new();
    }
    let is_a_crash =
        |finding: &Finding| matches!(finding.cause, Cause::Crashed | Cause::PayloadFieldMissing | Cause::TimedOut);
    // A linter may well dislike a file of ours, and a file outside the workspace was never there.
    let is_doubtful = (call.kind == EventKind::PostTool && input.kind != Some(StepKind::Shell))
        || (input.kind != Some(StepKind::Write)
            && input.kind.is_some_and(StepKind::is_on_a_file)
            && !input.preparation.files.contains_key(&input.subject))
        || !input.preparation.changes.is_empty();
    let mut findings = causes::of_call(&facts.observed, call);
    findings.retain(|finding| !(input.has_a_made_up_gate && is_a_crash(finding)));
    // That we could not try one more input takes nothing from what the hook has shown.
    findings.retain(|finding| {
        setup_faults::weigh_for_call(&facts.plain, &facts.observed, call, finding.clone()).our_fault.is_none()
    });
    for finding in findings.iter_mut().filter(|finding| is_doubtful && is_a_crash(finding)) {
        finding.certainty = Certainty::Likely;
    }
    let origin = format!("That was for `{}`, an input that its own source suggests.", input.title());
    findings.into_iter().map(|finding| finding.because(&origin)).collect()
}
