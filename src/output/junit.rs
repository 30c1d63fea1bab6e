//! JUnit XML. "Could not test" is an error there, never a failure.

use std::time::Duration;

use indexmap::IndexMap;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::lines::{Grade, ResultLine};
use crate::problem::{Problem, Result};
use crate::workflow;

pub fn xml(lines: &[ResultLine], total: Duration) -> Result<String> {
    let mut suites = IndexMap::new();
    for line in lines {
        let mut status = match line.grade {
            Grade::Passed => TestCaseStatus::success(),
            Grade::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Grade::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
            Grade::Skipped | Grade::Tolerated | Grade::Warned => TestCaseStatus::skipped(),
        };
        status.set_message(&line.message);
        let mut case = TestCase::new(&line.name, status);
        case.set_classname(&line.group).set_system_out(&line.message);
        let suite = suites.entry(&line.group).or_insert_with(|| TestSuite::new(&line.group));
        if let Some(time) = line.time {
            case.set_time(time);
            suite.set_time(suite.time.unwrap_or_default() + time);
        }
        suite.add_test_case(case);
    }
    let mut report = Report::new("agent-hook-probe");
    report.set_time(total).add_test_suites(suites.into_values());
    Ok(workflow::inert_xml(&report.to_string().map_err(Problem::internal)?))
}
