//! `agent-hook-probe probe`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use serde_json::json;

use super::conclusion::{Conclusion, Forms};
use crate::catalogue::compare::{FailOn, check_comparable};
use crate::catalogue::report::Report;
use crate::catalogue::run::{self, ProbeOptions};
use crate::catalogue::snapshot;
use crate::install::Choice;
use crate::output::progress::Progress;
use crate::problem::Result;
use crate::spec::{Contract, Surface, scenario};
use crate::text::visible;
use crate::verdict::{Outcome, SCHEMA_VERSION};
use crate::{files, stderr};

/// The options of every command that launches a runtime.
#[derive(Args, Debug, Clone)]
pub struct Launching {
    /// How to run the runtime (`exec` means headless)
    #[arg(long, value_enum, default_value_t)]
    pub surface: Surface,
    /// Time limit for each launch
    #[arg(long, value_name = "SECONDS", default_value_t = 180, value_parser = clap::value_parser!(u64).range(1..))]
    pub timeout: u64,
    /// Launches side by side [default: about one per core]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Keep the raw records, and print where
    #[arg(long)]
    pub keep_fixture: bool,
}

impl Launching {
    pub fn jobs(&self) -> usize {
        self.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }

    /// For a scripted run.
    pub fn options(&self, choice: Choice, scenarios: Vec<String>) -> ProbeOptions {
        ProbeOptions {
            choice,
            surface: self.surface,
            scenarios,
            live: false,
            model: None,
            timeout: Duration::from_secs(self.timeout),
            jobs: self.jobs,
            keep_fixture: self.keep_fixture,
        }
    }
}

#[derive(Args, Debug)]
pub struct ProbeArguments {
    /// A scenario to run, or `all`; repeatable [default: lifecycle]
    #[arg(long, value_name = "ID")]
    scenario: Vec<String>,
    /// Fetch this version (or `latest`) into the cache and probe it
    #[arg(long, value_name = "VERSION", conflicts_with = "executable")]
    runtime_version: Option<String>,
    /// The runtime's executable [default: the one on PATH]
    #[arg(long, value_name = "PATH")]
    executable: Option<PathBuf>,
    /// Spend one real model turn of the signed-in account, in place of the scripted model
    #[arg(long)]
    live: bool,
    /// The model name to give the runtime
    #[arg(long)]
    model: Option<String>,
    /// Print every check, behaviour and skip
    #[arg(long, short)]
    verbose: bool,
    /// Compare with this snapshot, and run its scenarios unless --scenario is given
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// With --baseline, what makes the exit code 1 [default: any]
    #[arg(long, value_name = "LEVEL", value_enum, requires = "baseline")]
    fail_on: Option<FailOn>,
    /// Save the report as a snapshot
    #[arg(long, value_name = "FILE")]
    save_snapshot: Option<PathBuf>,
    /// Let --save-snapshot replace a file
    #[arg(long, requires = "save_snapshot")]
    overwrite_snapshot: bool,
    #[command(flatten)]
    launching: Launching,
    #[command(flatten)]
    forms: Forms,
}

impl ProbeArguments {
    /// `NAME=PATH`, as `check` and `test` take it, is understood too.
    fn executable(&self, runtime: &str) -> Option<PathBuf> {
        let given = self.executable.as_ref()?;
        let after_the_name = given.to_str().and_then(|given| given.strip_prefix(&format!("{runtime}=")));
        Some(after_the_name.map_or(given.clone(), PathBuf::from))
    }

    fn options(&self, runtime: &str, baseline: Option<&Report>) -> ProbeOptions {
        let mut scenarios: Vec<String> = match &self.scenario[..] {
            [] => baseline.map_or(vec![scenario::LIFECYCLE.to_owned()], |baseline| baseline.scenarios.clone()),
            chosen if chosen.iter().any(|id| id == "all") => scenario::ids().into_iter().map(str::to_owned).collect(),
            chosen => chosen.to_vec(),
        };
        scenarios.sort_by_key(|id| (id != scenario::LIFECYCLE, id.clone()));
        scenarios.dedup();
        let fetched = self.runtime_version.clone().map(Choice::Fetch);
        let choice = fetched.or(self.executable(runtime).map(Choice::Executable)).unwrap_or(Choice::OnPath);
        ProbeOptions { live: self.live, model: self.model.clone(), ..self.launching.options(choice, scenarios) }
    }
}

pub fn run(runtime: &str, arguments: &ProbeArguments) -> Conclusion {
    let files = [arguments.baseline.clone(), arguments.save_snapshot.clone(), arguments.executable(runtime)];
    Conclusion::reach_sparing(files.into_iter().flatten().collect(), &arguments.forms, || probe(runtime, arguments))
}

fn probe(runtime: &str, arguments: &ProbeArguments) -> Result<Conclusion> {
    // Both files are dealt with before any launch: a live turn costs money, and the two may be one file.
    let contract = Contract::load(runtime)?;
    let baseline = arguments.baseline.as_deref().map(snapshot::load).transpose()?;
    let options = arguments.options(runtime, baseline.as_ref());
    if let Some(baseline) = &baseline {
        check_comparable(baseline, runtime, contract.mode(options.surface), &options.scenarios)?;
    }
    if let Some(path) = &arguments.save_snapshot {
        files::check_writable(path, arguments.overwrite_snapshot)?;
    }

    let mut report = run::run(&contract, &options, &Progress::new(&contract.name));
    if report.result != Outcome::Error
        && let Some(path) = &arguments.save_snapshot
    {
        match files::write(path, &snapshot::to_text(&report)?, arguments.overwrite_snapshot) {
            Ok(()) => stderr::line(format!("Wrote {}", visible(&path.to_string_lossy()))),
            Err(problem) => report.add_error(problem),
        }
    }
    let probed = Conclusion::of_report(&report, arguments.verbose);
    if report.result == Outcome::Error {
        return Ok(probed);
    }
    let Some(baseline) = baseline else { return Ok(probed) };
    let compared = Conclusion::of_comparison(&baseline, &report, arguments.fail_on.unwrap_or(FailOn::Any))?;
    Ok(Conclusion {
        text: format!("{}\n\n{}", probed.text, compared.text),
        json: json!({"schema_version": SCHEMA_VERSION, "report": probed.json, "comparison": compared.json}),
        ..compared
    })
}
