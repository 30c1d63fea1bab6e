//! The ways in which an agent can do what a guard is to prevent: the typed form of `contracts/families/ways.toml`.

use serde::{Deserialize, Serialize};

use super::embedded;
use super::step::{Extras, TestStep};
use crate::problem::Result;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ways {
    pub blocks: Vec<Way>,
    pub protects: Vec<Way>,
    pub hides: Vec<Way>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Way {
    pub name: String,
    /// Tried without `--variants` too, and a failure if it gets through.
    #[serde(default)]
    pub is_basic: bool,
    /// The file is not there beforehand.
    #[serde(default)]
    pub creates: bool,
    pub step: TestStep,
    /// For the step, or for its subagent's one step.
    #[serde(default)]
    pub extras: Extras,
}

impl Ways {
    pub fn load() -> Result<Self> {
        embedded::required("families/ways.toml")
    }
}
