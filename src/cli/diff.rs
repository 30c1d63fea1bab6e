//! `agent-hook-probe diff`

use std::path::PathBuf;

use super::conclusion::{Conclusion, Forms};
use crate::problem::Result;
use crate::report::compare::FailOn;
use crate::report::snapshot;

#[derive(clap::Args, Debug)]
pub struct DiffArguments {
    /// A snapshot or a saved JSON report
    baseline: PathBuf,
    /// Another, of the same provider and surface
    current: PathBuf,
    /// What makes the exit code 1
    #[arg(long, value_name = "LEVEL", value_enum, default_value_t = FailOn::Change)]
    fail_on: FailOn,
    #[command(flatten)]
    pub forms: Forms,
}

pub fn run(arguments: &DiffArguments) -> Result<Conclusion> {
    Conclusion::of_comparison(
        &snapshot::load(&arguments.baseline)?,
        &snapshot::load(&arguments.current)?,
        arguments.fail_on,
    )
}
