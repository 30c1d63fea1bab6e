//! A runtime as a test file or an option names it.

use std::collections::BTreeMap;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::registry;
use super::version_text::checked_version;

/// The reason, by runtime. What is marked so fails once it passes.
pub type KnownFailure = BTreeMap<RuntimeName, String>;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct RuntimeName(pub String);

impl TryFrom<String> for RuntimeName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        if registry::ids_with_hooks().contains(&name.as_str()) {
            return Ok(Self(name));
        }
        let known: Vec<_> = registry::ids().iter().map(|id| format!("`{id}`")).collect();
        Err(format!("unknown runtime `{name}`, expected one of {}", known.join(", ")))
    }
}

/// `NAME`, or `NAME@VERSION` for a version to fetch.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct RuntimeChoice {
    pub name: RuntimeName,
    pub version: Option<String>,
}

impl FromStr for RuntimeChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, version) = text.split_once('@').map_or((text, None), |(name, version)| (name, Some(version)));
        let name = name.to_owned().try_into()?;
        Ok(Self { name, version: version.map(checked_version).transpose()? })
    }
}

impl TryFrom<String> for RuntimeChoice {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<RuntimeChoice> for String {
    fn from(choice: RuntimeChoice) -> Self {
        match choice.version {
            Some(version) => format!("{}@{version}", choice.name.0),
            None => choice.name.0,
        }
    }
}
