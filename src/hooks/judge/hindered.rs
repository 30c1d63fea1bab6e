//! What our own set-up caused is never a hook's fault.

use super::calls::HookCall;
use super::observed::Observed;
use super::played::Played;
use crate::hooks::cause::Cause;
use crate::hooks::evidence::{Hindered, Hindrance, HindranceKind};
use crate::hooks::results::finding::Finding;
use crate::problem::{Code, Problem};
use crate::text::excerpt;

/// A hindrance can make a hook fail, wait or decide otherwise. It cannot make it misspell a key or an event.
const OF_A_HOOK: [Cause; 13] = [
    Cause::ProgramMissing,
    Cause::NotExecutable,
    Cause::Crashed,
    Cause::TimedOut,
    Cause::PayloadFieldMissing,
    Cause::BlocksNothing,
    Cause::BlocksEverything,
    Cause::SlowHook,
    Cause::NoDecision,
    Cause::OtherDecision,
    Cause::OtherHookDecided,
    Cause::NotReached,
    Cause::CheckFailed,
];

/// Marks a finding that a hindrance may have brought about. `step` is the one that it fails, if any.
pub fn weigh(plain: &Played, observed: &Observed, step: Option<usize>, finding: Finding) -> Finding {
    let in_plain = |who: Hindered| plain.evidence.hindrances.iter().find(|hindrance| hindrance.who == who);
    let own = match (finding.cause, step) {
        (Cause::WrongExit | Cause::ToolFailed, Some(step)) => {
            in_plain(Hindered::Call(plain.position(step).call.clone()))
                .map(|hindrance| (format!("`{}`", plain.steps[step].title()), hindrance))
        }
        (Cause::CheckFailed, _) => {
            in_plain(Hindered::Check).map(|hindrance| ("The `check` command".to_owned(), hindrance))
        }
        _ => None,
    };
    let is_suspect = |call: &HookCall| match (&finding.hook, step) {
        (Some(hook), _) => call.is_of(hook),
        (None, Some(step)) => observed.played.step_at(&call.moment) == Some(step) || finding.cause == Cause::NotReached,
        (None, None) => true,
    };
    let of_a_hook = || {
        let mut suspects =
            hindered_calls(observed).filter(|(call, _)| OF_A_HOOK.contains(&finding.cause) && is_suspect(call));
        suspects.next().map(|(call, hindrance)| (named(call), hindrance))
    };
    let of_a_package = || {
        if step.is_none() || finding.hook.is_some() {
            return None;
        }
        let mut all = plain.evidence.hindrances.iter();
        all.find(|hindrance| matches!(hindrance.who, Hindered::Declared(_)))
            .map(|hindrance| ("A listed plugin".to_owned(), hindrance))
    };
    let Some((who, hindrance)) = own.or_else(of_a_hook).or_else(of_a_package) else { return finding };
    // There the installer is under test, and should have put it into the throwaway home.
    if hindrance.kind == HindranceKind::ThrowawayHome && plain.case.setup.install.is_some() {
        return finding.because(format!(
            "Your real home has {}, but the installer's throwaway home does not.",
            hindrance.subject
        ));
    }
    Finding { our_fault: Some(problem(&who, hindrance)), ..finding }
}

/// One sentence for each hook that was hindered, whatever came of it.
pub fn notes(observed: &Observed) -> Vec<String> {
    let note = |(call, hindrance)| problem(&named(call), hindrance).one_line();
    let mut hooks = indexmap::IndexSet::new();
    hindered_calls(observed).filter(|(call, _)| hooks.insert(call.hook.id())).map(note).collect()
}

fn hindered_calls<'o, 'a>(observed: &'o Observed<'a>) -> impl Iterator<Item = (&'o HookCall<'a>, &'a Hindrance)> {
    let of = |call: &HookCall| {
        observed.played.evidence.hindrances.iter().find(|found| found.who == Hindered::Hook(call.index))
    };
    observed.calls.iter().filter_map(move |call| Some((call, of(call)?)))
}

fn named(call: &HookCall) -> String {
    format!("{} in {}:{}", excerpt(&call.hook.title()), call.hook.file, call.hook.line)
}

fn problem(who: &str, hindrance: &Hindrance) -> Problem {
    let subject = &hindrance.subject;
    let (what, remedy) = match hindrance.kind {
        HindranceKind::RefusedWrite => (
            format!("tried to write outside the fixture, which the confinement refused: {subject}"),
            "Have it write in the project, the home or $TMPDIR, or pass --unconfined.".to_owned(),
        ),
        HindranceKind::NoNetwork => (
            format!("needs the network, which a test does not have: {subject}"),
            "Pass --allow-network. If it only downloads a package, running it once yourself fills the cache."
                .to_owned(),
        ),
        HindranceKind::ClosedPort => (
            format!("tried to reach port {subject} of this machine, which the confinement cuts off"),
            format!("Pass --allow-port {subject}, or start that program under `services` in a test file."),
        ),
        HindranceKind::NoSockets => (
            format!("tried to open a Unix socket, which this kernel's confinement cannot allow: {subject}"),
            "Use Linux 5.19 or later, or pass --unconfined.".to_owned(),
        ),
        HindranceKind::ThrowawayHome => (
            format!("needs {subject}, which your real home has and the test's throwaway home does not"),
            "Bring it along with `check --user`, or with `copy` in a test file, or have the hook find it on PATH."
                .to_owned(),
        ),
    };
    Problem::new(Code::SetupFailed, format!("{who} {}.", what.trim_end_matches('.')), remedy)
}
