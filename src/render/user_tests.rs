//! The results of `check` and `test`.

use console::{Style, style};

use super::findings::{self, Finding, Grade};
use super::terminal;
use crate::text::{visible, word};
use crate::user_hooks::results::{Results, StepResult, TestResult, TestStatus};

fn status(status: TestStatus) -> String {
    let colour = match status {
        TestStatus::Pass => Style::new().green(),
        TestStatus::Fail => Style::new().red(),
        TestStatus::Error | TestStatus::KnownFailure | TestStatus::NotExercised => Style::new().yellow(),
    };
    colour.bold().apply_to(word(&status).replace('_', " ")).to_string()
}

fn explanation(step: &StepResult) -> String {
    let cause = step.cause.map(|cause| format!("{}: ", word(&cause).replace('_', " "))).unwrap_or_default();
    format!("{cause}{}", step.detail)
}

pub fn text(results: &Results) -> String {
    let build = |test: &TestResult| (test.runtime.clone(), test.runtime_version.clone());
    let mut tests: Vec<_> = results.tests.iter().collect();
    tests.sort_by_key(|test| build(test));
    let mut lines = Vec::new();
    for group in tests.chunk_by(|a, b| build(a) == build(b)) {
        let mut notes = vec![group[0].runtime_version.as_str()];
        notes.extend(
            group
                .iter()
                .any(|test| test.trust_granted)
                .then_some("trust was granted for the test; in real use, grant it yourself"),
        );
        lines.push(format!("{} ({})", style(&group[0].runtime).bold(), notes.join("; ")));
        for test in group {
            // `check` gives its own tests the project's directory as their file.
            let file = (test.file != ".").then(|| format!("  {}", style(visible(&test.file)).dim()));
            lines.push(format!("  {}  {}{}", status(test.status), visible(&test.name), file.unwrap_or_default()));
            for step in test.steps.iter().filter(|step| !step.detail.is_empty()) {
                lines.push(format!(
                    "        {}  {}\n              {}",
                    status(step.status),
                    visible(&step.step),
                    visible(&explanation(step))
                ));
            }
        }
        lines.push(String::new());
    }
    let count = |wanted| results.tests.iter().filter(|test| test.status == wanted).count();
    let kinds = [
        (TestStatus::KnownFailure, "known to fail"),
        (TestStatus::NotExercised, "not exercised"),
        (TestStatus::Error, "could not be tested"),
    ];
    let rest: String = kinds
        .iter()
        .filter(|(status, _)| count(*status) > 0)
        .map(|(status, label)| format!(", {} {label}", count(*status)))
        .collect();
    lines.push(format!("Summary: {} passed, {} failed{rest}", count(TestStatus::Pass), count(TestStatus::Fail)));
    lines.extend(results.fixture_path.iter().map(|path| format!("Fixture: {path}")));
    lines.push(format!("Result: {}", terminal::outcome(results.result)));
    lines.join("\n")
}

pub fn findings(results: &Results) -> Vec<Finding> {
    let finding = |test: &TestResult| {
        let grade = match test.status {
            TestStatus::Pass => Grade::Passed,
            TestStatus::Fail => Grade::Failed,
            TestStatus::KnownFailure | TestStatus::NotExercised => Grade::Tolerated,
            // Its problem is listed instead.
            TestStatus::Error => return None,
        };
        let said = test
            .steps
            .iter()
            .filter(|step| !step.detail.is_empty())
            .map(|step| format!("{}: {}", step.step, explanation(step)));
        Some(Finding::new(
            &format!("{} ({})", test.file, test.runtime),
            &test.name,
            grade,
            &said.collect::<Vec<_>>().join(" "),
        ))
    };
    results.tests.iter().filter_map(finding).chain(results.errors.iter().map(findings::of_problem)).collect()
}
