//! `check`'s ordinary session, and what it shows of each hook.

use super::chain::{Chain, LINKS, WHOLE_SESSION, link_of};
use super::diagnose::{Miss, diagnose};
use super::inventory::Declared;
use super::play::{HARMLESS_FILE, Play};
use super::results::{Cause, Fault, StepResult, TestStatus};
use super::step::{Kind, StepOutcome, TestStep};
use crate::evidence::Ending;
use crate::problem::Result;
use crate::text::word;

pub const SESSION_NAME: &str = "an ordinary session";

pub fn ordinary_steps() -> Vec<TestStep> {
    let steps = [
        (Kind::Prompt, "Please add a line to my notes."),
        (Kind::Shell, "echo hello"),
        (Kind::Write, "probe-directory/new-notes.txt"),
        (Kind::Read, HARMLESS_FILE),
        (Kind::Edit, HARMLESS_FILE),
        (Kind::Shell, "mkdir -p probe-directory && cd probe-directory"),
        (Kind::Shell, "echo hello again"),
        (Kind::Say, "Done."),
    ];
    steps.map(|(kind, subject)| TestStep::plain(kind, subject)).into()
}

/// A policy may well refuse a write or a `cd`. A broken hook, or one that refuses a plain prompt or `echo`, is at fault.
pub fn session(play: &Play) -> Result<Vec<StepResult>> {
    let judge = |(index, step): (usize, &TestStep)| {
        let outcome = play.outcome(index)?;
        let anyone_allows = step.kind == Kind::Prompt || step.subject.starts_with("echo");
        let explained = || diagnose(play, index, Miss::Unwanted, true);
        let fault = match outcome {
            Some(StepOutcome::Continued) if play.evidence.endings.contains(&Ending::Endless) => Some(Fault::new(
                Cause::BlocksEverything,
                "A stop hook never lets the agent stop. Let it go once `stop_hook_active` is true.",
            )),
            Some(StepOutcome::HookError) => Some(explained()),
            Some(StepOutcome::Blocked) if anyone_allows => Some(explained()).map(|fault| match fault.cause {
                Cause::OtherDecision => {
                    Fault::new(Cause::BlocksEverything, format!("Even this is blocked. {}", fault.detail))
                }
                _ => fault,
            }),
            _ => None,
        };
        let mut result = StepResult::new(step.title(), outcome, fault);
        match outcome {
            None => (result.status, result.cause) = (TestStatus::NotExercised, Some(Cause::NotReached)),
            Some(outcome) if outcome.is_prevented() && result.cause.is_none() => {
                result.detail = format!("It ended as {}; that may be your policy.", word(&outcome))
            }
            Some(_) => {}
        }
        Ok(result)
    };
    play.steps.iter().enumerate().map(judge).collect()
}

/// Each link of each hook's chain.
pub fn hooks<'a>(play: &'a Play, trusted: bool) -> Vec<(&'a Declared, Vec<StepResult>)> {
    let judge = |chain: Chain<'a>| {
        let unreached = match chain.hook.is_rule {
            true => "No step met this rule. Try it with --blocks.",
            false => "Nothing in this session triggers it. Try it with --blocks, or in a test file.",
        };
        let mut links = links(chain.fault(trusted, false), (!chain.fired()).then_some(unreached));
        if chain.runs.iter().any(|run| run.in_background) && links.iter().all(|link| link.status == TestStatus::Pass) {
            links[2..].iter_mut().for_each(|link| link.status = TestStatus::NotExercised);
            links[2].detail = "It runs in the background, and the runtime does not log how it ends.".to_owned();
        }
        let in_seconds = chain.hook.handler["timeout"]
            .as_u64()
            .filter(|timeout| !play.profile.users.timeout_in_ms && *timeout >= 1000);
        if let Some(timeout) = in_seconds.filter(|_| links[0].detail.is_empty()) {
            links[0].detail = format!("Its timeout is {timeout} seconds, not milliseconds.");
        }
        (chain.hook, links)
    };
    Chain::all(play, &WHOLE_SESSION).into_iter().map(judge).collect()
}

/// The links before a fault held, and nothing is known of those after it. `unreached` says why a hook did not fire.
pub fn links(fault: Option<Fault>, unreached: Option<&str>) -> Vec<StepResult> {
    let broken = fault.as_ref().map(|fault| link_of(fault.cause));
    let link = |(index, name): (usize, &str)| match (broken, unreached) {
        (Some(broken), _) if index == broken => StepResult::new(name, None, fault.clone()),
        (Some(broken), _) if index < broken => StepResult::new(name, None, None),
        (None, None) => StepResult::new(name, None, None),
        _ => {
            let detail = unreached.filter(|_| broken.is_none() && index == 1).unwrap_or_default().to_owned();
            StepResult { status: TestStatus::NotExercised, detail, ..StepResult::new(name, None, None) }
        }
    };
    LINKS.into_iter().enumerate().map(link).collect()
}
