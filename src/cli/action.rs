//! `agent-hook-probe action`: the GitHub Action.

use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;

use super::action_inputs::{command_line, input};
use super::conclusion::{Conclusion, after_writing, print_line};
use crate::output::github;
use crate::problem::{Code, Problem, Result};
use crate::verdict::Outcome;

/// `conclude` runs a command line, and says whether it asked for JSON.
pub fn run(conclude: impl FnOnce(Vec<OsString>) -> (Conclusion, bool)) -> Outcome {
    // The runner reads commands anywhere in a line, and a snapshot's text is printed below.
    let token = format!("probe-{:x}", RandomState::new().hash_one(std::process::id()));
    let _ = writeln!(std::io::stdout(), "::stop-commands::{token}");
    let (conclusion, json) = match command_line() {
        Ok(arguments) => conclude(arguments.into_iter().map(Into::into).collect()),
        Err(problem) => (Conclusion::of_problem(problem), input("json").is_some_and(|value| value == "true")),
    };
    let printed = conclusion.print(json);
    let commands = [format!("::{token}::")].into_iter().chain(github::annotations(&conclusion.lines));
    let written = printed
        .and(print_line(&commands.collect::<Vec<_>>().join("\n")))
        .and(append("GITHUB_OUTPUT", &conclusion.outputs.lines()))
        .and(append("GITHUB_STEP_SUMMARY", &conclusion.outputs.summary(&conclusion.lines)));
    after_writing(conclusion.outcome, written)
}

fn append(variable: &str, text: &str) -> Result<()> {
    let Some(path) = std::env::var_os(variable) else { return Ok(()) };
    let appended = std::fs::File::options()
        .create(true)
        .append(true)
        .open(path)
        .and_then(|mut file| file.write_all(text.as_bytes()));
    appended.map_err(|error| {
        Problem::new(Code::Io, format!("Could not write to {variable}: {error}."), "Check the runner's disk.")
    })
}
