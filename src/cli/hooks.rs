//! `agent-hook-probe check` and `agent-hook-probe test`

use std::path::PathBuf;

use clap::Args;
use indexmap::IndexSet;
use serde_json::json;

use super::conclusion::Conclusion;
use super::hook_options::Common;
use super::outputs;
use super::watch::watch;
use crate::hooks::results::masking::Mask;
use crate::hooks::results::steps::TestResult;
use crate::hooks::results::{ListedTest, Results};
use crate::hooks::{self, CheckRequest, HookOptions, Inputs, STDIN, ThisMachine};
use crate::output::github::Outputs;
use crate::output::progress::Progress;
use crate::output::{hook_lines, hook_results, lcov, sarif};
use crate::problem::{Problem, Result};
use crate::text::{visible, word};
use crate::verdict::SCHEMA_VERSION;

#[derive(Args, Debug)]
pub struct CheckArguments {
    /// The project
    #[arg(default_value = ".", value_name = "DIR", conflicts_with = "project")]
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
    #[arg(long, conflicts_with_all = ["watch", "list", "against", "parity", "partition", "fail_fast", "lcov"])]
    init: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(Args, Debug)]
pub struct TestArguments {
    /// Test files, or directories to search for *.probe.toml; `-` reads one from stdin [default: the project]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    common: Common,
}

pub fn some_text(text: &str) -> std::result::Result<String, &'static str> {
    if text.trim().is_empty() { Err("it is empty") } else { Ok(text.to_owned()) }
}

pub fn check(arguments: &CheckArguments) -> Result<Conclusion> {
    let options = arguments.common.options();
    let request = CheckRequest {
        directory: options.project.as_ref().unwrap_or(&arguments.directory).clone(),
        user: arguments.user,
        blocks: arguments.blocks.clone(),
        allows: arguments.allows.clone(),
        protects: arguments.protects.clone(),
        hides: arguments.hides.clone(),
        variants: arguments.variants,
        install: arguments.install.clone(),
        is_an_audit: false,
    };
    if request.variants && [&request.blocks, &request.protects, &request.hides].iter().all(|given| given.is_empty()) {
        return Err(Problem::usage("--variants needs a --blocks, a --protects or a --hides to vary."));
    }
    if options.partition.is_some() && options.parity().is_some() {
        return Err(Problem::usage("`check` is partitioned by runtime, so --parity would have nothing to compare."));
    }
    if arguments.common.list {
        let progress = Progress::new("Listing hooks");
        return Ok(listed(hooks::list_hooks(&request, &options, &ThisMachine::new(&options, &progress)?)?));
    }
    run(
        &arguments.common,
        || hooks::inputs_of_check(&request),
        || {
            let progress = Progress::new("Checking hooks");
            let machine = ThisMachine::new(&options, &progress);
            if arguments.init {
                return hooks::write_starter(&request, &options, &machine?).map(written);
            }
            Ok(conclude(
                machine.and_then(|machine| hooks::check(&request, &options, &machine)),
                &arguments.common,
                &options,
            ))
        },
    )
}

pub fn test(arguments: &TestArguments) -> Result<Conclusion> {
    let (options, mut paths) = (arguments.common.options(), arguments.paths.clone());
    if paths.is_empty() {
        paths.push(options.project.clone().unwrap_or(".".into()));
    }
    if arguments.common.watch && paths.iter().any(|path| path.as_os_str() == STDIN) {
        return Err(Problem::usage("--watch cannot read a test file from stdin again."));
    }
    if options.partition.is_some() && options.require_coverage {
        return Err(Problem::usage("--require-coverage needs all the tests, and --partition runs only some."));
    }
    if arguments.common.list {
        return Ok(listed(hooks::list_tests(&paths, &options)?));
    }
    run(
        &arguments.common,
        || hooks::inputs_of_tests(&paths, &options),
        || {
            let progress = Progress::new("Testing hooks");
            let results =
                ThisMachine::new(&options, &progress).and_then(|machine| hooks::test(&paths, &options, &machine));
            Ok(conclude(results, &arguments.common, &options))
        },
    )
}

/// Once, or at each change of the `inputs`.
fn run(common: &Common, inputs: impl Fn() -> Inputs, command: impl Fn() -> Result<Conclusion>) -> Result<Conclusion> {
    let reports: Vec<_> = common.forms.junit.iter().chain(&common.sarif).chain(&common.lcov).collect();
    // Finding the inputs takes time, and a file that is not there yet is none of them.
    let existing_inputs =
        || if reports.iter().any(|file| file.exists()) { inputs().files.into_iter().collect() } else { Vec::new() };
    outputs::check(&reports, existing_inputs)?;
    let with_sarif = || Ok(Conclusion::reach_and_save(common.sarif.as_deref(), sarif::document, &command));
    let once = || Conclusion::reach(&common.forms, with_sarif);
    if common.watch { watch(inputs, &common.outputs(), common.forms.json, once) } else { Ok(once()) }
}

fn listed(tests: Vec<ListedTest>) -> Conclusion {
    let tests = tests.masked();
    Conclusion {
        json: json!({"schema_version": SCHEMA_VERSION, "tests": tests}),
        ..Conclusion::of_text(hook_results::listing(&tests))
    }
}

fn written((path, notes): (PathBuf, Vec<String>)) -> Conclusion {
    let notes = notes.masked();
    let mut lines = vec![format!("Wrote {}. Run it with `agent-hook-probe test`.", path.display())];
    lines.extend(notes.iter().map(|note| visible(note)));
    let mut json = json!(Results { notes: notes.into_iter().collect(), ..Results::default() }.concluded());
    json["written"] = path.to_string_lossy().into();
    Conclusion { json, ..Conclusion::of_text(lines.join("\n")) }
}

/// The JSON has one shape, even when nothing could be run.
fn conclude(results: Result<Results>, common: &Common, options: &HookOptions) -> Conclusion {
    let results = results.unwrap_or_else(Results::of_problem).masked();
    let each = |part: fn(&TestResult) -> &str| {
        Vec::from_iter(IndexSet::<_>::from_iter(results.tests.iter().map(part))).join(",")
    };
    let outputs = Outputs {
        status: word(&results.result),
        provider: each(|test| &test.runtime),
        mode: each(|test| &test.surface),
        runtime_version: each(|test| &test.runtime_version),
        changes: Vec::new(),
        differences: results.differences.as_ref().map_or(0, Vec::len),
    };
    let conclusion = Conclusion {
        outcome: results.result,
        text: text(&results, options),
        json: json!(results),
        lines: hook_lines::result_lines(&results),
        outputs,
        problems: results.errors,
        is_verbatim: false,
    };
    conclusion.with_file(common.lcov.as_deref(), || lcov::document(&results.lines_run))
}

fn text(results: &Results, options: &HookOptions) -> String {
    let comparison = || hook_results::comparison(results, options.parity().map(|reference| reference.name.0.as_str()));
    match (&results.tests[..], &options.comparing) {
        ([], _) if results.errors.is_empty() => "This partition has nothing to run.".to_owned(),
        ([], _) => String::new(),
        (_, None) => hook_results::text(results, options.verbose),
        (_, Some(_)) if options.verbose => format!("{}\n\n{}", hook_results::text(results, true), comparison()),
        (_, Some(_)) => comparison(),
    }
}
