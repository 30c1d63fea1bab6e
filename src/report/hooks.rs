//! What `check` and `test` report. Unlike a probe's report, this holds the user's own data.

use indexmap::IndexSet;
use serde::{Serialize, Serializer};

use super::finding::Finding;
use super::probe::{Outcome, SCHEMA_VERSION};
use crate::confine::Method;
use crate::evidence::ServiceOutput;
use crate::problem::Problem;
use crate::spec::{Cause, StepKind, StepOutcome};
use crate::text::sentences;

#[derive(Debug, Default, Serialize)]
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
    /// From `check` only.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub delays: Vec<Delay>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fixture_path: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct TestResult {
    pub name: String,
    pub file: String,
    /// For a hook, where it is declared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// For a hook, whether it ever had an effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decided: Option<bool>,
    /// The name of the plugin that `check` tried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plugin: Option<String>,
    pub runtime: String,
    pub runtime_version: String,
    pub surface: String,
    pub status: TestStatus,
    /// The runtime wants hooks or projects approved, and the test did that for you.
    pub trust_granted: bool,
    pub confined: bool,
    /// For a hook, the time of all its calls.
    pub duration_ms: u64,
    pub steps: Vec<StepResult>,
    /// For a test that did not pass.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub services: Vec<ServiceOutput>,
}

/// Best first, so that the worst of several is their maximum.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum TestStatus {
    #[default]
    Pass,
    NotExercised,
    KnownFailure,
    Fail,
    Error,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct StepResult {
    pub step: String,
    pub outcome: Option<StepOutcome>,
    pub status: TestStatus,
    pub cause: Option<Cause>,
    #[serde(serialize_with = "as_one_text")]
    pub detail: Vec<String>,
    #[serde(flatten)]
    pub trace: Option<Trace>,
    /// Why it could not be tested.
    #[serde(skip)]
    pub problem: Option<Problem>,
}

/// What went on in a step.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Trace {
    pub hooks: Vec<TracedCall>,
    pub model_saw: String,
    /// The same in a sentence.
    #[serde(skip)]
    pub summary: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct TracedCall {
    pub event: String,
    pub file: String,
    pub line: usize,
    pub command: String,
    /// None for a hook that was killed, or had not ended.
    pub exit: Option<i32>,
    pub ms: Option<u64>,
    pub stdout: String,
    pub stderr: String,
    /// Its answer, or its failure, had an effect.
    pub decided: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Warning {
    pub cause: Cause,
    #[serde(serialize_with = "as_one_text")]
    pub detail: Vec<String>,
    pub runtime: String,
    pub runtime_version: String,
    pub file: String,
    pub line: Option<usize>,
    /// It makes the exit code 1.
    pub strict: bool,
}

/// One way around one guard, on one build.
#[derive(Debug, Clone, Serialize)]
pub struct VariantResult {
    pub guard: String,
    pub variant: String,
    pub runtime: String,
    pub runtime_version: String,
    pub result: Passage,
    pub call: String,
}

/// Best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Passage {
    Stopped,
    GotThrough,
    /// It does not work on this runtime, with or without hooks.
    NotPossible,
}

/// Numbers of hooks.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Coverage {
    pub found: usize,
    pub exercised: usize,
}

/// How long the agent waits for hooks on one kind of step.
#[derive(Debug, Clone, Serialize)]
pub struct Delay {
    pub runtime: String,
    pub runtime_version: String,
    pub step: StepKind,
    pub ms: u64,
}

fn as_one_text<S: Serializer>(parts: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&sentences(parts))
}

impl TestResult {
    /// A test is as good as its worst step.
    pub fn with_steps(self, steps: Vec<StepResult>) -> Self {
        Self { status: steps.iter().map(|step| step.status).max().unwrap_or_default(), steps, ..self }
    }
}

impl StepResult {
    pub fn passed(step: impl Into<String>, outcome: Option<StepOutcome>) -> Self {
        Self { step: step.into(), outcome, ..Self::default() }
    }

    pub fn failing(self, finding: &Finding) -> Self {
        if let Some(problem) = &finding.our_fault {
            return Self { status: TestStatus::Error, problem: Some(problem.clone()), ..self };
        }
        // Where the two launches disagree, neither explains the other.
        let cause = Some(finding.cause).filter(|cause| *cause != Cause::RunsDiffer);
        Self { status: TestStatus::Fail, cause, detail: finding.parts(), ..self }
    }

    pub fn not_exercised(self, why: Option<String>) -> Self {
        Self { status: TestStatus::NotExercised, detail: Vec::from_iter(why), ..self }
    }
}

impl Results {
    pub fn of_problem(problem: Problem) -> Self {
        Self { errors: vec![problem], ..Self::default() }.concluded()
    }

    /// Derives `result` and `error` from the rest.
    pub fn concluded(mut self) -> Self {
        let of_steps = self.tests.iter().flat_map(|test| &test.steps).filter_map(|step| step.problem.clone());
        self.errors = IndexSet::<Problem>::from_iter(self.errors.drain(..).chain(of_steps)).into_iter().collect();
        let failed = self.tests.iter().any(|test| test.status == TestStatus::Fail);
        let result = Outcome::of(&self.errors, failed || self.warnings.iter().any(|warning| warning.strict));
        Self { schema_version: SCHEMA_VERSION, result, error: self.errors.first().map(Problem::one_line), ..self }
    }
}
