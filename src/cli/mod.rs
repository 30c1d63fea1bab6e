//! The command line: arguments in, exit code out.

mod action;
mod action_inputs;
mod audit;
mod bisect;
mod cache;
mod conclusion;
mod diff;
mod executables;
mod explain;
mod hook_options;
pub mod hooks;
mod import;
mod list;
mod manual;
mod matrix;
mod outputs;
mod probe;
mod replay;
mod runtime_folders;
mod schema;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{ArgMatches, Args, Command, FromArgMatches, Subcommand};
use conclusion::Conclusion;

use crate::catalogue::report::PROBE_VERSION;
use crate::problem::Problem;
use crate::spec::registry;
use crate::spec::shorthands::SHORTHANDS;
use crate::verdict::Outcome;

const EXIT_CODES: &str =
    "Exit codes: 0 fine; 1 a failed check, a regression or drift; 2 could not test, bad usage or a bad file.";
/// Not for people, and so not among the subcommands.
const ACTION: &str = "action";
/// These have nothing to clean up, so a signal may end them at once.
const ONLY_READING: [&str; 5] = ["diff", "matrix", "import", "explain", "runtime"];

#[derive(Subcommand)]
enum Others {
    /// Probe any runtime
    Probe {
        /// The runtime
        #[arg(value_parser = registry::ids())]
        runtime: String,
        #[command(flatten)]
        arguments: probe::ProbeArguments,
    },
    /// Try the hooks that a project already has
    Check(hooks::CheckArguments),
    /// Run *.probe.toml files
    Test(hooks::TestArguments),
    /// Ask a project's hooks about commands or past calls, and carry none out
    Replay(replay::ReplayArguments),
    /// List what each hook runs, reads, writes and connects to
    Audit(audit::AuditArguments),
    /// Turn an agent's transcript into a test file, on stdout
    Import(import::ImportArguments),
    /// Compare two snapshots, with no runtime
    Diff(diff::DiffArguments),
    /// Make one table from many snapshots, or from saved results of `test`
    Matrix(matrix::MatrixArguments),
    /// Find the two neighbouring versions between which a result changed
    Bisect(bisect::BisectArguments),
    /// List, fetch or remove builds of runtimes
    Cache(cache::CacheArguments),
    /// Show runtimes, surfaces, scenarios and the versions found on this machine
    List {
        /// Print one JSON document
        #[arg(long)]
        json: bool,
        /// Print the table of runtimes that the README has
        #[arg(long, hide = true, conflicts_with = "json")]
        markdown: bool,
    },
    /// Start or validate a folder that describes a runtime
    Runtime(runtime_folders::RuntimeArguments),
    /// Say what a check does and who promises it, or what a cause means
    Explain(explain::ExplainArguments),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, as roff
    Man,
    /// Print the JSON Schema of a file format
    Schema { format: schema::FileFormat },
}

fn command() -> Command {
    let probes = SHORTHANDS.iter().map(|runtime| {
        let command =
            probe::ProbeArguments::augment_args(Command::new(runtime.id)).about(format!("Probe {}", runtime.title));
        command.mut_arg("executable", |executable| executable.visible_alias(runtime.flag))
    });
    Others::augment_subcommands(Command::new(env!("CARGO_PKG_NAME")).subcommands(probes))
        .arg(runtime_folders::option())
        .version(PROBE_VERSION)
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .after_help(EXIT_CODES)
        .subcommand_required(true)
        .arg_required_else_help(true)
}

pub fn run() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    let outcome = if arguments.get(1).is_some_and(|name| name == ACTION) {
        action::run(|arguments| conclude(arguments, true))
    } else {
        let (conclusion, json) = conclude(arguments, false);
        conclusion::after_writing(conclusion.outcome, conclusion.print(json))
    };
    crate::process::end_strays();
    ExitCode::from(match outcome {
        Outcome::Pass => 0,
        Outcome::Fail => 1,
        Outcome::Error => 2,
    })
}

/// Runs a command line, and says whether it asked for JSON. Unless `must_return`, clap answers bad usage itself.
fn conclude(arguments: Vec<OsString>, must_return: bool) -> (Conclusion, bool) {
    // Looked for by hand, so that even a command line that does not parse is answered in JSON.
    let json = arguments.iter().take_while(|argument| *argument != "--").any(|argument| argument == "--json");
    if let Err(problem) = runtime_folders::register(&arguments) {
        return (Conclusion::of_problem(problem), json);
    }
    match command().try_get_matches_from(arguments).and_then(|matches| dispatch(&matches)) {
        Ok(conclusion) => (conclusion, json),
        Err(error) if (json || must_return) && error.use_stderr() => {
            (Conclusion::of_problem(usage_problem(&error)), json)
        }
        Err(error) => error.exit(),
    }
}

fn dispatch(matches: &ArgMatches) -> Result<Conclusion, clap::Error> {
    if !matches.subcommand_name().is_some_and(|name| ONLY_READING.contains(&name)) {
        crate::process::take_charge();
    }
    if let Some((runtime, matches)) =
        SHORTHANDS.iter().find_map(|runtime| Some((runtime, matches.subcommand_matches(runtime.id)?)))
    {
        let arguments = probe::ProbeArguments::from_arg_matches(matches)?;
        return Ok(probe::run(runtime.id, &arguments));
    }
    Ok(match Others::from_arg_matches(matches)? {
        Others::Probe { runtime, arguments } => probe::run(&runtime, &arguments),
        Others::Runtime(arguments) => runtime_folders::run(&arguments).unwrap_or_else(Conclusion::of_problem),
        Others::Diff(arguments) => diff::run(&arguments),
        Others::List { markdown: true, .. } => list::as_markdown().unwrap_or_else(Conclusion::of_problem),
        Others::List { .. } => list::run().unwrap_or_else(Conclusion::of_problem),
        Others::Explain(arguments) => explain::run(&arguments).unwrap_or_else(Conclusion::of_problem),
        Others::Check(arguments) => hooks::check(&arguments).unwrap_or_else(Conclusion::of_problem),
        Others::Test(arguments) => hooks::test(&arguments).unwrap_or_else(Conclusion::of_problem),
        Others::Replay(arguments) => replay::run(&arguments).unwrap_or_else(Conclusion::of_problem),
        Others::Audit(arguments) => audit::run(&arguments),
        Others::Import(arguments) => import::run(&arguments).unwrap_or_else(Conclusion::of_problem),
        Others::Matrix(arguments) => matrix::run(&arguments).unwrap_or_else(Conclusion::of_problem),
        Others::Bisect(arguments) => bisect::run(&arguments).unwrap_or_else(Conclusion::of_problem),
        Others::Cache(arguments) => cache::run(&arguments).unwrap_or_else(Conclusion::of_problem),
        Others::Completions { shell } => generated(|text| {
            clap_complete::generate(shell, &mut command(), env!("CARGO_PKG_NAME"), text);
            Ok(())
        })?,
        Others::Man => generated(|page| manual::write(command(), page))?,
        Others::Schema { format } => schema::run(format),
    })
}

fn generated(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> std::io::Result<Conclusion> {
    let mut text = Vec::new();
    write(&mut text)?;
    Ok(Conclusion::of_text(String::from_utf8_lossy(&text).into_owned()))
}

fn usage_problem(error: &clap::Error) -> Problem {
    let text = error.to_string();
    let complaint = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    Problem::usage(complaint.split_whitespace().collect::<Vec<_>>().join(" "))
}
