//! A runtime as a test file or an option names it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::embedded::runtime_ids;

/// The reason, by runtime. What is marked so fails once it passes.
pub type KnownFailure = BTreeMap<RuntimeName, String>;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct RuntimeName(pub String);

impl TryFrom<String> for RuntimeName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        if runtime_ids().contains(&name.as_str()) {
            return Ok(Self(name));
        }
        let known: Vec<_> = runtime_ids().iter().map(|id| format!("`{id}`")).collect();
        Err(format!("unknown runtime `{name}`, expected one of {}", known.join(", ")))
    }
}
