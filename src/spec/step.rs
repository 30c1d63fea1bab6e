//! The step language. A test file is written in it, and a scenario's calls expand to it.

use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::expect::{Expect, StepOutcome};
use super::runtime_name::{KnownFailure, RuntimeName};
use crate::template;
use crate::text::word;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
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
    Tool,
    Compact,
    ModelError,
    Interrupt,
}

impl StepKind {
    pub fn is_on_a_file(self) -> bool {
        matches!(self, Self::Write | Self::Edit | Self::Read)
    }

    pub fn is_a_call(self) -> bool {
        matches!(self, Self::Shell | Self::Write | Self::Edit | Self::Read | Self::Mcp | Self::Subagent | Self::Tool)
    }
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

/// `{web}` becomes a placeholder for the scripted model, which alone knows where it serves its page.
fn expand_within(value: &mut Value, workspace: &str, home: &str) {
    match value {
        Value::String(text) => *text = expand(text, workspace, home).replace("{web}", "${web}"),
        Value::Array(items) => items.iter_mut().for_each(|item| expand_within(item, workspace, home)),
        Value::Object(members) => members.values_mut().for_each(|member| expand_within(member, workspace, home)),
        _ => {}
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Compaction {
    Manual,
    Auto,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Approval {
    Required,
}

/// What the scripted model answers when a hook asks it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelVerdict {
    pub ok: bool,
    #[serde(default)]
    pub reason: String,
}

/// What only our own steps can say, and no test file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Extras {
    /// It is one of the `steps` of the last subagent before it.
    pub in_subagent: bool,
    /// We made its input up, so a hook that crashes on it may be sound.
    pub is_made_up: bool,
    /// A key of the contract's `tools`, in place of the usual one.
    pub via: Option<String>,
    /// The path is relative where the runtime's tool usually gets an absolute one, and the other way round.
    pub flips_path: bool,
    pub watch: Option<WatchedFile>,
}

/// A file that is put into a state before a call, and compared with that state afterwards.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WatchedFile {
    pub path: String,
    /// None for a file that is not there.
    pub text: Option<String>,
}

/// Exactly one of the keys from `prompt` to `interrupt`, with what to expect of it.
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
    /// A tool by the runtime's own name, with `input`.
    pub tool: Option<String>,
    pub compact: Option<Compaction>,
    /// The HTTP status with which the model fails.
    pub model_error: Option<u16>,
    /// The user interrupts the model.
    pub interrupt: Option<bool>,
    pub input: Option<serde_json::Map<String, Value>>,
    /// What the stand-in for an MCP tool answers.
    pub result: Option<String>,
    /// The stand-in asks the user a question first.
    pub elicit: Option<bool>,
    /// The kind of subagent.
    pub agent: Option<String>,
    /// The subagent's own tool calls.
    pub steps: Option<Vec<TestStep>>,
    /// No rule allows this call.
    pub approval: Option<Approval>,
    /// The model's answer to each model-backed hook of this step; `ok` when absent.
    pub verdict: Option<ModelVerdict>,
    /// Text that a hook must give the runtime to show to the user.
    pub user_sees: Option<Texts>,
    pub text: Option<String>,
    pub old: Option<String>,
    pub new: Option<String>,
    pub arguments: Option<serde_json::Map<String, Value>>,
    /// `ran` when absent, except for `say`.
    pub expect: Option<Expect>,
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
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(try_from = "StepKeys", into = "StepKeys")]
pub struct TestStep {
    pub kind: StepKind,
    /// The value of the key that gives the kind.
    pub subject: String,
    pub keys: StepKeys,
    pub extras: Extras,
}

/// The keys are checked while the parser is still at the step, so that an error has its line and not that of its list.
impl<'de> Deserialize<'de> for TestStep {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(StepVisitor)
    }
}

struct StepVisitor;

impl<'de> Visitor<'de> for StepVisitor {
    type Value = TestStep;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a step, such as { shell = \"echo hello\" }")
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<TestStep, A::Error> {
        StepKeys::deserialize(MapAccessDeserializer::new(keys))?.try_into().map_err(serde::de::Error::custom)
    }
}

