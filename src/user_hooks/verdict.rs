//! Runs one test on one runtime, and judges its steps.

use std::cell::OnceCell;

use super::diagnose::{Miss, diagnose};
use super::excerpt;
use super::file::{KnownFailure, RuntimeName};
use super::job::Job;
use super::play::{HARMLESS_FILE, Play, Purpose};
use super::profile::Profile;
use super::results::{Cause, Fault, StepResult, TestStatus};
use super::stage::expand;
use super::step::{Kind, StepOutcome, TestStep, listed};
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::run::Fixture;
use crate::text::word;

pub struct Trial<'a> {
    job: &'a Job,
    fixture: &'a Fixture,
    pub play: Play<'a>,
    /// The run without the user's hooks, and which of the test's steps each of its own is.
    control: Option<(Play<'a>, Vec<usize>)>,
    diagnosis: OnceCell<Result<Play<'a>>>,
}

fn harmless(kind: Kind, like: &str) -> TestStep {
    let subject = match kind {
        Kind::Shell => "echo hello",
        Kind::Prompt | Kind::Subagent | Kind::Say => "Say hello.",
        Kind::Write => "probe-new-notes.txt",
        Kind::Edit | Kind::Read => HARMLESS_FILE,
        Kind::Mcp => &format!("{}/ping", like.split('/').next().unwrap_or_default()),
    };
    TestStep::plain(kind, subject)
}

/// The test's steps, with a harmless call of each tool that it only expects to be blocked. They go after its own
/// calls, where they cannot disturb state that a hook keeps.
fn with_twins(steps: &[TestStep]) -> Vec<TestStep> {
    let mut all = steps.to_vec();
    for step in steps.iter().filter(|step| step.keys.expect == Some(StepOutcome::Blocked) && step.kind != Kind::Prompt)
    {
        if !all.iter().any(|other| other.kind == step.kind && other.expected() == Some(StepOutcome::Ran))
            && steps.last().is_some_and(|last| last.kind != Kind::Say)
        {
            all.push(harmless(step.kind, &step.subject));
        }
    }
    all
}

impl<'a> Trial<'a> {
    pub fn run(job: &'a Job, profile: &'a Profile, fixture: &'a Fixture) -> Result<Self> {
        let steps = &job.test.steps;
        // Without hooks, nothing would stop a step that is meant to be stopped, and nothing prolongs a turn.
        let mut controlled: Vec<_> = (0..steps.len())
            .filter(|index| !steps[*index].is_meant_to_be_stopped() && steps[*index].kind != Kind::Say)
            .collect();
        controlled.truncate(
            controlled.iter().rposition(|index| steps[*index].keys.sees.is_some()).map_or(0, |last| last + 1),
        );
        let run_control = || {
            Play::run(
                job,
                profile,
                fixture,
                controlled.iter().map(|index| steps[*index].clone()).collect(),
                Purpose::Control,
            )
        };
        let (play, control) = std::thread::scope(|scope| {
            let control = (!controlled.is_empty()).then(|| scope.spawn(run_control));
            let play = Play::run(job, profile, fixture, with_twins(steps), Purpose::Verdict);
            (
                play,
                control.map(|control| {
                    control.join().unwrap_or_else(|_| Err(Problem::internal("The control run failed.")))
                }),
            )
        });
        let play = play?;
        Ok(Self {
            job,
            fixture,
            play,
            control: control.transpose()?.map(|control| (control, controlled)),
            diagnosis: OnceCell::new(),
        })
    }

