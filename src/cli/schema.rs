//! `agent-hook-probe schema`

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, schema_for};
use serde_json::json;

use super::conclusion::Conclusion;
use crate::catalogue::report::Report;
use crate::catalogue::snapshot::Snapshot;
use crate::hooks::Baseline;
use crate::hooks::results::Results;
use crate::hooks::results::audit::Audit;
use crate::hooks::results::back_test::ReplayResults;
use crate::spec::{Contract, UserContract};
use crate::template::ABSENT;

#[derive(clap::ValueEnum, Debug, Clone, Copy)]
pub enum FileFormat {
    /// What `audit --json` prints
    Audit,
    /// What `audit --save` writes
    AuditBaseline,
    /// What `replay --json` prints
    Replay,
    Report,
    Results,
    /// A runtime's contract.toml
    Runtime,
    Snapshot,
    TestFile,
    /// A runtime's user-hooks.toml
    UserHooks,
}

pub fn run(format: FileFormat) -> Conclusion {
    let schema = match format {
        FileFormat::TestFile => schema_for!(crate::hooks::test_file::TestFile),
        FileFormat::Report => schema_for!(Report),
        FileFormat::Results => {
            SchemaSettings::default().for_serialize().into_generator().into_root_schema_for::<Results>()
        }
        FileFormat::Audit => SchemaSettings::default().for_serialize().into_generator().into_root_schema_for::<Audit>(),
        FileFormat::AuditBaseline => schema_for!(Baseline),
        FileFormat::Replay => {
            SchemaSettings::default().for_serialize().into_generator().into_root_schema_for::<ReplayResults>()
        }
        FileFormat::Runtime => laid_over_a_family::<Contract>(),
        FileFormat::UserHooks => laid_over_a_family::<UserContract>(),
        FileFormat::Snapshot => schema_for!(Snapshot),
    };
    Conclusion::of_text(format!("{:#}", schema.as_value()))
}

/// A family can supply any key, and any entry of a table can be taken away again.
fn laid_over_a_family<T: JsonSchema>() -> Schema {
    let loosen = RecursiveTransform(|schema: &mut Schema| {
        schema.remove("required");
        if let Some(entry) = schema.get_mut("additionalProperties").filter(|entry| entry.is_object()) {
            *entry = json!({"anyOf": [entry.take(), {"const": ABSENT}]});
        }
    });
    SchemaSettings::default().with_transform(loosen).into_generator().into_root_schema_for::<T>()
}
