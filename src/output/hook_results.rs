//! The results of `check` and `test`.

use console::{Style, style};
use indexmap::IndexSet;

use super::terminal::{self, wrapped};
use super::wording::{ending_of, explanation, place, status};
use super::{differences, variants, work};
use crate::hooks::results::lines_run::UnreachedRefusal;
use crate::hooks::results::steps::{RowKind, TestResult, TestStatus, Trace, TracedCall};
use crate::hooks::results::{ListedTest, Results, Warning};
use crate::text::{excerpt, visible, word};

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
        lines.extend(warning_lines(warnings));
        let delays = results.delays.iter().filter(|delay| (&delay.runtime, &delay.runtime_version) == build);
        let delays: Vec<_> = delays.map(|delay| format!("{} {} ms", word(&delay.step), delay.ms)).collect();
        if !delays.is_empty() {
            lines.push(wrapped(&format!("Hooks add to each step: {}.", delays.join(", ")), "  ", "  "));
        }
        lines.push(String::new());
    }
    lines.extend(variants::table(&results.variants));
    if !results.unreached_refusals.is_empty() {
        lines.push("No line of a policy reached these, which seem to refuse a call:".to_owned());
        let line = |refusal: &UnreachedRefusal| {
            visible(&format!("{}:{}  {}", refusal.file, refusal.line, excerpt(&refusal.text)))
        };
        lines.extend(results.unreached_refusals.iter().map(|refusal| wrapped(&line(refusal), "  ", UNDER_A_TEST)));
        lines.push(String::new());
    }
    // Warnings about the project as a whole belong to no build.
    let of_no_build = results.warnings.iter().filter(|warning| {
        results
            .tests
            .iter()
            .all(|test| (&test.runtime, &test.runtime_version) != (&warning.runtime, &warning.runtime_version))
    });
    lines.extend(warning_lines(of_no_build));
    lines.extend(closing_lines(results, &summary(results)));
    lines.join("\n")
}

/// Only what differs, after the table for `--parity`.
pub fn comparison(results: &Results, parity: Option<&str>) -> String {
    let found = results.differences.as_deref().unwrap_or_default();
    let mut lines = Vec::from_iter(parity.map(|reference| differences::parity_table(results, reference) + "\n"));
    lines.extend(found.iter().map(|difference| differences::lines(difference).join("\n") + "\n"));
    lines.extend(closing_lines(results, &differences::summary(results, found)));
    lines.join("\n")
}

pub fn listing(tests: &[ListedTest]) -> String {
    let line = |test: &ListedTest| {
        let version = test.version.as_ref().map(|version| format!("@{version}")).unwrap_or_default();
        visible(&format!("{}{version}  {}  {}", test.runtime, test.name, place(&test.file, test.line)))
    };
    tests.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn closing_lines(results: &Results, summary: &str) -> Vec<String> {
    let mut lines: Vec<_> =
        results.notes.iter().map(|note| wrapped(&format!("Note: {}", visible(note)), "", "  ")).collect();
    lines.push(wrapped(summary, "", "  "));
    lines.extend(results.fixture_path.iter().map(|path| format!("Fixture: {path}")));
    lines.push(format!("Result: {}", terminal::outcome(results.result)));
    lines
}

fn test_lines(test: &TestResult, verbose: bool) -> Vec<String> {
    let mut title = format!("{}  {}", status(test.status), visible(&excerpt(&test.name)));
    // `check` gives its own tests the project's directory as their file.
    if test.file != "." {
        title += &format!("  {}", style(visible(&place(&test.file, test.line))).dim());
    }
    let effect = if test.status == TestStatus::Pass {
        test.decided.map(|decided| if decided { "decided" } else { "never decided" })
    } else {
        None
    };
    let mut remarks: Vec<_> =
        test.plugin.iter().map(|name| format!("plugin {}", visible(name))).chain(effect.map(str::to_owned)).collect();
    if matches!(test.kind, RowKind::Policy) && !test.steps.is_empty() {
        let passed = test.steps.iter().filter(|step| step.status == TestStatus::Pass).count();
        remarks.push(format!("{passed} of {} lines pass", test.steps.len()));
    }
    if !remarks.is_empty() {
        title += &format!("  {}", style(format!("({})", remarks.join(", "))).dim());
    }
    let mut lines = vec![wrapped(&title, "  ", UNDER_A_TEST)];
    if let Some(work) = test.work.as_ref().filter(|_| test.status == TestStatus::Pass) {
        lines.extend(
            work::sentences(work, verbose)
                .iter()
                .map(|sentence| wrapped(&visible(sentence), UNDER_A_TEST, "          ")),
        );
    }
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

fn trace_lines(trace: &Trace) -> Vec<String> {
    let mut lines: Vec<_> = trace.hooks.iter().flat_map(call_lines).collect();
    lines.push(wrapped(&visible(&trace.summary), UNDER_A_STEP, UNDER_A_CALL));
    lines
}

fn call_lines(call: &TracedCall) -> Vec<String> {
    let ending = ending_of(call);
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

/// What several hooks are warned of in the same words is said once.
fn warning_lines<'a>(warnings: impl Iterator<Item = &'a Warning>) -> Vec<String> {
    let mut groups: Vec<(&Warning, Vec<String>)> = Vec::new();
    for warning in warnings {
        match groups.iter_mut().find(|(first, _)| first.says_the_same_as(warning)) {
            Some((_, further)) => further.push(place(&warning.file, warning.line)),
            None => groups.push((warning, Vec::new())),
        }
    }
    let mut lines = Vec::new();
    for (warning, further) in groups {
        let label = if warning.strict { Style::new().red() } else { Style::new().yellow() }.bold().apply_to("WARN");
        let mut heading = format!("  {label}  {}", word(&warning.cause));
        // A warning about the whole project has the project's directory as its file.
        if warning.file != "." {
            heading += &format!("  {}", style(visible(&place(&warning.file, warning.line))).dim());
        }
        lines.push(heading);
        let repeats = (!further.is_empty()).then(|| format!("The same holds at {}.", further.join(", ")));
        let parts = warning.detail.iter().chain(&repeats);
        lines.extend(parts.map(|part| wrapped(&visible(part), UNDER_A_TEST, "          ")));
    }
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
    let is_empty = |test: &&TestResult| {
        test.status == TestStatus::Pass && test.work.as_ref().is_some_and(|work| !work.reached_its_work)
    };
    match results.tests.iter().filter(is_empty).count() {
        0 => {}
        1 => summary += " 1 of those that passed was not seen to do its work.",
        empty => summary += &format!(" {empty} of those that passed were not seen to do their work."),
    }
    if results.warnings.iter().any(|warning| warning.strict) {
        summary += " In a strict run, a warning fails; `ignore` drops those of one cause.";
    }
    summary
}
