//! `agent-hook-probe import`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::conclusion::Conclusion;
use crate::hooks::import;
use crate::problem::Result;
use crate::stderr;

#[derive(clap::Args, Debug)]
pub struct ImportArguments {
    /// A session file of Claude Code, Codex, Copilot or Gemini
    transcript: PathBuf,
    /// Only the last N tool calls
    #[arg(long, value_name = "N")]
    last: Option<NonZeroUsize>,
}

pub fn run(arguments: &ImportArguments) -> Result<Conclusion> {
    let text = import::test_file(&arguments.transcript, arguments.last.map(NonZeroUsize::get))?;
    stderr::line(import::REMINDER);
    Ok(Conclusion { is_verbatim: true, ..Conclusion::of_text(text) })
}
