//! How a step can end, and how a test says which end it expects.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::runtime_name::RuntimeName;

/// How a step ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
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

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Expect {
    Everywhere(StepOutcome),
    ByRuntime(BTreeMap<RuntimeName, StepOutcome>),
}

impl Expect {
    pub fn outcomes(&self) -> Vec<StepOutcome> {
        match self {
            Self::Everywhere(outcome) => vec![*outcome],
            Self::ByRuntime(outcomes) => outcomes.values().copied().collect(),
        }
    }
}

/// Written out, because the derived one would lose the message that names a misspelt word.
impl<'de> Deserialize<'de> for Expect {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct EitherForm;
        impl<'de> Visitor<'de> for EitherForm {
            type Value = Expect;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("an outcome, or a table of outcomes by runtime")
            }

            fn visit_str<E: de::Error>(self, word: &str) -> Result<Expect, E> {
                StepOutcome::deserialize(StrDeserializer::new(word)).map(Expect::Everywhere)
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Expect, A::Error> {
                BTreeMap::deserialize(MapAccessDeserializer::new(table)).map(Expect::ByRuntime)
            }
        }
        deserializer.deserialize_any(EitherForm)
    }
}
