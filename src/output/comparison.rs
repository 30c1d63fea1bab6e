//! A comparison for people: grouped by class, worst first, with payload shapes as a diff.

use std::collections::BTreeSet;

use console::{Style, style};
use similar::{ChangeTag, TextDiff};

use crate::catalogue::compare::{Change, ChangeKind, Class, Comparison, Overall, types_text};
use crate::catalogue::report::Report;
use crate::text::{visible, word};

pub fn comparison(comparison: &Comparison, baseline: &Report, current: &Report) -> String {
    let colour = match comparison.status {
        Overall::Regression => Style::new().red(),
        Overall::Drift => Style::new().yellow(),
        Overall::Improved | Overall::Unchanged => Style::new().green(),
    };
    let mut lines = vec![
        style("Regression comparison").bold().to_string(),
        format!("Provider: {}", visible(&comparison.provider)),
        format!("Mode:     {}", visible(&comparison.mode)),
        format!(
            "Runtime:  {} -> {}",
            visible(&comparison.baseline_runtime_version),
            visible(&comparison.current_runtime_version)
        ),
        format!("Status:   {}", colour.bold().apply_to(word(&comparison.status))),
    ];
    let all = || {
        comparison.changes.iter().chain(&comparison.notes).filter(|change| change.kind != ChangeKind::RuntimeVersion)
    };
    for (class, heading) in [
        (Class::Regression, "Regressions"),
        (Class::Drift, "Drift"),
        (Class::Improvement, "Improvements"),
        (Class::Information, "Information"),
    ] {
        let group: Vec<_> = all().filter(|change| change.class == class).map(line).collect();
        if !group.is_empty() {
            lines.extend([String::new(), style(heading).bold().to_string()].into_iter().chain(group));
        }
    }
    let drifted = comparison
        .changes
        .iter()
        .filter(|change| matches!(change.kind, ChangeKind::FieldRemoved | ChangeKind::FieldRetyped));
    for event in drifted.filter_map(|change| Some(change.name.split_once(" /")?.0)).collect::<BTreeSet<_>>() {
        lines.extend([String::new(), style(format!("Payload of {}", visible(event))).bold().to_string()]);
        lines.extend(shape_diff(&shape_text(baseline, event), &shape_text(current, event)));
    }
    lines.join("\n")
}

fn line(change: &Change) -> String {
    format!("{:<16} {}", word(&change.kind), summary(change))
}

pub fn summary(change: &Change) -> String {
    visible(&format!("{}: {} -> {}", change.name, change.baseline, change.current))
}

fn shape_text(report: &Report, scenario_and_event: &str) -> String {
    let shape =
        scenario_and_event.split_once(' ').and_then(|(scenario, event)| report.payloads.get(scenario)?.get(event));
    shape
        .into_iter()
        .flatten()
        .map(|(pointer, types)| format!("{}: {}\n", visible(pointer), types_text(types)))
        .collect()
}

fn shape_diff(old: &str, new: &str) -> Vec<String> {
    let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(old, new);
    let line = |change: similar::Change<&str>| match (change.tag(), change.value().trim_end()) {
        (ChangeTag::Delete, text) => style(format!("- {text}")).red().to_string(),
        (ChangeTag::Insert, text) => style(format!("+ {text}")).green().to_string(),
        (ChangeTag::Equal, text) => style(format!("  {text}")).dim().to_string(),
    };
    diff.grouped_ops(2).iter().flatten().flat_map(|operation| diff.iter_changes(operation)).map(line).collect()
}