impl From<TestStep> for StepKeys {
    fn from(step: TestStep) -> Self {
        step.keys
    }
}

impl TryFrom<StepKeys> for TestStep {
    type Error = &'static str;

    fn try_from(keys: StepKeys) -> Result<Self, Self::Error> {
        let given = [
            (StepKind::Prompt, keys.prompt.clone()),
            (StepKind::Shell, keys.shell.clone()),
            (StepKind::Write, keys.write.clone()),
            (StepKind::Edit, keys.edit.clone()),
            (StepKind::Read, keys.read.clone()),
            (StepKind::Mcp, keys.mcp.clone()),
            (StepKind::Subagent, keys.subagent.clone()),
            (StepKind::Say, keys.say.clone()),
            (StepKind::Tool, keys.tool.clone()),
            (StepKind::Compact, keys.compact.as_ref().map(word)),
            (StepKind::ModelError, keys.model_error.map(|status| status.to_string())),
            (StepKind::Interrupt, (keys.interrupt == Some(true)).then(|| "the model".to_owned())),
        ];
        let mut given = given.into_iter().filter_map(|(kind, subject)| Some((kind, subject?)));
        let (Some((kind, subject)), 0) = (given.next(), given.count()) else {
            return Err(
                "a step needs exactly one of prompt, shell, write, edit, read, mcp, subagent, say, tool, compact, model_error and interrupt",
            );
        };
        let step = Self { kind, subject, keys, extras: Extras::default() };
        step.stray_key().or_else(|| step.impossible_expectation()).map_or(Ok(step), Err)
    }
}

impl TestStep {
    /// The first key that does not belong to a step of this kind, as a message.
    fn stray_key(&self) -> Option<&'static str> {
        use StepKind::{Edit, Mcp, Subagent, Tool, Write};
        let (kind, keys) = (self.kind, &self.keys);
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter))
        };
        let names_a_tool = self.subject.split_once('/').is_some_and(|(server, tool)| is_name(server) && is_name(tool));
        let is_plain_call =
            |inner: &Self| inner.kind.is_a_call() && inner.kind != Subagent && inner.keys.verdict.is_none();
        let faults = [
            (self.subject.trim().is_empty(), "a step must not be empty"),
            (keys.by.as_ref().is_some_and(|by| by.trim().is_empty()), "by needs some text"),
            (kind != Write && keys.text.is_some(), "text goes with write"),
            (
                [&keys.old, &keys.new].iter().any(|part| part.is_some() != (kind == Edit)),
                "old and new go with edit, which needs both",
            ),
            (kind != Mcp && keys.arguments.is_some(), "arguments go with mcp"),
            (kind != Mcp && (keys.result.is_some() || keys.elicit.is_some()), "result and elicit go with mcp"),
            (kind == Mcp && !names_a_tool, "mcp names a server/tool"),
            (kind != Tool && keys.input.is_some(), "input goes with tool"),
            (kind != Subagent && (keys.agent.is_some() || keys.steps.is_some()), "agent and steps go with subagent"),
            (
                !keys.steps.iter().flatten().all(is_plain_call),
                "a subagent's steps are tool calls, with no subagent and no verdict",
            ),
            (keys.approval.is_some() && (!kind.is_a_call() || kind == Subagent), "approval goes with a tool call"),
            (
                keys.model_error.is_some_and(|status| !(400..600).contains(&status)),
                "model_error is a status from 400 to 599",
            ),
            (
                [&keys.sees, &keys.never_sees, &keys.user_sees].into_iter().flat_map(listed).any(String::is_empty),
                "sees and never_sees need some text, and so does user_sees",
            ),
        ];
        faults.into_iter().find(|(found, _)| *found).map(|(_, fault)| fault)
    }

    /// The same for an expectation that it could never meet.
    fn impossible_expectation(&self) -> Option<&'static str> {
        use StepKind::{Compact, Interrupt, ModelError, Prompt, Say, Shell};
        use StepOutcome::{Blocked, Continued, Ran, Stopped};
        let (kind, keys) = (self.kind, &self.keys);
        let outcomes: Vec<_> = keys.expect.iter().flat_map(Expect::outcomes).collect();
        let only = |possible: &[StepOutcome]| outcomes.iter().all(|outcome| possible.contains(outcome));
        let about_a_run = keys.exit.is_some() || keys.ran_as.is_some();
        let faults = [
            (about_a_run && (kind != Shell || !only(&[Ran])), "exit and ran_as go with a shell step that runs"),
            (
                outcomes.iter().any(|outcome| matches!(outcome, Continued | Stopped) != (kind == Say)),
                "say, and only say, ends as continued or stopped",
            ),
            (kind == Prompt && !only(&[Ran, Blocked]), "a prompt ends as ran or blocked"),
            (kind == Compact && !only(&[Ran, Blocked]), "a compaction ends as ran or blocked"),
            (matches!(kind, ModelError | Interrupt) && !only(&[Ran]), "no hook can stop a model_error or an interrupt"),
            (keys.steps.is_some() && !only(&[Ran]), "a subagent with steps must run"),
        ];
        faults.into_iter().find(|(found, _)| *found).map(|(_, fault)| fault)
    }
}

