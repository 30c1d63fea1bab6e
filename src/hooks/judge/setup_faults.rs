//! What our own set-up caused is never a hook's fault.

use super::calls::HookCall;
use super::observed::Observed;
use super::timeline::Timeline;
use crate::hooks::cause::Cause;
use crate::hooks::evidence::{Affected, SetupFault, SetupFaultKind};
use crate::hooks::results::finding::Finding;
use crate::problem::{Code, Problem};
use crate::text::excerpt;

/// Marks a finding that a fault of our set-up may have brought about. `step` is the one that it fails, if any.
pub fn weigh(plain: &Timeline, observed: &Observed, step: Option<usize>, finding: Finding) -> Finding {
    let in_plain = |who: Affected| plain.evidence.setup_faults.iter().find(|fault| fault.who == who);
    let own = match (finding.cause, step) {
        (Cause::WrongExit | Cause::ToolFailed, Some(step)) => {
            in_plain(Affected::Call(plain.position(step).call.clone()))
                .map(|fault| (format!("`{}`", plain.steps[step].title()), fault))
        }
        (Cause::CheckFailed, _) => in_plain(Affected::Check).map(|fault| ("The `check` command".to_owned(), fault)),
        _ => None,
    };
    let is_suspect = |call: &HookCall| match (&finding.hook, step) {
        (Some(hook), _) => call.is_of(hook),
        (None, Some(step)) => {
            observed.timeline.step_at(&call.moment) == Some(step) || finding.cause == Cause::NotReached
        }
        (None, None) => true,
    };
    let of_a_hook = || {
        let mut suspects =
            affected_calls(observed).filter(|(call, _)| finding.cause.entry().can_be_our_doing && is_suspect(call));
        suspects.next().map(|(call, fault)| (named(call), fault))
    };
    let of_a_package = || {
        if step.is_none() || finding.hook.is_some() {
            return None;
        }
        let mut all = plain.evidence.setup_faults.iter();
        all.find(|fault| matches!(fault.who, Affected::Declared(_))).map(|fault| ("A listed plugin".to_owned(), fault))
    };
    let Some((who, fault)) = own.or_else(of_a_hook).or_else(of_a_package) else { return finding };
    // There the installer is under test, and should have put it into the throwaway home.
    if fault.kind == SetupFaultKind::ThrowawayHome && plain.case.setup.install.is_some() {
        return finding
            .because(format!("Your real home has {}, but the installer's throwaway home does not.", fault.subject));
    }
    Finding { our_fault: Some(problem(&who, fault)), ..finding }
}

/// The same for what is wrong with one call, on which the hook's other calls have no bearing.
pub fn weigh_for_call(plain: &Timeline, observed: &Observed, call: &HookCall, finding: Finding) -> Finding {
    let was_hindered = affected_calls(observed).any(|(other, _)| other.index == call.index);
    if was_hindered { weigh(plain, observed, None, finding) } else { finding }
}

/// Why this call's objection shows nothing: we refused it something that it wanted.
pub fn spoiling(observed: &Observed, call: &HookCall) -> Option<Problem> {
    let mut all = affected_calls(observed);
    let (_, fault) = all.find(|(other, fault)| other.index == call.index && fault.spoils_a_decision)?;
    Some(problem(&named(call), fault))
}

/// For a step that no hook stopped but those that we had hindered.
pub fn spoiled_decision(observed: &Observed, step: usize) -> Option<Finding> {
    let deciders = observed.calls_in(step).into_iter().filter(|call| observed.interfered(call));
    let problems: Option<Vec<_>> = deciders.map(|call| spoiling(observed, call)).collect();
    let problem = problems?.into_iter().next()?;
    Some(Finding { our_fault: Some(problem.clone()), ..Finding::proven(Cause::Crashed, problem.message) })
}

/// One sentence for each hook that our set-up got in the way of, whatever came of it.
pub fn notes(observed: &Observed) -> Vec<String> {
    let note = |(call, fault)| problem(&named(call), fault).one_line();
    let mut hooks = indexmap::IndexSet::new();
    affected_calls(observed).filter(|(call, _)| hooks.insert(call.hook.id())).map(note).collect()
}

fn affected_calls<'o, 'a>(observed: &'o Observed<'a>) -> impl Iterator<Item = (&'o HookCall<'a>, &'a SetupFault)> {
    let of = |call: &HookCall| {
        observed.timeline.evidence.setup_faults.iter().find(|found| found.who == Affected::Hook(call.index))
    };
    observed.calls.iter().filter_map(move |call| Some((call, of(call)?)))
}

pub fn named(call: &HookCall) -> String {
    format!("{} in {}:{}", excerpt(&call.hook.title()), call.hook.file, call.hook.line)
}

fn problem(who: &str, fault: &SetupFault) -> Problem {
    let subject = &fault.subject;
    let (what, remedy) = match fault.kind {
        SetupFaultKind::RefusedWrite => (
            format!("tried to write outside the fixture, which the confinement refused: {subject}"),
            "Have it write in the project, the home or $TMPDIR, or pass --unconfined.".to_owned(),
        ),
        SetupFaultKind::NoNetwork => (
            format!("needs the network, which a test does not have: {subject}"),
            "Pass --allow-network. If it only downloads a package, running it once yourself fills the cache."
                .to_owned(),
        ),
        SetupFaultKind::ClosedPort => (
            format!("tried to reach port {subject} of this machine, which the confinement cuts off"),
            format!("Pass --allow-port {subject}, or start that program under `services` in a test file."),
        ),
        SetupFaultKind::ClosedSocket => (
            format!("tried to reach {subject}, a socket of this machine, which the confinement cuts off"),
            "Start that program under `services` in a test file, or pass --unconfined.".to_owned(),
        ),
        SetupFaultKind::NoSockets => (
            format!("tried to open a Unix socket, which this kernel's confinement cannot allow: {subject}"),
            "Use Linux 5.19 or later, or pass --unconfined.".to_owned(),
        ),
        SetupFaultKind::LongSocketPath => (
            format!("tried to open a socket in the fixture, where its path is too long: {subject}"),
            "Set TMPDIR to a directory with a shorter path, such as /tmp.".to_owned(),
        ),
        SetupFaultKind::OtherApp => (
            format!("tried to use another app or a sandbox of its own, which the confinement refused: {subject}"),
            "Stub that program in a test file, or pass --unconfined.".to_owned(),
        ),
        SetupFaultKind::ThrowawayHome => (
            format!("needs {subject}, which your real home has and the test's throwaway home does not"),
            "Bring it along with `check --user`, or with `copy` in a test file, or have the hook find it on PATH."
                .to_owned(),
        ),
        SetupFaultKind::WithheldVariable => (
            format!("needs the variable {subject}, which you have set and a test does not pass on"),
            "Give it a made-up value with `env` in a test file, or your own with `pass_env`.".to_owned(),
        ),
    };
    Problem::new(Code::SetupFailed, format!("{who} {}.", what.trim_end_matches('.')), remedy)
}
