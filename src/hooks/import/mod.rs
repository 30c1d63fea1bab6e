//! `import`: turns an agent's transcript into a test file. Nothing here runs anything.

mod claude;
mod codex;
mod copilot;
mod gemini;
mod patch;
mod readers;
mod steps;
pub mod stream;
mod transcript;

use std::path::Path;

use readers::READERS;
pub use readers::unknown_format;
use serde_json::Value;
use steps::ImportedEntry;

use crate::files;
use crate::problem::{Code, Problem, Result};
use crate::spec::Profile;
use crate::text::visible;

/// A long session holds every tool's output, so it outgrows the limit on other files.
const LIMIT_MB: u64 = 256;

pub const REMINDER: &str = "Read every command before you run this test: one that no hook stops really runs.";

/// `last` keeps only so many calls, from the end.
pub fn test_file(path: &Path, last: Option<usize>) -> Result<String> {
    let records = records(path)?;
    let mut transcript = READERS.iter().find_map(|read| read(&records)).ok_or_else(|| unknown_format(path, ""))?;
    let skipped = last.map_or(0, |last| transcript.calls.len().saturating_sub(last));
    transcript.calls.drain(..skipped);
    let home = std::env::home_dir().map(|home| home.to_string_lossy().into_owned());
    let entries = steps::entries(&transcript, Profile::load(transcript.runtime)?, home.as_deref())?;
    if !entries.iter().any(|entry| matches!(entry, ImportedEntry::Step(_))) {
        let message = format!("{} has no tool call that a test can repeat.", path.display());
        return Err(Problem::new(Code::NothingChecked, message, "Choose another transcript, or a larger --last."));
    }
    let name = format!("imported from {}", path.file_name().unwrap_or_default().to_string_lossy());
    let mut lines = vec![
        format!("# {REMINDER}"),
        "# Each `expect` is what happened. Change it where something else should have.".to_owned(),
        format!("runtimes = [\"{}\"]\n\n[[test]]\nname = {}\nsteps = [", transcript.runtime, toml::Value::from(name)),
    ];
    for entry in entries {
        lines.push(match entry {
            ImportedEntry::Step(step) => format!("  {},", toml::Value::try_from(step).map_err(Problem::internal)?),
            ImportedEntry::LeftOut(why) => format!("  # {}", visible(&why)),
        });
    }
    Ok(lines.join("\n") + "\n]\n")
}

/// One JSON document, or one to a line. A session that is still going may end in half a line.
fn records(path: &Path) -> Result<Vec<Value>> {
    let mut records = Vec::new();
    for record in serde_json::Deserializer::from_str(&files::read_long_text(path, LIMIT_MB)?).into_iter() {
        match record {
            Ok(record) => records.push(record),
            Err(error) if error.is_eof() => break,
            Err(error) => return Err(unknown_format(path, &format!(": {error}"))),
        }
    }
    Ok(records)
}
