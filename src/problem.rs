//! Why something could not be tested. A problem is exit 2, and never a failed check.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Usage,
    BadFile,
    Io,
    RuntimeMissing,
    InstallFailed,
    SetupFailed,
    Unsupported,
    NotSignedIn,
    UsageLimit,
    ModelError,
    SandboxUnavailable,
    StartupDialog,
    ToolNotCalled,
    ToolNotRun,
    ModelStrayed,
    UnknownResult,
    Crashed,
    Timeout,
    Interrupted,
    NothingChecked,
    Internal,
}

/// What could not be tested, and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    pub code: Code,
    pub message: String,
    pub remedy: String,
    #[serde(skip)]
    pub place: Option<Box<Place>>,
}

/// A line of one of the user's files.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub path: PathBuf,
    pub line: usize,
}

pub type Result<T> = std::result::Result<T, Problem>;

pub const READ_THE_LOGS: &str =
    "Run again with --keep-fixture, and read the runtime's output under logs/ in the fixture.";

impl Problem {
    pub fn new(code: Code, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { code, message: message.into(), remedy: remedy.into(), place: None }
    }

    pub fn one_line(&self) -> String {
        format!("{} {}", self.message, self.remedy)
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Code::Usage, message, "See `agent-hook-probe --help`.")
    }

    pub fn internal(message: impl ToString) -> Self {
        Self::new(Code::Internal, message.to_string(), "This is a bug in agent-hook-probe; please report it.")
    }

    pub fn no_temporary_directory(error: io::Error) -> Self {
        let message = format!("Could not make a directory in the temporary directory: {}.", cause_of(&error));
        Self::new(
            Code::Io,
            message,
            "Check that the temporary directory (TMPDIR) exists, is writable and has free space.",
        )
    }

    pub fn interrupted() -> Self {
        Self::new(Code::Interrupted, "The run was interrupted.", "Run it again.")
    }
}

/// In the system's words. Any other text of an I/O error can hold a path, so only its kind is kept.
fn cause_of(error: &io::Error) -> String {
    if error.raw_os_error().is_some() { error.to_string() } else { error.kind().to_string() }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        let remedy = match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "Free some space, or set TMPDIR to another directory.",
            ErrorKind::PermissionDenied => "Check that you can read the project's files and start its programs.",
            _ => "Run it again. If that fails too, add --keep-fixture, and report it with what the fixture holds.",
        };
        Self::new(Code::Io, format!("A file, process or connection could not be used: {}.", cause_of(&error)), remedy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_io_error_names_no_path_and_blames_the_temporary_directory_only_for_lack_of_space() {
        let said = |kind| Problem::from(io::Error::new(kind, "/home/someone/secret")).one_line();
        for kind in [ErrorKind::NotFound, ErrorKind::PermissionDenied, ErrorKind::BrokenPipe, ErrorKind::AddrInUse] {
            let line = said(kind);
            assert!(line.contains(&kind.to_string()) && !line.contains("TMPDIR") && !line.contains("secret"), "{line}");
        }
        assert!(said(ErrorKind::StorageFull).contains("TMPDIR"));
    }
}
