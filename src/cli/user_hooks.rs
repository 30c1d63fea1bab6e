//! `agent-hook-probe check` and `agent-hook-probe test`

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use serde_json::json;

use super::conclusion::{Conclusion, Forms};
use super::probe::Launching;
use crate::problem::Result;
use crate::render::github::Outputs;
use crate::render::progress::Progress;
use crate::render::user_tests;
use crate::report::{Outcome, SCHEMA_VERSION};
use crate::runtime::RUNTIMES;
use crate::text::word;
use crate::user_hooks::results::{Results, TestResult};
use crate::user_hooks::{self, Options, RuntimeName, project};

#[derive(Args, Debug)]
pub struct Check {
    /// The project
    #[arg(default_value = ".", value_name = "DIR")]
    directory: PathBuf,
    /// Take the hooks in your home too
    #[arg(long)]
    user: bool,
    /// A shell command that must be blocked; repeatable
    #[arg(long, value_name = "CMD", value_parser = some_text)]
    blocks: Vec<String>,
    /// A shell command that must run; repeatable
    #[arg(long, value_name = "CMD", value_parser = some_text)]
    allows: Vec<String>,
    /// Write a starter hooks.probe.toml, and run nothing
    #[arg(long)]
    init: bool,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args, Debug)]
pub struct Test {
    /// Test files, or directories to search for *.probe.toml
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args, Debug)]
pub struct Common {
    /// Only this runtime; a version is fetched; repeatable
    #[arg(long, value_name = "NAME[@VERSION]", value_parser = runtime_and_version)]
    runtime: Vec<(RuntimeName, Option<String>)>,
    /// Only tests whose name holds this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Do without confinement: if a guard fails, its command really runs
    #[arg(long)]
    unconfined: bool,
    /// Export scrubbed real payloads, as fixtures for unit tests
    #[arg(long, value_name = "DIR")]
    save_payloads: Option<PathBuf>,
    #[command(flatten)]
    launching: Launching,
    #[command(flatten)]
    pub forms: Forms,
    #[command(flatten)]
    executables: Executables,
}

fn some_text(text: &str) -> std::result::Result<String, &'static str> {
    if text.trim().is_empty() { Err("it is empty") } else { Ok(text.to_owned()) }
}

fn runtime_and_version(text: &str) -> std::result::Result<(RuntimeName, Option<String>), String> {
    let (name, version) = text.split_once('@').map_or((text, None), |(name, version)| (name, Some(version.to_owned())));
    Ok((name.to_owned().try_into()?, version))
}

/// One option per runtime, from the registry.
#[derive(Debug)]
struct Executables(BTreeMap<String, PathBuf>);

impl FromArgMatches for Executables {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        Ok(Self(
            RUNTIMES
                .iter()
                .filter_map(|runtime| Some((runtime.id.to_owned(), matches.get_one::<PathBuf>(runtime.flag)?.clone())))
                .collect(),
        ))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> std::result::Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| self.0.extend(given.0))
    }
}

impl Args for Executables {
    fn augment_args(command: Command) -> Command {
        command.args(RUNTIMES.iter().map(|runtime| {
            Arg::new(runtime.flag)
                .long(runtime.flag)
                .value_name("PATH")
                .value_parser(clap::value_parser!(PathBuf))
                .help(format!("The executable of {}", runtime.title))
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl Common {
    fn options(&self) -> Options {
        Options {
            runtimes: self.runtime.clone(),
            executables: self.executables.0.clone(),
            filter: self.filter.clone(),
            unconfined: self.unconfined,
            surface: self.launching.surface,
            timeout: self.launching.timeout,
            jobs: self.launching.jobs(),
            keep_fixture: self.launching.keep_fixture,
            save_payloads: self.save_payloads.clone(),
        }
    }
}

pub fn check(arguments: &Check) -> Result<Conclusion> {
    let Check { directory, user, blocks, allows, init, common } = arguments;
    let request =
        project::Request { directory: directory.clone(), user: *user, blocks: blocks.clone(), allows: allows.clone() };
    if *init {
        let path = project::init(&request, &common.options())?;
        let json = json!({"schema_version": SCHEMA_VERSION, "result": Outcome::Pass, "errors": [], "tests": [], "written": path});
        return Ok(Conclusion {
            json,
            ..Conclusion::of_text(format!("Wrote {}. Run it with `agent-hook-probe test`.", path.display()))
        });
    }
    Ok(conclude(project::check(&request, &common.options(), &Progress::new("Checking hooks"))))
}

pub fn test(arguments: &Test) -> Result<Conclusion> {
    Ok(conclude(user_hooks::test(&arguments.paths, &arguments.common.options(), &Progress::new("Testing hooks"))))
}

/// The JSON has one shape, even when nothing could be run.
fn conclude(results: Result<Results>) -> Conclusion {
    let results = results.unwrap_or_else(|problem| Results::new(Vec::new(), vec![problem]));
    let each = |part: fn(&TestResult) -> &str| {
        results.tests.iter().map(part).collect::<indexmap::IndexSet<_>>().into_iter().collect::<Vec<_>>().join(",")
    };
    let (provider, mode, runtime_version) =
        (each(|test| &test.runtime), each(|test| &test.surface), each(|test| &test.runtime_version));
    Conclusion {
        outcome: results.result,
        text: if results.tests.is_empty() { String::new() } else { user_tests::text(&results) },
        json: json!(results),
        findings: user_tests::findings(&results),
        outputs: Outputs { status: word(&results.result), provider, mode, runtime_version, changes: Vec::new() },
        problems: results.errors,
    }
}
