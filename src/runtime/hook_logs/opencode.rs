//! Only a plugin that fails to load is logged.

use super::{HookLog, read_all};
use crate::runtime::Places;
use crate::user_hooks::StepOutcome;

pub fn read(places: &Places) -> HookLog {
    let stderr = read_all(places, "${launch}/logs", "stderr.log");
    HookLog {
        runs: Vec::new(),
        warnings: stderr.lines().filter(|line| line.to_lowercase().contains("plugin")).map(str::to_owned).collect(),
        cut_short: stderr.contains("auto-rejecting").then_some(StepOutcome::Asked),
    }
}
