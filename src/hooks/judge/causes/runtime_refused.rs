//! The runtime's own rules stopped the step.

use super::prelude::*;
use crate::hooks::judge::rewrites;

pub const WHY: &str = "The runtime's own rules stopped it.";

pub fn of(facts: &Facts, step: usize, what: String) -> Finding {
    let finding = Finding::proven(Cause::RuntimeRefused, what).because(WHY).because(facts.told_of(step));
    finding.because(rewrite_note(&facts.observed, step))
}

/// A runtime's rules are tried on the input that a hook has put in place. Empty where none did.
fn rewrite_note(observed: &Observed, step: usize) -> String {
    let calls = observed.calls_in(step);
    let Some(call) = calls.iter().find(|call| call.insists_on(Intent::Rewrite)) else { return String::new() };
    let dropped = rewrites::dropped_keys(&observed.timeline, call);
    let lacks = if dropped.is_empty() { String::new() } else { format!(", and left out `{}`", dropped.join("`, `")) };
    format!("{} had rewritten its input{lacks}. {}", excerpt(&call.hook.title()), what_it_did(call))
}
