//! The command line: arguments in, exit code out.

mod probe;

use std::io::Write;
use std::process::ExitCode;

use clap::{ArgMatches, Args, Command, FromArgMatches};
use serde::Serialize;
use serde_json::json;

use crate::problem::{Problem, Result};
use crate::render::terminal;
use crate::report::{Outcome, SCHEMA_VERSION};
use crate::runtime::RUNTIMES;

const EXIT_CODES: &str =
    "Exit codes: 0 fine; 1 a failed check, a regression or drift; 2 could not test, bad usage or a bad file.";

fn command() -> Command {
    let probes = RUNTIMES.iter().map(|runtime| {
        let command =
            probe::Arguments::augment_args(Command::new(runtime.id)).about(format!("Probe {}", runtime.title));
        command.mut_arg("executable", |executable| executable.visible_alias(runtime.flag))
    });
    Command::new("agent-hook-probe")
        .version(crate::report::PROBE_VERSION)
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .bin_name("agent-hook-probe")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .after_help(EXIT_CODES)
        .subcommands(probes)
}

pub fn run() -> ExitCode {
    crate::process::take_charge();
    // Looked for by hand, so that even a command line that does not parse is answered in JSON.
    let json = std::env::args_os().any(|argument| argument == "--json");
    let outcome = match command().try_get_matches() {
        Ok(matches) => dispatch(&matches),
        Err(error) if json && error.use_stderr() => Err(usage_problem(&error)),
        Err(error) => error.exit(),
    };
    crate::process::end_strays();
    ExitCode::from(match outcome.unwrap_or_else(|problem| fail(&problem, json)) {
        Outcome::Pass => 0,
        Outcome::Fail => 1,
        Outcome::Error => 2,
    })
}

fn dispatch(matches: &ArgMatches) -> Result<Outcome> {
    let (name, matches) = matches.subcommand().ok_or_else(|| Problem::usage("Name a command."))?;
    match RUNTIMES.iter().find(|runtime| runtime.id == name) {
        Some(runtime) => probe::run(runtime, &parsed(matches)?),
        None => Err(Problem::usage("Name a command.")),
    }
}

fn parsed<T: FromArgMatches>(matches: &ArgMatches) -> Result<T> {
    T::from_arg_matches(matches).map_err(|error| usage_problem(&error))
}

fn usage_problem(error: &clap::Error) -> Problem {
    let text = error.to_string();
    let complaint = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    Problem::usage(complaint.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn fail(problem: &Problem, json: bool) -> Outcome {
    if json {
        let error = format!("{} {}", problem.message, problem.remedy);
        print_json(
            &json!({"schema_version": SCHEMA_VERSION, "result": Outcome::Error, "error": error, "errors": [problem]}),
        );
    } else {
        complain(problem);
    }
    Outcome::Error
}

/// A reader that has gone away, such as `head`, must not change the exit code.
fn print(text: &str) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

fn print_json(document: &impl Serialize) {
    print(&serde_json::to_string_pretty(document).unwrap_or_default());
}

fn complain(problem: &Problem) {
    let _ = writeln!(std::io::stderr(), "{}", terminal::problem(problem));
}
