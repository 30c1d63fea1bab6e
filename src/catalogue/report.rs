//! The report: everything that leaves a probe. It is built from our own words only.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::problem::Problem;
use crate::spec::promises::BROKEN_PROMISE;
use crate::spec::{LIFECYCLE, unknown_version};
use crate::verdict::{Outcome, SCHEMA_VERSION};

pub const FORMAT_REVISION: u32 = 1;
pub const PROBE_VERSION: &str = env!("CARGO_PKG_VERSION");
/// In the detail of a schema check and of an order check, these say that an event never came.
pub const NO_HOOK_RAN: &str = "No hook ran.";
pub const DID_NOT_FIRE: &str = "did not fire.";

/// JSON Pointer, with `*` for array items, to the types seen there.
pub type Shape = BTreeMap<String, BTreeSet<JsonType>>;
/// Scenario, then `event[:tool][@variant]`.
pub type Payloads = BTreeMap<String, BTreeMap<String, Shape>>;

/// The result of probing one runtime on one surface.
// The defaults are what the original tool's version 1 may leave out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    #[serde(default = "schema_version")]
    pub schema_version: String,
    /// 0 stands for a report by the original Python tool.
    #[serde(default)]
    pub format_revision: u32,
    #[serde(default)]
    pub probe_version: String,
    pub provider: String,
    #[serde(default = "unknown_version")]
    pub runtime_version: String,
    /// The runtime's folder came from `--runtime-dir`, so its promises are its author's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub outside_runtime: bool,
    pub mode: String,
    #[serde(default)]
    pub model: ModelKind,
    #[serde(default = "lifecycle_only")]
    pub scenarios: Vec<String>,
    pub checks: Vec<Check>,
    /// What happened where the vendor promises nothing.
    #[serde(default)]
    pub behaviours: BTreeMap<String, String>,
    /// What this runtime, version or surface does not offer.
    #[serde(default)]
    pub skipped: Vec<Skipped>,
    /// Field names and types by scenario and event; never values.
    #[serde(default)]
    pub payloads: Payloads,
    #[serde(default)]
    pub errors: Vec<Problem>,
    /// The first of `errors`, as one line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(default)]
    pub result: Outcome,
    #[serde(default)]
    pub duration_ms: u64,
    /// Only with `--keep-fixture`, and never in a snapshot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fixture_path: Option<String>,
}

pub fn without_variant(name: &str) -> &str {
    name.split_once('@').map_or(name, |(name, _)| name)
}

fn schema_version() -> String {
    SCHEMA_VERSION.to_owned()
}

fn lifecycle_only() -> Vec<String> {
    vec![LIFECYCLE.to_owned()]
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub name: String,
    pub status: Status,
    #[serde(default)]
    pub expected: String,
    #[serde(default)]
    pub observed: String,
    #[serde(default)]
    pub detail: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Skipped {
    pub name: String,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Status {
    Pass,
    Fail,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ModelKind {
    Scripted,
    // The original tool knew no other kind.
    #[default]
    Live,
}

// In alphabetical order, which is how a shape lists them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum JsonType {
    Array,
    Boolean,
    Null,
    Number,
    Object,
    String,
}

impl Check {
    fn scenario(&self) -> &str {
        self.name.split_once('/').map_or(LIFECYCLE, |(scenario, _)| scenario)
    }

    fn lacked_its_event(&self) -> bool {
        let finding = self.detail.split(BROKEN_PROMISE).next().unwrap_or_default();
        [NO_HOOK_RAN, DID_NOT_FIRE].iter().any(|words| finding.contains(words))
    }
}

impl JsonType {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Array(_) => Self::Array,
            Value::Bool(_) => Self::Boolean,
            Value::Null => Self::Null,
            Value::Number(_) => Self::Number,
            Value::Object(_) => Self::Object,
            Value::String(_) => Self::String,
        }
    }
}

impl Report {
    pub fn new(provider: &str, mode: &str, model: ModelKind) -> Self {
        Self {
            schema_version: schema_version(),
            format_revision: FORMAT_REVISION,
            probe_version: PROBE_VERSION.to_owned(),
            provider: provider.to_owned(),
            runtime_version: unknown_version(),
            outside_runtime: false,
            mode: mode.to_owned(),
            model,
            scenarios: Vec::new(),
            checks: Vec::new(),
            behaviours: BTreeMap::new(),
            skipped: Vec::new(),
            payloads: Payloads::new(),
            errors: Vec::new(),
            error: None,
            result: Outcome::Pass,
            duration_ms: 0,
            fixture_path: None,
        }
    }

    pub fn checks_by_name(&self) -> BTreeMap<&str, &Check> {
        self.checks.iter().map(|check| (check.name.as_str(), check)).collect()
    }

    pub fn failures(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|check| check.status == Status::Fail)
    }

    /// One fault of a runtime can fail many checks: those of one promise, one check in several variants, or those on
    /// the payload and the order of an event that never came.
    pub fn faults(&self) -> usize {
        let follows_from_another = |check: &&Check| {
            let is_a_cause = |other: &Check| other.scenario() == check.scenario() && !other.lacked_its_event();
            check.lacked_its_event() && self.failures().any(is_a_cause)
        };
        let faults = self.failures().filter(|check| !follows_from_another(check)).map(|check| {
            match check.detail.split_once(BROKEN_PROMISE) {
                Some((_, promise)) => promise,
                None => without_variant(&check.name),
            }
        });
        faults.collect::<BTreeSet<_>>().len()
    }

    pub fn add_error(&mut self, problem: Problem) {
        if !self.errors.contains(&problem) {
            self.errors.push(problem);
        }
        self.conclude();
    }

    /// Derives `result` and `error` from the rest.
    pub fn conclude(&mut self) {
        self.error = self.errors.first().map(Problem::one_line);
        let failed = self.failures().next().is_some();
        self.result = Outcome::of(&self.errors, failed);
    }
}
