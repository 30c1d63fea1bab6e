//! Any command's result as a flat list, which is all that JUnit and GitHub's annotations need.

use std::time::Duration;

use super::comparison;
use crate::catalogue::compare::{Class, Comparison, FailOn};
use crate::catalogue::report::{Report, Status};
use crate::problem::{Place, Problem};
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
    /// The kind of finding, such as a cause.
    pub rule: String,
    pub place: Option<Place>,
    /// It was right before, or on the reference.
    pub is_regression: bool,
}

impl ResultLine {
    pub fn new(group: &str, name: &str, grade: Grade, message: &str) -> Self {
        Self {
            group: visible(group),
            name: visible(name),
            grade,
            message: visible(message.trim_end()),
            time: None,
            rule: String::new(),
            place: None,
            is_regression: false,
        }
    }
}

pub fn of_problem(problem: &Problem) -> ResultLine {
    let line = ResultLine::new("setup", &word(&problem.code), Grade::Error, &problem.one_line());
    ResultLine { place: problem.place.as_deref().cloned(), ..line }
}

/// From the top of the repository that we were started in, as GitHub wants it. None for a file outside that.
pub fn path_in_checkout(place: &Place) -> Option<String> {
    let here = dunce::canonicalize(".").ok()?;
    let top = here.ancestors().find(|above| above.join(".git").exists()).unwrap_or(&here);
    let path = dunce::canonicalize(&place.path).ok()?;
    Some(crate::files::with_slashes(path.strip_prefix(top).ok()?))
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
    let line = |change: &crate::catalogue::compare::Change| {
        let grade = if change.blocks(level) { Grade::Failed } else { Grade::Tolerated };
        let message = format!("{} {}", word(&change.kind), comparison::summary(change));
        ResultLine {
            is_regression: change.class == Class::Regression,
            ..ResultLine::new("baseline", &change.name, grade, &message)
        }
    };
    compared.changes.iter().map(line).collect()
}
