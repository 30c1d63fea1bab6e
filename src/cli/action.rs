//! `agent-hook-probe action`: the GitHub Action. Inputs come as variables and become a command line, with no shell.

use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;

use super::conclusion::Conclusion;
use crate::problem::{Code, Problem, Result};
use crate::render::github;
use crate::report::Outcome;
use crate::runtime::{self, Runtime};

/// `conclude` runs a command line, and says whether it asked for JSON.
pub fn run(conclude: impl FnOnce(Vec<OsString>) -> (Conclusion, bool)) -> Outcome {
    // The runner reads commands anywhere in a line, and a snapshot's text is printed below.
    let token = format!("probe-{:x}", RandomState::new().hash_one(std::process::id()));
    let _ = writeln!(std::io::stdout(), "::stop-commands::{token}");
    let (conclusion, json) = match command_line() {
        Ok(arguments) => conclude(arguments.into_iter().map(Into::into).collect()),
        Err(problem) => (Conclusion::of_problem(problem), input("json").is_some_and(|value| value == "true")),
    };
    conclusion.print(json);
    let commands = [format!("::{token}::")].into_iter().chain(conclusion.lines.iter().filter_map(github::annotation));
    let _ = writeln!(std::io::stdout(), "{}", commands.collect::<Vec<_>>().join("\n"));
    let written = append("GITHUB_OUTPUT", &conclusion.outputs.lines())
        .and_then(|()| append("GITHUB_STEP_SUMMARY", &conclusion.outputs.summary(&conclusion.lines)));
    match written {
        Ok(()) => conclusion.outcome,
        Err(problem) => {
            Conclusion::of_problem(problem).print(false);
            Outcome::Error
        }
    }
}

fn input(name: &str) -> Option<String> {
    let value = std::env::var(format!("INPUT_{}", name.to_uppercase())).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn bad_input(message: String) -> Problem {
    Problem::new(Code::Usage, message, "See the inputs in action.yml.")
}

/// `--name=value`, so that a value can never be taken for an option.
fn option(name: &str, value: &str) -> String {
    format!("--{}={value}", name.replace('_', "-"))
}

fn options(names: &[&str]) -> Vec<String> {
    names.iter().filter_map(|name| Some(option(name, &input(name)?))).collect()
}

/// An input that lists words, with commas or white space between them.
fn repeated(name: &str) -> Vec<String> {
    input(name).unwrap_or_default().replace(',', " ").split_whitespace().map(|word| option(name, word)).collect()
}

fn switches(names: &[&str]) -> Result<Vec<String>> {
    let switch = |name: &&str| match input(name).map(|value| value.to_lowercase()).as_deref() {
        Some("true") => Some(Ok(format!("--{}", name.replace('_', "-")))),
        Some("false") | None => None,
        Some(_) => Some(Err(bad_input(format!("The input `{name}` must be true or false.")))),
    };
    names.iter().filter_map(switch).collect()
}

fn command_line() -> Result<Vec<String>> {
    let required =
        |name: &str| input(name).ok_or_else(|| bad_input(format!("This operation needs the input `{name}`.")));
    let forms = [switches(&["json"])?, options(&["junit"])].concat();
    let (command, rest) = match input("operation").as_deref().unwrap_or("probe") {
        "probe" => {
            let provider = input("provider").unwrap_or("codex".to_owned());
            if Runtime::named(&provider).is_err() {
                return Err(bad_input(format!("The input `provider` must be one of {}.", runtime::ids().join(", "))));
            }
            let valued =
                options(&["surface", "baseline", "save_snapshot", "model", "timeout", "fail_on", "runtime_version"]);
            (provider, [valued, repeated("scenario"), switches(&["overwrite_snapshot", "live"])?].concat())
        }
        "diff" => (
            "diff".to_owned(),
            [options(&["fail_on"]), vec!["--".to_owned(), required("baseline")?, required("current")?]].concat(),
        ),
        operation @ ("check" | "test") => {
            let paths = input("path").unwrap_or_default();
            let paths = ["--"]
                .into_iter()
                .chain(paths.lines().map(str::trim).filter(|path| !path.is_empty()))
                .map(str::to_owned);
            (
                operation.to_owned(),
                [
                    options(&["surface", "timeout"]),
                    repeated("runtime"),
                    repeated("ignore"),
                    switches(&["unconfined", "strict"])?,
                    paths.collect(),
                ]
                .concat(),
            )
        }
        _ => return Err(bad_input("The input `operation` must be probe, diff, check or test.".to_owned())),
    };
    Ok([vec![env!("CARGO_PKG_NAME").to_owned(), command], forms, rest].concat())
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
