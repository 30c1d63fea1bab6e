//! Why something could not be tested. A problem is exit 2, and never a failed check.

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

    pub fn interrupted() -> Self {
        Self::new(Code::Interrupted, "The run was interrupted.", "Run it again.")
    }
}

/// Only the kind of failure is kept, because an I/O error's text can hold a path.
impl From<std::io::Error> for Problem {
    fn from(error: std::io::Error) -> Self {
        Self::new(
            Code::Io,
            format!("Could not set up or read the fixture: {}.", error.kind()),
            "Check that the temporary directory (TMPDIR) exists, is writable and has free space.",
        )
    }
}
