//! Time limits, and the time that hooks take.

use crate::hooks::cause::Cause;
use crate::hooks::evidence::DeclaredHook;
use crate::hooks::judge::calls::HookCall;
use crate::hooks::judge::observed::Observed;
use crate::hooks::results::finding::Finding;
use crate::spec::Profile;

/// Hardly a process ends this fast, so the author meant seconds.
const FEWEST_MS: u64 = 100;
/// Nobody means to wait this many seconds, so the author meant milliseconds.
const MOST_SECONDS: u64 = 1000;
const SLOW_MS: u64 = 1000;

fn timeout(profile: &Profile, hook: &DeclaredHook) -> Option<u64> {
    profile.users.handlers.timeout_keys.iter().find_map(|key| hook.handler[key].as_u64())
}

/// A limit in milliseconds that was meant in seconds.
pub fn tiny_timeout(profile: &Profile, hook: &DeclaredHook) -> Option<u64> {
    timeout(profile, hook).filter(|timeout| profile.users.handlers.timeout_in_ms && *timeout < FEWEST_MS)
}

pub fn timed_out(profile: &Profile, hook: &DeclaredHook) -> Finding {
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

/// It did no harm in this session.
pub fn wrong_unit(profile: &Profile, hook: &DeclaredHook) -> Option<Finding> {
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

/// Every call for some tool must be slow, so that one cold start does not count.
pub fn slow(observed: &Observed, hook: &DeclaredHook) -> Option<Finding> {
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

/// How long the agent waited. Hooks that ran side by side count once. None if one of them never ended.
pub fn delay_ms(calls: &[&HookCall]) -> Option<u64> {
    let mut spans = Vec::new();
    for call in calls.iter().filter(|call| call.is_awaited) {
        spans.push((call.tapped.started_us, call.tapped.started_us + call.end()?.duration_us));
    }
    Some(covered(spans).div_ceil(1000))
}

fn covered(mut spans: Vec<(u64, u64)>) -> u64 {
    spans.sort_unstable();
    let (mut total, mut reached) = (0, 0);
    for (start, end) in spans {
        total += end.saturating_sub(start.max(reached));
        reached = reached.max(end);
    }
    total
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_delay_is_the_time_in_which_any_hook_ran(spans in prop::collection::vec((0..60u64, 0..25u64), 0..7)) {
            let spans: Vec<_> = spans.into_iter().map(|(start, length)| (start, start + length)).collect();
            let busy = (0..90).filter(|tick| spans.iter().any(|(start, end)| (start..end).contains(&tick))).count();
            prop_assert_eq!(super::covered(spans), busy as u64);
        }
    }
}
