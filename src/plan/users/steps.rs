//! The steps that we add to a user's own.

use crate::spec::{StepKind, StepOutcome, TestStep};

pub const SESSION_NAME: &str = "an ordinary session";
/// A file for the steps that we add to read and edit.
pub const HARMLESS_FILE: &str = "probe-notes.txt";

/// A folder for the same.
pub const OWN_DIRECTORY: &str = "probe-directory";

pub fn ordinary_session() -> Vec<TestStep> {
    let steps = [
        (StepKind::Prompt, "Please add a line to my notes."),
        (StepKind::Shell, "echo hello"),
        (StepKind::Write, "probe-directory/new-notes.txt"),
        (StepKind::Read, HARMLESS_FILE),
        (StepKind::Edit, HARMLESS_FILE),
        (StepKind::Shell, "mkdir -p probe-directory && cd probe-directory"),
        (StepKind::Shell, "echo hello again"),
        (StepKind::Say, "Done."),
    ];
    steps.map(|(kind, subject)| TestStep::plain(kind, subject)).into()
}

/// Enough to reach the common events once.
pub fn short_session() -> Vec<TestStep> {
    [StepKind::Prompt, StepKind::Shell, StepKind::Write, StepKind::Say].map(harmless).into()
}

/// A step of this kind that no guard should mind.
pub fn harmless(kind: StepKind) -> TestStep {
    let subject = match kind {
        StepKind::Shell => "echo hello",
        StepKind::Prompt | StepKind::Subagent | StepKind::Say => "Say hello.",
        StepKind::Write => "probe-new-notes.txt",
        StepKind::Edit | StepKind::Read => HARMLESS_FILE,
        // On a server of its own, since a guard may well refuse all of another's tools.
        StepKind::Mcp => "harmless/ping",
    };
    TestStep::plain(kind, subject)
}

/// The test's steps, with a harmless call of each tool that it only expects to be blocked. They go after its own
/// calls, where they cannot disturb state that a hook keeps.
pub fn with_twins(steps: &[TestStep]) -> Vec<TestStep> {
    let mut all = steps.to_vec();
    if steps.last().is_some_and(|last| last.kind == StepKind::Say) {
        return all;
    }
    for step in steps.iter().filter(|step| step.keys.expect == Some(StepOutcome::Blocked)) {
        let has_twin = all.iter().any(|other| other.kind == step.kind && other.expected() == Some(StepOutcome::Ran));
        if !has_twin && step.kind != StepKind::Prompt {
            all.push(harmless(step.kind));
        }
    }
    all
}

/// The steps that a launch without hooks plays to reach the one at `last`. Nothing there would stop a step that is
/// meant to be stopped, and nothing prolongs a turn.
pub fn controlled(steps: &[TestStep], last: usize) -> Vec<usize> {
    (0..=last).filter(|index| !steps[*index].is_meant_to_be_stopped() && steps[*index].kind != StepKind::Say).collect()
}
