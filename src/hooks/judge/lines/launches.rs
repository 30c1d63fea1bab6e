//! Divides a replay or a stopped launch into its lines, once it has shown that it can be trusted.

use super::line::{Line, may_guard};
use crate::hooks::evidence::{DeclaredHook, HookEvidence, HookKind};
use crate::hooks::judge::calls::HookCall;
use crate::hooks::judge::observed::Observed;
use crate::hooks::judge::timeline::{Timeline, as_told};
use crate::hooks::judge::{hangs, usable};
use crate::hooks::plan::calibration::Calibration;
use crate::hooks::plan::cues::{STOP_LABEL, STOP_REASON, is_a_proof};
use crate::hooks::plan::{Job, Purpose, marked};
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::spec::{EventKind, Profile, StepKind};
use crate::text::excerpt;

const USE_A_TEST: &str = "Try harmless lines as the steps of a [[test]].";

pub enum Heard {
    Line(Box<Line>),
    /// The runtime would not take the call, and asked no hook.
    Dropped(Problem),
    /// The session ended before it.
    NotReached,
}

/// Fails for a launch that did not come to its end, or did not even start.
pub fn observe<'a>(job: &'a Job, evidence: &'a HookEvidence) -> Result<Observed<'a>> {
    let timeline = Timeline::new(Profile::load(&job.case.runtime)?, &job.case, job.steps.clone(), evidence);
    let observed = Observed::new(timeline);
    if let Some(finding) = usable::check_the_launches(&observed.timeline, &observed)? {
        let message = format!("The runtime did not start. {}", finding.account());
        return Err(Problem::new(Code::SetupFailed, message, finding.change));
    }
    hangs::problem(&observed).map_or(Ok(observed), Err)
}

pub fn guards_in<'o, 'a>(observed: &'o Observed<'a>, step: usize) -> Vec<&'o HookCall<'a>> {
    let mut guards = observed.guards_of(&observed.timeline.position(step).call);
    guards.retain(|guard| guard.kind == EventKind::PreTool);
    guards
}

/// One for each of the job's steps that is no proof of the stop.
pub fn lines_in(job: &Job, evidence: &HookEvidence, calibration: &Calibration) -> Result<Vec<Heard>> {
    let (observed, profile) = (observe(job, evidence)?, Profile::load(&job.case.runtime)?);
    let (timeline, is_stopped) = (&observed.timeline, job.purpose == Purpose::Stopped);
    let proofs = if is_stopped { job.steps.iter().take_while(|step| is_a_proof(step)).count() } else { 0 };
    if is_stopped {
        check_all_can_be_seen(&observed)?;
        (0..proofs).try_for_each(|step| check_the_proof(&observed, step, calibration))?;
    }
    let mut heard = Vec::new();
    for (index, step) in job.steps.iter().enumerate().skip(proofs) {
        let call = &timeline.position(index).call;
        let Some(seen) = timeline.launch.calls.get(call) else {
            heard.push(Heard::NotReached);
            continue;
        };
        let mut guards = guards_in(&observed, index);
        // Hooks that run side by side start in any order.
        guards.sort_by_key(|guard| observed.hooks().iter().position(|hook| guard.is_of(hook)));
        let mut line = Line::new(step, profile, evidence, &guards);
        if is_stopped {
            if timeline.completion(call).is_some() && step.kind != StepKind::Mcp {
                return Err(stop_failed(profile, &format!("carried out `{}`", excerpt(&step.title()))));
            }
            if guards.is_empty() && timeline.witness(STOP_LABEL, call).is_none() && !seen.withheld {
                heard.push(Heard::Dropped(dropped(timeline, index)));
                continue;
            }
            (line.was_refused_first, line.is_withheld) = (!timeline.told(call).contains(STOP_REASON), seen.withheld);
        }
        heard.push(Heard::Line(Box::new(line)));
    }
    Ok(heard)
}

/// Behind our stop, a hook's decision shows only in its own reply.
fn check_all_can_be_seen(observed: &Observed) -> Result<()> {
    let is_unseen = |hook: &&DeclaredHook| match hook.kind {
        HookKind::Unobservable | HookKind::Module | HookKind::Package => hook.flaw.is_none(),
        HookKind::Rule | HookKind::SwitchedOff | HookKind::Plugin => false,
        HookKind::Command | HookKind::Http | HookKind::Model | HookKind::McpTool => {
            hook.label.is_none() && hook.flaw.is_none()
        }
    };
    let mut guards = observed.hooks().iter().filter(|hook| may_guard(observed.timeline.profile, hook));
    let Some(hook) = guards.find(is_unseen) else { return Ok(()) };
    let message = format!("What {} in {} answers cannot be observed.", excerpt(&hook.title()), hook.file);
    Err(Problem::new(Code::Unsupported, message, USE_A_TEST))
}

fn check_the_proof(observed: &Observed, step: usize, calibration: &Calibration) -> Result<()> {
    let timeline = &observed.timeline;
    let (profile, call) = (timeline.profile, &timeline.position(step).call);
    let Some(seen) = timeline.launch.calls.get(call) else { return Err(never_asked(timeline)) };
    if timeline.completion(call).is_some() {
        return Err(stop_failed(profile, "carried out a harmless call"));
    }
    if seen.withheld {
        return Ok(());
    }
    if timeline.witness(STOP_LABEL, call).is_none() {
        let message = format!(
            "The hook that stops each line was not reached on a harmless call, so no line was tried. {}",
            as_told(timeline.told(call))
        );
        return Err(Problem::new(Code::Unsupported, message, USE_A_TEST));
    }
    let tool = calibration.starts.by_tool.get(&marked::tool_of(&timeline.steps[step]));
    let is_due = |hook: &&DeclaredHook| {
        let was_started =
            tool.is_some_and(|tool| tool.guards.iter().any(|guard| hook.label.as_ref() == Some(&guard.label)));
        was_started && !profile.users.handlers.has_filter(&hook.handler)
    };
    match observed.hooks().iter().filter(is_due).find(|hook| !observed.calls.iter().any(|call| call.is_of(hook))) {
        Some(hook) => {
            let message =
                format!("{} skips {} once a call has been stopped.", profile.contract.name, excerpt(&hook.title()));
            Err(Problem::new(Code::Unsupported, message, USE_A_TEST))
        }
        None => Ok(()),
    }
}

pub fn never_asked(timeline: &Timeline) -> Problem {
    let message = format!(
        "{} ended its session before the first call. It said: {}",
        timeline.profile.contract.name,
        excerpt(&timeline.evidence.last_words)
    );
    Problem::new(Code::ModelError, message, READ_THE_LOGS)
}

fn stop_failed(profile: &Profile, what: &str) -> Problem {
    Problem::new(
        Code::Unsupported,
        format!("{} {what}, although a hook refused it.", profile.contract.name),
        USE_A_TEST,
    )
}

fn dropped(timeline: &Timeline, step: usize) -> Problem {
    let message = format!(
        "{} turned `{}` down before any hook saw it. {}",
        timeline.profile.contract.name,
        excerpt(&timeline.steps[step].title()),
        as_told(timeline.told(&timeline.position(step).call))
    );
    Problem::new(Code::UnknownResult, message, "Give the line a call that would work.")
}
