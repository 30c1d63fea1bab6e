//! `agent-hook-probe replay`

use std::path::PathBuf;

use super::conclusion::Conclusion;
use super::executables::Executables;
use super::hook_options::Confining;
use super::hooks::some_text;
use super::outputs;
use super::probe::Launching;
use super::watch::watch;
use crate::hooks::results::back_test::{BackTest, BuildResults};
use crate::hooks::results::masking::Mask;
use crate::hooks::{self, CheckRequest, HookOptions, ReplayRequest, ThisMachine};
use crate::output::github::Outputs;
use crate::output::progress::Progress;
use crate::output::{back_test, lcov};
use crate::problem::{Problem, Result};
use crate::spec::RuntimeChoice;
use crate::spec::version_text::checked_version;
use crate::text::word;
use crate::workflow;

#[derive(clap::Args, Debug)]
pub struct ReplayArguments {
    /// Transcripts, folders of them, or a .txt with one shell command a line
    #[arg(value_name = "PATH", required_unless_present = "shell")]
    paths: Vec<PathBuf>,
    /// A shell command; repeatable
    #[arg(long, value_name = "CMD", value_parser = some_text)]
    shell: Vec<String>,
    /// Show only the calls that the hooks at this git revision treat differently, and fail if there is one
    #[arg(long, value_name = "REV", value_parser = some_text)]
    base: Option<String>,
    /// The project
    #[arg(long, default_value = ".", value_name = "DIR")]
    project: PathBuf,
    /// Take the hooks in your home too
    #[arg(long)]
    user: bool,
    /// Only this runtime; a version is fetched; repeatable
    #[arg(long, value_name = "NAME[@VERSION]")]
    runtime: Vec<RuntimeChoice>,
    /// Fetch this version of each runtime that --runtime gives none
    #[arg(long, value_name = "VERSION", value_parser = checked_version)]
    runtime_version: Option<String>,
    /// Take every call through the real runtime, and replay none
    #[arg(long)]
    no_replay: bool,
    /// Also write which lines of the hooks' scripts ran, as LCOV
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    /// Run again whenever a hook or its config changes
    #[arg(long)]
    watch: bool,
    /// List every call
    #[arg(long, short)]
    verbose: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    confining: Confining,
    #[command(flatten)]
    launching: Launching,
    #[command(flatten)]
    executables: Executables,
}

pub fn run(arguments: &ReplayArguments) -> Result<Conclusion> {
    let options = HookOptions {
        runtimes: arguments.runtime.clone(),
        executables: arguments.executables.0.clone(),
        runtime_version: arguments.runtime_version.clone(),
        no_replay: arguments.no_replay,
        counts_lines: arguments.lcov.is_some(),
        ..arguments.confining.options(&arguments.launching)
    };
    let request = ReplayRequest {
        hooks: CheckRequest { directory: arguments.project.clone(), user: arguments.user, ..CheckRequest::default() },
        commands: arguments.shell.clone(),
        paths: arguments.paths.clone(),
        base: arguments.base.clone(),
    };
    let written = Vec::from_iter(&arguments.lcov);
    outputs::check(&written, || {
        hooks::inputs_of_check(&request.hooks).files.into_iter().chain(arguments.paths.clone()).collect()
    })?;
    let once = || {
        let progress = Progress::new("Replaying calls");
        let results =
            ThisMachine::new(&options, &progress).and_then(|machine| hooks::replay(&request, &options, &machine));
        let results =
            results.unwrap_or_else(|problem| BackTest { errors: [problem.masked()].into(), ..BackTest::default() });
        conclude(&results, arguments).unwrap_or_else(Conclusion::of_problem)
    };
    if arguments.watch {
        watch(|| hooks::inputs_of_check(&request.hooks), &written, arguments.json, once)
    } else {
        Ok(once())
    }
}

fn conclude(results: &BackTest, arguments: &ReplayArguments) -> Result<Conclusion> {
    let each = |part: fn(&BuildResults) -> &str| Vec::from_iter(results.builds.iter().map(part)).join(",");
    let outputs = Outputs {
        status: word(&results.result()),
        provider: each(|build| &build.runtime),
        runtime_version: each(|build| &build.runtime_version),
        differences: results.changes(),
        ..Outputs::default()
    };
    let lines = back_test::result_lines(results);
    let mut conclusion = Conclusion { outcome: results.result(), outputs, lines, ..Conclusion::default() };
    if arguments.json {
        // As compact text, a long list of calls takes a fraction of the memory.
        let text = serde_json::to_string(&results.document()).map_err(Problem::internal)?;
        (conclusion.text, conclusion.is_verbatim) = (workflow::inert_json_text(text), true);
    } else {
        conclusion.problems = results.errors.iter().cloned().collect();
        if !results.builds.is_empty() {
            conclusion.text = back_test::text(results, arguments.verbose);
        }
    }
    Ok(conclusion.with_file(arguments.lcov.as_deref(), || lcov::document(&results.lines_run)))
}
