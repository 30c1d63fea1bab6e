//! What a command found, in every form that it may be wanted in.

use std::borrow::Cow;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde_json::{Value, json};

use super::outputs;
use crate::catalogue::compare::{FailOn, Overall, compare};
use crate::catalogue::report::Report;
use crate::hooks::results::masking::Mask;
use crate::output::github::Outputs;
use crate::output::lines::{self, ResultLine};
use crate::output::{comparison, junit, terminal};
use crate::problem::{Code, Problem, Result};
use crate::text::word;
use crate::verdict::{Outcome, SCHEMA_VERSION};
use crate::{files, stderr, workflow};

#[derive(Default)]
pub struct Conclusion {
    pub outcome: Outcome,
    pub text: String,
    /// The text is a file for the user to keep, so nothing in it is changed for a log.
    pub is_verbatim: bool,
    pub json: Value,
    pub problems: Vec<Problem>,
    pub lines: Vec<ResultLine>,
    pub outputs: Outputs,
}

/// The options that choose a conclusion's forms.
#[derive(clap::Args, Debug, Clone, Default)]
pub struct Forms {
    /// Print one JSON document
    #[arg(long)]
    pub json: bool,
    /// Also write JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
}

impl Conclusion {
    pub fn of_text(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn of_problem(problem: Problem) -> Self {
        let mut conclusion = Self { json: json!({"schema_version": SCHEMA_VERSION}), ..Self::default() };
        conclusion.add_problem(problem);
        conclusion
    }

    /// Keeps what was found so far.
    pub fn add_problem(&mut self, problem: Problem) {
        let problem = problem.masked();
        self.outcome = Outcome::Error;
        self.outputs.status = word(&self.outcome);
        self.lines.push(lines::of_problem(&problem));
        self.problems.push(problem);
        self.json["result"] = json!(self.outcome);
        self.json["error"] = self.problems.first().map(Problem::one_line).into();
        self.json["errors"] = json!(self.problems);
    }

    /// Writes a further form of it, if one is wanted.
    pub fn with_file(mut self, path: Option<&Path>, render: impl FnOnce() -> String) -> Self {
        if let Some(Err(problem)) = path.map(|path| files::write(path, &render(), true)) {
            self.add_problem(problem);
        }
        self
    }

    pub fn of_report(report: &Report, verbose: bool) -> Self {
        Self {
            outcome: report.result,
            text: terminal::report(report, verbose),
            json: json!(report),
            problems: report.errors.clone(),
            lines: lines::of_report(report, true),
            outputs: outputs(report),
            ..Self::default()
        }
    }

    pub fn of_comparison(baseline: &Report, current: &Report, level: FailOn) -> Result<Self> {
        let compared = compare(baseline, current)?;
        let blocked = compared.blocks(level, current);
        let mut text = comparison::comparison(&compared, baseline, current);
        let mut status = word(&compared.status);
        if blocked && matches!(compared.status, Overall::Unchanged | Overall::Improved) {
            status = word(&Outcome::Fail);
            text += "\n\nChecks fail that the baseline fails too. Pass --fail-on change to accept known failures.";
        }
        Ok(Self {
            outcome: if blocked { Outcome::Fail } else { Outcome::Pass },
            text,
            json: json!(compared),
            lines: [lines::of_report(current, level == FailOn::Any), lines::of_comparison(&compared, level)].concat(),
            outputs: Outputs { status, changes: compared.changes, ..outputs(current) },
            ..Self::default()
        })
    }

    /// Runs a command, and then writes its JUnit file.
    pub fn reach(forms: &Forms, command: impl FnOnce() -> Result<Self>) -> Self {
        let started = Instant::now();
        Self::reach_and_save(forms.junit.as_deref(), |lines| junit::xml(lines, started.elapsed()), command)
    }

    /// The same for a command that reads or writes these `files` and no others.
    pub fn reach_sparing(files: Vec<PathBuf>, forms: &Forms, command: impl FnOnce() -> Result<Self>) -> Self {
        match outputs::check(&Vec::from_iter(&forms.junit), || files.clone()) {
            Ok(()) => Self::reach(forms, command),
            Err(problem) => Self::of_problem(problem),
        }
    }

    pub fn reach_and_save(
        path: Option<&Path>,
        render: impl FnOnce(&[ResultLine]) -> Result<String>,
        command: impl FnOnce() -> Result<Self>,
    ) -> Self {
        let mut conclusion = command().unwrap_or_else(Self::of_problem);
        if let Some(Err(problem)) = path.map(|path| files::write(path, &render(&conclusion.lines)?, true)) {
            conclusion.add_problem(problem);
        }
        conclusion
    }

    pub fn print(&self, json: bool) -> Result<()> {
        if json && !self.json.is_null() {
            return print_line(&workflow::inert_json(&self.json));
        }
        let text: Cow<str> =
            if self.is_verbatim { (&self.text).into() } else { workflow::for_the_log(&self.text).into() };
        let printed = if text.is_empty() { Ok(()) } else { print_line(text.trim_end()) };
        for problem in &self.problems {
            stderr::line(terminal::problem(problem));
        }
        printed
    }
}

/// A reader that has gone away, such as `head`, must not change the exit code.
pub fn print_line(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            let message = format!("Could not write to standard output: {}.", error.kind());
            Err(Problem::new(Code::Io, message, "Check the file or the device that it goes to."))
        }
        _ => Ok(()),
    }
}

/// The outcome of a command once its output has been written, or has failed to be.
pub fn after_writing(outcome: Outcome, written: Result<()>) -> Outcome {
    match written {
        Ok(()) => outcome,
        Err(problem) => {
            stderr::line(terminal::problem(&problem));
            Outcome::Error
        }
    }
}

fn outputs(report: &Report) -> Outputs {
    let (provider, mode, runtime_version) =
        (report.provider.clone(), report.mode.clone(), report.runtime_version.clone());
    Outputs { status: word(&report.result), provider, mode, runtime_version, ..Outputs::default() }
}
