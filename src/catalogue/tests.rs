//! The laws of snapshots and comparison.

use std::path::Path;

use proptest::collection::{btree_map, btree_set};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::compare::{Class, FailOn, Overall, compare};
use super::report::*;
use super::snapshot;

fn reports() -> impl Strategy<Value = Report> {
    let name = || prop_oneof!["[a-e]", "\\PC{1,8}", "[\\x00-\\x1f\"\\\\]{1,3}"];
    let types = btree_set(prop::sample::select(&[JsonType::Null, JsonType::String, JsonType::Object][..]), 1..3);
    let payloads = btree_map("[ab]", btree_map("[ab]", btree_map("/[a-c]", types, 0..3), 0..3), 0..3);
    (btree_map(name(), (0..3u8, "[xy]"), 0..8), btree_map(name(), "[xy]", 1..4), payloads).prop_map(
        |(entries, behaviours, payloads)| {
            let mut report = Report { behaviours, payloads, ..Report::new("codex", "exec", ModelKind::Scripted) };
            for (name, (state, text)) in entries {
                match [Status::Pass, Status::Fail].get(usize::from(state)) {
                    Some(&status) => report.checks.push(Check {
                        name,
                        status,
                        expected: text.clone(),
                        observed: text.clone(),
                        detail: text,
                    }),
                    None => report.skipped.push(Skipped { name, reason: text }),
                }
            }
            report.conclude();
            report
        },
    )
}

fn shuffled(report: Report) -> impl Strategy<Value = (Report, Report)> {
    let lists = (Just(report.checks.clone()).prop_shuffle(), Just(report.skipped.clone()).prop_shuffle());
    lists.prop_map(move |(checks, skipped)| (report.clone(), Report { checks, skipped, ..report.clone() }))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_snapshot_equals_itself(report in reports()) {
        let comparison = compare(&report, &report).unwrap();
        prop_assert_eq!(comparison.status, Overall::Unchanged);
        prop_assert!(comparison.changes.is_empty() && comparison.notes.is_empty() && !comparison.blocks(FailOn::Change, &report));
    }

    #[test]
    fn order_does_not_matter((old, old_shuffled) in reports().prop_flat_map(shuffled), (new, new_shuffled) in reports().prop_flat_map(shuffled)) {
        prop_assert_eq!(compare(&old, &new), compare(&old_shuffled, &new_shuffled));
    }

    #[test]
    fn save_then_load_sorts_and_loses_nothing((sorted, report) in reports().prop_flat_map(shuffled)) {
        prop_assert_eq!(snapshot::from_text(&snapshot::to_text(&report).unwrap(), Path::new("x")).unwrap(), sorted);
    }

    #[test]
    fn a_new_failure_blocks_at_every_level_and_stricter_levels_block_more(old in reports(), new in reports()) {
        let comparison = compare(&old, &new).unwrap();
        let blocked = [FailOn::Regression, FailOn::Change, FailOn::Any].map(|level| comparison.blocks(level, &new));
        prop_assert!(blocked.is_sorted());
        let is_new = |check: &Check| old.failures().all(|known| known.name != check.name);
        prop_assert!(blocked[0] || !new.failures().any(is_new));
    }

    #[test]
    fn an_improvement_undone_is_a_regression(old in reports(), new in reports()) {
        let back = compare(&new, &old).unwrap();
        for change in compare(&old, &new).unwrap().changes.iter().filter(|change| change.class == Class::Improvement) {
            prop_assert!(back.changes.iter().any(|undone| undone.name == change.name && undone.class == Class::Regression));
        }
    }
}
