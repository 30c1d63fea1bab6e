//! The hook's timeout seems to be in the wrong unit.

use super::prelude::*;
use crate::hooks::judge::timing::{timeout, tiny_timeout};

/// Nobody means to wait this many seconds, so the author meant milliseconds.
const MOST_SECONDS: u64 = 1000;

/// It did no harm in this session.
pub fn find(profile: &Profile, hook: &DeclaredHook) -> Option<Finding> {
    let name = &profile.contract.name;
    let finding = if let Some(tiny) = tiny_timeout(profile, hook) {
        Finding::likely(Cause::TimeoutUnit, format!("Its timeout is {tiny} ms."))
            .because(format!("{name} counts `timeout` in milliseconds."))
            .change(format!("Write {} for {tiny} s.", tiny * 1000))
    } else {
        let huge =
            timeout(profile, hook).filter(|limit| !profile.users.handlers.timeout_in_ms && *limit >= MOST_SECONDS)?;
        // An hour or half of one is a limit that people do mean.
        if huge % MOST_SECONDS != 0 {
            return None;
        }
        Finding::likely(Cause::TimeoutUnit, format!("Its timeout is {huge} seconds, not milliseconds."))
            .because(format!("If it hangs, {name} waits that long."))
            .change(format!("Write {} for as many seconds.", huge / 1000))
    };
    Some(finding.of(hook))
}
