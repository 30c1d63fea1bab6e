//! Progress, for whoever shows it.

use crate::report::steps::TestResult;

/// Hears how a probe is getting on.
pub trait Observer: Sync {
    fn warn(&self, text: &str);
    fn launches_added(&self, count: usize);
    fn launch_finished(&self);
    /// It is the `number`th of `count` to finish. It has its status, but no steps.
    fn test_finished(&self, test: &TestResult, number: usize, count: usize);
}
