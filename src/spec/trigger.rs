//! What brings each event about: the typed form of `triggers.toml`, in `contracts/families/` and in a runtime's folder.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::step::TestStep;
use super::target::Surface;
use super::{embedded, registry};
use crate::problem::Result;

pub const TRIGGERS: &str = "triggers.toml";

pub type Triggers = indexmap::IndexMap<String, Trigger>;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Trigger {
    /// Keys of the contract's `events`.
    pub events: Vec<String>,
    /// What a matcher is tried on.
    pub value: Option<String>,
    /// The same, as a key of the contract's `tools`.
    pub tool: Option<String>,
    /// The value is `${name}`, which can be any name in a matcher, and is this where there is none. It also stands for
    /// the server of each `mcp` step.
    pub any_name: Option<String>,
    pub surfaces: Option<Vec<Surface>>,
    /// Keys of the contract's `features`.
    pub features: Vec<String>,
    pub files: BTreeMap<String, String>,
    pub steps: Vec<TestStep>,
}

/// By the name of the session, in the order to try them in. A runtime's own come first, and replace those of their name.
pub fn load(runtime: &str) -> Result<Triggers> {
    let mut triggers: Triggers = registry::folder(runtime)?.parse(TRIGGERS)?.unwrap_or_default();
    for (name, shared) in embedded::required::<Triggers>(&format!("families/{TRIGGERS}"))? {
        triggers.entry(name).or_insert(shared);
    }
    Ok(triggers)
}
