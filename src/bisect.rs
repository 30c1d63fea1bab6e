//! Searches versions for the place where a result changed, given a way to probe one.

use semver::Version;
use serde::Serialize;

use crate::problem::{Code, Problem, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Good,
    Bad,
    /// It would not start, or does not offer the case.
    Untestable,
}

#[derive(Serialize)]
pub struct Tried {
    pub version: Version,
    pub verdict: Side,
    /// What was observed, or why nothing was.
    pub observed: String,
}

/// Two versions that differ, with nothing testable between them.
pub struct Boundary {
    pub good: Version,
    pub bad: Version,
    pub untestable: Vec<Version>,
    pub tried: Vec<Tried>,
}

/// These say nothing about a build, and would make every version look untestable.
pub fn check_none_is_fatal(problems: &[Problem]) -> Result<()> {
    let is_fatal = |code| matches!(code, Code::Interrupted | Code::Io | Code::Internal | Code::Unsupported);
    problems.iter().find(|problem| is_fatal(problem.code)).cloned().map_or(Ok(()), Err)
}

/// Searches the releases between the good end and the bad one. `place` gives a version's side, and what was observed.
pub fn narrow(
    ends: [Tried; 2],
    published: Vec<Version>,
    mut place: impl FnMut(&Version) -> Result<(Side, String)>,
    announce: impl Fn(&Tried),
) -> Result<Boundary> {
    let versions = releases_from(&ends[0].version, &ends[1].version, published);
    let mut tried = Vec::from(ends);
    let (last_good, first_bad) = search(&versions, |version| {
        let (verdict, observed) = place(version)?;
        let step = Tried { version: version.clone(), verdict, observed };
        announce(&step);
        tried.push(step);
        Ok(verdict)
    })?;
    Ok(Boundary {
        good: versions[last_good].clone(),
        bad: versions[first_bad].clone(),
        untestable: versions[last_good + 1..first_bad].to_vec(),
        tried,
    })
}

pub fn unconfirmed(why: String) -> Problem {
    Problem::new(Code::Usage, why, "Choose a --good and a --bad version that show the difference.")
}

/// From the good end to the bad one, whichever is the older, with no prerelease between them.
fn releases_from(good: &Version, bad: &Version, mut published: Vec<Version>) -> Vec<Version> {
    published.retain(|version| version.pre.is_empty() && good.min(bad) < version && version < good.max(bad));
    published.sort_by(|a, b| if good < bad { a.cmp(b) } else { b.cmp(a) });
    [vec![good.clone()], published, vec![bad.clone()]].concat()
}

/// `versions` runs from the good end to the bad one, both known. Returns the places of a good version and a bad one with
/// nothing testable between them.
fn search<V>(versions: &[V], mut probe: impl FnMut(&V) -> Result<Side>) -> Result<(usize, usize)> {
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
