//! `audit`: plays the sessions of `check`, and lists what each hook did in them.

mod baseline;

use std::path::PathBuf;

pub use baseline::Baseline;

use super::check::{self, CheckRequest};
use super::machine::Machine;
use super::options::HookOptions;
use super::results::audit::{Audit, Seen};
use super::results::masking::Mask;
use crate::files;
use crate::problem::{Code, Problem, Result};
use crate::verdict::{Outcome, SCHEMA_VERSION};

pub struct AuditRequest {
    pub hooks: CheckRequest,
    pub save: Option<PathBuf>,
    pub baseline: Option<PathBuf>,
}

pub fn audit(request: &AuditRequest, options: &HookOptions, machine: &dyn Machine) -> Result<Audit> {
    let baseline = request.baseline.as_deref().map(Baseline::read).transpose()?;
    if let Some(path) = &request.save {
        files::check_writable(path, true)?;
        // A slip of the hand must not replace some other file.
        if path.is_file() {
            Baseline::read(path)?;
        }
    }
    let mut audit = check::deeds(&request.hooks, options, machine)?.masked();
    let is_compared = baseline.is_some() || request.save.is_some();
    if is_compared && audit.hooks.iter().any(|hook| hook.seen == Seen::OnDisk) {
        let message = "Hooks cannot be traced on this system, so a baseline would show next to nothing.";
        audit.errors.push(Problem::new(Code::Unsupported, message, "Run it on Linux, where ptrace is allowed."));
    }
    audit.new = baseline.map(|baseline| baseline.lacks(&audit.hooks));
    if let (Some(path), []) = (&request.save, &audit.errors[..]) {
        Baseline::of(&audit.hooks).write(path)?;
    }
    Ok(audit.concluded())
}

impl Audit {
    pub fn of_problem(problem: Problem) -> Self {
        Self { errors: vec![problem.masked()], ..Self::default() }.concluded()
    }

    fn concluded(self) -> Self {
        let result = Outcome::of(&self.errors, self.new.as_ref().is_some_and(|new| !new.is_empty()));
        Self { schema_version: SCHEMA_VERSION, result, error: self.errors.first().map(Problem::one_line), ..self }
    }
}
