//! The options of the commands that run a user's own hooks.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::conclusion::Forms;
use super::executables::Executables;
use super::probe::Launching;
use crate::confine::NetworkAccess;
use crate::hooks::cause::Cause;
use crate::hooks::{Comparing, HookOptions, OtherVersion, Partition};
use crate::spec::RuntimeChoice;
use crate::spec::version_text::checked_version;

#[derive(Args, Debug)]
pub struct Common {
    /// Only this runtime; a version is fetched; repeatable
    #[arg(long, value_name = "NAME[@VERSION]")]
    runtime: Vec<RuntimeChoice>,
    /// Fetch this version of each runtime that --runtime gives none
    #[arg(long, value_name = "VERSION", value_parser = checked_version)]
    runtime_version: Option<String>,
    /// Run this version too, and fail only on a step that differs; repeatable
    #[arg(long, value_name = "[NAME@]VERSION", conflicts_with = "parity")]
    against: Vec<OtherVersion>,
    /// Hold the other runtimes against this one, and fail only on a step that differs
    #[arg(long, value_name = "NAME[@VERSION]")]
    parity: Option<RuntimeChoice>,
    /// The project [default: the one that the test file is in]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Run only this share of the tests
    #[arg(long, value_name = "M/N")]
    partition: Option<Partition>,
    /// Begin nothing more after a failure
    #[arg(long)]
    fail_fast: bool,
    /// Print what would be run
    #[arg(long, conflicts_with_all = ["watch", "junit", "sarif", "lcov"])]
    pub list: bool,
    /// Run again whenever a hook, its config or a test changes
    #[arg(long)]
    pub watch: bool,
    /// Also write SARIF, for code scanning
    #[arg(long, value_name = "FILE")]
    pub sarif: Option<PathBuf>,
    /// Also write which lines of the hooks' scripts ran, as LCOV
    #[arg(long, value_name = "FILE")]
    pub lcov: Option<PathBuf>,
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
    /// Take every line through the real runtime, and derive no inputs
    #[arg(long)]
    no_replay: bool,
    #[command(flatten)]
    confining: Confining,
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

#[derive(Args, Debug)]
pub struct Confining {
    /// Do without confinement: if a guard fails, its command really runs
    #[arg(long)]
    unconfined: bool,
    /// Let hooks, installers and steps reach the network
    #[arg(long)]
    allow_network: bool,
    /// Let them reach this port of this machine's loopback; repeatable
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    allow_port: Vec<u16>,
}

impl Confining {
    pub fn options(&self, launching: &Launching) -> HookOptions {
        HookOptions {
            unconfined: self.unconfined,
            network: NetworkAccess { anywhere: self.allow_network, ports: self.allow_port.iter().copied().collect() },
            surface: launching.surface,
            timeout: Duration::from_secs(launching.timeout),
            jobs: launching.jobs(),
            keep_fixture: launching.keep_fixture,
            ..HookOptions::default()
        }
    }
}

impl Common {
    pub fn options(&self) -> HookOptions {
        let against = (!self.against.is_empty()).then(|| Comparing::Against(self.against.clone()));
        HookOptions {
            runtimes: self.runtime.clone(),
            runtime_version: self.runtime_version.clone(),
            executables: self.executables.0.clone(),
            comparing: against.or(self.parity.clone().map(Comparing::Parity)),
            project: self.project.clone(),
            filter: self.filter.clone(),
            partition: self.partition,
            fail_fast: self.fail_fast,
            strict: self.strict,
            ignore: self.ignore.clone(),
            require_coverage: self.require_coverage,
            verbose: self.verbose,
            no_replay: self.no_replay,
            counts_lines: self.lcov.is_some(),
            save_payloads: self.save_payloads.clone(),
            ..self.confining.options(&self.launching)
        }
    }

    pub fn outputs(&self) -> Vec<&PathBuf> {
        [&self.forms.junit, &self.sarif, &self.lcov, &self.save_payloads].into_iter().flatten().collect()
    }
}
