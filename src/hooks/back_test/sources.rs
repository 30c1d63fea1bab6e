//! The calls that `replay` is given: on the command line, in text files, and in transcripts.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use crate::files::{self, bad_file};
use crate::hooks::import::stream::{StreamedCall, each_call};
use crate::hooks::import::unknown_format;
use crate::problem::Result;
use crate::spec::{StepKind, TestStep};
use crate::text::excerpt;

const TEXT_LIMIT_MB: u64 = 32;

/// Returns notes on what was left out.
pub fn each_line(
    commands: &[String],
    paths: &[PathBuf],
    take: &mut dyn FnMut(TestStep) -> Result<()>,
) -> Result<Vec<String>> {
    commands.iter().try_for_each(|command| take(TestStep::plain(StepKind::Shell, command)))?;
    let (mut left_out, mut damaged, mut tools) = (0, 0, IndexSet::new());
    let mut take_call = |call| match call {
        StreamedCall::Line(line) => take(*line),
        StreamedCall::Damaged => {
            damaged += 1;
            Ok(())
        }
        StreamedCall::LeftOut(tool) => {
            left_out += 1;
            tools.insert(tool);
            Ok(())
        }
    };
    for path in paths {
        if path.is_dir() {
            in_folder(path, &mut take_call)?;
        } else if has_ending(path, &["txt"]) {
            in_text(path, &mut take_call)?;
        } else if !each_call(path, &mut take_call)? {
            let mut problem = unknown_format(path, "");
            problem.remedy += " A list of shell commands needs the ending .txt.";
            return Err(problem);
        }
    }
    let tools = excerpt(&Vec::from_iter(tools).join(", "));
    let notes = [
        (left_out, format!("Calls that were left out, since their tools cannot be replayed: {left_out} ({tools}).")),
        (damaged, format!("Records of the transcripts that were damaged, and so left out: {damaged}.")),
    ];
    Ok(notes.into_iter().filter(|(count, _)| *count > 0).map(|(_, note)| note).collect())
}

fn in_text(path: &Path, take: &mut dyn FnMut(StreamedCall) -> Result<()>) -> Result<()> {
    let text = files::read_long_text(path, TEXT_LIMIT_MB)?;
    let mut commands = text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    commands.try_for_each(|command| take(StreamedCall::Line(Box::new(TestStep::plain(StepKind::Shell, command)))))
}

/// Only transcripts count, since a runtime keeps its tools' output in text files beside them.
fn in_folder(folder: &Path, take: &mut dyn FnMut(StreamedCall) -> Result<()>) -> Result<()> {
    let mut has_a_transcript = false;
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry =
            entry.map_err(|error| bad_file(folder, format!("cannot be read: {error}."), "Check its permissions."))?;
        if entry.path().is_file() && has_ending(entry.path(), &["json", "jsonl"]) {
            has_a_transcript |= each_call(entry.path(), take)?;
        }
    }
    if has_a_transcript {
        return Ok(());
    }
    Err(bad_file(folder, "holds no transcript.", "Name a folder of transcripts. To name the project, use --project."))
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}
