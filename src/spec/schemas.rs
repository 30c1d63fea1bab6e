//! Payload schemas: one file per dialect, with a definition per event.

use jsonschema::error::ValidationErrorKind;
use serde_json::{Value, json};

use super::embedded;
use crate::problem::{Problem, Result};

#[derive(Debug, Default)]
pub struct Schemas(Value);

impl Schemas {
    pub(super) fn default_file() -> String {
        "payloads.schema.json".to_owned()
    }

    pub(super) fn load(path: &str) -> Result<Self> {
        let parsed = serde_json::from_str(embedded::file(path).unwrap_or_default());
        parsed.map(Self).map_err(|error| Problem::internal(format!("contracts/{path}: {error}")))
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
