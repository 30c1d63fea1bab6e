//! The results of `check` and `test`.

use std::time::Duration;

use console::{Style, style};
use indexmap::IndexSet;

use super::lines::{self, Grade, ResultLine};
use super::terminal::{self, wrapped};
use super::variants;
use crate::report::hooks::{Results, StepResult, TestResult, TestStatus, Trace, TracedCall, Warning};
use crate::spec::Cause;
use crate::text::{excerpt, sentences, visible, word};

const UNDER_A_TEST: &str = "        ";
const UNDER_A_STEP: &str = "              ";
const UNDER_A_CALL: &str = "                ";

/// With `verbose`, every step is shown with its trace.
pub fn text(results: &Results, verbose: bool) -> String {
    let mut builds: IndexSet<_> = results.tests.iter().map(|test| (&test.runtime, &test.runtime_version)).collect();
    builds.sort();
    let mut lines = Vec::new();
    for build in builds {
        let tests: Vec<_> =
            results.tests.iter().filter(|test| (&test.runtime, &test.runtime_version) == build).collect();
        let trust = if tests.iter().any(|test| test.trust_granted) {
            "; trust was granted for the test; in real use, grant it yourself"
        } else {
            ""
        };
        lines.push(wrapped(&format!("{} ({}{trust})", style(build.0).bold(), build.1), "", "  "));
        lines.extend(tests.into_iter().flat_map(|test| test_lines(test, verbose)));
        let warnings = results.warnings.iter().filter(|warning| (&warning.runtime, &warning.runtime_version) == build);
        lines.extend(warnings.flat_map(warning_lines));
        let delays = results.delays.iter().filter(|delay| (&delay.runtime, &delay.runtime_version) == build);
        let delays: Vec<_> = delays.map(|delay| format!("{} {} ms", word(&delay.step), delay.ms)).collect();
        if !delays.is_empty() {
            lines.push(wrapped(&format!("Hooks add to each step: {}.", delays.join(", ")), "  ", "  "));
        }
        lines.push(String::new());
    }
    lines.extend(variants::table(&results.variants));
    // Warnings about the project as a whole belong to no build.
    let of_no_build = results.warnings.iter().filter(|warning| {
        results
            .tests
            .iter()
            .all(|test| (&test.runtime, &test.runtime_version) != (&warning.runtime, &warning.runtime_version))
    });
    lines.extend(of_no_build.flat_map(warning_lines));
    lines.extend(results.notes.iter().map(|note| wrapped(&format!("Note: {}", visible(note)), "", "  ")));
    lines.push(wrapped(&summary(results), "", "  "));
    lines.extend(results.fixture_path.iter().map(|path| format!("Fixture: {path}")));
    lines.push(format!("Result: {}", terminal::outcome(results.result)));
    lines.join("\n")
}

fn status(status: TestStatus) -> String {
    let colour = match status {
        TestStatus::Pass => Style::new().green(),
        TestStatus::Fail => Style::new().red(),
        TestStatus::Error | TestStatus::KnownFailure | TestStatus::NotExercised => Style::new().yellow(),
    };
    colour.bold().apply_to(word(&status).replace('_', " ")).to_string()
}

fn place(file: &str, line: Option<usize>) -> String {
    line.map_or(file.to_owned(), |line| format!("{file}:{line}"))
}

fn test_lines(test: &TestResult, verbose: bool) -> Vec<String> {
    let mut title = format!("{}  {}", status(test.status), visible(&excerpt(&test.name)));
    // `check` gives its own tests the project's directory as their file.
    if test.file != "." {
        title += &format!("  {}", style(visible(&place(&test.file, test.line))).dim());
    }
    let effect = test
        .decided
        .filter(|_| test.status == TestStatus::Pass)
        .map(|decided| if decided { "decided" } else { "never decided" });
    let remarks: Vec<_> =
        test.plugin.iter().map(|name| format!("plugin {}", visible(name))).chain(effect.map(str::to_owned)).collect();
    if !remarks.is_empty() {
        title += &format!("  {}", style(format!("({})", remarks.join(", "))).dim());
    }
    let mut lines = vec![wrapped(&title, "  ", UNDER_A_TEST)];
    // A hook's own row would only repeat the calls in the steps' traces.
    let is_traced = verbose && test.line.is_none();
    for step in test.steps.iter().filter(|step| is_traced || !step.detail.is_empty()) {
        let mut title = format!("{}  {}", status(step.status), visible(&step.step));
        if is_traced && let Some(outcome) = step.outcome {
            title += &format!("  ({})", word(&outcome));
        }
        lines.push(wrapped(&title, UNDER_A_TEST, UNDER_A_STEP));
        lines.extend(
            explanation(step.cause, &step.detail)
                .iter()
                .map(|part| wrapped(&visible(part), UNDER_A_STEP, UNDER_A_CALL)),
        );
        if is_traced && let Some(trace) = &step.trace {
            lines.extend(trace_lines(trace));
        }
    }
    for service in &test.services {
        let ending =
            service.ended_early.as_ref().map(|exit| format!("ended early with {exit}, and ")).unwrap_or_default();
        let said =
            if service.output.is_empty() { "said nothing.".to_owned() } else { format!("said: {}", service.output) };
        lines.push(wrapped(
            &visible(&format!("The service `{}` {ending}{said}", service.run)),
            UNDER_A_TEST,
            UNDER_A_STEP,
        ));
    }
    lines
}

