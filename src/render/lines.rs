//! Any command's result as a flat list, which is all that JUnit and GitHub's annotations need.

use std::time::Duration;

use super::comparison;
use crate::problem::Problem;
use crate::report::compare::{Comparison, FailOn};
use crate::report::{Report, Status};
use crate::text::{visible, word};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grade {
    Passed,
    Failed,
    /// Could not test.
    Error,
    Skipped,
    /// A difference or a known failure that does not block.
    Tolerated,
    /// Likely wrong, and not made to block.
    Warned,
}

/// Its texts hold no control characters.
#[derive(Debug, Clone)]
pub struct ResultLine {
    pub group: String,
    pub name: String,
    pub grade: Grade,
    pub message: String,
    pub time: Option<Duration>,
}

impl ResultLine {
    pub fn new(group: &str, name: &str, grade: Grade, message: &str) -> Self {
        Self { group: visible(group), name: visible(name), grade, message: visible(message.trim_end()), time: None }
    }
}

pub fn of_problem(problem: &Problem) -> ResultLine {
    ResultLine::new("setup", &word(&problem.code), Grade::Error, &problem.one_line())
}

/// `failures_block` is false where a baseline decides which failures count.
pub fn of_report(report: &Report, failures_block: bool) -> Vec<ResultLine> {
    let group = format!("{}.{}", report.provider, report.mode);
    let checks = report.checks.iter().map(|check| {
        let grade = match check.status {
            Status::Pass => Grade::Passed,
            Status::Fail if failures_block => Grade::Failed,
            Status::Fail => Grade::Tolerated,
        };
        ResultLine::new(
            &group,
            &check.name,
            grade,
            &format!("expected {}, observed {}. {}", check.expected, check.observed, check.detail),
        )
    });
    let behaviours = report.behaviours.iter().map(|(name, word)| ResultLine::new(&group, name, Grade::Passed, word));
    let skips = report.skipped.iter().map(|skip| ResultLine::new(&group, &skip.name, Grade::Skipped, &skip.reason));
    checks.chain(behaviours).chain(skips).chain(report.errors.iter().map(of_problem)).collect()
}

pub fn of_comparison(compared: &Comparison, level: FailOn) -> Vec<ResultLine> {
    let line = |change: &crate::report::compare::Change| {
        let grade = if change.blocks(level) { Grade::Failed } else { Grade::Tolerated };
        ResultLine::new(
            "baseline",
            &change.name,
            grade,
            &format!("{} {}", word(&change.kind), comparison::summary(change)),
        )
    };
    compared.changes.iter().map(line).collect()
}
