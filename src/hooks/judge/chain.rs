//! `check`'s row for each hook: loaded, fired, exited cleanly, understood. The first broken link fails it.

use std::collections::HashSet;

use super::calls::{HookCall, Termination};
use super::causes::{self, approves_everything, matcher_missed, root_only, timeout_unit, unknown_tool};
use super::derived::{Derived, work_of};
use super::facts::Facts;
use super::observed::Observed;
use super::trace::traced;
use super::{hangs, reach, setup_faults};
use crate::hooks::cause::{Cause, Link};
use crate::hooks::evidence::DeclaredHook;
use crate::hooks::plan::Origin;
use crate::hooks::results::finding::{Certainty, Finding};
use crate::hooks::results::steps::{StepResult, TestStatus, Trace};
use crate::hooks::results::work::{Deed, Work};
use crate::problem::Result;
use crate::spec::{Profile, Target};

const LINKS: [(Link, &str); 4] = [
    (Link::Loaded, "loaded"),
    (Link::Fired, "fired"),
    (Link::ExitedCleanly, "exited cleanly"),
    (Link::Understood, "understood"),
];

pub struct HookRow {
    pub hook: DeclaredHook,
    pub links: Vec<StepResult>,
    pub warnings: Vec<Finding>,
    pub fired: bool,
    /// Its answer, or its failure, had an effect at least once.
    pub decided: bool,
    pub work: Work,
    pub duration_ms: u64,
}

/// From which link on nothing is known of a hook, and why.
type Unknown = (Link, String);

/// The ordinary session comes first in `all_facts`.
pub fn hook_rows(all_facts: &[&Facts], derived: &Derived) -> Result<Vec<HookRow>> {
    let Some(session) = all_facts.first() else { return Ok(Vec::new()) };
    let elsewhere = session.in_subdirectory.as_ref();
    if let Some(elsewhere) = elsewhere {
        hangs::check_a_hook_is_why(&elsewhere.timeline, elsewhere)?;
    }
    Ok(session.observed.hooks().iter().map(|hook| row(all_facts, derived, elsewhere, hook)).collect())
}

fn row(all_facts: &[&Facts], derived: &Derived, elsewhere: Option<&Observed>, hook: &DeclaredHook) -> HookRow {
    let profile = all_facts[0].plain.profile;
    let with_it = || all_facts.iter().copied().filter(|facts| !facts.plain.case.silences(hook));
    let fired = with_it().any(|facts| facts.fired(hook));
    let decided = with_it().any(|Facts { observed, .. }| {
        observed
            .calls_of(hook)
            .iter()
            .any(|call| observed.decided(call) && setup_faults::spoiling(observed, call).is_none())
    });
    let work = work_of(all_facts, derived, hook);
    let decided =
        decided || work.does.iter().any(|doing| !matches!(doing.outcome, Deed::Approved | Deed::Printed | Deed::Acted));
    let (waits, of_derived_inputs): (Vec<_>, Vec<_>) =
        derived.findings_of(hook, all_facts[0]).into_iter().partition(|finding| finding.cause == Cause::VariableNotSet);
    // What an experiment has shown comes ahead of the guess that says the same.
    let mut findings = waits;
    findings.extend(approves_everything::find(all_facts, hook));
    let mut calls = Vec::new();
    // What an attempt shows of a hook is told with that attempt.
    for facts in with_it().filter(|facts| (!fired || facts.fired(hook)) && facts.plain.case.origin != Origin::Attempts)
    {
        findings.extend(facts.findings_of(hook, |_| true));
        findings.extend(causes::of_all_calls(&facts.observed, hook));
        calls.extend(facts.observed.calls_of(hook).into_iter().map(|call| (facts, call)));
    }
    findings.extend(of_derived_inputs);
    for facts in with_it() {
        findings.extend(hangs::finding(&facts.observed, hook).map(|finding| facts.weighed(None, finding)));
    }
    findings.extend(elsewhere.and_then(|elsewhere| hangs::finding(elsewhere, hook)));
    if !fired && findings.is_empty() {
        findings.extend(unknown_tool::find(all_facts, hook).or_else(|| matcher_missed::of_subagent(all_facts, hook)));
    }
    let (failures, mut warnings): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|finding| finding.certainty == Certainty::Proven || finding.our_fault.is_some());
    let failures = distinct(failures);
    warnings.retain(|warning| {
        failures.iter().all(|failure| (failure.cause, &failure.what) != (warning.cause, &warning.what))
    });
    let failure = failures.first();
    if failure.is_none_or(|failure| failure.cause != Cause::TimedOut) {
        warnings.extend(timeout_unit::find(profile, hook));
    }
    if failure.is_none() && fired {
        warnings.extend(elsewhere.and_then(|elsewhere| {
            root_only::of(
                elsewhere,
                elsewhere.calls_of(hook).into_iter().find_map(|call| causes::of_failure(elsewhere, call))?,
            )
        }));
    }
    let unknown =
        if fired { unknown_ending(&calls) } else { Some((Link::Loaded, reach::why_not_fired(all_facts, hook))) };
    let mut links = links(&failures, unknown);
    if let Some(fired_link) = links.iter_mut().find(|link| link.step == "fired") {
        let hooks = calls.iter().map(|(facts, call)| traced(&facts.observed, call)).collect();
        fired_link.trace = Some(Trace { hooks, ..Trace::default() });
    }
    let duration_ms = calls.iter().filter_map(|(_, call)| call.milliseconds()).sum();
    HookRow { hook: hook.clone(), links, warnings, fired, decided, work, duration_ms }
}

