//! `agent-hook-probe schema`

use schemars::schema_for;

use super::conclusion::Conclusion;
use crate::report::Report;
use crate::report::snapshot::Snapshot;

#[derive(clap::ValueEnum, Debug, Clone, Copy)]
pub enum FileFormat {
    Report,
    Snapshot,
    TestFile,
}

pub fn run(format: FileFormat) -> Conclusion {
    let schema = match format {
        FileFormat::TestFile => schema_for!(crate::spec::test_file::TestFile),
        FileFormat::Report => schema_for!(Report),
        FileFormat::Snapshot => schema_for!(Snapshot),
    };
    Conclusion::of_text(format!("{:#}", schema.as_value()))
}
