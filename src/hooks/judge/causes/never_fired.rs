//! A hook that was required to fire did not.

use super::prelude::*;

pub fn in_any_test(hook: &DeclaredHook) -> Finding {
    Finding::likely(Cause::NeverFired, "It never fired.").change("Trigger it in a test, or remove it.").of(hook)
}

/// `named` are the hooks that an entry of a test's `fires` names.
pub fn of_entry(named: &[&DeclaredHook]) -> Finding {
    Finding::proven(Cause::NeverFired, if named.is_empty() { "There is no such hook." } else { "It did not fire." })
}
