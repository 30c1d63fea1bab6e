//! `agent-hook-probe bisect`

use semver::Version;
use serde_json::json;

use super::conclusion::Conclusion;
use super::explain;
use super::probe::Launching;
use crate::install::{self, Choice};
use crate::probe::catalogue;
use crate::problem::Result;
use crate::render::progress::Progress;
use crate::render::tracker;
use crate::report::SCHEMA_VERSION;
use crate::report::bisect::{self, Boundary, Tried};
use crate::runtime::{self, Runtime};
use crate::spec::Contract;
use crate::stderr;
use crate::text::word;

#[derive(clap::Args, Debug)]
pub struct BisectArguments {
    /// The runtime
    #[arg(value_parser = runtime::ids())]
    runtime: String,
    /// A version where the check passes; it may be the newer one
    #[arg(long, value_name = "VERSION")]
    good: Version,
    /// A version where it fails
    #[arg(long, value_name = "VERSION")]
    bad: Version,
    /// A check, or a behaviour that differs between the two
    #[arg(long, value_name = "NAME")]
    check: String,
    #[command(flatten)]
    launching: Launching,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &BisectArguments) -> Result<Conclusion> {
    let BisectArguments { good, bad, check: name, launching, .. } = arguments;
    let entries = explain::entries()?;
    let entry = entries
        .iter()
        .find(|entry| entry.name == explain::without_variant(name))
        .ok_or_else(|| explain::unknown_name(name, &entries, &[]))?;
    let runtime = Runtime::named(&arguments.runtime)?;
    let contract = Contract::load(runtime.id)?;

    let probe = |version: &Version| {
        let options = launching.options(Choice::Fetch(version.to_string()), vec![entry.scenario.clone()]);
        let report =
            catalogue::run(runtime, &contract, &options, &Progress::new(&format!("{} {version}", runtime.title)));
        report.fixture_path.iter().for_each(|path| stderr::line(format!("Fixture of {version}: {path}")));
        report
    };
    let announce = |step: &Tried| stderr::line(format!("{}: {}", step.version, word(&step.verdict)));
    let change = bisect::find(name, [good, bad], install::published_versions(&contract)?, probe, announce)?;

    let report = tracker::report(name, &change, &contract, launching.surface, entry);
    let Boundary { good, bad, untestable, tried } = change;
    Ok(Conclusion {
        json: json!({"schema_version": SCHEMA_VERSION, "good": good, "bad": bad, "untestable": untestable, "tried": tried, "report": report}),
        ..Conclusion::of_text(format!("Good: {good}\nBad:  {bad}\n\n{report}"))
    })
}
