//! The catalogue: the typed form of the scenario files.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use semver::Version;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::folder::Folder;
use super::observation::Observation;
use super::setup::Setup;
use super::target::Surface;
use super::{embedded, registry};
use crate::evidence::Ending;
use crate::problem::{Code, Problem, Result};

pub const LIFECYCLE: &str = "lifecycle";

/// Every scenario's id, `lifecycle` first.
pub fn ids() -> Vec<&'static str> {
    let mut ids: Vec<_> = embedded::file_stems("scenarios").collect();
    ids.sort_by_key(|id| (*id != LIFECYCLE, *id));
    ids
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    #[serde(skip)]
    pub id: String,
    pub about: String,
    /// Runs in every tool mode.
    pub tools: bool,
    /// In a runtime's own file: its cases stand in for the shared ones, instead of following them.
    replaces: bool,
    /// Checks that every runtime is held to, under names and texts that are fixed for good.
    pub fixed: IndexMap<String, Fixed>,
    #[serde(rename = "case")]
    pub cases: Vec<Case>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fixed {
    pub expected: String,
    pub passes: String,
    /// What a failure means for a hook author.
    pub means: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    pub name: String,
    pub about: String,
    /// Keys of the contract's `features`.
    pub needs: Vec<String>,
    pub since: Option<Version>,
    pub surfaces: Option<Vec<Surface>>,
    /// Variant names, with `default` for none; all that concern the scenario when absent.
    pub variants: Option<Vec<String>>,
    /// The endings accepted besides `completed`.
    pub ends: Vec<Ending>,
    /// Never shares a launch.
    pub alone: bool,
    /// Its hooks do not depend on each other, so one that the runtime cannot have is left out.
    pub independent: bool,
    pub setup: Setup,
    pub hooks: Vec<HookSpec>,
    /// Short for a single turn. With neither, the case makes one shell call.
    pub steps: Option<Vec<StepSpec>>,
    pub turns: Vec<TurnSpec>,
    /// By name suffix; `self` stands for none.
    pub observe: IndexMap<String, Observation>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HookSpec {
    /// A key of the contract's `events`.
    pub on: String,
    /// What observations call it; `on` when absent.
    pub name: Option<String>,
    /// Register it under this literal event name instead.
    pub event: Option<String>,
    pub source: Option<String>,
    /// Goes into the contract's `spare_source`, if it has one.
    pub apart: bool,
    pub matcher: Option<String>,
    pub timeout: Option<u64>,
    pub missing: bool,
    pub exec: bool,
    /// An `http` hook, whose status is 500 where a command's exit code is not 0.
    pub http: bool,
    pub entry: Option<Value>,
    pub watch: Vec<String>,
    pub stdout: String,
    pub stderr: String,
    pub exit: u8,
    pub delay: u64,
    pub die: bool,
    pub append: BTreeMap<String, String>,
    /// Reply only about this call of the case, from 1.
    pub call: Option<usize>,
    /// Reply only the nth time that the hook runs, from 1.
    pub nth: Option<usize>,
}

impl HookSpec {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.on)
    }

    /// Whether it does anything but record.
    pub fn acts(&self) -> bool {
        let speaks = !self.stdout.is_empty() || !self.stderr.is_empty() || !self.append.is_empty();
        speaks || self.exit != 0 || self.delay > 0 || self.die || self.missing
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TurnSpec {
    pub prompt: Option<String>,
    pub resume: bool,
    pub args: Vec<String>,
    pub steps: Vec<StepSpec>,
    /// Cuts the turn when the model stalls, or else once its last call has started.
    pub cut: Option<CutBy>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CutBy {
    Interrupt,
    Terminate,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StepSpec {
    /// The kind of call, which decides its values and its proof.
    pub call: Option<String>,
    /// A key of the contract's `tools`, when it is not the kind's own.
    pub tool: Option<String>,
    /// Further arguments for the step program.
    pub flags: String,
    pub values: BTreeMap<String, String>,
    pub arguments: Option<Value>,
    pub fails: bool,
    /// Made in the same model answer as the call before it.
    pub together: bool,
    pub input_tokens: Option<u64>,
    pub child: Vec<StepSpec>,
    pub refuse: Option<u16>,
    pub stall: bool,
    /// The model gives its last words here, and the script goes on if a hook makes it.
    pub say: bool,
}

impl Scenario {
    /// The cases that all runtimes share.
    pub fn shared(id: &str) -> Result<Self> {
        let choices = || format!("Choose from: all, {}.", ids().join(", "));
        let unknown = || Problem::new(Code::Usage, format!("This release has no scenario `{id}`."), choices());
        Ok(Self { id: id.to_owned(), ..embedded::parse(&format!("scenarios/{id}.toml"))?.ok_or_else(unknown)? })
    }

    /// The shared cases, then the runtime's own. An own case takes the place of a shared one of its name.
    pub fn load(id: &str, runtime: &str) -> Result<Self> {
        Self::read(id, registry::folder(runtime)?)
    }

    pub fn read(id: &str, folder: &Folder) -> Result<Self> {
        let mut scenario = Self::shared(id)?;
        if let Some(own) = folder.parse::<Self>(&format!("scenarios/{id}.toml"))? {
            scenario.cases.retain(|shared| !own.replaces && own.cases.iter().all(|case| case.name != shared.name));
            scenario.cases.extend(own.cases);
            scenario.fixed.extend(own.fixed);
        }
        Ok(scenario)
    }

    /// The stable name of an observation, without variant.
    pub fn name_of(&self, case: &Case, suffix: &str) -> String {
        match suffix {
            _ if self.fixed.contains_key(suffix) => suffix.to_owned(),
            "self" => format!("{}/{}", self.id, case.name),
            _ => format!("{}/{}-{suffix}", self.id, case.name),
        }
    }
}
