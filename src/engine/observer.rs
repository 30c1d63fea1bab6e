//! Progress, for whoever shows it.

use crate::hooks::results::steps::{TestResult, TestStatus};

/// Hears how a probe is getting on.
pub trait Observer: Sync {
    fn warn(&self, text: &str);
    /// Why the run is taking long.
    fn tell(&self, text: &str);
    fn launches_added(&self, count: usize);
    fn launch_finished(&self);
    /// It is the `number`th of `count` to finish. It has no steps, and in a comparison no verdict of its own.
    fn test_finished(&self, test: &TestResult, verdict: Option<TestStatus>, number: usize, count: usize);
}
