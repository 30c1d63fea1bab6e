//! Progress of `check` and `test`, for whoever shows it.

use super::results::steps::{TestResult, TestStatus};
use crate::engine::observer::Observer;

pub trait TestObserver: Observer {
    /// Why the run is taking long.
    fn tell(&self, text: &str);
    /// It is the `number`th of `count` to finish. It has no steps, and in a comparison no verdict of its own.
    fn test_finished(&self, test: &TestResult, verdict: Option<TestStatus>, number: usize, count: usize);
}