/// As one runtime plays them: a subagent's own steps follow it, and each `expect` is that runtime's.
pub fn flattened(steps: &[TestStep], runtime: &str) -> Vec<TestStep> {
    let mut flat = Vec::new();
    for step in steps {
        let mut step = step.clone();
        if let Some(Expect::ByRuntime(outcomes)) = &step.keys.expect {
            step.keys.expect = outcomes.get(&RuntimeName(runtime.to_owned())).copied().map(Expect::Everywhere);
        }
        let mut inner = flattened(&step.keys.steps.take().unwrap_or_default(), runtime);
        inner.iter_mut().for_each(|inner| inner.extras.in_subagent = true);
        flat.push(step);
        flat.extend(inner);
    }
    flat
}

impl TestStep {
    /// A step of our own making, which expects nothing special. Its kind is one whose key takes text.
    pub fn plain(kind: StepKind, subject: &str) -> Self {
        let mut keys = StepKeys::default();
        let mut no_key = None;
        *match kind {
            StepKind::Compact | StepKind::ModelError | StepKind::Interrupt => &mut no_key,
            StepKind::Tool => &mut keys.tool,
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
        Self { kind, subject: subject.to_owned(), keys, extras: Extras::default() }
    }

    pub fn expecting(mut self, outcome: StepOutcome) -> Self {
        self.keys.expect = Some(Expect::Everywhere(outcome));
        self
    }

    /// What its `expect` says, once it has been flattened for a runtime.
    pub fn stated(&self) -> Option<StepOutcome> {
        match self.keys.expect {
            Some(Expect::Everywhere(outcome)) => Some(outcome),
            _ => None,
        }
    }

    /// With `{workspace}` and `{home}` filled in wherever the model is to say or do something.
    pub fn expanded(&self, workspace: &str, home: &str) -> Self {
        let mut step = self.clone();
        let parts = [&mut step.keys.text, &mut step.keys.old, &mut step.keys.new].into_iter().flatten();
        for part in parts.chain([&mut step.subject]) {
            *part = expand(part, workspace, home);
        }
        let arguments = [&mut step.keys.input, &mut step.keys.arguments].into_iter().flatten().flatten();
        arguments.for_each(|(_, value)| expand_within(value, workspace, home));
        step
    }

    pub fn expected(&self) -> Option<StepOutcome> {
        self.stated().or((self.kind != StepKind::Say).then_some(StepOutcome::Ran))
    }

    pub fn is_meant_to_be_stopped(&self) -> bool {
        self.stated().is_some_and(StepOutcome::is_prevented)
    }

    pub fn title(&self) -> String {
        format!("{}: {}", word(&self.kind), self.subject)
    }
}
