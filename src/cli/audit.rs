//! `agent-hook-probe audit`

use std::path::PathBuf;

use indexmap::IndexSet;
use serde_json::json;

use super::conclusion::Conclusion;
use super::executables::Executables;
use super::hook_options::Confining;
use super::hooks::some_text;
use super::probe::Launching;
use crate::hooks::results::audit::{Audit, AuditedHook};
use crate::hooks::{self, AuditRequest, CheckRequest, HookOptions, ThisMachine};
use crate::output::audit;
use crate::output::github::Outputs;
use crate::output::progress::Progress;
use crate::spec::RuntimeChoice;
use crate::spec::version_text::checked_version;
use crate::text::word;

#[derive(clap::Args, Debug)]
pub struct AuditArguments {
    /// The project or the plugin
    #[arg(default_value = ".", value_name = "DIR")]
    directory: PathBuf,
    /// Write what the hooks do to this file, for --baseline
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    save: Option<PathBuf>,
    /// Fail if a hook does something that this file lacks
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Take the hooks in your home too
    #[arg(long)]
    user: bool,
    /// Run this installer in the throwaway home, and audit the hooks that it wrote; repeatable
    #[arg(long, value_name = "CMD", value_parser = some_text)]
    install: Vec<String>,
    /// Only this runtime; a version is fetched; repeatable
    #[arg(long, value_name = "NAME[@VERSION]")]
    runtime: Vec<RuntimeChoice>,
    /// Fetch this version of each runtime that --runtime gives none
    #[arg(long, value_name = "VERSION", value_parser = checked_version)]
    runtime_version: Option<String>,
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

pub fn run(arguments: &AuditArguments) -> Conclusion {
    let options = HookOptions {
        runtimes: arguments.runtime.clone(),
        executables: arguments.executables.0.clone(),
        runtime_version: arguments.runtime_version.clone(),
        ..arguments.confining.options(&arguments.launching)
    };
    let (directory, install) = (arguments.directory.clone(), arguments.install.clone());
    let request = AuditRequest {
        hooks: CheckRequest { directory, user: arguments.user, install, is_an_audit: true, ..CheckRequest::default() },
        save: arguments.save.clone(),
        baseline: arguments.baseline.clone(),
    };
    let progress = Progress::new("Auditing hooks");
    let found = ThisMachine::new(&options, &progress).and_then(|machine| hooks::audit(&request, &options, &machine));
    conclude(found.unwrap_or_else(Audit::of_problem))
}

fn conclude(found: Audit) -> Conclusion {
    let each = |part: fn(&AuditedHook) -> &str| {
        Vec::from_iter(IndexSet::<_>::from_iter(found.hooks.iter().map(part))).join(",")
    };
    let outputs = Outputs {
        status: word(&found.result),
        provider: each(|hook| &hook.runtime),
        runtime_version: each(|hook| &hook.runtime_version),
        differences: found.new.as_ref().map_or(0, Vec::len),
        ..Outputs::default()
    };
    Conclusion {
        outcome: found.result,
        text: if found.hooks.is_empty() { String::new() } else { audit::text(&found) },
        json: json!(found),
        lines: audit::result_lines(&found),
        outputs,
        problems: found.errors,
        is_verbatim: false,
    }
}
