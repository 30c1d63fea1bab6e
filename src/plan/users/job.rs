//! A test bound to one runtime, and one launch of it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::spec::test_file::{SetupKeys, Test};
use crate::spec::{Cause, Target, TestStep};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TestCase {
    pub test: Test,
    /// The test's set-up on this runtime.
    pub setup: SetupKeys,
    pub origin: Origin,
    pub file: String,
    /// Where the set-up's paths start.
    pub directory: PathBuf,
    /// Copied into the workspace first.
    pub project: Option<PathBuf>,
    /// Where a second start is tried.
    pub subdirectory: Option<String>,
    pub runtime: String,
    pub target: Target,
    /// Whether a warning makes the exit code 1.
    pub strict: bool,
    /// The causes whose warnings are dropped.
    pub ignore: Vec<Cause>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    TestFile,
    /// `check`'s ordinary session.
    Session,
    /// `--blocks` and `--allows`, a step for each.
    OneLiners,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// The user's hooks as they are. It decides what became of each step.
    Plain,
    /// The same behind the tap. It shows what each hook did.
    Tapped,
    /// No hooks at all. It shows what the model sees anyway.
    Control,
    /// Harmless calls in a fresh session, which no state left by the test's own steps can block.
    Twins,
    /// A short session behind the tap, started in a subdirectory.
    Subdirectory,
}

impl Purpose {
    pub fn is_tapped(self) -> bool {
        matches!(self, Self::Tapped | Self::Subdirectory)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    pub case: TestCase,
    pub purpose: Purpose,
    pub steps: Vec<TestStep>,
    /// Record a payload of every common event, whether or not the user has a hook on it.
    pub wants_payloads: bool,
}

impl TestCase {
    pub fn is_trusted(&self) -> bool {
        self.setup.trust != Some(false)
    }
}

impl Job {
    /// Tells the launches of one run apart.
    pub fn title(&self) -> String {
        format!("{} ({}, {})", self.case.test.name, self.case.runtime, crate::text::word(&self.purpose))
    }
}