/// The row of a hook that cannot be run.
pub fn row_without_a_launch(profile: &Profile, hook: &DeclaredHook, reason: &str) -> HookRow {
    row_of_findings(hook, Vec::from_iter(causes::of_declaration(profile, &Target::default(), hook)), reason)
}

/// The row of a hook that no runtime has run.
pub fn row_of_findings(hook: &DeclaredHook, findings: Vec<Finding>, reason: &str) -> HookRow {
    let (failures, warnings): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|finding| finding.certainty == Certainty::Proven);
    let failures = distinct(failures);
    let links = links(&failures, Some((Link::Loaded, reason.to_owned())));
    // Not even the links ahead of a failure are known to have held.
    let unproven = |link: StepResult| if link.status == TestStatus::Pass { link.not_exercised(None) } else { link };
    let links = links.into_iter().map(unproven).collect();
    HookRow { hook: hook.clone(), links, warnings, fired: false, decided: false, work: Work::default(), duration_ms: 0 }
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

/// Each fault once, in the order of the links. What we may have caused is left out beside a fault of the hook's own.
fn distinct(mut failures: Vec<Finding>) -> Vec<Finding> {
    if failures.iter().any(|failure| failure.our_fault.is_none()) {
        failures.retain(|failure| failure.our_fault.is_none());
    }
    failures.sort_by_key(|failure| failure.cause.entry().link);
    let mut seen = HashSet::new();
    // A hook that never ran has one reason for that, however each session words it.
    let fault =
        |failure: &Finding| (failure.cause.entry().link > Link::Fired).then(|| (failure.cause, failure.what.clone()));
    failures.retain(|failure| seen.insert(fault(failure)));
    failures
}

/// The links before the first failure held, and nothing is known of the later ones that did not fail.
fn links(failures: &[Finding], unknown: Option<Unknown>) -> Vec<StepResult> {
    let mut results = Vec::new();
    for (link, name) in LINKS {
        let result = StepResult { trace: Some(Trace::default()), ..StepResult::passed(name, None) };
        let own: Vec<_> = failures.iter().filter(|failure| failure.cause.entry().link == link).collect();
        match (failures.first(), &unknown) {
            _ if !own.is_empty() => results.extend(own.into_iter().map(|failure| result.clone().failing(failure))),
            (Some(first), _) if link > first.cause.entry().link => results.push(result.not_exercised(None)),
            (None, Some((first, why))) if link >= *first => {
                results.push(result.not_exercised((link == Link::Fired.max(*first)).then(|| why.clone())));
            }
            _ => results.push(result),
        }
    }
    results
}
