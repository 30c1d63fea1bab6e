//! A test bound to one runtime, and one launch of it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::hooks::cause::Cause;
use crate::hooks::evidence::DeclaredHook;
use crate::hooks::results::steps::Demand;
use crate::hooks::test_file::lines::TestLines;
use crate::hooks::test_file::{SetupKeys, Test};
use crate::spec::{Target, TestStep};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TestCase {
    pub test: Test,
    /// The test's set-up on this runtime.
    pub setup: SetupKeys,
    pub origin: Origin,
    pub file: String,
    /// Where in that file it stands, unless `check` made it.
    pub lines: Option<TestLines>,
    /// Where the set-up's paths start.
    pub directory: PathBuf,
    /// Copied into the workspace first.
    pub project: Option<PathBuf>,
    /// Where a second start is tried.
    pub subdirectory: Option<String>,
    /// The name of the plugin that `check` tries.
    pub plugin_name: Option<String>,
    /// Hooks whose commands are replaced by one that does nothing, each by its file and pointer.
    pub silenced: Vec<(String, String)>,
    pub runtime: String,
    pub target: Target,
    /// Whether a warning makes the exit code 1.
    pub strict: bool,
    /// The causes whose warnings are dropped.
    pub ignore: Vec<Cause>,
    /// Its results are held against those on another build.
    pub is_compared: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    TestFile,
    /// `check`'s ordinary session.
    Session,
    /// `--blocks` and `--allows`, a step for each.
    OneLiners,
    /// Timeline for hooks that the ordinary session did not reach.
    Trigger,
    /// `--protects`, `--hides` and `--variants`.
    Attempts,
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
    Harmless,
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
    #[serde(with = "with_extras")]
    pub steps: Vec<TestStep>,
    /// Record a payload of every common event, whether or not the user has a hook on it.
    pub wants_payloads: bool,
}

impl TestCase {
    pub fn silences(&self, hook: &DeclaredHook) -> bool {
        self.silenced.iter().any(|(file, pointer)| (file, pointer) == (&hook.file, &hook.pointer))
    }

    pub fn is_trusted(&self) -> bool {
        self.setup.trust != Some(false)
    }
}

/// A session of `--blocks` and `--allows` lines, with the set-up of the ordinary one.
pub fn with_lines(session: &TestCase, lines: &[TestStep]) -> TestCase {
    let name = match lines {
        [only] => Demand::of_line(only).to_string(),
        _ => "--blocks and --allows".to_owned(),
    };
    let test = Test { name, steps: lines.to_vec(), ..Test::default() };
    TestCase { test, origin: Origin::OneLiners, subdirectory: None, ..session.clone() }
}

impl Origin {
    /// Its steps are ours, and nothing is expected of them, so one that cannot be played is passed over.
    pub fn is_exploring(self) -> bool {
        matches!(self, Self::Trigger | Self::Attempts)
    }
}

impl Job {
    /// Tells the launches of one run apart.
    pub fn title(&self) -> String {
        format!("{} ({}, {})", self.case.test.name, self.case.runtime, crate::text::word(&self.purpose))
    }
}

/// A step is written as a test file would have it, which leaves its extras out.
mod with_extras {
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::spec::TestStep;
    use crate::spec::step::Extras;

    pub fn serialize<S: Serializer>(steps: &[TestStep], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(steps.iter().map(|step| (step, &step.extras)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<TestStep>, D::Error> {
        let pairs = Vec::<(TestStep, Extras)>::deserialize(deserializer)?;
        Ok(pairs.into_iter().map(|(step, extras)| TestStep { extras, ..step }).collect())
    }
}
