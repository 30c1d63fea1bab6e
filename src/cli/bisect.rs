//! `agent-hook-probe bisect`

use std::path::PathBuf;

use semver::Version;
use serde_json::json;

use super::conclusion::Conclusion;
use super::explain;
use super::hook_options::Confining;
use super::probe::Launching;
use crate::bisect::{Boundary, Tried};
use crate::catalogue::report::without_variant;
use crate::catalogue::{bisect, run};
use crate::hooks::results::masking::Mask;
use crate::hooks::{self, HookOptions, ThisMachine};
use crate::install::{self, Choice};
use crate::output::progress::Progress;
use crate::output::{differences, tracker};
use crate::problem::{Problem, Result};
use crate::spec::{Contract, registry};
use crate::stderr;
use crate::text::word;
use crate::verdict::SCHEMA_VERSION;

#[derive(clap::Args, Debug)]
pub struct BisectArguments {
    /// The runtime
    #[arg(value_parser = registry::ids())]
    runtime: String,
    /// A version where the check passes; it may be the newer one
    #[arg(long, value_name = "VERSION")]
    good: Version,
    /// A version where it fails
    #[arg(long, value_name = "VERSION")]
    bad: Version,
    /// A check, or a behaviour that differs between the two
    #[arg(long, value_name = "NAME", required_unless_present = "test", conflicts_with_all = ["test", "filter", "Confining"])]
    check: Option<String>,
    /// Or your own tests: a file, or a directory to search [default: .]
    #[arg(long, value_name = "PATH", num_args = 0..=1, default_missing_value = ".")]
    test: Option<PathBuf>,
    /// Only tests whose name holds this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    #[command(flatten)]
    confining: Confining,
    #[command(flatten)]
    launching: Launching,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &BisectArguments) -> Result<Conclusion> {
    match &arguments.check {
        Some(name) => of_check(name, arguments),
        None => of_tests(arguments),
    }
}

fn of_check(name: &str, arguments: &BisectArguments) -> Result<Conclusion> {
    let BisectArguments { good, bad, launching, .. } = arguments;
    let entries = explain::entries()?;
    let entry = entries
        .iter()
        .find(|entry| entry.name == without_variant(name))
        .ok_or_else(|| explain::unknown_name(name, &entries, &[]))?;
    let contract = Contract::load(&arguments.runtime)?;

    let probe = |version: &Version| {
        let options = launching.options(Choice::Fetch(version.to_string()), vec![entry.scenario.clone()]);
        let report = run::run(&contract, &options, &Progress::new(&format!("{} {version}", contract.name)));
        report.fixture_path.iter().for_each(|path| stderr::line(format!("Fixture of {version}: {path}")));
        report
    };
    let change = bisect::find(name, [good, bad], install::published_versions(&contract)?, probe, announce)?;

    let report = tracker::report(name, &change, &contract, launching.surface, entry);
    Ok(conclude(&change, "", &report))
}

fn of_tests(arguments: &BisectArguments) -> Result<Conclusion> {
    let BisectArguments { good, bad, launching, .. } = arguments;
    let contract = Contract::load(&arguments.runtime)?;
    let options = HookOptions {
        runtimes: vec![arguments.runtime.parse().map_err(Problem::usage)?],
        filter: arguments.filter.clone(),
        ..arguments.confining.options(launching)
    };
    let progress = Progress::new("Bisecting");
    let machine = ThisMachine::new(&options, &progress)?;
    let published = install::published_versions(&contract)?;
    let mut change =
        hooks::bisect_tests(arguments.test.as_slice(), [good, bad], published, &options, &machine, announce)?;
    change.difference.mask();
    let report = tracker::report_of_step(&change, &contract, launching.surface)?;
    let step = format!(
        "{}\n\nFor the vendor's tracker, with none of your own text:\n\n",
        differences::lines(&change.difference).join("\n")
    );
    let mut conclusion = conclude(&change.boundary, &step, &report);
    conclusion.json["difference"] = json!(change.difference);
    Ok(conclusion)
}

fn announce(step: &Tried) {
    stderr::line(format!("{}: {}", step.version, word(&step.verdict)));
}

fn conclude(Boundary { good, bad, untestable, tried }: &Boundary, finding: &str, report: &str) -> Conclusion {
    Conclusion {
        json: json!({"schema_version": SCHEMA_VERSION, "good": good, "bad": bad, "untestable": untestable, "tried": tried, "report": report}),
        ..Conclusion::of_text(format!("Good: {good}\nBad:  {bad}\n\n{finding}{report}"))
    }
}
