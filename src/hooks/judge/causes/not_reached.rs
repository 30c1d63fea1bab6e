//! The session ended before the step.

use super::prelude::*;

pub fn of(facts: &Facts, step: usize) -> Finding {
    // A hook that swallows the prompt which we supplied has no step of its own to fail.
    if facts.plain.was_asked_in(facts.plain.position(step).turn) {
        Finding::proven(Cause::NotReached, "The turn ended before this step.")
    } else {
        Finding::proven(Cause::NotReached, "The model was never asked: a hook stopped the session or its prompt.")
    }
}
