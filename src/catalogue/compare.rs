//! What changed from a baseline to a current report, and whether that blocks.

use std::collections::{BTreeMap, BTreeSet};

use semver::Version;
use serde::Serialize;

use super::report::{Check, JsonType, ModelKind, Report, Shape, Status};
use crate::problem::{Code, Problem, Result};
use crate::text::word;
use crate::verdict::SCHEMA_VERSION;

const MISSING: &str = "missing";

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Comparison {
    pub schema_version: &'static str,
    pub provider: String,
    pub mode: String,
    pub baseline_runtime_version: String,
    pub current_runtime_version: String,
    pub runtime_changed: bool,
    pub status: Overall,
    pub changes: Vec<Change>,
    /// Changes of the information class.
    pub notes: Vec<Change>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Overall {
    Regression,
    Drift,
    Improved,
    Unchanged,
}

/// Worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    Regression,
    Drift,
    Improvement,
    Information,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    AddedCheck,
    RemovedCheck,
    /// The check has become a behaviour, because its promise went beyond the vendor's word.
    WithdrawnCheck,
    ExpectedChanged,
    Regressed,
    Improved,
    FailureSkipped,
    BehaviourAdded,
    BehaviourChanged,
    BehaviourRemoved,
    FieldAdded,
    FieldRetyped,
    FieldRemoved,
    RuntimeVersion,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Change {
    pub name: String,
    pub kind: ChangeKind,
    pub baseline: String,
    pub current: String,
    pub class: Class,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum FailOn {
    /// Any failed check, drift or regression
    Any,
    /// Drift or a regression; failures that the baseline has too pass
    Change,
    /// A regression or a new failure; drift passes
    Regression,
}

#[derive(Clone, Copy)]
enum State<'a> {
    Missing,
    Skipped,
    Checked(Status, &'a Check),
}

impl State<'_> {
    fn word(self) -> String {
        match self {
            Self::Missing => MISSING.to_owned(),
            Self::Skipped => "skipped".to_owned(),
            Self::Checked(status, _) => word(&status),
        }
    }
}

impl Change {
    fn new(name: &str, kind: ChangeKind, class: Class, baseline: impl ToString, current: impl ToString) -> Self {
        Self { name: name.to_owned(), kind, baseline: baseline.to_string(), current: current.to_string(), class }
    }

    pub fn blocks(&self, level: FailOn) -> bool {
        let new_failure = self.kind == ChangeKind::AddedCheck && self.current == word(&Status::Fail);
        self.class == Class::Regression || new_failure || (self.class == Class::Drift && level != FailOn::Regression)
    }
}

impl Comparison {
    pub fn blocks(&self, level: FailOn, current: &Report) -> bool {
        self.changes.iter().any(|change| change.blocks(level))
            || (level == FailOn::Any && current.failures().next().is_some())
    }
}

/// Needs nothing but the run's identity, so a probe can ask before it launches.
pub fn check_comparable(baseline: &Report, provider: &str, mode: &str, scenarios: &[String]) -> Result<()> {
    if baseline.provider != provider || baseline.mode != mode {
        let message = format!(
            "The baseline is for {}/{}, and the current run for {provider}/{mode}.",
            baseline.provider, baseline.mode
        );
        return Err(Problem::new(Code::BadFile, message, "Keep one baseline per provider and surface."));
    }
    match baseline.scenarios.iter().find(|id| !scenarios.contains(id)) {
        Some(id) => {
            let message = format!("The baseline holds the scenario `{id}`, and the current run does not.");
            Err(Problem::new(
                Code::BadFile,
                message,
                "Run all of the baseline's scenarios: --baseline without --scenario does.",
            ))
        }
        None => Ok(()),
    }
}

pub fn compare(baseline: &Report, current: &Report) -> Result<Comparison> {
    check_comparable(baseline, &current.provider, &current.mode, &current.scenarios)?;
    let mut all = check_changes(baseline, current);
    if baseline.model == ModelKind::Scripted && current.model == ModelKind::Scripted {
        all.extend(behaviour_changes(baseline, current));
        all.extend(payload_changes(baseline, current));
    }
    let (old, new) = (&baseline.runtime_version, &current.runtime_version);
    all.extend(
        (old != new).then(|| Change::new("runtime version", ChangeKind::RuntimeVersion, Class::Information, old, new)),
    );
    let status = match all.iter().map(|change| change.class).min() {
        Some(Class::Regression) => Overall::Regression,
        Some(Class::Drift) => Overall::Drift,
        Some(Class::Improvement) => Overall::Improved,
        Some(Class::Information) | None => Overall::Unchanged,
    };
    let (notes, changes) = all.into_iter().partition(|change| change.class == Class::Information);
    Ok(Comparison {
        schema_version: SCHEMA_VERSION,
        provider: current.provider.clone(),
        mode: current.mode.clone(),
        baseline_runtime_version: old.clone(),
        current_runtime_version: new.clone(),
        runtime_changed: old != new,
        status,
        changes,
        notes,
    })
}

/// Each key of either map, in order, with both values.
fn side_by_side<'a, K: Ord, V>(
    old: &'a BTreeMap<K, V>,
    new: &'a BTreeMap<K, V>,
) -> impl Iterator<Item = (&'a K, Option<&'a V>, Option<&'a V>)> {
    old.keys().chain(new.keys()).collect::<BTreeSet<_>>().into_iter().map(|key| (key, old.get(key), new.get(key)))
}

