//! `agent-hook-probe schema`

use schemars::generate::SchemaSettings;
use schemars::schema_for;

use super::conclusion::Conclusion;
use crate::report::Report;
use crate::report::hooks::Results;
use crate::report::snapshot::Snapshot;

#[derive(clap::ValueEnum, Debug, Clone, Copy)]
pub enum FileFormat {
    Report,
    Results,
    Snapshot,
    TestFile,
}

pub fn run(format: FileFormat) -> Conclusion {
    let schema = match format {
        FileFormat::TestFile => schema_for!(crate::spec::test_file::TestFile),
        FileFormat::Report => schema_for!(Report),
        FileFormat::Results => {
            SchemaSettings::default().for_serialize().into_generator().into_root_schema_for::<Results>()
        }
        FileFormat::Snapshot => schema_for!(Snapshot),
    };
    Conclusion::of_text(format!("{:#}", schema.as_value()))
}
