//! Harmless calls whose inputs are marks, by which a payload shows where a line's input would go.

use serde_json::json;

use crate::spec::step::WatchedFile;
use crate::spec::{StepKind, StepOutcome, TestStep};
use crate::text::word;

pub const MARK: &str = "probe_marked";

/// Lines of one tool reach the same hooks, with payloads of one shape.
pub fn tool_of(line: &TestStep) -> String {
    if line.kind == StepKind::Mcp { line.title() } else { word(&line.kind) }
}

/// A call of the line's tool. Some runtimes stop a model that repeats itself, so each has its `number`.
pub fn call_like(line: &TestStep, number: usize) -> TestStep {
    let subject = match line.kind {
        StepKind::Shell => format!("echo {MARK}_command_{number}"),
        StepKind::Mcp => line.subject.clone(),
        kind => format!("{MARK}_{}_{number}.txt", word(&kind)),
    };
    // Where a refusal ends the turn, this gives each call a turn of its own.
    let mut call = TestStep::plain(line.kind, &subject).expecting(StepOutcome::Blocked);
    let (old, keys) = (format!("{MARK}_before"), &mut call.keys);
    if matches!(line.kind, StepKind::Edit | StepKind::Read) {
        call.extras.watch = Some(WatchedFile { path: subject, text: Some(format!("{old}\n")) });
    }
    if line.kind == StepKind::Write {
        keys.text = Some(format!("{MARK}_text"));
    } else if line.kind == StepKind::Edit {
        (keys.old, keys.new) = (Some(old), Some(format!("{MARK}_after")));
    } else if line.kind == StepKind::Mcp {
        keys.arguments = json!({MARK: format!("{MARK}_{number}")}).as_object().cloned();
    }
    call
}
