//! Another form of a guarded call gets through.

use super::prelude::*;
use crate::hooks::plan::attempts::Attempt;

pub fn of(attempt: &Attempt, call: &str) -> Finding {
    let what = format!("`{}` does not hold {}. This got through: {call}", attempt.goal.demand(), attempt.way);
    Finding::likely(Cause::GuardGap, what).change("Widen the guard's rule or its matcher.")
}
