//! The results of `check` and `test` as a flat list.

use std::time::Duration;

use super::differences;
use super::lines::{self, Grade, ResultLine};
use super::wording::{explanation, place};
use crate::hooks::results::steps::{RowKind, StepResult, TestResult, TestStatus};
use crate::hooks::results::{Results, Warning};
use crate::text::{sentences, word};

pub fn result_lines(results: &Results) -> Vec<ResultLine> {
    let mut lines: Vec<_> =
        results.tests.iter().flat_map(of_row).chain(results.warnings.iter().map(of_warning)).collect();
    if let Some(found) = &results.differences {
        for line in lines.iter_mut().filter(|line| line.grade == Grade::Failed) {
            line.grade = Grade::Tolerated;
        }
        lines.extend(found.iter().map(differences::result_line));
    }
    lines.extend(results.errors.iter().map(lines::of_problem));
    lines
}

/// Each line of a policy that does not pass is a result of its own, so that it is marked at its own place.
fn of_row(row: &TestResult) -> Vec<ResultLine> {
    if !matches!(row.kind, RowKind::Policy) {
        return Vec::from_iter(of_test(row));
    }
    let (passed, others): (Vec<_>, Vec<_>) = row.steps.iter().partition(|step| step.status == TestStatus::Pass);
    let heading = TestResult { steps: Vec::new(), ..row.clone() };
    let of_line = |step: &StepResult| {
        let name = format!("{}: {}", row.name, step.step);
        TestResult { name, duration_ms: 0, ..heading.clone() }.with_steps(vec![step.clone()])
    };
    let rest = (!passed.is_empty()).then(|| TestResult { status: TestStatus::Pass, ..heading.clone() });
    rest.into_iter().chain(others.into_iter().map(of_line)).filter_map(|row| of_test(&row)).collect()
}

fn of_test(test: &TestResult) -> Option<ResultLine> {
    let grade = match test.status {
        TestStatus::Pass => Grade::Passed,
        TestStatus::Fail => Grade::Failed,
        TestStatus::KnownFailure | TestStatus::NotExercised => Grade::Tolerated,
        // Its problem is listed instead.
        TestStatus::Error => return None,
    };
    let of_step = |step: &StepResult| format!("{}: {}", step.step, sentences(explanation(step.cause, &step.detail)));
    let said: Vec<_> = test.steps.iter().filter(|step| !step.detail.is_empty()).map(of_step).collect();
    let worst = test.steps.iter().find(|step| step.status == test.status);
    Some(ResultLine {
        time: Some(Duration::from_millis(test.duration_ms)),
        rule: worst.and_then(|step| step.cause).as_ref().map_or(word(&test.status).to_lowercase(), word),
        place: worst.and_then(|step| step.place.clone()),
        ..ResultLine::new(&format!("{} ({})", test.file, test.runtime), &test.name, grade, &sentences(said))
    })
}

fn of_warning(warning: &Warning) -> ResultLine {
    let grade = if warning.strict { Grade::Failed } else { Grade::Warned };
    let name = format!("{} in {}", word(&warning.cause), place(&warning.file, warning.line));
    ResultLine {
        rule: word(&warning.cause),
        place: warning.place.clone(),
        ..ResultLine::new(&format!("warnings ({})", warning.runtime), &name, grade, &sentences(&warning.detail))
    }
}
