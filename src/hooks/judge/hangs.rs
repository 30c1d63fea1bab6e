//! A launch that reached `--timeout`, and the hooks that the runtime was waiting for then.
//!
//! The limit is ours, and such a hook might have ended a moment later. So it is named, but never failed.

use super::calls::{HookCall, Termination};
use super::observed::Observed;
use super::timeline::Timeline;
use crate::evidence::Expiry;
use crate::hooks::cause::Cause;
use crate::hooks::evidence::DeclaredHook;
use crate::hooks::results::finding::Finding;
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::text::excerpt;

/// On a slow machine any quick hook may happen to be running when the time is up.
const SHORTEST_HANG_US: u64 = 1_000_000;

pub fn hung_calls<'o, 'a>(observed: &'o Observed<'a>) -> Vec<&'o HookCall<'a>> {
    let Some(expiry) = observed.timeline.launch.expiry() else { return Vec::new() };
    let is_waited_for = |call: &&HookCall| {
        call.is_awaited
            && observed.timeline.is_cut_off(call.index)
            && expiry.at_us.saturating_sub(call.tapped.started_us) >= SHORTEST_HANG_US
    };
    let (running, ended): (Vec<_>, Vec<_>) =
        observed.calls.iter().filter(is_waited_for).partition(|call| call.termination == Termination::Unfinished);
    if running.is_empty() { ended.into_iter().filter(|call| left_its_output_open(call)).collect() } else { running }
}

/// Some runtimes wait for the output to close, and others only briefly.
fn left_its_output_open(call: &HookCall) -> bool {
    call.end().is_some_and(|end| end.output_is_open)
}

pub fn has_hung(observed: &Observed, hook: &DeclaredHook) -> bool {
    hung_calls(observed).iter().any(|call| call.is_of(hook))
}

/// Fails where a launch ran out of time, and no hook accounts for that.
pub fn check_a_hook_is_why(launch: &Timeline, observed: &Observed) -> Result<()> {
    match launch.launch.expiry() {
        Some(expiry) if hung_calls(observed).is_empty() => Err(unexplained(launch, expiry)),
        _ => Ok(()),
    }
}

pub fn unexplained(launch: &Timeline, expiry: Expiry) -> Problem {
    let message = format!("{} did not finish within {} s.", launch.profile.contract.name, expiry.limit_seconds);
    Problem::new(Code::Timeout, message, format!("Raise --timeout. {READ_THE_LOGS}"))
}

/// For this hook, if it hung.
pub fn finding(observed: &Observed, hook: &DeclaredHook) -> Option<Finding> {
    let call = hung_calls(observed).into_iter().find(|call| call.is_of(hook))?;
    Some(as_finding(problem_of(observed, call, hook)?).of(hook))
}

/// For whatever the launch did not get to.
pub fn problem(observed: &Observed) -> Option<Problem> {
    let call = *hung_calls(observed).first()?;
    problem_of(observed, call, call.hook)
}

pub fn as_finding(problem: Problem) -> Finding {
    Finding { our_fault: Some(problem.clone()), ..Finding::proven(Cause::TimedOut, problem.message) }
}

fn problem_of(observed: &Observed, call: &HookCall, hook: &DeclaredHook) -> Option<Problem> {
    let timeline = &observed.timeline;
    let (name, limit) = (&timeline.profile.contract.name, timeline.launch.expiry()?.limit_seconds);
    let (what, remedy) = if left_its_output_open(call) {
        (
            format!("left a process behind that holds its output open, which {name} may have been waiting for"),
            "Redirect that process's output, as in `command >/dev/null 2>&1 &`.",
        )
    } else {
        (
            format!("did not end, and {name} was still waiting for it"),
            "Make it end, or give it a timeout of its own. If it needs that long, raise --timeout.",
        )
    };
    let message = format!(
        "{} in {}:{} {what} when the launch reached its limit of {limit} s.",
        excerpt(&hook.title()),
        hook.file,
        hook.line
    );
    Some(Problem::new(Code::Timeout, message, remedy))
}
