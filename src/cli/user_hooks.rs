//! `agent-hook-probe check` and `agent-hook-probe test`

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use serde_json::json;

use super::conclusion::{Conclusion, Forms};
use super::probe::Launching;
use crate::confine::NetworkAccess;
use crate::probe::users::{self, CheckRequest, HookOptions, ThisMachine};
use crate::problem::{Problem, Result};
use crate::render::github::Outputs;
use crate::render::progress::Progress;
use crate::render::user_tests;
use crate::report::hooks::{Results, TestResult};
use crate::runtime::RUNTIMES;
use crate::spec::{Cause, RuntimeName};
use crate::text::{visible, word};

#[derive(Args, Debug)]
pub struct CheckArguments {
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
    /// A file that the file tools must neither change nor create; repeatable
    #[arg(long, value_name = "PATH", value_parser = some_text)]
    protects: Vec<String>,
    /// A file that the read and search tools must not show to the model; repeatable
    #[arg(long, value_name = "PATH", value_parser = some_text)]
    hides: Vec<String>,
    /// Try each --blocks, --protects and --hides in the other forms that an agent uses
    #[arg(long)]
    variants: bool,
    /// Run this installer in the throwaway home, and check what it wrote; repeatable
    #[arg(long, value_name = "CMD", value_parser = some_text)]
    install: Vec<String>,
    /// Write a starter hooks.probe.toml, with a test for each hook
    #[arg(long)]
    init: bool,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args, Debug)]
pub struct TestArguments {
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
    /// Show each step's hook calls, which one decided, and what the model saw
    #[arg(long, short)]
    verbose: bool,
    /// Let a warning make the exit code 1
    #[arg(long)]
    strict: bool,
    /// Let a hook that never fired make the exit code 1
    #[arg(long)]
    require_coverage: bool,
    /// Drop the warnings of this cause; repeatable
    #[arg(long, value_name = "CAUSE", value_enum, hide_possible_values = true)]
    ignore: Vec<Cause>,
    /// Do without confinement: if a guard fails, its command really runs
    #[arg(long)]
    unconfined: bool,
    /// Let hooks, installers and steps reach the network
    #[arg(long)]
    allow_network: bool,
    /// Let them reach this port of this machine's loopback; repeatable
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    allow_port: Vec<u16>,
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
    fn options(&self) -> HookOptions {
        HookOptions {
            runtimes: self.runtime.clone(),
            executables: self.executables.0.clone(),
            filter: self.filter.clone(),
            strict: self.strict,
            ignore: self.ignore.clone(),
            require_coverage: self.require_coverage,
            verbose: self.verbose,
            unconfined: self.unconfined,
            network: NetworkAccess { anywhere: self.allow_network, ports: self.allow_port.iter().copied().collect() },
            surface: self.launching.surface,
            timeout: Duration::from_secs(self.launching.timeout),
            jobs: self.launching.jobs(),
            keep_fixture: self.launching.keep_fixture,
            save_payloads: self.save_payloads.clone(),
        }
    }
}

pub fn check(arguments: &CheckArguments) -> Result<Conclusion> {
    let request = CheckRequest {
        directory: arguments.directory.clone(),
        user: arguments.user,
        blocks: arguments.blocks.clone(),
        allows: arguments.allows.clone(),
        protects: arguments.protects.clone(),
        hides: arguments.hides.clone(),
        variants: arguments.variants,
        install: arguments.install.clone(),
    };
    if request.variants && [&request.blocks, &request.protects, &request.hides].iter().all(|given| given.is_empty()) {
        return Err(Problem::usage("--variants needs a --blocks, a --protects or a --hides to vary."));
    }
    let (options, progress) = (arguments.common.options(), Progress::new("Checking hooks"));
    if arguments.init {
        let (path, notes) = users::write_starter(&request, &options, &ThisMachine::new(&options, &progress)?)?;
        let mut lines = vec![format!("Wrote {}. Run it with `agent-hook-probe test`.", path.display())];
        lines.extend(notes.iter().map(|note| visible(note)));
        let mut json = json!(Results { notes: notes.into_iter().collect(), ..Results::default() }.concluded());
        json["written"] = path.to_string_lossy().into();
        return Ok(Conclusion { json, ..Conclusion::of_text(lines.join("\n")) });
    }
    let results = ThisMachine::new(&options, &progress).and_then(|machine| users::check(&request, &options, &machine));
    Ok(conclude(results, &options))
}

pub fn test(arguments: &TestArguments) -> Result<Conclusion> {
    let (options, progress) = (arguments.common.options(), Progress::new("Testing hooks"));
    let results =
        ThisMachine::new(&options, &progress).and_then(|machine| users::test(&arguments.paths, &options, &machine));
    Ok(conclude(results, &options))
}

/// The JSON has one shape, even when nothing could be run.
fn conclude(results: Result<Results>, options: &HookOptions) -> Conclusion {
    let results = results.unwrap_or_else(Results::of_problem);
    let each = |part: fn(&TestResult) -> &str| {
        results.tests.iter().map(part).collect::<indexmap::IndexSet<_>>().into_iter().collect::<Vec<_>>().join(",")
    };
    let (provider, mode, runtime_version) =
        (each(|test| &test.runtime), each(|test| &test.surface), each(|test| &test.runtime_version));
    Conclusion {
        outcome: results.result,
        text: if results.tests.is_empty() { String::new() } else { user_tests::text(&results, options.verbose) },
        json: json!(results),
        lines: user_tests::result_lines(&results),
        outputs: Outputs { status: word(&results.result), provider, mode, runtime_version, changes: Vec::new() },
        problems: results.errors,
    }
}
