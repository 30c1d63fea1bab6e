//! `agent-hook-probe bisect`

use std::time::Duration;

use semver::Version;
use serde::Serialize;
use serde_json::json;

use super::conclusion::Conclusion;
use super::explain;
use crate::bisect::{self, Side};
use crate::contract::Contract;
use crate::install::{self, Choice};
use crate::plan::Surface;
use crate::probe::{self, Options};
use crate::problem::{Code, Problem, Result};
use crate::render::progress::Progress;
use crate::report::{PROBE_VERSION, Report, SCHEMA_VERSION, Status, word};
use crate::runtime::RUNTIMES;
use crate::scenario::reference::Entry;

#[derive(clap::Args, Debug)]
pub struct Arguments {
    /// The runtime
    #[arg(value_parser = RUNTIMES.iter().map(|runtime| runtime.id).collect::<Vec<_>>())]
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
    /// How to run the runtime
    #[arg(long, value_enum, default_value_t)]
    surface: Surface,
    /// Time limit for each launch
    #[arg(long, value_name = "SECONDS", default_value_t = 180, value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Tried {
    version: Version,
    verdict: Side,
    /// What was observed, or why nothing was.
    observed: String,
}

/// What a report says of one name: whether it passed, if it is a check, and what was observed.
fn reading(report: &Report, name: &str) -> std::result::Result<(Option<Status>, String), String> {
    let check =
        report.checks.iter().find(|check| check.name == name).map(|check| (Some(check.status), check.observed.clone()));
    check.or_else(|| Some((None, report.behaviours.get(name)?.clone()))).ok_or_else(|| {
        let skip =
            report.skipped.iter().find(|skip| skip.name == name).map(|skip| format!("It is skipped: {}.", skip.reason));
        skip.or(report.error.clone()).unwrap_or("The runtime has no such case.".to_owned())
    })
}

pub fn run(arguments: &Arguments) -> Result<Conclusion> {
    let Arguments { good, bad, check: name, .. } = arguments;
    let entries = explain::entries()?;
    let entry = entries
        .iter()
        .find(|entry| entry.name == explain::without_variant(name))
        .ok_or_else(|| explain::unknown_name(name, &entries))?;
    let runtime = RUNTIMES
        .iter()
        .find(|runtime| runtime.id == arguments.runtime)
        .ok_or_else(|| Problem::usage("Name a runtime."))?;
    let contract = Contract::load(runtime.id)?;
    let mut versions = install::published_versions(&contract)?;
    versions.retain(|version| version.pre.is_empty() && good.min(bad) < version && version < good.max(bad));
    versions.sort_by(|a, b| if good < bad { a.cmp(b) } else { b.cmp(a) });
    let versions = [vec![good.clone()], versions, vec![bad.clone()]].concat();

    let read = |version: &Version| {
        let options = Options {
            choice: Choice::Fetch(version.to_string()),
            surface: arguments.surface,
            scenarios: vec![entry.scenario.clone()],
            live: false,
            model: None,
            timeout: Duration::from_secs(arguments.timeout),
            jobs: super::probe::cores(),
            keep_fixture: false,
        };
        let report = probe::run(runtime, &contract, &options, &Progress::new(&format!("{} {version}", runtime.title)));
        // These say nothing about the build, and would make every version look untestable.
        let fatal = report
            .errors
            .iter()
            .find(|problem| matches!(problem.code, Code::Interrupted | Code::Io | Code::Internal | Code::Unsupported));
        fatal.map_or_else(|| Ok(reading(&report, name)), |problem| Err(problem.clone()))
    };
    let unconfirmed =
        |why: String| Problem::new(Code::Usage, why, "Choose a --good and a --bad version that show the difference.");
    let end = |version: &Version| {
        read(version)?.map_err(|why| unconfirmed(format!("`{name}` cannot be tested on {version}. {why}")))
    };
    let (at_good, at_bad) = (end(good)?, end(bad)?);
    let side = |(status, observed): &(Option<Status>, String)| {
        if status.map_or(*observed == at_good.1, |status| status == Status::Pass) { Side::Good } else { Side::Bad }
    };
    if (side(&at_good), side(&at_bad)) != (Side::Good, Side::Bad) {
        let told =
            |(status, observed): &(Option<Status>, String)| status.map_or(observed.clone(), |status| word(&status));
        return Err(unconfirmed(format!("`{name}` is {} on {good} and {} on {bad}.", told(&at_good), told(&at_bad))));
    }

    let tried_as = |version: &Version, reading: &(Option<Status>, String)| Tried {
        version: version.clone(),
        verdict: side(reading),
        observed: reading.1.clone(),
    };
    let mut tried = vec![tried_as(good, &at_good), tried_as(bad, &at_bad)];
    let (last_good, first_bad) = bisect::search(&versions, |version| {
        let step = read(version)?.map_or_else(
            |why| Tried { version: version.clone(), verdict: Side::Untestable, observed: why },
            |reading| tried_as(version, &reading),
        );
        eprintln!("{version}: {}", word(&step.verdict));
        let verdict = step.verdict;
        tried.push(step);
        Ok(verdict)
    })?;
    let (good, bad, between) = (&versions[last_good], &versions[first_bad], &versions[last_good + 1..first_bad]);
    let report = tracker_report(arguments, &contract, entry, &tried, [good, bad], between);
    Ok(Conclusion {
        json: json!({"schema_version": SCHEMA_VERSION, "good": good, "bad": bad, "untestable": between, "tried": tried, "report": report}),
        ..Conclusion::of_text(format!("Good: {good}\nBad:  {bad}\n\n{report}"))
    })
}

/// Markdown for the vendor's tracker.
fn tracker_report(
    arguments: &Arguments,
    contract: &Contract,
    entry: &Entry,
    tried: &[Tried],
    [good, bad]: [&Version; 2],
    between: &[Version],
) -> String {
    let (name, mode) = (&arguments.check, contract.mode(arguments.surface));
    let mut lines = vec![
        format!(
            "## {} ({mode}): `{name}` {}",
            contract.name,
            if good < bad { format!("changes in {bad}") } else { format!("is wrong in {bad} and right in {good}") }
        ),
        format!("\n{} {}", entry.does, entry.looks_at),
    ];
    lines.extend(
        entry
            .promises
            .iter()
            .find(|promised| promised.runtime == contract.id)
            .map(|promised| format!("\nExpected: {}. {} ({})", promised.expected, promised.says, promised.source)),
    );
    let mut rows: Vec<_> = tried.iter().collect();
    rows.sort_by_key(|row| &row.version);
    let rows = rows.iter().map(|row| vec![row.version.to_string(), word(&row.verdict), row.observed.clone()]);
    lines.push(format!("\n{}", crate::render::markdown::table(["Version", "Verdict", "Observed"], rows)));
    lines.extend((!between.is_empty()).then(|| {
        "The versions between those two could not be tested, so the change may be in one of them.\n".to_owned()
    }));
    lines.push(format!(
        "To reproduce, with agent-hook-probe {PROBE_VERSION} and no account (seen on {} {}):\n",
        std::env::consts::OS,
        std::env::consts::ARCH
    ));
    lines.extend([bad, good].map(|version| {
        format!(
            "    agent-hook-probe {} --runtime-version {version} --surface {mode} --scenario {} --verbose",
            contract.id, entry.scenario
        )
    }));
    lines.join("\n")
}
