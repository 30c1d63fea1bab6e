//! `agent-hook-probe <runtime>`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use crate::contract::Contract;
use crate::install::Choice;
use crate::plan::Surface;
use crate::probe::{self, Options};
use crate::problem::Result;
use crate::render::progress::Progress;
use crate::render::terminal;
use crate::report::Outcome;
use crate::runtime::Runtime;
use crate::scenario;

/// The options of every command that launches a runtime.
#[derive(Args, Debug, Clone)]
pub struct Launching {
    /// How to run the runtime (`exec` means headless)
    #[arg(long, value_enum, default_value_t)]
    pub surface: Surface,
    /// Time limit for each launch
    #[arg(long, value_name = "SECONDS", default_value_t = 180, value_parser = clap::value_parser!(u64).range(1..))]
    pub timeout: u64,
    /// Launches side by side [default: one per core]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Keep the raw records, and print where
    #[arg(long)]
    pub keep_fixture: bool,
    /// Print one JSON document
    #[arg(long)]
    pub json: bool,
}

impl Launching {
    pub fn jobs(&self) -> usize {
        self.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }
}

#[derive(Args, Debug)]
pub struct Arguments {
    /// A scenario to run, or `all`; repeatable [default: lifecycle]
    #[arg(long, value_name = "ID")]
    scenario: Vec<String>,
    /// Fetch this npm version (or `latest`) into the cache and probe it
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
    #[command(flatten)]
    launching: Launching,
}

impl Arguments {
    fn options(&self) -> Options {
        let mut scenarios: Vec<String> = match &self.scenario[..] {
            [] => vec![scenario::LIFECYCLE.to_owned()],
            chosen if chosen.iter().any(|id| id == "all") => scenario::ids().into_iter().map(str::to_owned).collect(),
            chosen => chosen.to_vec(),
        };
        scenarios.sort_by_key(|id| (id != scenario::LIFECYCLE, id.clone()));
        scenarios.dedup();
        let fetched = self.runtime_version.clone().map(Choice::Fetch);
        Options {
            choice: fetched.or(self.executable.clone().map(Choice::Executable)).unwrap_or(Choice::OnPath),
            surface: self.launching.surface,
            scenarios,
            live: self.live,
            model: self.model.clone(),
            timeout: Duration::from_secs(self.launching.timeout),
            jobs: self.launching.jobs(),
            keep_fixture: self.launching.keep_fixture,
        }
    }
}

pub fn run(runtime: &Runtime, arguments: &Arguments) -> Result<Outcome> {
    let report = probe::run(runtime, &Contract::load(runtime.id)?, &arguments.options(), &Progress::new(runtime.title));
    if arguments.launching.json {
        super::print_json(&report);
    } else {
        super::print(&terminal::report(&report, arguments.verbose));
        report.errors.iter().for_each(super::complain);
    }
    Ok(report.result)
}
