//! A setting outside the fixture that keeps a runtime's hooks from running.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
pub enum OffSwitch {
    /// The user's variables reach a live run only.
    Variable {
        /// The variable that switches hooks off.
        variable: String,
    },
    Setting {
        /// Glob patterns that start with `/`, `~/` or a variable as `${NAME}`. The last two count in a live run only.
        files: Vec<String>,
        /// Any of these values, by JSON Pointer.
        settings: BTreeMap<String, Value>,
    },
}

impl OffSwitch {
    pub fn is_set(variable: &str) -> bool {
        std::env::var(variable)
            .is_ok_and(|value| ["1", "true", "yes", "on"].contains(&value.trim().to_lowercase().as_str()))
    }
}
