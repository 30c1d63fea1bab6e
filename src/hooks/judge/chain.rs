//! `check`'s row for each hook: loaded, fired, exited cleanly, understood. The first broken link fails it.

use super::calls::{HookCall, Termination};
use super::facts::{Facts, Launches};
use super::findings::{declaration, running, timing};
use super::observed::Observed;
use super::timeline::Timeline;
use super::trace::traced;
use super::{across, hangs, reach};
use crate::hooks::cause::Cause;
use crate::hooks::evidence::DeclaredHook;
use crate::hooks::plan::{Origin, TestCase, short_session};
use crate::hooks::results::finding::{Certainty, Finding};
use crate::hooks::results::steps::{StepResult, Trace};
use crate::problem::Result;
use crate::spec::{Profile, Target};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Link {
    Loaded,
    Fired,
    ExitedCleanly,
    Understood,
}

const LINKS: [(Link, &str); 4] = [
    (Link::Loaded, "loaded"),
    (Link::Fired, "fired"),
    (Link::ExitedCleanly, "exited cleanly"),
    (Link::Understood, "understood"),
];

impl Link {
    fn broken_by(cause: Cause) -> Self {
        match cause {
            Cause::ConfigNotLoaded | Cause::NotTrusted | Cause::UnknownEvent | Cause::RuleShadowed => Self::Loaded,
            Cause::MatcherMissed => Self::Fired,
            Cause::ProgramMissing
            | Cause::NotExecutable
            | Cause::UnquotedPath
            | Cause::Crashed
            | Cause::TimedOut
            | Cause::PayloadFieldMissing => Self::ExitedCleanly,
            _ => Self::Understood,
        }
    }
}

pub struct HookRow {
    pub hook: DeclaredHook,
    pub links: Vec<StepResult>,
    pub warnings: Vec<Finding>,
    pub fired: bool,
    /// Its answer, or its failure, had an effect at least once.
    pub decided: bool,
    pub duration_ms: u64,
}

/// From which link on nothing is known of a hook, and why.
type Unknown = (Link, String);

/// `runs` are the ordinary session and then the other tests of the same hooks.
pub fn hook_rows(runs: &[(&TestCase, &Launches)]) -> Result<Vec<HookRow>> {
    let all_facts: Vec<_> = runs.iter().map(|(case, launches)| Facts::new(case, launches)).collect::<Result<_>>()?;
    let Some(session) = all_facts.first() else { return Ok(Vec::new()) };
    let (case, launches) = runs[0];
    let timeline =
        |evidence| Timeline::new(session.plain.profile, case, short_session(&session.plain.profile.contract), evidence);
    let elsewhere = launches.subdirectory.as_ref().map(|evidence| Observed::new(timeline(evidence)));
    if let Some(elsewhere) = &elsewhere {
        hangs::check_a_hook_is_why(&elsewhere.timeline, elsewhere)?;
    }
    Ok(session.observed.hooks().iter().map(|hook| row(&all_facts, elsewhere.as_ref(), hook)).collect())
}

fn row(all_facts: &[Facts], elsewhere: Option<&Observed>, hook: &DeclaredHook) -> HookRow {
    let profile = all_facts[0].plain.profile;
    let with_it = || all_facts.iter().filter(|facts| !facts.plain.case.silences(hook));
    let fired = with_it().any(|facts| facts.fired(hook));
    let decided = with_it().any(|facts| facts.observed.calls_of(hook).iter().any(|call| facts.observed.decided(call)));
    let mut findings = Vec::from_iter(across::approves_everything(all_facts, hook));
    let mut calls = Vec::new();
    // What an attempt shows of a hook is told with that attempt.
    for facts in with_it().filter(|facts| (!fired || facts.fired(hook)) && facts.plain.case.origin != Origin::Attempts)
    {
        findings.extend(facts.findings_of(hook, |_| true));
        findings.extend(timing::slow(&facts.observed, hook));
        findings.extend(across::registered_twice(&facts.observed, hook));
        calls.extend(facts.observed.calls_of(hook).into_iter().map(|call| (facts, call)));
    }
    for facts in with_it() {
        findings.extend(hangs::finding(&facts.observed, hook).map(|finding| facts.weighed(None, finding)));
    }
    findings.extend(elsewhere.and_then(|elsewhere| hangs::finding(elsewhere, hook)));
    if !fired && findings.is_empty() {
        findings.extend(reach::unknown_tool(all_facts, hook));
    }
    let (failures, mut warnings): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|finding| finding.certainty == Certainty::Proven || finding.our_fault.is_some());
    let failure = failures.iter().min_by_key(|finding| Link::broken_by(finding.cause));
    if failure.is_none_or(|failure| failure.cause != Cause::TimedOut) {
        warnings.extend(timing::wrong_unit(profile, hook));
    }
    if failure.is_none() && fired {
        warnings.extend(elsewhere.and_then(|elsewhere| running::root_only(elsewhere, hook)));
    }
    let unknown =
        if fired { unknown_ending(&calls) } else { Some((Link::Loaded, reach::why_not_fired(all_facts, hook))) };
    let mut links = links(failure, unknown);
    if let Some(fired_link) = links.iter_mut().find(|link| link.step == "fired") {
        let hooks = calls.iter().map(|(facts, call)| traced(&facts.observed, call)).collect();
        fired_link.trace = Some(Trace { hooks, ..Trace::default() });
    }
    let duration_ms = calls.iter().filter_map(|(_, call)| call.milliseconds()).sum();
    HookRow { hook: hook.clone(), links, warnings, fired, decided, duration_ms }
}

/// The row of a hook that cannot be run.
pub fn row_without_a_launch(profile: &Profile, hook: &DeclaredHook, reason: &str) -> HookRow {
    let finding = declaration::finding(profile, &Target::default(), hook);
    let (failures, warnings): (Vec<_>, Vec<_>) =
        finding.into_iter().partition(|finding| finding.certainty == Certainty::Proven);
    let links = links(failures.first(), Some((Link::Loaded, reason.to_owned())));
    HookRow { hook: hook.clone(), links, warnings, fired: false, decided: false, duration_ms: 0 }
}

fn unknown_ending(calls: &[(&Facts, &HookCall)]) -> Option<Unknown> {
    let why = if calls.iter().any(|(facts, call)| !facts.vouches_for(call)) {
        "A step that it took part in ended otherwise when it was not observed."
    } else if !calls.is_empty() && calls.iter().all(|(_, call)| call.termination == Termination::Unfinished) {
        if calls.iter().any(|(_, call)| call.is_awaited) {
            "The session ended before it did."
        } else {
            "It runs in the background, and the session ended before it did."
        }
    } else {
        return None;
    };
    Some((Link::ExitedCleanly, why.to_owned()))
}

/// The links before a failure held, and nothing is known of those after it.
fn links(failure: Option<&Finding>, unknown: Option<Unknown>) -> Vec<StepResult> {
    let judged = |(link, name): (Link, &str)| {
        let result = StepResult { trace: Some(Trace::default()), ..StepResult::passed(name, None) };
        match (failure, &unknown) {
            (Some(failure), _) if link == Link::broken_by(failure.cause) => result.failing(failure),
            (Some(failure), _) if link > Link::broken_by(failure.cause) => result.not_exercised(None),
            (None, Some((first, why))) if link >= *first => {
                result.not_exercised((link == Link::Fired.max(*first)).then(|| why.clone()))
            }
            _ => result,
        }
    };
    LINKS.map(judged).into()
}
