//! What `check` and `test` report. Unlike a probe's report, this holds the user's own data.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::step::StepOutcome;
use crate::problem::Problem;
use crate::report::{Outcome, SCHEMA_VERSION};

#[derive(Debug, Default, Serialize)]
pub struct Results {
    pub schema_version: &'static str,
    pub result: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub errors: Vec<Problem>,
    pub tests: Vec<TestResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fixture_path: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TestResult {
    pub name: String,
    pub file: String,
    pub runtime: String,
    pub runtime_version: String,
    pub surface: String,
    pub status: TestStatus,
    /// The runtime wants hooks or projects approved, and the test did that for you.
    pub trust_granted: bool,
    pub confined: bool,
    pub steps: Vec<StepResult>,
}

/// Best first, so that the worst of several is their maximum.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum TestStatus {
    #[default]
    Pass,
    NotExercised,
    KnownFailure,
    Fail,
    Error,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct StepResult {
    pub step: String,
    pub outcome: Option<StepOutcome>,
    pub status: TestStatus,
    pub cause: Option<Cause>,
    pub detail: String,
}

/// The broken link. `docs/test-files.md` explains each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    ConfigNotLoaded,
    NotTrusted,
    UnknownEvent,
    MatcherMissed,
    ProgramMissing,
    NotExecutable,
    Crashed,
    TimedOut,
    PayloadFieldMissing,
    ReplyNotUnderstood,
    ReplyIgnored,
    RuleShadowed,
    NoHook,
    NoDecision,
    OtherDecision,
    BlocksEverything,
    RuntimeRefused,
    WrongExit,
    ProvesNothing,
    NotReached,
    CheckFailed,
    KnownFailurePassed,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fault {
    pub cause: Cause,
    pub detail: String,
}

impl Fault {
    pub fn new(cause: Cause, detail: impl Into<String>) -> Self {
        Self { cause, detail: detail.into() }
    }
}

impl TestResult {
    /// A test is as good as its worst step.
    pub fn of(steps: Vec<StepResult>) -> Self {
        Self { status: steps.iter().map(|step| step.status).max().unwrap_or_default(), steps, ..Self::default() }
    }
}

impl StepResult {
    pub fn new(step: impl Into<String>, outcome: Option<StepOutcome>, fault: Option<Fault>) -> Self {
        let status = if fault.is_some() { TestStatus::Fail } else { TestStatus::Pass };
        Self {
            step: step.into(),
            outcome,
            status,
            cause: fault.as_ref().map(|fault| fault.cause),
            detail: fault.map(|fault| fault.detail).unwrap_or_default(),
        }
    }
}

/// What one job hands back, across the confinement.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct JobResult {
    pub tests: Vec<TestResult>,
    pub problems: Vec<Problem>,
    /// Scrubbed, by file name.
    pub payloads: Vec<(String, Value)>,
}

impl Results {
    pub fn new(tests: Vec<TestResult>, mut errors: Vec<Problem>) -> Self {
        errors.dedup();
        let result = match tests.iter().any(|test| test.status == TestStatus::Fail) {
            _ if !errors.is_empty() => Outcome::Error,
            true => Outcome::Fail,
            false => Outcome::Pass,
        };
        Self {
            schema_version: SCHEMA_VERSION,
            result,
            error: errors.first().map(Problem::one_line),
            errors,
            tests,
            fixture_path: None,
        }
    }
}
