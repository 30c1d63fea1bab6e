//! The steps that we add to a user's own.

use crate::spec::{Contract, StepKind, StepOutcome, TestStep};

pub const SESSION_NAME: &str = "an ordinary session";
/// A file for the steps that we add to read and edit.
pub const HARMLESS_FILE: &str = "probe-notes.txt";

/// A folder for the same.
pub const OWN_DIRECTORY: &str = "probe-directory";

/// One kind of file that a project has.
#[derive(Debug, Clone)]
pub struct FileKind {
    /// Of a file that is not there yet, beside one of that kind.
    pub new_path: String,
    pub text: String,
}

/// With `kinds`, which only hooks on file tools have a use for, those tools are tried more widely.
pub fn ordinary_session(kinds: Option<&[FileKind]>, contract: &Contract) -> Vec<TestStep> {
    let plain = TestStep::plain;
    let mut steps = vec![
        plain(StepKind::Prompt, "Please add a line to my notes."),
        plain(StepKind::Shell, "echo hello"),
        plain(StepKind::Write, "probe-directory/new-notes.txt"),
        plain(StepKind::Read, HARMLESS_FILE),
        plain(StepKind::Edit, HARMLESS_FILE),
    ];
    for (number, kind) in kinds.unwrap_or_default().iter().enumerate() {
        let mut write = plain(StepKind::Write, &kind.new_path);
        (write.keys.text, write.extras.is_made_up) = (Some(kind.text.clone()), true);
        let mut edit = TestStep { extras: write.extras.clone(), ..plain(StepKind::Edit, &kind.new_path) };
        let first_line = kind.text.lines().next().unwrap_or_default();
        (edit.keys.old, edit.keys.new) = (Some(first_line.to_owned()), Some(format!("{first_line} ")));
        steps.push(write);
        steps.extend((number == 0 && !first_line.is_empty()).then_some(edit));
    }
    steps.push(plain(StepKind::Shell, "mkdir -p probe-directory && cd probe-directory"));
    steps.push(plain(StepKind::Shell, "echo hello again"));
    if kinds.is_some() {
        let mut flipped = plain(StepKind::Write, "probe-more-notes.txt");
        flipped.extras.flips_path = true;
        steps.extend([plain(StepKind::Edit, HARMLESS_FILE), flipped]);
    }
    steps.push(plain(StepKind::Say, "Done."));
    offered(steps, contract)
}

/// Enough to reach the common events once.
pub fn short_session(contract: &Contract) -> Vec<TestStep> {
    offered([StepKind::Prompt, StepKind::Shell, StepKind::Write, StepKind::Say].map(harmless).into(), contract)
}

/// A runtime's folder may describe no tool but the shell, which can stand in for a read.
fn offered(mut steps: Vec<TestStep>, contract: &Contract) -> Vec<TestStep> {
    steps.retain(|step| match step.kind {
        StepKind::Write => contract.tools.contains_key("write"),
        StepKind::Edit => contract.tools.contains_key("edit"),
        _ => true,
    });
    steps
}

/// Nothing is known of a tool that a step names itself, and there is only one way to compact.
pub fn has_a_harmless_form(kind: StepKind) -> bool {
    !matches!(kind, StepKind::Tool | StepKind::Compact)
}

/// A step of this kind that no guard should mind.
pub fn harmless(kind: StepKind) -> TestStep {
    let subject = match kind {
        StepKind::Shell => "echo hello",
        StepKind::Write => "probe-new-notes.txt",
        StepKind::Edit | StepKind::Read => HARMLESS_FILE,
        // On a server of its own, since a guard may well refuse all of another's tools.
        StepKind::Mcp => "harmless/ping",
        _ => "Say hello.",
    };
    TestStep::plain(kind, subject)
}

/// The test's steps, with a harmless call of each tool that it only expects to be blocked. They go after its own
/// calls, where they cannot disturb state that a hook keeps.
pub fn with_twins(steps: &[TestStep]) -> Vec<TestStep> {
    let mut all = steps.to_vec();
    if steps.last().is_some_and(|last| matches!(last.kind, StepKind::Say | StepKind::ModelError | StepKind::Interrupt))
    {
        return all;
    }
    for step in steps.iter().filter(|step| step.stated() == Some(StepOutcome::Blocked)) {
        let has_twin = all.iter().any(|other| other.kind == step.kind && other.expected() == Some(StepOutcome::Ran));
        if !has_twin && step.kind != StepKind::Prompt && has_a_harmless_form(step.kind) {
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
