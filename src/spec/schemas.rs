//! Payload schemas, with a definition per event.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use jsonschema::error::ValidationErrorKind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::folder::Folder;
use crate::problem::{Problem, Result};

#[derive(Debug, Default)]
pub struct Schemas(Value);

/// The documented fields' types by event key (or `any`), and then by name, with a `/` before a member's.
pub type DocumentedFields = BTreeMap<String, IndexMap<String, FieldType>>;

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FieldType {
    Array,
    Boolean,
    Number,
    Object,
    String,
}

impl Schemas {
    pub(super) fn default_file() -> String {
        "payloads.schema.json".to_owned()
    }

    pub(super) fn read(folder: &Folder, name: &str) -> Result<Option<Self>> {
        let parsed = folder.text(name).map(serde_json::from_str).transpose();
        let refused = |error: serde_json::Error| {
            folder.fault_at(name, error.line(), &format!("it is not valid JSON: {error}."), "Mend the file.")
        };
        Ok(parsed.map_err(refused)?.map(Self))
    }

    /// `events` are keys, each with its native name.
    pub(super) fn of_fields<'a>(fields: &DocumentedFields, events: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let member = |(path, kind): (&String, &FieldType)| {
            let within =
                |inner: Value, key: &str| json!({"type": "object", "required": [key], "properties": {key: inner}});
            path.rsplit('/').fold(json!({"type": kind}), within)
        };
        let mut definitions = json!({});
        for (key, name) in events {
            let members: Vec<_> =
                ["any", key].iter().filter_map(|key| fields.get(*key)).flatten().map(member).collect();
            if !members.is_empty() {
                definitions[name] = json!({"allOf": members});
            }
        }
        Self(json!({"$defs": definitions}))
    }

    #[cfg(all(test, unix))]
    pub fn definition(&self, name: &str) -> &Value {
        &self.0["$defs"][name]
    }

    pub fn covers(&self, event: &str) -> bool {
        !self.0["$defs"][event].is_null()
    }

    /// The first fault among payloads of one event, in words that hold nothing from the payload.
    pub fn fault<'a>(&self, event: &str, mut payloads: impl Iterator<Item = &'a Value>) -> Result<Option<String>> {
        let schema = json!({"$ref": format!("#/$defs/{event}"), "$defs": self.0["$defs"]});
        let validator = jsonschema::validator_for(&schema).map_err(Problem::internal)?;
        Ok(payloads.find_map(|payload| validator.validate(payload).err()).map(|error| {
            // Schemas descend through named properties only, so the path is ours too.
            let place = error.instance_path().to_string();
            match error.kind() {
                ValidationErrorKind::Required { property } => {
                    format!("{event} lacks {place}/{}", property.as_str().unwrap_or_default())
                }
                _ if place.is_empty() => format!("{event} did not receive a JSON object"),
                ValidationErrorKind::Type { .. } => format!("{event} has the wrong type at {place}"),
                _ => format!("{event} has an undocumented value at {place}"),
            }
        }))
    }
}
