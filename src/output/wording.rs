//! Phrases that the views of a user's results share.

use console::Style;

use crate::hooks::cause::Cause;
use crate::hooks::results::steps::{TestStatus, TracedCall};
use crate::spec::version_in;
use crate::text::word;

pub fn status(status: TestStatus) -> String {
    let colour = match status {
        TestStatus::Pass => Style::new().green(),
        TestStatus::Fail => Style::new().red(),
        TestStatus::Error | TestStatus::KnownFailure | TestStatus::NotExercised => Style::new().yellow(),
    };
    colour.bold().apply_to(word(&status).replace('_', " ")).to_string()
}

pub fn build_name(runtime: &str, version_line: &str) -> String {
    version_in(version_line).map_or(runtime.to_owned(), |version| format!("{runtime} {version}"))
}

pub fn place(file: &str, line: Option<usize>) -> String {
    line.map_or(file.to_owned(), |line| format!("{file}:{line}"))
}

/// What happened, why, and what to change, with the cause in front.
pub fn explanation(cause: Option<Cause>, detail: &[String]) -> Vec<String> {
    let mut parts = detail.to_vec();
    if let (Some(cause), Some(first)) = (cause, parts.first_mut()) {
        *first = format!("{}: {first}", word(&cause));
    }
    parts
}

pub fn ending_of(call: &TracedCall) -> String {
    match (call.exit, call.ms) {
        (Some(exit), Some(ms)) => format!("exit {exit} in {ms} ms"),
        (None, Some(ms)) => format!("killed after {ms} ms"),
        (_, None) => "did not end".to_owned(),
    }
}
