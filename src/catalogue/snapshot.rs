//! A report as a file: sorted for review, and readable by the original tool.

use std::collections::HashSet;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::report::{FORMAT_REVISION, Report};
use crate::files::{self, bad_file};
use crate::problem::{Problem, Result};
use crate::verdict::SCHEMA_VERSION;

const SAVE_AGAIN: &str = "Restore the file, or save a new one with --save-snapshot.";

/// A saved report, for use as a baseline.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Snapshot {
    #[serde(default)]
    snapshot_schema_version: String,
    /// UTC, in ISO 8601.
    #[serde(default)]
    captured_at: String,
    report: Report,
}

pub fn to_text(report: &Report) -> Result<String> {
    let mut report = Report { fixture_path: None, ..report.clone() };
    report.checks.sort_by(|a, b| a.name.cmp(&b.name));
    report.skipped.sort_by(|a, b| a.name.cmp(&b.name));
    let snapshot = Snapshot {
        snapshot_schema_version: SCHEMA_VERSION.to_owned(),
        captured_at: format!("{:.6}", jiff::Timestamp::now()),
        report,
    };
    Ok(serde_json::to_string_pretty(&snapshot).map_err(Problem::internal)? + "\n")
}

/// Reads a snapshot, a bare report, or the `{report, comparison}` output.
pub fn load(path: &Path) -> Result<Report> {
    from_text(&files::read_text(path)?, path)
}

pub fn from_text(text: &str, path: &Path) -> Result<Report> {
    let damaged = |cause: String| bad_file(path, cause, SAVE_AGAIN);
    let document: Value = serde_json::from_str(text).map_err(|error| damaged(syntax_fault(text, &error)))?;
    let body = document.get("report").unwrap_or(&document);
    check_format(&document, body, path)?;
    if body["result"] == "ERROR" {
        return Err(bad_file(
            path,
            "holds a run that ended in ERROR, which cannot be compared.",
            "Mend that run's cause, and run it again.",
        ));
    }
    if !body.is_object() {
        return Err(damaged(
            "is not a snapshot or a report: expected a JSON object with `provider`, `mode` and `checks`.".to_owned(),
        ));
    }
    // Parsed from the text again, so that a fault comes with its line.
    let typed = match document.get("report") {
        Some(_) => serde_json::from_str::<Snapshot>(text).map(|snapshot| snapshot.report),
        None => serde_json::from_str(text),
    };
    let mut report = typed.map_err(|error| damaged(format!("is not a snapshot or a report: {error}.")))?;
    let mut names = HashSet::new();
    let all_names = report.checks.iter().map(|check| &check.name).chain(report.skipped.iter().map(|skip| &skip.name));
    if let Some(name) = all_names.into_iter().find(|name| !names.insert(*name)) {
        let quoted = Value::from(name.as_str()).to_string();
        let place = text.rfind(&quoted).map(|offset| format!(" at line {}", files::line_at(text, offset)));
        return Err(damaged(format!("has a duplicate check name, {quoted}{}.", place.unwrap_or_default())));
    }
    if report.checks.is_empty() && report.behaviours.is_empty() {
        return Err(damaged("holds no checks.".to_owned()));
    }
    report.conclude();
    Ok(report)
}

fn syntax_fault(text: &str, error: &serde_json::Error) -> String {
    match text.lines().position(|line| ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker)))
    {
        Some(index) => format!("has an unresolved merge conflict at line {}.", index + 1),
        None if text.trim().is_empty() => "is empty.".to_owned(),
        None if error.is_eof() => format!("is truncated: it ends at line {}, inside the JSON.", error.line()),
        None => format!("is not valid JSON: {error}."),
    }
}

fn check_format(document: &Value, body: &Value, path: &Path) -> Result<()> {
    let versions =
        [("snapshot_schema_version", document), ("schema_version", body)].map(|(key, holder)| (key, &holder[key]));
    let unknown = versions.into_iter().find(|(_, version)| !version.is_null() && *version != SCHEMA_VERSION);
    let revision = ("format_revision", &body["format_revision"]);
    match unknown.or(Some(revision).filter(|(_, revision)| revision.as_u64() > Some(FORMAT_REVISION.into()))) {
        Some((key, value)) => {
            let cause = format!(
                "is in a newer or unknown format: `{key}` is {value}, and this release reads schema \"{SCHEMA_VERSION}\" up to revision {FORMAT_REVISION}."
            );
            Err(bad_file(path, cause, "Upgrade agent-hook-probe."))
        }
        None => Ok(()),
    }
}
