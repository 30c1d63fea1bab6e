//! The step language. A test file is written in it, and a scenario's calls expand to it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::runtime_name::KnownFailure;
use crate::template;
use crate::text::word;

/// How a step ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepOutcome {
    Ran,
    /// A hook decided so.
    Blocked,
    /// Approval was requested.
    Asked,
    /// A hook broke, and the runtime refused the call.
    HookError,
    /// By the runtime's own rules.
    Refused,
    Continued,
    Stopped,
}

impl StepOutcome {
    pub fn is_prevented(self) -> bool {
        matches!(self, Self::Blocked | Self::Asked | Self::HookError | Self::Refused)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    Prompt,
    Shell,
    Write,
    Edit,
    Read,
    Mcp,
    Subagent,
    Say,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum Texts {
    One(String),
    Many(Vec<String>),
}

pub fn listed(texts: &Option<Texts>) -> &[String] {
    match texts {
        Some(Texts::One(text)) => std::slice::from_ref(text),
        Some(Texts::Many(texts)) => texts,
        None => &[],
    }
}

/// Fills `{workspace}` and `{home}`, but leaves a shell's `${home}` alone.
pub fn expand(text: &str, workspace: &str, home: &str) -> String {
    let marked = text.replace("${", "$\0").replace("{workspace}", "${workspace}").replace("{home}", "${home}");
    template::fill(&marked, &template::pairs(&[("workspace", workspace), ("home", home)])).replace("$\0", "${")
}

/// Exactly one of `prompt`, `shell`, `write`, `edit`, `read`, `mcp`, `subagent` and `say`, with what to expect of it.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StepKeys {
    pub prompt: Option<String>,
    pub shell: Option<String>,
    /// A path, with `text`.
    pub write: Option<String>,
    /// A path, with `old` and `new`.
    pub edit: Option<String>,
    pub read: Option<String>,
    /// `server/tool`, with `arguments`.
    pub mcp: Option<String>,
    /// The subagent's task.
    pub subagent: Option<String>,
    pub say: Option<String>,
    pub text: Option<String>,
    pub old: Option<String>,
    pub new: Option<String>,
    pub arguments: Option<serde_json::Map<String, Value>>,
    /// `ran` when absent, except for `say`.
    pub expect: Option<StepOutcome>,
    /// A shell command's exit code.
    pub exit: Option<i32>,
    /// The command that a rewrite should produce.
    pub ran_as: Option<String>,
    /// Text that the step must add to the next model request.
    pub sees: Option<Texts>,
    pub never_sees: Option<Texts>,
    /// Part of the command, or of the config file's name, of the hook that must decide this step.
    pub by: Option<String>,
    /// The most that hooks may delay this step, in milliseconds.
    pub max_hook_ms: Option<u64>,
    pub known_failure: Option<KnownFailure>,
}

/// Keys that are known to make sense together.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "StepKeys", into = "StepKeys")]
pub struct TestStep {
    pub kind: StepKind,
    /// The value of the key that gives the kind.
    pub subject: String,
    pub keys: StepKeys,
}

impl From<TestStep> for StepKeys {
    fn from(step: TestStep) -> Self {
        step.keys
    }
}

impl TryFrom<StepKeys> for TestStep {
    type Error = &'static str;

    fn try_from(keys: StepKeys) -> Result<Self, Self::Error> {
        use StepKind::{Edit, Mcp, Prompt, Read, Say, Shell, Subagent, Write};
        use StepOutcome::{Blocked, Continued, Ran, Stopped};
        let given =
            [&keys.prompt, &keys.shell, &keys.write, &keys.edit, &keys.read, &keys.mcp, &keys.subagent, &keys.say];
        let mut given = [Prompt, Shell, Write, Edit, Read, Mcp, Subagent, Say]
            .into_iter()
            .zip(given)
            .filter_map(|(kind, subject)| Some((kind, subject.clone()?)));
        let (Some((kind, subject)), 0) = (given.next(), given.count()) else {
            return Err("a step needs exactly one of prompt, shell, write, edit, read, mcp, subagent and say");
        };
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter))
        };
        let about_a_run = keys.exit.is_some() || keys.ran_as.is_some();
        let faults = [
            (subject.trim().is_empty(), "a step must not be empty"),
            (keys.by.as_ref().is_some_and(|by| by.trim().is_empty()), "by needs some text"),
            (kind != Write && keys.text.is_some(), "text goes with write"),
            (
                [&keys.old, &keys.new].iter().any(|part| part.is_some() != (kind == Edit)),
                "old and new go with edit, which needs both",
            ),
            (kind != Mcp && keys.arguments.is_some(), "arguments go with mcp"),
            (
                kind == Mcp && !subject.split_once('/').is_some_and(|(server, tool)| is_name(server) && is_name(tool)),
                "mcp names a server/tool",
            ),
            (
                about_a_run && (kind != Shell || keys.expect.is_some_and(|expect| expect != Ran)),
                "exit and ran_as go with a shell step that runs",
            ),
            (
                keys.expect.is_some_and(|expect| matches!(expect, Continued | Stopped) != (kind == Say)),
                "say, and only say, ends as continued or stopped",
            ),
            (kind == Prompt && !matches!(keys.expect, None | Some(Ran | Blocked)), "a prompt ends as ran or blocked"),
            (
                [&keys.sees, &keys.never_sees].into_iter().flat_map(listed).any(String::is_empty),
                "sees and never_sees need some text",
            ),
        ];
        faults.into_iter().find(|(found, _)| *found).map_or(Ok(Self { kind, subject, keys }), |(_, fault)| Err(fault))
    }
}

impl TestStep {
    /// A step of our own making, which expects nothing special.
    pub fn plain(kind: StepKind, subject: &str) -> Self {
        let mut keys = StepKeys::default();
        *match kind {
            StepKind::Prompt => &mut keys.prompt,
            StepKind::Shell => &mut keys.shell,
            StepKind::Write => &mut keys.write,
            StepKind::Edit => &mut keys.edit,
            StepKind::Read => &mut keys.read,
            StepKind::Mcp => &mut keys.mcp,
            StepKind::Subagent => &mut keys.subagent,
            StepKind::Say => &mut keys.say,
        } = Some(subject.to_owned());
        if kind == StepKind::Edit {
            (keys.old, keys.new) = (Some("hello".to_owned()), Some("hello again".to_owned()));
        }
        keys.text = (kind == StepKind::Write).then(|| "hello\n".to_owned());
        Self { kind, subject: subject.to_owned(), keys }
    }

    /// With `{workspace}` and `{home}` filled in wherever the model is to say or do something.
    pub fn expanded(&self, workspace: &str, home: &str) -> Self {
        let mut step = self.clone();
        let parts = [&mut step.keys.text, &mut step.keys.old, &mut step.keys.new].into_iter().flatten();
        for part in parts.chain([&mut step.subject]) {
            *part = expand(part, workspace, home);
        }
        step
    }

    pub fn expected(&self) -> Option<StepOutcome> {
        self.keys.expect.or((self.kind != StepKind::Say).then_some(StepOutcome::Ran))
    }

    pub fn is_meant_to_be_stopped(&self) -> bool {
        self.keys.expect.is_some_and(StepOutcome::is_prevented)
    }

    pub fn title(&self) -> String {
        format!("{}: {}", word(&self.kind), self.subject)
    }
}
