//! Searches versions for the place where a result changed, given a way to probe one.

use crate::problem::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Good,
    Bad,
    /// It would not start, or does not offer the case.
    Untestable,
}

/// `versions` runs from the good end to the bad one, both known. Returns the places of a good version and a bad one with
/// nothing testable between them.
pub fn search<V>(versions: &[V], mut probe: impl FnMut(&V) -> Result<Side>) -> Result<(usize, usize)> {
    let (mut good, mut bad) = (0, versions.len().saturating_sub(1));
    let mut open: Vec<usize> = (1..bad).collect();
    while let Some(&middle) = open.get(open.len() / 2) {
        match probe(&versions[middle])? {
            Side::Good => good = middle,
            Side::Bad => bad = middle,
            Side::Untestable => {}
        }
        open.retain(|place| *place != middle && (good..bad).contains(place));
    }
    Ok((good, bad))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn it_ends_on_a_change_with_nothing_testable_between(inner in prop::collection::vec(prop::sample::select(&[Side::Good, Side::Bad, Side::Untestable][..]), 0..60)) {
            let sides = [&[Side::Good], &inner[..], &[Side::Bad]].concat();
            let mut testable_probes = 0;
            let (good, bad) = search(&sides, |side| {
                testable_probes += usize::from(*side != Side::Untestable);
                Ok(*side)
            }).unwrap();
            prop_assert_eq!((sides[good], sides[bad]), (Side::Good, Side::Bad));
            prop_assert!(sides[good + 1..bad].iter().all(|side| *side == Side::Untestable));
            prop_assert!(testable_probes <= 6);
        }
    }
}
