//! JUnit XML. "Could not test" is an error there, never a failure.

use indexmap::IndexMap;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::findings::{Finding, Grade};
use crate::problem::{Problem, Result};

pub fn xml(findings: &[Finding]) -> Result<String> {
    let mut suites = IndexMap::new();
    for finding in findings {
        let mut status = match finding.grade {
            Grade::Passed => TestCaseStatus::success(),
            Grade::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Grade::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
            Grade::Skipped | Grade::Tolerated => TestCaseStatus::skipped(),
        };
        status.set_message(&finding.message);
        let mut case = TestCase::new(&finding.name, status);
        case.set_classname(&finding.group).set_system_out(&finding.message);
        suites.entry(&finding.group).or_insert_with(|| TestSuite::new(&finding.group)).add_test_case(case);
    }
    let mut report = Report::new("agent-hook-probe");
    report.add_test_suites(suites.into_values());
    report.to_string().map_err(Problem::internal)
}
