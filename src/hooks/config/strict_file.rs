//! Why a runtime that insists on one shape of config would drop a file.

use serde_json::Value;

use crate::document::Document;
use crate::spec::{Profile, registry};
use crate::text::excerpt;

pub fn fault(profile: &Profile, document: &Document) -> Option<String> {
    let rules = profile.users.strict_file.as_ref()?;
    if let Some(fault) = document.loose_syntax() {
        return Some(format!("The reason is that {fault}."));
    }
    let schema: Value = serde_json::from_str(registry::folder(&profile.contract.id).ok()?.text(&rules.schema)?).ok()?;
    let error = jsonschema::validator_for(&schema).ok()?.validate(&document.value).err()?;
    let pointer = error.instance_path().to_string();
    Some(format!("On line {}, at `{pointer}`, {}.", document.line_of(&pointer), excerpt(&error.to_string())))
}
