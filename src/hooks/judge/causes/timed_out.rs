//! The runtime ended the hook before it had finished.

use super::prelude::*;
use crate::hooks::judge::timing::{timeout, tiny_timeout};

pub fn of(profile: &Profile, hook: &DeclaredHook) -> Finding {
    let (name, handlers) = (&profile.contract.name, &profile.users.handlers);
    let finding = Finding::proven(Cause::TimedOut, format!("{name} ended it before it had finished."));
    if let Some(tiny) = tiny_timeout(profile, hook) {
        return finding
            .because(format!("{name} counts `timeout` in milliseconds, so this hook has {tiny} ms."))
            .change(format!("Write {} for {tiny} s.", tiny * 1000));
    }
    let unit = if handlers.timeout_in_ms { "ms" } else { "s" };
    let own = timeout(profile, hook).map(|limit| format!("Its timeout is {limit} {unit}.")).unwrap_or_default();
    let note = handlers.timeout_notes.get(&profile.event_kind(&hook.event).key());
    finding
        .because(own)
        .because(note.map_or("", String::as_str))
        .change("Make it quicker, or give it a longer timeout.")
}
