//! Some files of the project could not be read.

use super::prelude::*;

pub fn find(facts: &Facts) -> Option<Finding> {
    let skipped = &facts.plain.evidence.skipped;
    let what = format!("These could not be read, and were skipped: {}.", excerpt(&skipped.join(", ")));
    (!skipped.is_empty())
        .then(|| Finding::likely(Cause::FileSkipped, what).change("If a hook needs them, make them readable."))
}
