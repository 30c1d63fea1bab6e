//! The test's `check` command failed.

use super::prelude::*;

pub fn find(facts: &Facts) -> Option<Finding> {
    Some(Finding::proven(Cause::CheckFailed, facts.plain.evidence.check_failure.as_ref()?))
}
