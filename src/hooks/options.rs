//! The options that `check` and `test` share.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use indexmap::IndexSet;

use super::cause::Cause;
use crate::confine::NetworkAccess;
use crate::problem::{Problem, Result};
use crate::spec::version_text::{checked_version, is_tag};
use crate::spec::{RuntimeChoice, RuntimeName, Surface};

#[derive(Clone, Default)]
pub struct HookOptions {
    pub runtimes: Vec<RuntimeChoice>,
    /// For each runtime that `runtimes` gives no version.
    pub runtime_version: Option<String>,
    pub executables: BTreeMap<String, PathBuf>,
    pub comparing: Option<Comparing>,
    pub project: Option<PathBuf>,
    pub filter: Option<String>,
    pub partition: Option<Partition>,
    pub fail_fast: bool,
    pub strict: bool,
    pub ignore: Vec<Cause>,
    /// A hook that never fired makes the exit code 1.
    pub require_coverage: bool,
    /// Passing tests keep their traces.
    pub verbose: bool,
    /// Every line goes through the real runtime.
    pub no_replay: bool,
    /// For `--lcov`.
    pub counts_lines: bool,
    pub unconfined: bool,
    pub network: NetworkAccess,
    pub surface: Surface,
    pub timeout: Duration,
    pub jobs: usize,
    pub keep_fixture: bool,
    pub save_payloads: Option<PathBuf>,
}

#[derive(Debug, Clone)]
pub enum Comparing {
    Against(Vec<OtherVersion>),
    /// With this runtime as the reference.
    Parity(RuntimeChoice),
}

/// `VERSION`, or `NAME@VERSION` for one runtime only.
#[derive(Debug, Clone)]
pub struct OtherVersion {
    runtime: Option<RuntimeName>,
    version: String,
}

impl FromStr for OtherVersion {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let (name, version) = text.split_once('@').map_or((None, text), |(name, version)| (Some(name), version));
        let runtime = name.map(|name| name.to_owned().try_into()).transpose()?;
        Ok(Self { runtime, version: checked_version(version)? })
    }
}

/// `M/N`: one of N shares.
#[derive(Debug, Clone, Copy)]
pub struct Partition {
    number: usize,
    count: usize,
}

impl FromStr for Partition {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        match text.split_once('/').map(|(number, count)| (number.parse(), count.parse())) {
            Some((Ok(number), Ok(count))) if (1..=count).contains(&number) => Ok(Self { number, count }),
            _ => Err("expected M/N, with M from 1 to N"),
        }
    }
}

impl HookOptions {
    pub fn selects(&self, name: &str) -> bool {
        self.filter.as_ref().is_none_or(|filter| name.contains(filter))
    }

    /// Items are dealt out in turn, by their place from 0.
    pub fn is_in_our_share(&self, place: usize) -> bool {
        self.partition.is_none_or(|share| place % share.count + 1 == share.number)
    }

    pub fn parity(&self) -> Option<&RuntimeChoice> {
        match &self.comparing {
            Some(Comparing::Parity(reference)) => Some(reference),
            _ => None,
        }
    }

    fn choices(&self, runtime: &str) -> impl Iterator<Item = &RuntimeChoice> {
        self.runtimes.iter().chain(self.parity()).filter(move |choice| choice.name.0 == runtime)
    }

    pub fn asks_for(&self, runtime: &str) -> bool {
        self.choices(runtime).next().is_some()
    }

    pub fn admits(&self, runtime: &str) -> bool {
        self.runtimes.is_empty() || self.asks_for(runtime)
    }

    /// None stands for the executable on this machine. An option beats the `pins` of a test file.
    pub fn versions(&self, runtime: &str, pins: &[Option<String>]) -> IndexSet<Option<String>> {
        let named = self.runtimes.iter().filter(|choice| choice.name.0 == runtime);
        let of_parity = self.parity().filter(|choice| choice.name.0 == runtime && choice.version.is_some());
        let asked: IndexSet<_> = of_parity.into_iter().chain(named).map(|choice| choice.version.clone()).collect();
        if asked.iter().any(Option::is_some) {
            asked
        } else if self.executables.contains_key(runtime) {
            IndexSet::from([None])
        } else if self.runtime_version.is_some() || pins.is_empty() {
            IndexSet::from([self.runtime_version.clone()])
        } else {
            pins.iter().cloned().collect()
        }
    }

    fn other_versions(&self) -> &[OtherVersion] {
        match &self.comparing {
            Some(Comparing::Against(others)) => others,
            _ => &[],
        }
    }

    pub fn versions_against(&self, runtime: &str) -> Vec<String> {
        let applies = |other: &&OtherVersion| other.runtime.as_ref().is_none_or(|name| name.0 == runtime);
        self.other_versions().iter().filter(applies).map(|other| other.version.clone()).collect()
    }

    /// Refuses a version that would go unused, or be fetched for a runtime that it was not meant for.
    pub fn check_versions_fit(&self, in_use: &IndexSet<&str>) -> Result<()> {
        let has_its_own = |runtime: &str| {
            self.executables.contains_key(runtime) || self.choices(runtime).any(|choice| choice.version.is_some())
        };
        let without_version: Vec<_> = in_use.iter().copied().filter(|runtime| !has_its_own(runtime)).collect();
        let ambiguous = |version: &str, runtimes: &[&str]| {
            Problem::usage(format!(
                "{version} can be a version of only one of {}. Write NAME@{version}.",
                runtimes.join(", ")
            ))
        };
        match &self.runtime_version {
            Some(_) if without_version.is_empty() => {
                return Err(Problem::usage("--runtime-version applies to nothing, since each runtime has its own."));
            }
            Some(version) if !is_tag(version) && without_version.len() > 1 => {
                return Err(ambiguous(version, &without_version));
            }
            _ => {}
        }
        for other in self.other_versions() {
            match &other.runtime {
                Some(name) if !in_use.contains(name.0.as_str()) => {
                    return Err(Problem::usage(format!("--against names {}, on which nothing runs.", name.0)));
                }
                None if !is_tag(&other.version) && in_use.len() > 1 => {
                    return Err(ambiguous(&other.version, &Vec::from_iter(in_use.iter().copied())));
                }
                _ => {}
            }
        }
        Ok(())
    }
}
