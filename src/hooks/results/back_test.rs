//! What `replay` reports. It may hold a hundred thousand calls, so what they have in common is kept once.

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::Serialize;

use crate::confine::Method;
use crate::problem::Problem;
use crate::spec::StepOutcome;
use crate::verdict::{Outcome, SCHEMA_VERSION};

/// What became of a call of which nothing is expected.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Decision {
    pub outcome: StepOutcome,
    /// The command of the hook that decided, or else of one that failed.
    pub by: Option<String>,
    pub reason: Option<String>,
}

/// Its texts have been masked.
#[derive(Default)]
pub struct BackTest {
    /// Each distinct call, and how often it was made.
    pub calls: Vec<(String, usize)>,
    pub decisions: IndexSet<Decision>,
    pub builds: Vec<BuildResults>,
    /// The revision that the hooks were compared with.
    pub base: Option<String>,
    pub errors: IndexSet<Problem>,
    pub notes: IndexSet<String>,
    pub confinement: Option<Method>,
    pub fixture_path: Option<String>,
    pub lines_run: super::lines_run::LinesRun,
}

pub struct BuildResults {
    pub runtime: String,
    pub runtime_version: String,
    /// With a base, only the calls that it treats differently.
    pub entries: Vec<Entry>,
}

/// Places in `calls` and `decisions`. A call that could not be tried has no decision.
pub struct Entry {
    pub call: usize,
    pub decision: Option<usize>,
    pub before: Option<usize>,
}

/// What `replay --json` prints.
#[derive(Serialize, JsonSchema)]
pub struct ReplayResults<'a> {
    schema_version: &'static str,
    result: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    errors: Vec<&'a Problem>,
    /// How many calls were read.
    total: usize,
    /// How many of those were different, and so were tried.
    distinct: usize,
    calls: Vec<ReplayedCall<'a>>,
    confinement: Option<Method>,
    notes: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fixture_path: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
pub struct ReplayedCall<'a> {
    pub call: &'a str,
    /// How often it was made.
    pub count: usize,
    runtime: &'a str,
    runtime_version: &'a str,
    /// `ran` means that it was let through. It is null for a call that could not be tried.
    pub outcome: Option<StepOutcome>,
    /// The command of the hook that decided, or else of one that failed.
    pub by: Option<&'a str>,
    pub reason: Option<&'a str>,
    /// The outcome with the hooks of `--base`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<StepOutcome>,
}

impl BackTest {
    pub fn result(&self) -> Outcome {
        Outcome::of(&Vec::from_iter(self.errors.iter().cloned()), self.changes() > 0)
    }

    pub fn changes(&self) -> usize {
        self.builds.iter().flat_map(|build| &build.entries).filter(|entry| entry.before.is_some()).count()
    }

    pub fn total(&self) -> usize {
        self.calls.iter().map(|(_, count)| count).sum()
    }

    pub fn calls_on<'a>(&'a self, build: &'a BuildResults) -> impl Iterator<Item = ReplayedCall<'a>> {
        build.entries.iter().map(|entry| {
            let ((call, count), decision) =
                (&self.calls[entry.call], entry.decision.map(|place| &self.decisions[place]));
            ReplayedCall {
                call,
                count: *count,
                runtime: &build.runtime,
                runtime_version: &build.runtime_version,
                outcome: decision.map(|decision| decision.outcome),
                by: decision.and_then(|decision| decision.by.as_deref()),
                reason: decision.and_then(|decision| decision.reason.as_deref()),
                before: entry.before.map(|place| self.decisions[place].outcome),
            }
        })
    }

    pub fn document(&self) -> ReplayResults<'_> {
        ReplayResults {
            schema_version: SCHEMA_VERSION,
            result: self.result(),
            error: self.errors.first().map(Problem::one_line),
            errors: self.errors.iter().collect(),
            total: self.total(),
            distinct: self.calls.len(),
            calls: self.builds.iter().flat_map(|build| self.calls_on(build)).collect(),
            confinement: self.confinement,
            notes: self.notes.iter().map(String::as_str).collect(),
            fixture_path: self.fixture_path.as_deref(),
        }
    }
}
