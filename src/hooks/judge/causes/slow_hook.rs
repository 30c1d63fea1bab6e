//! The agent waits long for the hook.

use super::prelude::*;
use crate::hooks::judge::timing::delay_ms;

const SLOW_MS: u64 = 1000;

/// Every call for some tool must be slow, so that one cold start does not count.
pub fn find(observed: &Observed, hook: &DeclaredHook) -> Option<Finding> {
    let timeline = &observed.timeline;
    let calls: Vec<_> =
        observed.calls_of(hook).into_iter().filter(|call| call.is_awaited && call.kind.is_about_a_call()).collect();
    let quickest_for = |tool| {
        calls.iter().filter(|call| call.tool_name(timeline) == tool).filter_map(|call| call.milliseconds()).min()
    };
    let (call, ms) = calls
        .iter()
        .filter_map(|call| Some((call, quickest_for(call.tool_name(timeline))?)))
        .max_by_key(|(_, ms)| *ms)?;
    if ms <= SLOW_MS {
        return None;
    }
    let tool = call.tool_name(timeline).unwrap_or("tool");
    let only_watches = calls.iter().all(|call| call.answer.wants.is_empty()) && call.kind.follows_a_call();
    let change = match timeline.profile.users.handlers.async_keys.first() {
        Some(key) if only_watches => format!("If it only watches, set `\"{key}\": true`."),
        _ => "Make it quicker, or narrow its matcher.".to_owned(),
    };
    let finding = Finding::likely(Cause::SlowHook, format!("It is slow: it took {ms} ms for a call of `{tool}`."));
    Some(finding.because("The agent waits for it every time.").change(change).of(hook))
}

/// `calls` are those that the agent waited for in a step with `max_hook_ms`.
pub fn beyond(most: u64, calls: &[&HookCall]) -> Option<Finding> {
    let what = match delay_ms(calls) {
        Some(delay) if delay <= most => return None,
        Some(delay) => format!("Hooks delayed it by {delay} ms, and max_hook_ms is {most}."),
        None => "A hook had not ended when the runtime stopped waiting for it.".to_owned(),
    };
    let slowest = calls.iter().max_by_key(|call| call.milliseconds().unwrap_or(u64::MAX))?;
    let took = slowest.milliseconds().map_or("It never ended.".to_owned(), |ms| format!("It took {ms} ms."));
    let finding = Finding::proven(Cause::SlowHook, took).change("Make it quicker, or raise max_hook_ms.");
    Some(finding.of(slowest.hook).explaining(what))
}
