//! What `check` and `test` report. Unlike a probe's report, this holds the user's own data.

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::differences::Difference;
use super::lines_run::{LinesRun, UnreachedRefusal};
use super::steps::{TestResult, TestStatus, as_one_text};
use crate::confine::Method;
use crate::hooks::cause::Cause;
use crate::problem::{Place, Problem};
use crate::spec::StepKind;
use crate::verdict::{Outcome, SCHEMA_VERSION};

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Results {
    pub schema_version: &'static str,
    pub result: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub errors: Vec<Problem>,
    pub tests: Vec<TestResult>,
    pub warnings: Vec<Warning>,
    pub coverage: Coverage,
    /// The method, or none for an unconfined run.
    pub confinement: Option<Method>,
    /// How the fixture differed from the user's own surroundings.
    pub notes: IndexSet<String>,
    /// From `check --variants`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<VariantResult>,
    /// From `--against` and `--parity`. Only these make the exit code 1 then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub differences: Option<Vec<Difference>>,
    /// From policies: the lines of the hooks' scripts that seem to refuse a call, and that none of their lines reached.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unreached_refusals: Vec<UnreachedRefusal>,
    #[serde(skip)]
    pub lines_run: LinesRun,
    /// From `check` only.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub delays: Vec<Delay>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fixture_path: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Warning {
    pub cause: Cause,
    #[serde(serialize_with = "as_one_text")]
    #[schemars(with = "String")]
    pub detail: Vec<String>,
    pub runtime: String,
    pub runtime_version: String,
    pub file: String,
    pub line: Option<usize>,
    /// It makes the exit code 1.
    pub strict: bool,
    #[serde(skip)]
    pub place: Option<Place>,
    /// What it says of a hook, without that hook's name. It is only compared, and never shown.
    #[serde(skip)]
    pub fault: Option<Vec<String>>,
}

impl Warning {
    pub fn says_the_same_as(&self, other: &Self) -> bool {
        self.fault.is_some() && (self.cause, self.strict, &self.fault) == (other.cause, other.strict, &other.fault)
    }
}

/// A line of `--list`.
#[derive(Debug, PartialEq, Eq, Hash, Serialize)]
pub struct ListedTest {
    pub name: String,
    pub file: String,
    pub line: Option<usize>,
    pub runtime: String,
    /// The one to fetch, if any.
    pub version: Option<String>,
}

/// One way around one guard, on one build.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct VariantResult {
    pub guard: String,
    pub variant: String,
    pub runtime: String,
    pub runtime_version: String,
    pub result: Passage,
    pub call: String,
}

/// Best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Passage {
    Stopped,
    GotThrough,
    /// It does not work on this runtime, with or without hooks.
    NotPossible,
}

/// Numbers of hooks.
#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Coverage {
    pub found: usize,
    pub exercised: usize,
}

/// How long the agent waits for hooks on one kind of step.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Delay {
    pub runtime: String,
    pub runtime_version: String,
    pub step: StepKind,
    pub ms: u64,
}

impl Results {
    pub fn of_problem(problem: Problem) -> Self {
        Self { errors: vec![problem], ..Self::default() }.concluded()
    }

    pub fn has_failure(&self) -> bool {
        self.tests.iter().any(|test| test.status == TestStatus::Fail)
            || self.warnings.iter().any(|warning| warning.strict)
    }

    /// Derives `result` and `error` from the rest.
    pub fn concluded(mut self) -> Self {
        let of_steps = self.tests.iter().flat_map(|test| &test.steps).filter_map(|step| step.problem.clone());
        self.errors = IndexSet::<Problem>::from_iter(self.errors.drain(..).chain(of_steps)).into_iter().collect();
        let result =
            Outcome::of(&self.errors, self.differences.as_ref().map_or(self.has_failure(), |found| !found.is_empty()));
        Self { schema_version: SCHEMA_VERSION, result, error: self.errors.first().map(Problem::one_line), ..self }
    }
}