/// What happened, why, and what to change, with the cause in front.
fn explanation(cause: Option<Cause>, detail: &[String]) -> Vec<String> {
    let mut parts = detail.to_vec();
    if let (Some(cause), Some(first)) = (cause, parts.first_mut()) {
        *first = format!("{}: {first}", word(&cause));
    }
    parts
}

fn trace_lines(trace: &Trace) -> Vec<String> {
    let mut lines: Vec<_> = trace.hooks.iter().flat_map(call_lines).collect();
    lines.push(wrapped(&visible(&trace.summary), UNDER_A_STEP, UNDER_A_CALL));
    lines
}

fn call_lines(call: &TracedCall) -> Vec<String> {
    let ending = match (call.exit, call.ms) {
        (Some(exit), Some(ms)) => format!("exit {exit} in {ms} ms"),
        (None, Some(ms)) => format!("killed after {ms} ms"),
        (_, None) => "did not end".to_owned(),
    };
    let decided = if call.decided { format!(", {}", style("decided").bold()) } else { String::new() };
    let hook = visible(&format!("{} {} ({})", call.event, excerpt(&call.command), place(&call.file, Some(call.line))));
    let mut lines = vec![wrapped(&format!("{hook}: {ending}{decided}"), UNDER_A_STEP, UNDER_A_CALL)];
    for (stream, text) in [("stdout", &call.stdout), ("stderr", &call.stderr)] {
        if !text.trim().is_empty() {
            lines.push(wrapped(&visible(&format!("{stream}: {}", excerpt(text))), UNDER_A_CALL, UNDER_A_CALL));
        }
    }
    lines
}

fn warning_lines(warning: &Warning) -> Vec<String> {
    let label = if warning.strict { Style::new().red() } else { Style::new().yellow() }.bold().apply_to("WARN");
    let mut lines = vec![format!(
        "  {label}  {}  {}",
        word(&warning.cause),
        style(visible(&place(&warning.file, warning.line))).dim()
    )];
    lines.extend(warning.detail.iter().map(|part| wrapped(&visible(part), UNDER_A_TEST, "          ")));
    lines
}

fn summary(results: &Results) -> String {
    let count = |wanted| results.tests.iter().filter(|test| test.status == wanted).count();
    let mut parts = vec![format!("{} passed", count(TestStatus::Pass)), format!("{} failed", count(TestStatus::Fail))];
    let others = [
        (count(TestStatus::KnownFailure), "known to fail"),
        (count(TestStatus::NotExercised), "not exercised"),
        (count(TestStatus::Error), "could not be tested"),
        (results.warnings.len(), if results.warnings.len() == 1 { "warning" } else { "warnings" }),
    ];
    parts.extend(others.iter().filter(|(count, _)| *count > 0).map(|(count, label)| format!("{count} {label}")));
    let mut summary = format!("Summary: {}.", parts.join(", "));
    if results.coverage.found > 0 {
        summary += &format!(" {} of {} hooks fired.", results.coverage.exercised, results.coverage.found);
    }
    if results.warnings.iter().any(|warning| warning.strict) {
        summary += " In a strict run, a warning fails; `ignore` drops those of one cause.";
    }
    summary
}

pub fn result_lines(results: &Results) -> Vec<ResultLine> {
    let of_test = |test: &TestResult| {
        let grade = match test.status {
            TestStatus::Pass => Grade::Passed,
            TestStatus::Fail => Grade::Failed,
            TestStatus::KnownFailure | TestStatus::NotExercised => Grade::Tolerated,
            // Its problem is listed instead.
            TestStatus::Error => return None,
        };
        let of_step =
            |step: &StepResult| format!("{}: {}", step.step, sentences(explanation(step.cause, &step.detail)));
        let said: Vec<_> = test.steps.iter().filter(|step| !step.detail.is_empty()).map(of_step).collect();
        let line = ResultLine::new(&format!("{} ({})", test.file, test.runtime), &test.name, grade, &sentences(said));
        Some(ResultLine { time: Some(Duration::from_millis(test.duration_ms)), ..line })
    };
    let of_warning = |warning: &Warning| {
        let grade = if warning.strict { Grade::Failed } else { Grade::Warned };
        let name = format!("{} in {}", word(&warning.cause), place(&warning.file, warning.line));
        ResultLine::new(&format!("warnings ({})", warning.runtime), &name, grade, &sentences(&warning.detail))
    };
    let (tests, warnings) = (results.tests.iter().filter_map(of_test), results.warnings.iter().map(of_warning));
    tests.chain(warnings).chain(results.errors.iter().map(lines::of_problem)).collect()
}
