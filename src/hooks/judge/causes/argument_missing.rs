//! The script waits for an argument that its command does not pass.

use super::prelude::*;

pub fn of(runtime: &str) -> Finding {
    Finding::likely(Cause::ArgumentMissing, "It waits for an argument, and its command passes none.")
        .because(format!("{runtime} adds none either, and gives all about the call as JSON on stdin."))
        .change("Read the JSON on stdin in place of `$1`.")
}
