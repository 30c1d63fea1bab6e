//! The result of one test of a user's hooks, step by step.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use super::finding::Finding;
use super::work::Work;
use crate::hooks::cause::Cause;
use crate::hooks::evidence::{DeclaredHook, ServiceOutput};
use crate::problem::{Place, Problem};
use crate::spec::{StepOutcome, TestStep};
use crate::text::sentences;

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct TestResult {
    pub name: String,
    pub file: String,
    /// For a hook, where it is declared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// For a hook, whether it ever had an effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decided: Option<bool>,
    /// For a hook.
    #[serde(flatten)]
    pub work: Option<Work>,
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
    #[serde(skip)]
    pub kind: RowKind,
}

#[derive(Debug, Clone, Default)]
pub enum RowKind {
    /// A test of the user's. `check` makes the rows from `Hook` on.
    #[default]
    Test,
    Policy,
    /// `identity` is its event and its command, in words that are the same on every runtime.
    Hook {
        hook: Box<DeclaredHook>,
        identity: String,
    },
    Session,
    Demand(Demand),
}

/// What one of `check`'s options of these names asks of the hooks.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Demand {
    Blocks(String),
    Allows(String),
    Protects(String),
    Hides(String),
}

impl Demand {
    pub fn of_line(line: &TestStep) -> Self {
        if line.is_meant_to_be_stopped() {
            Self::Blocks(line.subject.clone())
        } else {
            Self::Allows(line.subject.clone())
        }
    }
}

impl fmt::Display for Demand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Blocks(command) => write!(f, "blocks {command}"),
            Self::Allows(command) => write!(f, "allows {command}"),
            Self::Protects(path) => write!(f, "protects {path}"),
            Self::Hides(path) => write!(f, "hides {path}"),
        }
    }
}

/// Best first, so that the worst of several is their maximum.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum TestStatus {
    #[default]
    Pass,
    NotExercised,
    KnownFailure,
    Fail,
    Error,
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct StepResult {
    pub step: String,
    pub outcome: Option<StepOutcome>,
    pub status: TestStatus,
    pub cause: Option<Cause>,
    #[serde(serialize_with = "as_one_text")]
    #[schemars(with = "String")]
    pub detail: Vec<String>,
    #[serde(flatten)]
    pub trace: Option<Trace>,
    /// Why it could not be tested.
    #[serde(skip)]
    pub problem: Option<Problem>,
    /// The hook that its failure is held against.
    #[serde(skip)]
    pub blamed: Option<DeclaredHook>,
    #[serde(skip)]
    pub place: Option<Place>,
    /// Why it ended as it did, whatever was expected. Only a comparison asks for that.
    #[serde(skip)]
    pub account: Option<Account>,
}

#[derive(Debug, Clone)]
pub struct Account {
    pub cause: Option<Cause>,
    pub detail: Vec<String>,
}

impl Account {
    pub fn of(finding: &Finding) -> Self {
        // Where the two launches disagree, neither explains the other.
        Self { cause: Some(finding.cause).filter(|cause| *cause != Cause::RunsDiffer), detail: finding.parts() }
    }
}

/// What went on in a step.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Trace {
    pub hooks: Vec<TracedCall>,
    pub model_saw: String,
    /// The same in a sentence.
    #[serde(skip)]
    pub summary: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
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
    #[serde(skip)]
    pub shape: CallShape,
}

/// What a call was like, with none of its values.
#[derive(Debug, Clone, Default)]
pub struct CallShape {
    pub event_kind: String,
    /// The payload's, such as `tool_input.command`.
    pub fields: Vec<String>,
    /// Those keys of the hook's config entry that the runtime's contract knows.
    pub handler_keys: Vec<String>,
}

pub(super) fn as_one_text<S: Serializer>(parts: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&sentences(parts))
}

impl TestResult {
    /// What its results on different builds have in common.
    pub fn identity(&self) -> (&str, &str, Option<&str>) {
        match &self.kind {
            RowKind::Hook { identity, .. } => ("", identity, self.plugin.as_deref()),
            RowKind::Test | RowKind::Policy | RowKind::Session | RowKind::Demand(_) => {
                (&self.file, &self.name, self.plugin.as_deref())
            }
        }
    }

    /// Its runtime and that one's version.
    pub fn build(&self) -> (&str, &str) {
        (&self.runtime, &self.runtime_version)
    }

    pub fn demand(&self) -> Option<&Demand> {
        if let RowKind::Demand(demand) = &self.kind { Some(demand) } else { None }
    }

    pub fn is_for(&self, demand: &Demand, build: (&str, &str)) -> bool {
        self.demand() == Some(demand) && self.build() == build
    }

    /// A test is as good as its worst step.
    pub fn with_steps(self, steps: Vec<StepResult>) -> Self {
        Self { status: steps.iter().map(|step| step.status).max().unwrap_or(TestStatus::NotExercised), steps, ..self }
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
        let Account { cause, detail } = Account::of(finding);
        Self { status: TestStatus::Fail, cause, detail, blamed: finding.hook.clone(), ..self }
    }

    pub fn not_exercised(self, why: Option<String>) -> Self {
        Self { status: TestStatus::NotExercised, detail: Vec::from_iter(why), ..self }
    }
}
