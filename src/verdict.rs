//! What the results of every command have in common.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::problem::Problem;

pub const SCHEMA_VERSION: &str = "1";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Outcome {
    #[default]
    Pass,
    Fail,
    Error,
}

impl Outcome {
    /// What could not be tested outweighs what failed.
    pub fn of(errors: &[Problem], has_failure: bool) -> Self {
        if !errors.is_empty() {
            Self::Error
        } else if has_failure {
            Self::Fail
        } else {
            Self::Pass
        }
    }
}
