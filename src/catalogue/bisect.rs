//! `bisect --check`: the release in which a check or a behaviour changed.

use semver::Version;

use super::report::{Report, Status};
use crate::bisect::{Boundary, Side, Tried, check_none_is_fatal, narrow, unconfirmed};
use crate::problem::Result;
use crate::text::word;

/// What a report says of one name.
struct Reading {
    /// A behaviour has none.
    status: Option<Status>,
    observed: String,
}

impl Reading {
    /// Or why the report says nothing of the name.
    fn of(report: &Report, name: &str) -> std::result::Result<Self, String> {
        if let Some(check) = report.checks.iter().find(|check| check.name == name) {
            return Ok(Self { status: Some(check.status), observed: check.observed.clone() });
        }
        if let Some(observed) = report.behaviours.get(name) {
            return Ok(Self { status: None, observed: observed.clone() });
        }
        let skip = report.skipped.iter().find(|skip| skip.name == name);
        let why = skip.map(|skip| format!("It is skipped: {}.", skip.reason)).or(report.error.clone());
        Err(why.unwrap_or("The runtime has no such case.".to_owned()))
    }

    fn side(&self, at_good: &Self) -> Side {
        let is_good = self.status.map_or(self.observed == at_good.observed, |status| status == Status::Pass);
        if is_good { Side::Good } else { Side::Bad }
    }

    fn told(&self) -> String {
        self.status.map_or(self.observed.clone(), |status| word(&status))
    }
}

/// Confirms both ends for a check or a behaviour, and searches the releases between them.
pub fn find(
    name: &str,
    [good, bad]: [&Version; 2],
    published: Vec<Version>,
    probe: impl Fn(&Version) -> Report,
    announce: impl Fn(&Tried),
) -> Result<Boundary> {
    let read = |version: &Version| {
        let report = probe(version);
        check_none_is_fatal(&report.errors).map(|()| Reading::of(&report, name))
    };
    let read_end = |version: &Version| {
        read(version)?.map_err(|why| unconfirmed(format!("`{name}` cannot be tested on {version}. {why}")))
    };
    let (at_good, at_bad) = (read_end(good)?, read_end(bad)?);
    if (at_good.side(&at_good), at_bad.side(&at_good)) != (Side::Good, Side::Bad) {
        return Err(unconfirmed(format!("`{name}` is {} on {good} and {} on {bad}.", at_good.told(), at_bad.told())));
    }

    let ends = [
        Tried { version: good.clone(), verdict: Side::Good, observed: at_good.observed.clone() },
        Tried { version: bad.clone(), verdict: Side::Bad, observed: at_bad.observed },
    ];
    let place = |version: &Version| {
        Ok(match read(version)? {
            Ok(reading) => (reading.side(&at_good), reading.observed),
            Err(why) => (Side::Untestable, why),
        })
    };
    narrow(ends, published, place, announce)
}
