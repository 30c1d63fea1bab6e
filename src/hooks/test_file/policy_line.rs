//! One line of a policy: a shell command as a string, or any call as a step.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;

use crate::spec::TestStep;
use crate::spec::step::StepKeys;

/// The others speak of what a call does, or of what its list says already.
const KEYS: [&str; 11] =
    ["shell", "write", "edit", "read", "mcp", "text", "old", "new", "arguments", "by", "known_failure"];

#[derive(Debug, Clone, Serialize)]
pub struct PolicyLine(pub TestStep);

impl<'de> Deserialize<'de> for PolicyLine {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EitherForm)
    }
}

struct EitherForm;

impl<'de> Visitor<'de> for EitherForm {
    type Value = PolicyLine;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a shell command, or a step such as { write = \".env\" }")
    }

    fn visit_str<E: Error>(self, command: &str) -> Result<PolicyLine, E> {
        StepKeys { shell: Some(command.to_owned()), ..StepKeys::default() }
            .try_into()
            .map(PolicyLine)
            .map_err(E::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<PolicyLine, A::Error> {
        let step = TestStep::deserialize(MapAccessDeserializer::new(keys))?;
        let given = json!(step.keys);
        let mut given = given.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        match given.find(|(key, _)| !KEYS.contains(&key.as_str())) {
            Some((key, _)) => {
                Err(Error::custom(format!("a policy's line takes no {key}, but only {}", KEYS.join(", "))))
            }
            None => Ok(PolicyLine(step)),
        }
    }
}

impl JsonSchema for PolicyLine {
    fn schema_name() -> Cow<'static, str> {
        "PolicyLine".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let step = json!({"allOf": [generator.subschema_for::<TestStep>()], "propertyNames": {"enum": KEYS}});
        json_schema!({"description": "A shell command, or a step.", "anyOf": [{"type": "string"}, step]})
    }
}
