//! What came of driving a hook with inputs from its own source. `docs/design/driving.md` has the method.

use serde::{Deserialize, Serialize};

use super::footprint::Footprint;
use crate::helpers::preparation::Preparation;
use crate::spec::replies::Intent;
use crate::spec::{StepKind, TestStep};

/// Something that an agent could really send.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Input {
    /// None for an event whose payload stays as it is.
    pub kind: Option<StepKind>,
    /// The command, the path or the message.
    pub subject: String,
    /// What is written, or what the command printed.
    pub text: Option<String>,
    /// No rule allows the call.
    pub needs_approval: bool,
    pub preparation: Preparation,
    /// The files of the preparation that the hook looked for itself.
    pub gates: Vec<String>,
    /// We made up what one of those holds, so the hook may well choke on it.
    pub has_a_made_up_gate: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TrialPurpose {
    /// To get further into the hook.
    Reach,
    /// To see whether a guard also refuses something harmless.
    Harmless,
}

/// One replayed call that showed something new.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Trial {
    pub input: Input,
    pub purpose: TrialPurpose,
    /// Replies that a runtime cannot tell apart have the same one. None for exit 0 with no output.
    pub class: Option<String>,
    /// What it seems to ask for.
    pub intents: Vec<Intent>,
    pub footprint: Option<Footprint>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Drive {
    /// By its place among the declared ones.
    pub hook: usize,
    pub trials: Vec<Trial>,
    /// Empty where lines cannot be seen.
    pub sources: Vec<SourceLines>,
    pub stop: Option<Stop>,
    pub wait: Option<Wait>,
    pub calls: usize,
    /// It got fewer inputs for that.
    pub is_slow: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SourceLines {
    /// As in a footprint. None for the command itself.
    pub script: Option<String>,
    pub statements: Vec<StatementSeen>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StatementSeen {
    pub line: usize,
    pub ran: bool,
    /// Its line, if it seems to refuse a call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
}

/// Where the call that got furthest ended.
#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Stop {
    /// None for the command itself.
    pub file: Option<String>,
    pub line: usize,
    pub text: String,
    /// One that the hook read on its way there, and that is not set.
    pub unset_variable: Option<String>,
}

/// The hook acts on `input` once it is given something that the runtime never sends.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Wait {
    pub input: Input,
    pub supplies: Vec<Supply>,
    /// Set where it acts alike either way, and only what it writes to this file differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Supply {
    /// `sent_as` is the payload's own key for the same thing, with dots, if it has one.
    Field {
        name: String,
        meaning: Meaning,
        sent_as: Option<String>,
    },
    Variable {
        name: String,
        meaning: Meaning,
    },
    Argument(Meaning),
    ToolName {
        name: String,
        sent_as: String,
    },
}

/// A fact about a call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Meaning {
    /// The command, the path or the message.
    Subject,
    Text,
    /// What the payload has at this JSON Pointer.
    At(String),
}

impl Input {
    /// The hook tried to start one of its files, as it does with an interpreter that it has tested for.
    pub fn is_taken_for_a_program(&self, footprint: &Footprint) -> bool {
        let is_ours =
            |name: &String| self.preparation.files.contains_key(name) || self.preparation.changes.contains_key(name);
        footprint.lacks.iter().map(|lack| &lack.name).chain(&footprint.started_scripts).any(is_ours)
    }

    pub fn step(&self) -> Option<TestStep> {
        let mut step = TestStep::plain(self.kind?, &self.subject);
        match (step.kind, &self.text) {
            (StepKind::Write, Some(text)) => step.keys.text = Some(text.clone()),
            (StepKind::Edit, Some(text)) => step.keys.new = Some(text.clone()),
            _ => {}
        }
        Some(step)
    }

    pub fn title(&self) -> String {
        let mut title = self.step().map_or("its event".to_owned(), |step| step.title());
        if let Some(text) = &self.text {
            let with = if self.kind == Some(StepKind::Shell) { "printing" } else { "holding" };
            title += &format!(", {with} {}", text.trim().lines().last().unwrap_or(""));
        }
        if !self.gates.is_empty() {
            title = format!("{}, with {} in place", title.trim_end_matches('.'), self.gates.join(" and "));
        }
        if !self.preparation.changes.is_empty() {
            title += if self.preparation.stages { ", with staged changes" } else { ", with changed files" };
        }
        title
    }
}
