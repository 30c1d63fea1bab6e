//! `--against` and `--parity`: what differs between two builds, and why.

use console::style;
use indexmap::{IndexMap, IndexSet};

use super::lines::{Grade, ResultLine};
use super::terminal::{self, wrapped};
use super::wording::{build_name, ending_of, explanation};
use crate::hooks::results::Results;
use crate::hooks::results::differences::{Difference, StepOnBuild, keyed_steps};
use crate::hooks::results::steps::{StepResult, TestStatus, TracedCall};
use crate::spec::StepOutcome;
use crate::text::{excerpt, sentences, visible, word};

const INDENT: &str = "        ";
const DEEPER: &str = "          ";
const WIDEST_STEP: usize = 60;

/// The outcome, with the status unless the outcome is what differs.
fn told(outcome: Option<StepOutcome>, status: TestStatus, with_status: bool) -> String {
    let status = word(&status).replace('_', " ");
    match outcome {
        Some(outcome) if with_status => format!("{} ({status})", word(&outcome)),
        Some(outcome) => word(&outcome),
        None => status,
    }
}

fn headline(difference: &Difference) -> String {
    let with_status = difference.reference.outcome == difference.other.outcome;
    let on = |side: &StepOnBuild| {
        format!(
            "{} on {}",
            told(side.outcome, side.status, with_status),
            build_name(&side.runtime, &side.runtime_version)
        )
    };
    format!("{}, but {}.", on(&difference.reference), on(&difference.other))
}

fn call_result(call: &TracedCall) -> String {
    let said = [&call.stdout, &call.stderr].into_iter().find(|text| !text.trim().is_empty());
    let said = said.map(|text| format!(", saying {}", excerpt(text))).unwrap_or_default();
    format!("{} {}{said}", call.event, ending_of(call))
}

/// What the hooks did on each side, unless it is the same.
fn hook_results(difference: &Difference) -> Vec<String> {
    let sides = [&difference.reference, &difference.other];
    let [before, after] = sides.map(|side| {
        let mut calls: Vec<_> =
            side.hooks.iter().map(|call| (&call.shape.event_kind, call.exit, &call.stdout, call.decided)).collect();
        calls.sort();
        calls
    });
    let on = |side: &StepOnBuild| {
        let calls: Vec<_> = side.hooks.iter().map(call_result).collect();
        let calls = if calls.is_empty() { "none was called".to_owned() } else { calls.join("; ") };
        format!("Hooks on {}: {calls}", build_name(&side.runtime, &side.runtime_version))
    };
    if before == after { Vec::new() } else { sides.map(on).into() }
}

/// What happened, why, and what changed around it.
pub fn parts(difference: &Difference) -> Vec<String> {
    let mut parts = vec![headline(difference)];
    parts.extend(explanation(difference.cause, &difference.detail));
    for (verb, fields) in [("lacks", &difference.fields_lost), ("adds", &difference.fields_gained)] {
        parts.extend((!fields.is_empty()).then(|| format!("Its payload {verb}: {}.", fields.join(", "))));
    }
    parts.extend(hook_results(difference));
    parts
}

pub fn lines(difference: &Difference) -> Vec<String> {
    let label = style("DIFFERS").red().bold();
    let title = visible(&format!("{}: {}", excerpt(&difference.test), excerpt(&difference.step)));
    let mut lines = vec![wrapped(&format!("  {label}  {title}"), "", INDENT)];
    lines.extend(parts(difference).iter().map(|part| wrapped(&visible(part), INDENT, DEEPER)));
    lines
}

/// Step by runtime. A hook's own rows are left out, as each runtime has its own.
pub fn parity_table(results: &Results, reference: &str) -> String {
    let mut builds: IndexSet<_> = results.tests.iter().map(|test| (&test.runtime, &test.runtime_version)).collect();
    builds.sort_by_key(|(runtime, _)| *runtime != reference);
    let mut by_test = IndexMap::<_, IndexMap<_, Vec<Option<&StepResult>>>>::new();
    for (column, build) in builds.iter().enumerate() {
        for test in
            results.tests.iter().filter(|test| test.line.is_none() && (&test.runtime, &test.runtime_version) == *build)
        {
            for (key, step) in keyed_steps(test) {
                by_test.entry(test.identity()).or_default().entry(key).or_insert_with(|| vec![None; builds.len()])
                    [column] = Some(step);
            }
        }
    }
    let mut rows = vec![
        [String::new()]
            .into_iter()
            .chain(builds.iter().map(|(runtime, version)| build_name(runtime, version)))
            .collect(),
    ];
    let short = |text: &str| console::truncate_str(&visible(text), WIDEST_STEP, "…").into_owned();
    for ((file, name, _), steps) in by_test {
        rows.push(vec![style(short(name)).bold().to_string()]);
        for (index, ((title, _), cells)) in steps.into_iter().enumerate() {
            let cell = |(step, build): (Option<&StepResult>, &(&String, &String))| {
                let Some(step) = step else { return "-".to_owned() };
                let difference = results.differences.iter().flatten().find(|found| {
                    (&*found.file, &*found.test, &*found.step, found.index) == (file, name, title, index)
                        && (&found.other.runtime, &found.other.runtime_version) == *build
                });
                let Some(difference) = difference else { return told(step.outcome, step.status, false) };
                let outcome = told(step.outcome, step.status, difference.reference.outcome == step.outcome);
                style(format!(
                    "≠ {outcome}{}",
                    difference.cause.map(|cause| format!(": {}", word(&cause))).unwrap_or_default()
                ))
                .red()
                .to_string()
            };
            rows.push(
                [format!("  {}", short(title))].into_iter().chain(cells.into_iter().zip(&builds).map(cell)).collect(),
            );
        }
    }
    terminal::table(&rows)
}

pub fn summary(results: &Results, differences: &[Difference]) -> String {
    let builds: IndexSet<_> =
        results.tests.iter().map(|test| build_name(&test.runtime, &test.runtime_version)).collect();
    let count = match differences.len() {
        0 => "no step differs".to_owned(),
        1 => "1 step differs".to_owned(),
        count => format!("{count} steps differ"),
    };
    let mut summary = format!("Summary: {count} among {}.", Vec::from_iter(builds).join(", "));
    if differences.is_empty() && results.has_failure() {
        summary += " Some tests fail on all of them, which does not count in a comparison. Run without it to see why.";
    }
    summary
}

pub fn result_line(difference: &Difference) -> ResultLine {
    let (group, name) =
        (format!("differences ({})", difference.other.runtime), format!("{}: {}", difference.test, difference.step));
    ResultLine {
        rule: difference.cause.as_ref().map_or("differs".to_owned(), word),
        place: difference.place.clone(),
        is_regression: difference.is_regression(),
        ..ResultLine::new(&group, &name, Grade::Failed, &sentences(parts(difference)))
    }
}
