//! A test bound to one runtime, and one launch of it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::calibration::LineOrders;
use crate::hooks::cause::Cause;
use crate::hooks::evidence::DeclaredHook;
use crate::hooks::results::steps::Demand;
use crate::hooks::test_file::lines::TestLines;
use crate::hooks::test_file::{SetupKeys, Test};
use crate::hooks::trial::Input;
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
    /// The files that are to be as they were at an earlier commit.
    pub earlier: Option<EarlierFiles>,
    pub runtime: String,
    pub target: Target,
    /// Whether a warning makes the exit code 1.
    pub strict: bool,
    /// The causes whose warnings are dropped.
    pub ignore: Vec<Cause>,
    /// Its results are held against those on another build.
    pub is_compared: bool,
    /// What its hooks do is listed, with their work in the background and their times.
    pub is_audited: bool,
    pub driving: Driving,
    /// Where no runtime is started: the hooks in another runtime's files are run too.
    pub takes_borrowed_hooks: bool,
    /// The lines of its hooks' scripts that run are wanted.
    pub counts_lines: bool,
    /// A replay has shown that the hooks let some shell command through.
    pub lets_a_command_through: bool,
}

/// The inputs that are derived from the hooks' own source.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Driving {
    /// They are sought once the tapped launch has ended.
    pub is_on: bool,
    /// The hooks that an earlier session has driven, each by its file and pointer.
    pub done: Vec<(String, String)>,
    /// Those that this session confirms.
    pub swaps: Vec<SwappedInput>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SwappedInput {
    file: String,
    pointer: String,
    pub input: Input,
}

impl Driving {
    pub fn is_done_with(&self, hook: &DeclaredHook) -> bool {
        self.done.iter().any(|(file, pointer)| (file, pointer) == (&hook.file, &hook.pointer))
    }
}

impl SwappedInput {
    pub fn new(hook: &DeclaredHook, input: &Input) -> Self {
        Self { file: hook.file.clone(), pointer: hook.pointer.clone(), input: input.clone() }
    }

    pub fn is_for(&self, hook: &DeclaredHook) -> bool {
        (&self.file, &self.pointer) == (&hook.file, &hook.pointer)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct EarlierFiles {
    pub commit: String,
    /// The top of the user's repository, where the paths start.
    pub top: PathBuf,
    /// All that differ from that commit.
    pub paths: Vec<String>,
    /// Holds those of them that the commit has.
    pub folder: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    TestFile,
    /// `check`'s ordinary session.
    Session,
    /// `--blocks` and `--allows`, a step for each.
    OneLiners,
    /// A session for hooks that the ordinary session did not reach.
    Trigger,
    /// `--protects`, `--hides` and `--variants`.
    Attempts,
    /// Harmless calls, in whose place the hooks get inputs from their own source.
    Derived,
    /// The lines of a policy or of `replay`, none of which is carried out.
    Lines,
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
    /// The tapped launch again, with marks in the scripts that show which lines run.
    Counted,
    /// The tapped launch again, on the surface on which the runtime says what it made of each reply.
    Objections,
    /// Harmless calls, for which the tap answers in each hook's place. It shows how the runtime starts the hooks, and
    /// what it makes of their replies.
    Canned,
    /// The hooks get the lines from the runtime, and our own hook refuses each of them.
    Stopped,
    /// The hooks get the lines from us, and no runtime is started.
    Replayed,
    /// The hooks get payloads from the runtime's documentation, and no runtime is started.
    Documented,
}

impl Purpose {
    pub fn is_tapped(self) -> bool {
        !matches!(self, Self::Plain | Self::Control | Self::Harmless)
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
    /// Follow each call of a hook by its system calls.
    pub traces: bool,
    /// The scripts whose lines are counted, as a footprint names them.
    pub counted: BTreeSet<String>,
    pub for_lines: LineOrders,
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
        matches!(self, Self::Trigger | Self::Attempts | Self::Derived)
    }
}

impl Job {
    /// How many times the limit of one launch its session may take.
    pub fn time_limits(&self) -> u32 {
        const LINES_IN_ONE_LIMIT: usize = 10;
        let further = if self.case.origin == Origin::Lines { self.steps.len() / LINES_IN_ONE_LIMIT } else { 0 };
        u32::try_from(further + 1).unwrap_or(u32::MAX)
    }

    /// It is the one launch of its session that seeks further inputs.
    pub fn drives(&self) -> bool {
        let is_checks_own = matches!(self.case.origin, Origin::Session | Origin::Trigger);
        self.case.driving.is_on
            && is_checks_own
            && matches!(self.purpose, Purpose::Tapped | Purpose::Documented)
            && self.traces
    }

    /// Something rests on the time that its hooks take, which tracing would add to.
    pub fn needs_true_times(&self) -> bool {
        self.case.is_audited || self.steps.iter().any(|step| step.keys.max_hook_ms.is_some())
    }

    /// Tells the launches of one run apart.
    pub fn title(&self) -> String {
        let mut name = self.case.test.name.clone();
        if self.case.origin == Origin::Lines {
            let calls: Vec<_> = self.steps.iter().map(TestStep::title).collect();
            let digest = format!("{:x}", Sha256::digest(format!("{calls:?} {:?}", self.for_lines.canned)));
            name += &format!(", lines {}{}", &digest[..8], if self.traces { ", traced" } else { "" });
            name += if self.counted.is_empty() { "" } else { ", counted" };
        }
        format!("{name} ({}, {})", self.case.runtime, crate::text::word(&self.purpose))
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
