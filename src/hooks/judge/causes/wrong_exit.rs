//! A command ended with another exit code than the test expects.

use super::prelude::*;

pub fn find(facts: &Facts, step: usize, wanted: i32, actual: i32) -> Option<Finding> {
    let what = format!("Expected exit code {wanted}, but it was {actual}.");
    (actual != wanted).then(|| Finding::proven(Cause::WrongExit, what).because(facts.told_of(step)))
}
