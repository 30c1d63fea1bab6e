//! None of the user's hooks ran for a step that one should have acted on.

use super::prelude::*;

pub fn of(observed: &Observed, concerned: &[&DeclaredHook], events: &[EventKind]) -> Finding {
    let profile = observed.timeline.profile;
    let names: Vec<_> = events
        .iter()
        .filter_map(|kind| profile.contract.events.get(&kind.key()))
        .map(|event| event.name.as_str())
        .collect();
    if concerned.is_empty() {
        return Finding::proven(
            Cause::NoHook,
            format!("No hook of yours is configured for this, on {}.", names.join(" or ")),
        )
        .change(format!("Hooks are looked for in {}.", profile.users.files.join(", ")));
    }
    let titles: Vec<_> = concerned.iter().map(|hook| hook.title()).collect();
    Finding::proven(Cause::NoHook, "No hook of yours was seen to run for this.")
        .because(format!("These were not: {}.", titles.join("; ")))
}
