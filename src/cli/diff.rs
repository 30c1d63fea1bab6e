//! `agent-hook-probe diff`

use std::path::PathBuf;

use super::conclusion::{Conclusion, Forms};
use crate::catalogue::compare::FailOn;
use crate::catalogue::snapshot;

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
    forms: Forms,
}

pub fn run(DiffArguments { baseline, current, fail_on, forms }: &DiffArguments) -> Conclusion {
    let compare = || Conclusion::of_comparison(&snapshot::load(baseline)?, &snapshot::load(current)?, *fail_on);
    Conclusion::reach_sparing(vec![baseline.clone(), current.clone()], forms, compare)
}
