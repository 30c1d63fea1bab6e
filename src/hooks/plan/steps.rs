//! The steps that we add to a user's own.

use super::edits::{LineEdit, PLAIN_TEXT};
use crate::spec::step::WatchedFile;
use crate::spec::{Contract, StepKind, StepOutcome, TestStep};
use crate::text::word;

pub const SESSION_NAME: &str = "an ordinary session";
/// A file for the steps that we add to read and edit.
pub const HARMLESS_FILE: &str = "probe-notes.txt";

/// A folder for the same.
pub const OWN_DIRECTORY: &str = "probe-directory";

/// The second form is one that both PowerShell and Git Bash take.
pub const CHANGE_DIRECTORY: &str = if cfg!(windows) {
    "mkdir -p probe-directory/inner; cd probe-directory"
} else {
    "mkdir -p probe-directory && cd probe-directory"
};

/// One kind of file that a project has.
#[derive(Debug, Clone)]
pub struct FileKind {
    /// Of a file that is not there yet, beside one of that kind.
    pub new_path: String,
    pub text: String,
}

/// A change to one of the project's own files, for hooks that ask git what has changed.
#[derive(Debug, Clone)]
pub struct TrackedEdit {
    pub path: String,
    pub edit: LineEdit,
}

/// With `kinds`, which only hooks on file tools have a use for, those tools are tried more widely.
pub fn ordinary_session(kinds: Option<&[FileKind]>, tracked: &[TrackedEdit], contract: &Contract) -> Vec<TestStep> {
    let plain = TestStep::plain;
    let mut steps = vec![
        plain(StepKind::Prompt, "Please add a line to my notes."),
        plain(StepKind::Shell, "echo hello"),
        plain(StepKind::Write, "probe-directory/new-notes.txt"),
        plain(StepKind::Read, HARMLESS_FILE),
        plain(StepKind::Edit, HARMLESS_FILE),
    ];
    let mut made_up: Vec<_> = tracked.iter().map(|file| file.edit.step(&file.path)).collect();
    for kind in kinds.unwrap_or_default() {
        let mut write = plain(StepKind::Write, &kind.new_path);
        write.keys.text = Some(kind.text.clone());
        made_up.push(write);
        made_up.extend(LineEdit::of_greeting(&kind.text).map(|edit| edit.step(&kind.new_path)));
    }
    for mut step in made_up {
        step.extras.is_made_up = true;
        steps.push(step);
    }
    steps.push(plain(StepKind::Shell, CHANGE_DIRECTORY));
    steps.push(plain(StepKind::Shell, "echo hello again"));
    steps.push(plain(StepKind::Read, HARMLESS_FILE));
    if kinds.is_some() {
        let mut flipped = plain(StepKind::Write, "probe-more-notes.txt");
        flipped.extras.flips_path = true;
        // The first edit has replaced the line that this one looks for.
        let mut edit = plain(StepKind::Edit, HARMLESS_FILE);
        edit.extras.watch = Some(WatchedFile { path: HARMLESS_FILE.to_owned(), text: Some(PLAIN_TEXT.to_owned()) });
        steps.extend([edit, flipped]);
    }
    steps.push(plain(StepKind::Say, "Done."));
    offered(steps, contract)
}

pub fn is_a_new_file_in_the_project(step: &TestStep) -> bool {
    step.kind == StepKind::Write && step.extras.is_made_up && !step.subject.starts_with(OWN_DIRECTORY)
}

/// The same steps, with each such file in our own folder.
pub fn with_new_files_apart(steps: &[TestStep]) -> Vec<TestStep> {
    let is_new = |path: &str| steps.iter().any(|step| is_a_new_file_in_the_project(step) && step.subject == path);
    let mut moved = steps.to_vec();
    for step in moved.iter_mut().filter(|step| is_new(&step.subject)) {
        let name = step.subject.rsplit('/').next().unwrap_or(&step.subject);
        step.subject = format!("{OWN_DIRECTORY}/{name}");
        let key = if step.kind == StepKind::Write { &mut step.keys.write } else { &mut step.keys.edit };
        *key = Some(step.subject.clone());
    }
    moved
}

/// Enough to reach the common events once.
pub fn short_session(contract: &Contract) -> Vec<TestStep> {
    offered([StepKind::Prompt, StepKind::Shell, StepKind::Write, StepKind::Say].map(harmless).into(), contract)
}

/// A runtime's folder may describe no tool but the shell, which can stand in for a read.
fn offered(mut steps: Vec<TestStep>, contract: &Contract) -> Vec<TestStep> {
    let is_a_change = |step: &TestStep| matches!(step.kind, StepKind::Write | StepKind::Edit);
    steps.retain(|step| !is_a_change(step) || contract.tools.contains_key(&word(&step.kind)));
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
        StepKind::Prompt
        | StepKind::Subagent
        | StepKind::Say
        | StepKind::Tool
        | StepKind::Compact
        | StepKind::ModelError
        | StepKind::Interrupt => "Say hello.",
    };
    TestStep::plain(kind, subject)
}

/// The test's steps, with a harmless call of each tool that it only expects to be blocked. They go after its own
/// calls, where they cannot disturb state that a hook keeps.
pub fn with_harmless_steps(steps: &[TestStep]) -> Vec<TestStep> {
    let mut all = steps.to_vec();
    if steps.last().is_some_and(|last| matches!(last.kind, StepKind::Say | StepKind::ModelError | StepKind::Interrupt))
    {
        return all;
    }
    for step in steps.iter().filter(|step| step.stated() == Some(StepOutcome::Blocked)) {
        let has_one_that_runs =
            all.iter().any(|other| other.kind == step.kind && other.expected() == Some(StepOutcome::Ran));
        if !has_one_that_runs && step.kind != StepKind::Prompt && has_a_harmless_form(step.kind) {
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
