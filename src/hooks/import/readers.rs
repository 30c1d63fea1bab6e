//! The formats of transcripts that can be read.

use std::path::Path;

use serde_json::Value;

use super::transcript::Transcript;
use super::{claude, codex, copilot, gemini};
use crate::files::bad_file;
use crate::problem::Problem;

/// None for another runtime's records.
pub type TranscriptReader = fn(&[Value]) -> Option<Transcript>;
pub const READERS: [TranscriptReader; 4] = [codex::read, copilot::read, gemini::read, claude::read];

pub fn unknown_format(path: &Path, detail: &str) -> Problem {
    let cause = format!("is not a transcript of Claude Code, Codex, Copilot or Gemini{detail}.");
    bad_file(path, cause, "Name the file that a hook's payload gives as its transcript path.")
}
