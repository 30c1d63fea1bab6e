//! The exit code that usually blocks has no such meaning on this event.

use super::prelude::*;

/// On an event that can stop nothing, no other reply would do better.
pub fn with_advice(call: &HookCall, finding: Finding) -> Finding {
    if finding.cause == Cause::BlocksNothing && !call.kind.is_a_gate() {
        return finding.change("If it failed, mend that; otherwise exit 0.");
    }
    finding
}
