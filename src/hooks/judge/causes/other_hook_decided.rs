//! Another hook than the one in `by` decided the step.

use super::prelude::*;

/// `account` says what the named hook did instead.
pub fn of(by: &str, deciders: &[&HookCall], account: Finding) -> Finding {
    let titles: Vec<_> =
        deciders.iter().map(|call| format!("{} in {}:{}", call.hook.title(), call.hook.file, call.hook.line)).collect();
    let who = if titles.is_empty() { "no hook".to_owned() } else { titles.join(" and ") };
    Finding {
        cause: Cause::OtherHookDecided,
        ..account.explaining(format!("Expected `{by}` to decide it, but {who} did."))
    }
}