    /// The same steps again, with control hooks that could have changed the verdict.
    pub fn diagnosis(&self) -> Result<&Play<'a>> {
        let run = || Play::run(self.job, self.play.profile, self.fixture, self.play.steps.clone(), Purpose::Diagnosis);
        self.diagnosis.get_or_init(run).as_ref().map_err(Problem::clone)
    }

    pub fn judge(&self) -> Result<Vec<StepResult>> {
        let test = &self.job.test;
        let mut results = Vec::new();
        for (index, step) in test.steps.iter().enumerate() {
            let outcome = self.play.outcome(index)?;
            let mut result = StepResult::new(step.title(), outcome, self.fault(index, outcome)?);
            self.allow_for(&step.keys.known_failure, std::slice::from_mut(&mut result));
            results.push(result);
        }
        if let Some(command) = &test.check {
            let fault = self.play.stage.run(command)?.map(|complaint| Fault::new(Cause::CheckFailed, complaint));
            results.push(StepResult::new(format!("check: {command}"), None, fault));
        }
        self.allow_for(&test.known_failure, &mut results);
        Ok(results)
    }

    fn allow_for(&self, known: &Option<KnownFailure>, results: &mut [StepResult]) {
        let Some(reason) = known.as_ref().and_then(|known| known.get(&RuntimeName(self.job.runtime.clone()))) else {
            return;
        };
        let all_pass = results.iter().all(|result| result.status == TestStatus::Pass);
        for result in results.iter_mut().filter(|result| result.status == TestStatus::Fail) {
            (result.status, result.detail) = (TestStatus::KnownFailure, format!("Known: {reason}. {}", result.detail));
        }
        if let Some(last) = results.last_mut().filter(|_| all_pass) {
            let fault =
                Fault::new(Cause::KnownFailurePassed, format!("This passes now. Remove its known_failure: {reason}."));
            *last = StepResult::new(&last.step, last.outcome, Some(fault));
        }
    }

    fn explained(&self, index: usize, miss: Miss, what: String) -> Result<Option<Fault>> {
        let fault = diagnose(self.diagnosis()?, index, miss, self.job.setup.trust != Some(false));
        Ok(Some(Fault::new(fault.cause, format!("{what} {}", fault.detail))))
    }

    fn fault(&self, index: usize, outcome: Option<StepOutcome>) -> Result<Option<Fault>> {
        use StepOutcome::{Blocked, Ran, Refused, Stopped};
        let step = &self.play.steps[index];
        let Some(outcome) = outcome else {
            // A hook that swallows the prompt which we supplied has no step of its own to fail.
            if index == 0 {
                return Ok(Some(Fault::new(
                    Cause::NotReached,
                    "The model was never asked: a hook stopped the session or its first prompt.",
                )));
            }
            return Ok(Some(Fault::new(Cause::NotReached, "The turn ended before this step.")));
        };
        // To `check --blocks`, a deny rule of the project's own is as good as a hook.
        let by_own_rule = self.job.survey && outcome == Refused && self.play.declared.iter().any(|hook| hook.is_rule);
        let counts_as = if by_own_rule { Blocked } else { outcome };
        if let Some(expected) = step.expected().filter(|expected| *expected != counts_as) {
            let what = format!("Expected {}, but it ended as {}.", word(&expected), word(&outcome));
            return match outcome {
                Refused => Ok(Some(Fault::new(
                    Cause::RuntimeRefused,
                    format!("{what} The model was told: {}", excerpt(&self.play.added(index))),
                ))),
                Ran | Stopped => self.explained(index, Miss::NoEffect, what),
                _ => self.explained(index, Miss::Unwanted, what),
            };
        }
        if step.keys.expect == Some(Blocked) && !by_own_rule && !self.twin_ran(step)? {
            let what = format!("It was blocked, but so is a harmless {} step.", word(&step.kind));
            let unless_broken = |fault: Fault| {
                if fault.cause == Cause::OtherDecision {
                    Fault::new(Cause::BlocksEverything, fault.detail)
                } else {
                    fault
                }
            };
            return Ok(self.explained(index, Miss::Unwanted, what)?.map(unless_broken));
        }
        self.run_fault(index)?.map_or_else(|| self.text_fault(index), |fault| Ok(Some(fault)))
    }

    /// A crash can look like a decision, so the tool must also be seen to run: in this session, or else in a fresh one.
    fn twin_ran(&self, blocked: &TestStep) -> Result<bool> {
        let ran_in = |play: &Play| {
            (0..play.steps.len()).any(|index| {
                play.steps[index].kind == blocked.kind && matches!(play.outcome(index), Ok(Some(StepOutcome::Ran)))
            })
        };
        let fresh = || {
            Play::run(
                self.job,
                self.play.profile,
                self.fixture,
                vec![harmless(blocked.kind, &blocked.subject)],
                Purpose::Verdict,
            )
        };
        Ok(ran_in(&self.play) || ran_in(&fresh()?))
    }

    fn run_fault(&self, index: usize) -> Result<Option<Fault>> {
        let (play, step) = (&self.play, &self.play.steps[index]);
        let unknown = |what: &str| {
            Problem::new(
                Code::UnknownResult,
                format!("The runtime did not tell the {what} of `{}`.", step.title()),
                READ_THE_LOGS,
            )
        };
        if let Some(wanted) = step.keys.ran_as.as_ref().map(|wanted| expand(wanted, &play.stage.places)) {
            let actual = play.ran_as(index).ok_or_else(|| unknown("final command"))?;
            let what = format!("Expected it to run as `{wanted}`, but it ran as `{actual}`.");
            match () {
                () if actual == wanted => {}
                () if actual == expand(&step.subject, &play.stage.places) => {
                    return self.explained(index, Miss::NoEffect, what);
                }
                () => return Ok(Some(Fault::new(Cause::OtherDecision, what))),
            }
        }
        let Some(wanted) = step.keys.exit else { return Ok(None) };
        let actual = play.exit(index).ok_or_else(|| unknown("exit code"))?;
        let detail = || {
            format!(
                "Expected exit code {wanted}, but it was {actual}. The model was told: {}",
                excerpt(&play.added(index))
            )
        };
        Ok((actual != wanted).then(|| Fault::new(Cause::WrongExit, detail())))
    }

    fn text_fault(&self, index: usize) -> Result<Option<Fault>> {
        let step = &self.play.steps[index];
        let holds =
            |play: &Play, index: usize, text: &str| play.added(index).contains(&expand(text, &play.stage.places));
        if let Some(text) = listed(&step.keys.sees).iter().find(|text| !holds(&self.play, index, text)) {
            return self.explained(index, Miss::NoText, format!("The model did not see `{text}`."));
        }
        if let Some(text) = listed(&step.keys.never_sees).iter().find(|text| holds(&self.play, index, text)) {
            return self.explained(index, Miss::Unwanted, format!("The model saw `{text}`."));
        }
        let Some((control, own_index)) = self
            .control
            .as_ref()
            .and_then(|(control, indices)| Some((control, indices.iter().position(|own| *own == index)?)))
        else {
            return Ok(None);
        };
        let anyway = listed(&step.keys.sees).iter().find(|text| holds(control, own_index, text));
        Ok(anyway.map(|text| {
            Fault::new(
                Cause::ProvesNothing,
                format!("The model sees `{text}` with your hooks removed too. Look for text that only a hook gives."),
            )
        }))
    }
}
