//! Keeps an option that names a file to write from replacing one that matters.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::files::{self, bad_file};
use crate::problem::Result;

const REMEDY: &str = "Give the output a name of its own.";

/// Call this before any work is done. `inputs` are the files that the command reads, or writes by another option.
pub fn check(outputs: &[&PathBuf], inputs: impl Fn() -> Vec<PathBuf>) -> Result<()> {
    for (index, output) in outputs.iter().enumerate() {
        files::check_writable(output, true)?;
        if files::is_stream(output) {
            continue;
        }
        if outputs[..index].iter().any(|earlier| are_one_file(earlier, output)) {
            return Err(bad_file(output, "is named for two outputs.", REMEDY));
        }
        let content = files::read_text(output).unwrap_or_default();
        let document: Value = serde_json::from_str(&content).unwrap_or_default();
        if holds_results(&document) {
            return Err(bad_file(
                output,
                "holds a snapshot or saved results, which this output would replace.",
                REMEDY,
            ));
        }
        if !is_an_earlier_output(&content, &document) && inputs().iter().any(|input| are_one_file(input, output)) {
            return Err(bad_file(
                output,
                "is a file that this command needs, and this output would replace it.",
                REMEDY,
            ));
        }
    }
    Ok(())
}

/// Neither need exist yet.
fn are_one_file(one: &Path, other: &Path) -> bool {
    let resolved = |path: &Path| dunce::canonicalize(path).or_else(|_| std::path::absolute(path)).ok();
    resolved(one).as_deref().map(files::without_dots) == resolved(other).as_deref().map(files::without_dots)
}

fn holds_results(document: &Value) -> bool {
    let body = document.get("report").unwrap_or(document);
    let is_report = body["checks"].is_array() && body["provider"].is_string();
    is_report || (body["tests"].is_array() && body["schema_version"].is_string())
}

/// The JUnit, SARIF or LCOV file of the last run may lie among a hook's files.
fn is_an_earlier_output(content: &str, document: &Value) -> bool {
    let is_sarif = document["runs"].is_array();
    is_sarif || content.starts_with("TN:\n") || (content.starts_with("<?xml") && content.contains("<testsuites"))
}