fn states(report: &Report) -> BTreeMap<&str, State<'_>> {
    let checks = report.checks.iter().map(|check| (check.name.as_str(), State::Checked(check.status, check)));
    report.skipped.iter().map(|skip| (skip.name.as_str(), State::Skipped)).chain(checks).collect()
}

fn check_changes(baseline: &Report, current: &Report) -> Vec<Change> {
    use State::{Checked, Missing, Skipped};
    use Status::{Fail, Pass};
    let release = |report: &Report| (report.format_revision, report.probe_version.parse::<Version>().ok());
    let by_newer_release = release(current) > release(baseline);
    let mut changes = Vec::new();
    for (&name, old, new) in side_by_side(&states(baseline), &states(current)) {
        let (old, new) = (old.copied().unwrap_or(Missing), new.copied().unwrap_or(Missing));
        if let (Checked(_, was), Checked(_, is)) = (old, new)
            && was.expected != is.expected
        {
            changes.push(Change::new(name, ChangeKind::ExpectedChanged, Class::Drift, &was.expected, &is.expected));
        }
        let (kind, class) = match (old, new) {
            (Checked(Pass, _), Checked(Fail, _) | Skipped) | (Skipped, Checked(Fail, _)) => {
                (ChangeKind::Regressed, Class::Regression)
            }
            (Checked(_, check), Missing) if current.behaviours.contains_key(name) => {
                changes.extend(withdrawal(check, &current.behaviours[name]));
                continue;
            }
            (Checked(..), Missing) => (ChangeKind::RemovedCheck, Class::Regression),
            (Missing, Checked(Pass, _)) if by_newer_release || baseline.behaviours.contains_key(name) => {
                (ChangeKind::AddedCheck, Class::Information)
            }
            (Missing, Checked(..)) => (ChangeKind::AddedCheck, Class::Drift),
            (Checked(Fail, _), Skipped) => (ChangeKind::FailureSkipped, Class::Drift),
            (Checked(Fail, _) | Skipped, Checked(Pass, _)) => (ChangeKind::Improved, Class::Improvement),
            (Checked(Pass, _), Checked(Pass, _))
            | (Checked(Fail, _), Checked(Fail, _))
            | (Missing | Skipped, Missing | Skipped) => continue,
        };
        changes.push(Change::new(name, kind, class, old.word(), new.word()));
    }
    changes
}

/// Withdrawing a check is our doing. If the runtime now does something else there, that is its own.
fn withdrawal(check: &Check, word_now: &str) -> Vec<Change> {
    let name = &check.name;
    let mut changes =
        vec![Change::new(name, ChangeKind::WithdrawnCheck, Class::Information, word(&check.status), "behaviour")];
    if check.observed != word_now {
        changes.push(Change::new(name, ChangeKind::BehaviourChanged, Class::Drift, &check.observed, word_now));
    }
    changes
}

fn behaviour_changes<'a>(baseline: &'a Report, current: &'a Report) -> impl Iterator<Item = Change> + 'a {
    let (checked_before, checked_now) = (baseline.checks_by_name(), current.checks_by_name());
    side_by_side(&baseline.behaviours, &current.behaviours).filter_map(move |(name, old, new)| match (old, new) {
        (Some(old), Some(new)) if old != new => {
            Some(Change::new(name, ChangeKind::BehaviourChanged, Class::Drift, old, new))
        }
        (Some(old), None) => match checked_now.get(name.as_str()) {
            Some(check) if check.observed == *old => None,
            Some(check) => Some(Change::new(name, ChangeKind::BehaviourChanged, Class::Drift, old, &check.observed)),
            None => Some(Change::new(name, ChangeKind::BehaviourRemoved, Class::Drift, old, MISSING)),
        },
        (None, Some(_)) if checked_before.contains_key(name.as_str()) => None,
        (None, Some(new)) => Some(Change::new(name, ChangeKind::BehaviourAdded, Class::Information, MISSING, new)),
        _ => None,
    })
}

/// By `scenario event`.
fn shapes(report: &Report) -> BTreeMap<String, &Shape> {
    let scenarios = report.payloads.iter();
    scenarios
        .flat_map(|(scenario, events)| events.iter().map(move |(event, shape)| (format!("{scenario} {event}"), shape)))
        .collect()
}

pub fn types_text(types: &BTreeSet<JsonType>) -> String {
    types.iter().map(word).collect::<Vec<_>>().join(" or ")
}

fn payload_changes(baseline: &Report, current: &Report) -> Vec<Change> {
    let change = |name: &str, old: Option<String>, new: Option<String>| match (old, new) {
        (Some(old), Some(new)) if old != new => {
            Some(Change::new(name, ChangeKind::FieldRetyped, Class::Drift, old, new))
        }
        (Some(old), None) => Some(Change::new(name, ChangeKind::FieldRemoved, Class::Drift, old, MISSING)),
        (None, Some(new)) => Some(Change::new(name, ChangeKind::FieldAdded, Class::Information, MISSING, new)),
        _ => None,
    };
    let mut changes = Vec::new();
    for (event, old, new) in side_by_side(&shapes(baseline), &shapes(current)) {
        if let (Some(old), Some(new)) = (old, new) {
            let fields = side_by_side(old, new);
            changes.extend(fields.filter_map(|(pointer, old, new)| {
                change(&format!("{event} {pointer}"), old.map(types_text), new.map(types_text))
            }));
        } else {
            // A payload that came or went is one change, not one per field.
            changes.extend(change(event, old.map(|_| "object".to_owned()), new.map(|_| "object".to_owned())));
        }
    }
    changes
}
