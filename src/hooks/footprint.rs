//! What one call of a hook did, as its system calls show.
//!
//! A path starts at the workspace, or with `~/`, `{plugin}/`, `{repository}/` or `{tmp}/`, so it is the same in every launch.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::source::syntax::program_name;
use crate::spec::replies::Habits;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Footprint {
    /// By name, or by path for those that come with the hook.
    pub programs: BTreeSet<String>,
    /// The hook's own code: the scripts that ran, and those that they loaded.
    pub scripts: BTreeSet<String>,
    /// Those of them that were started as programs, and not handed to an interpreter.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub started_scripts: BTreeSet<String>,
    pub reads: BTreeSet<String>,
    pub writes: BTreeSet<String>,
    pub connects: BTreeSet<String>,
    /// The programs that were still running when it ended.
    pub leaves: BTreeSet<String>,
    pub lacks: Vec<Lack>,
    /// The programs that it only tested for or could do without, and did not find.
    pub optional_programs: BTreeSet<String>,
    /// The same for files.
    pub optional_files: BTreeSet<String>,
    /// All that any of its programs looked for in vain.
    pub missed: BTreeSet<String>,
    /// What its shell itself complained of, wherever that went.
    pub shell_errors: Vec<String>,
    /// The scripts that ended with an error, each with what it said.
    pub failed_scripts: Vec<(String, String)>,
    /// It made too many system calls to be followed to its end.
    pub is_partial: bool,
    /// An estimate of what tracing added to its time.
    pub cost_us: u64,
}

impl Footprint {
    /// What it did beyond reading its input: a file that it wrote, a host that it called, or a program that it ran.
    pub fn work(&self, habits: &Habits) -> Option<String> {
        let written = self.writes.iter().find(|file| !file.starts_with("{tmp}/")).or(self.writes.first());
        (self.tool(habits).map(|program| format!("runs `{program}`")))
            .or_else(|| written.map(|file| format!("writes `{file}`")))
            .or_else(|| self.connects.first().map(|host| format!("calls `{host}`")))
    }

    /// It has no such work, but for files that it looks at too, in which it keeps its own state.
    pub fn only_keeps_state(&self, habits: &Habits) -> bool {
        let is_its_state = |file: &String| self.reads.contains(file) || self.missed.contains(file);
        !self.is_partial
            && self.tool(habits).is_none()
            && self.connects.is_empty()
            && self.writes.iter().all(is_its_state)
    }

    fn tool(&self, habits: &Habits) -> Option<&String> {
        let is_for_text = |program: &str| habits.text_tools.iter().any(|known| known == program_name(program));
        self.programs.iter().find(|program| !self.scripts.contains(*program) && !is_for_text(program))
    }
}

/// Something that the hook needed, and that was not there or would not start.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Lack {
    pub name: String,
    pub kind: LackKind,
    pub defect: ScriptDefect,
    /// The error message for it, wherever that went.
    pub said: String,
    /// A shell reported it, and may have gone on.
    pub is_the_shells: bool,
}

impl Lack {
    /// A plain `sh` exits 2 where its `.` finds no file.
    pub fn ends_its_shell(&self) -> bool {
        self.is_the_shells && self.said.contains(": .: ")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LackKind {
    Script,
    /// It was sought on PATH.
    Program,
    /// A program was handed it, and failed.
    File,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScriptDefect {
    Missing,
    /// It exists from the workspace, but not from a directory that the hook was started in.
    MissingAfterCd,
    /// It is looked for in the workspace, and lies at that place in the plugin.
    InPlugin,
    /// It exists with this name, which differs only in letter case.
    OtherCase(String),
    IsDirectory,
    NotExecutable,
    CarriageReturns,
    ByteOrderMark,
    InterpreterMissing(String),
    /// What the shell says when it only parses the file.
    Syntax(String),
}
