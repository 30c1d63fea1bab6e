//! Time limits, and the time that hooks take.

use super::calls::HookCall;
use crate::hooks::evidence::DeclaredHook;
use crate::spec::Profile;

/// Hardly a process ends this fast, so the author meant seconds.
const FEWEST_MS: u64 = 100;
pub fn timeout(profile: &Profile, hook: &DeclaredHook) -> Option<u64> {
    profile.users.handlers.timeout_keys.iter().find_map(|key| hook.handler[key].as_u64())
}

/// A limit in milliseconds that was meant in seconds.
pub fn tiny_timeout(profile: &Profile, hook: &DeclaredHook) -> Option<u64> {
    timeout(profile, hook).filter(|timeout| profile.users.handlers.timeout_in_ms && *timeout < FEWEST_MS)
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
