//! `agent-hook-probe schema`

use schemars::schema_for;

use super::conclusion::Conclusion;
use crate::report::Report;
use crate::report::snapshot::Snapshot;

#[derive(clap::ValueEnum, Debug, Clone, Copy)]
pub enum Format {
    Report,
    Snapshot,
    TestFile,
}

pub fn run(format: Format) -> Conclusion {
    let schema = match format {
        Format::TestFile => schema_for!(crate::user_hooks::TestFile),
        Format::Report => schema_for!(Report),
        Format::Snapshot => schema_for!(Snapshot),
    };
    Conclusion::of_text(format!("{:#}", schema.as_value()))
}
