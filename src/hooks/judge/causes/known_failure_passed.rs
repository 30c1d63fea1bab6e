//! What is marked as a known failure passes.

use super::prelude::*;

pub fn of(reason: &str) -> Finding {
    Finding::proven(Cause::KnownFailurePassed, "This passes now.")
        .change(format!("Remove its known_failure: {reason}."))
}
