//! Reports for people. `console` leaves colour out unless the stream is a terminal.

use console::{Style, style};

use crate::catalogue::report::{Check, Report, Status};
use crate::problem::Problem;
use crate::text::{visible, word};
use crate::verdict::Outcome;

/// With more lines than this, only failures and a summary are shown unless all are asked for.
const FEW_LINES: usize = 24;
const WIDTH_OF_A_LOG: usize = 120;
const NARROWEST: usize = 40;

pub fn report(report: &Report, verbose: bool) -> String {
    let origin = if report.outside_runtime { ", from an outside folder" } else { "" };
    let mut lines = vec![
        style(format!("Agent Hook Probe {}", report.probe_version)).bold().to_string(),
        format!("Runtime: {}{origin}", report.runtime_version),
        format!("Mode:    {} ({} model)", report.mode, word(&report.model)),
        String::new(),
    ];
    let all = all_lines(report);
    if report.scenarios == [crate::spec::scenario::LIFECYCLE] {
        lines.extend(all);
    } else {
        let short = all.len() <= FEW_LINES;
        if short {
            lines.extend(all.clone());
        } else {
            lines.extend(report.failures().map(check_line));
        }
        lines.extend([String::new(), summary(report)]);
        if !short && verbose {
            lines.push(String::new());
            lines.extend(all);
        } else if !short {
            lines.push("Pass --verbose for every line, or run `agent-hook-probe explain NAME` on one.".to_owned());
        }
    }
    lines.push(String::new());
    lines.extend(report.fixture_path.iter().map(|path| format!("Fixture: {path}")));
    lines.push(format!("Result: {}", outcome(report.result)));
    lines.dedup();
    lines.join("\n")
}

fn all_lines(report: &Report) -> Vec<String> {
    let behaviours =
        report.behaviours.iter().map(|(name, word)| format!("{}  {name:<24} {word}", style("SEEN").cyan()));
    let skips = report.skipped.iter().map(|skip| format!("{}  {:<24} {}", style("SKIP").dim(), skip.name, skip.reason));
    report.checks.iter().map(check_line).chain(behaviours).chain(skips).collect()
}

fn summary(report: &Report) -> String {
    let failed = report.failures().count();
    let (passed, behaviours) = (report.checks.len() - failed, report.behaviours.len());
    let (skipped, errors) = (report.skipped.len(), report.errors.len());
    let untested = if errors == 0 { String::new() } else { format!(", {errors} could not be tested") };
    let faults = match report.faults() {
        0 => String::new(),
        1 => " (1 fault)".to_owned(),
        count => format!(" ({count} faults)"),
    };
    format!(
        "Summary: {passed} passed, {failed} failed{faults}, {behaviours} seen as behaviours, {skipped} skipped{untested}"
    )
}

fn check_line(check: &Check) -> String {
    let status = outcome(if check.status == Status::Pass { Outcome::Pass } else { Outcome::Fail });
    let detail = if check.detail.is_empty() { String::new() } else { format!(" — {}", check.detail) };
    format!("{status}  {:<24} expected {}, observed {}{detail}", check.name, check.expected, check.observed)
}

pub fn outcome(outcome: Outcome) -> String {
    let colour = match outcome {
        Outcome::Pass => Style::new().green(),
        Outcome::Fail => Style::new().red(),
        Outcome::Error => Style::new().yellow(),
    };
    colour.bold().apply_to(word(&outcome)).to_string()
}

/// Fits the terminal, or a log's usual width. A path or a reply is never broken in two, so that it can be copied.
pub fn wrapped(text: &str, first_indent: &str, indent: &str) -> String {
    // The expected outputs do not depend on the terminal in which the tests run.
    let terminal = console::Term::stdout().size_checked().filter(|_| !cfg!(test));
    let width = terminal.map_or(WIDTH_OF_A_LOG, |(_, columns)| usize::from(columns));
    let options = textwrap::Options::new(width.max(NARROWEST))
        .initial_indent(first_indent)
        .subsequent_indent(indent)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(false);
    textwrap::fill(text, options)
}

/// For stderr.
pub fn problem(problem: &Problem) -> String {
    let label = style("ERROR").yellow().bold().for_stderr();
    format!("Agent Hook Probe: {label}: {}\n  {}", visible(&problem.message), visible(&problem.remedy))
}

/// Aligned columns under a bold first row.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| console::measure_text_width(cell)).max()
    };
    let widths: Vec<_> = (0..).map_while(width).collect();
    let line = |(index, row): (usize, &Vec<String>)| {
        let cells =
            row.iter().zip(&widths).map(|(cell, width)| console::pad_str(cell, *width, console::Alignment::Left, None));
        let line = cells.collect::<Vec<_>>().join("  ").trim_end().to_owned();
        if index == 0 { style(line).bold().to_string() } else { line }
    };
    rows.iter().enumerate().map(line).collect::<Vec<_>>().join("\n")
}
