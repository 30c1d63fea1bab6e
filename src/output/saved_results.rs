//! The JSON of `check` and `test`, read back as a matrix: a group for each test, and a row for each step.

use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;
use serde_json::Value;

use crate::catalogue::matrix::{Cell, CellKind, Column, Matrix, Subject, grouped};
use crate::files::bad_file;
use crate::hooks::results::steps::TestStatus;
use crate::problem::Result;
use crate::spec::{StepOutcome, unknown_version, version_in};
use crate::text::word;

/// Only what the matrix shows, so that results of any release can be read.
#[derive(Deserialize)]
pub struct SavedResults {
    tests: Vec<SavedTest>,
}

#[derive(Deserialize)]
struct SavedTest {
    name: String,
    file: String,
    plugin: Option<String>,
    runtime: String,
    runtime_version: String,
    surface: String,
    status: TestStatus,
    steps: Vec<SavedStep>,
}

#[derive(Deserialize)]
struct SavedStep {
    step: String,
    outcome: Option<StepOutcome>,
    status: TestStatus,
    detail: String,
}

impl SavedTest {
    fn build(&self) -> (&str, Option<semver::Version>, &str) {
        (&self.runtime, version_in(&self.runtime_version), &self.surface)
    }

    fn title(&self) -> String {
        format!("{} ({})", self.name, self.plugin.as_ref().unwrap_or(&self.file))
    }

    /// A test that could not be run has no steps, and gets a row that says so.
    fn cells(&self) -> Vec<(String, Cell)> {
        if self.steps.is_empty() {
            return vec![("the test as a whole".to_owned(), cell(self.status, None, ""))];
        }
        let row = |(place, step): (usize, &SavedStep)| {
            (format!("{}. {}", place + 1, step.step), cell(step.status, step.outcome, &step.detail))
        };
        self.steps.iter().enumerate().map(row).collect()
    }
}

fn cell(status: TestStatus, outcome: Option<StepOutcome>, detail: &str) -> Cell {
    let (kind, observed) = match status {
        TestStatus::Pass => (CellKind::Pass, outcome.as_ref().map(word).unwrap_or_default()),
        TestStatus::Fail | TestStatus::KnownFailure => (CellKind::Fail, outcome.as_ref().map(word).unwrap_or_default()),
        TestStatus::NotExercised => (CellKind::Behaviour, "not exercised".to_owned()),
        TestStatus::Error => (CellKind::Behaviour, "not tested".to_owned()),
    };
    Cell { kind, observed, note: detail.to_owned() }
}

/// None for a file of any other kind.
pub fn from_text(text: &str, path: &Path) -> Result<Option<SavedResults>> {
    let document: Value = serde_json::from_str(text).unwrap_or_default();
    let remedy = "Save them again with `agent-hook-probe test --json`.";
    let damaged = |error| bad_file(path, format!("has damaged results: {error}."), remedy);
    document["tests"].is_array().then(|| serde_json::from_value(document).map_err(damaged)).transpose()
}

/// Results of one build share a column, as those of a partitioned run do. Where two have one step, a failure stands.
pub fn matrix(all: &[SavedResults]) -> Matrix {
    let tests = || all.iter().flat_map(|results| &results.tests);
    let mut builds: IndexSet<_> = tests().map(SavedTest::build).collect();
    builds.sort();
    let mut groups = IndexMap::<String, IndexMap<String, Vec<Cell>>>::new();
    for (column, build) in builds.iter().enumerate() {
        for test in tests().filter(|test| test.build() == *build) {
            for (name, cell) in test.cells() {
                let row = groups
                    .entry(test.title())
                    .or_default()
                    .entry(name)
                    .or_insert_with(|| vec![Cell::default(); builds.len()]);
                if row[column].kind != CellKind::Fail {
                    row[column] = cell;
                }
            }
        }
    }
    let scenarios: Vec<_> = groups.into_iter().map(|(name, rows)| grouped(&name, rows, builds.len())).collect();
    let column = |(index, (runtime, version, surface)): (usize, &(&str, Option<semver::Version>, &str))| Column {
        runtime: (*runtime).to_owned(),
        version: version.as_ref().map_or_else(unknown_version, ToString::to_string),
        surface: (*surface).to_owned(),
        passed: scenarios.iter().map(|group| group.tallies[index].passed).sum(),
        failed: scenarios.iter().map(|group| group.tallies[index].failed).sum(),
        faults: scenarios.iter().map(|group| group.tallies[index].failed).sum(),
        command: None,
    };
    Matrix {
        subject: Subject::OwnHooks,
        columns: builds.iter().enumerate().map(column).collect(),
        scenarios,
        payloads: Vec::new(),
    }
}
