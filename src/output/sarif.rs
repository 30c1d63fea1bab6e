//! SARIF 2.1.0, for code scanning. "Could not test" is a notification there, never a result.

use indexmap::IndexSet;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::lines::{Grade, ResultLine, path_in_checkout};
use crate::catalogue::report::PROBE_VERSION;
use crate::hooks::cause;
use crate::problem::{Place, Result};
use crate::text::word;

const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn document(lines: &[ResultLine]) -> Result<String> {
    let findings: Vec<_> = lines.iter().filter(|line| matches!(line.grade, Grade::Failed | Grade::Warned)).collect();
    let rules: IndexSet<_> = findings.iter().map(|line| line.rule.as_str()).collect();
    let causes = cause::entries();
    let rule = |id: &&str| match causes.iter().find(|(cause, _)| word(cause) == *id) {
        Some((_, entry)) => {
            json!({"id": id, "shortDescription": message(entry.means), "help": message(entry.change)})
        }
        None => json!({"id": id}),
    };
    let result = |line: &&ResultLine| {
        json!({
            "ruleId": line.rule,
            "ruleIndex": rules.get_index_of(line.rule.as_str()),
            "level": if line.grade == Grade::Failed { "error" } else { "warning" },
            "message": message(&format!("{}, in {}. {}", line.name, line.group, line.message)),
            "locations": [location(line.place.as_ref())],
        })
    };
    let notification = |line: &ResultLine| json!({"level": "error", "message": message(&line.message)});
    let errors: Vec<_> = lines.iter().filter(|line| line.grade == Grade::Error).map(notification).collect();
    // Code scanning refuses an unsuccessful run with all its results. That is only right where nothing was judged, since an
    // empty one would close every alert.
    let has_judged = errors.is_empty()
        || lines.iter().any(|line| matches!(line.grade, Grade::Passed | Grade::Failed | Grade::Warned));
    let run = json!({
        "tool": {"driver": {"name": env!("CARGO_PKG_NAME"), "version": PROBE_VERSION, "rules": Vec::from_iter(rules.iter().map(rule))}},
        "invocations": [{"executionSuccessful": has_judged, "toolExecutionNotifications": errors}],
        "results": Vec::from_iter(findings.iter().map(result)),
    });
    Ok(format!(
        "{:#}\n",
        json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
    ))
}

/// In a message, brackets make a link and braces a placeholder.
fn message(text: &str) -> Value {
    json!({"text": text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")})
}

/// Code scanning refuses a whole file in which one result has no place, so the checkout itself stands in.
fn location(place: Option<&Place>) -> Value {
    let (path, line) =
        place.and_then(|place| Some((path_in_checkout(place)?, place.line))).unwrap_or((".".to_owned(), 1));
    let uri = utf8_percent_encode(&path, NOT_IN_A_PATH).to_string();
    json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line.max(1)}}})
}
