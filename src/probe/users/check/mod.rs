//! `check`: makes up tests for the hooks that a project already has.

mod discovery;
mod guards;
mod leftovers;
mod lines;
mod project_files;
mod rows;
mod sessions;
mod sets;
mod starter;
mod survey;
mod user_files;

use std::path::PathBuf;

pub use discovery::CheckRequest;
use discovery::Discovered;
use starter::Starter;

use super::collector::{Collector, unlaunched};
use super::machine::Machine;
use super::options::HookOptions;
use crate::judge::hooks::on_paper;
use crate::plan::users::attempts;
use crate::problem::{Code, Problem, Result};
use crate::report::hooks::{Results, TestResult, TestStatus, Warning};
use crate::spec::unknown_version;

pub fn check(request: &CheckRequest, options: &HookOptions, machine: &dyn Machine) -> Result<Results> {
    examine(request, options, machine, None)
}

/// `check --init`. Returns the file's path, and what its reader should know.
pub fn write_starter(
    request: &CheckRequest,
    options: &HookOptions,
    machine: &dyn Machine,
) -> Result<(PathBuf, Vec<String>)> {
    let mut starter = Starter::at(&request.directory)?;
    let results = examine(request, options, machine, Some(&mut starter))?;
    starter.write(request, &results)
}

fn examine(
    request: &CheckRequest,
    options: &HookOptions,
    machine: &dyn Machine,
    starter: Option<&mut Starter>,
) -> Result<Results> {
    let found = discovery::discover(request, options, machine)?;
    let lines = lines::one_liners(request, options);
    let mut collector = Collector::new(options, machine);
    let mut sessions = Vec::new();
    for set in &found.sets {
        let mut goals = guards::goals(request, &found.root, set)?;
        let session = sessions::ordinary(set, &found, &goals, request, options);
        if let Some(reason) = &set.profile.users.cannot_run {
            for hook in &set.hooks {
                rows::add_row(
                    &mut collector,
                    options,
                    &session,
                    unlaunched(&session),
                    on_paper(set.profile, hook, reason),
                );
            }
            continue;
        }
        goals.retain(|goal| options.selects(&goal.name()));
        let attempts = attempts::for_goals(&goals, request.variants, set.profile)?;
        machine.admit(&lines::with_lines(&session, &lines))?;
        if !attempts.is_empty() {
            machine.admit(&attempts::played_in(&session, &attempts, 1))?;
        }
        sessions.push((session, attempts));
    }
    let mut assignments = Vec::new();
    for (session, attempts) in sessions {
        assignments.extend(collector.assign(&session).into_iter().map(|assignment| (assignment, attempts.clone())));
    }

    let surveys = survey::survey(assignments, &lines, options, machine)?;
    let sound: Vec<_> =
        surveys.iter().map(|survey| (survey, rows::add_survey(&mut collector, options, survey, &lines))).collect();
    rows::add_doubles(&mut collector, &sound);
    lines::one_result_for_each_line(&mut collector.results.tests, &lines);
    guards::add_results(&mut collector, &surveys);
    add_leftovers(&mut collector, &found, options, machine)?;
    if let Some(starter) = starter {
        starter.take_in(&found, &sound);
    }
    collector.results.errors.extend(nothing_known(&collector, options));
    Ok(collector.finish())
}

fn add_leftovers(
    collector: &mut Collector,
    found: &Discovered,
    options: &HookOptions,
    machine: &dyn Machine,
) -> Result<()> {
    for (profile, file, finding) in leftovers::findings(&found.root, &found.files)? {
        let runtime = profile.contract.id.clone();
        if !options.ignore.contains(&finding.cause) && (options.runtimes.is_empty() || options.asks_for(&runtime)) {
            let (cause, detail, strict) = (finding.cause, finding.parts(), options.strict);
            collector.results.warnings.push(Warning {
                cause,
                detail,
                runtime,
                runtime_version: unknown_version(),
                file,
                line: None,
                strict,
            });
        }
    }
    collector.results.notes.extend(leftovers::notes(&found.root, &found.sets, machine)?);
    Ok(())
}

/// A run in which no hook fired and nothing failed must not read as a pass.
fn nothing_known(collector: &Collector, options: &HookOptions) -> Option<Problem> {
    let (results, coverage) = (&collector.results, collector.coverage());
    let is_telling = |test: &TestResult| {
        let is_asked_for =
            ["blocks ", "allows ", "protects ", "hides "].iter().any(|start| test.name.starts_with(start));
        test.status >= TestStatus::Fail || (is_asked_for && test.status == TestStatus::Pass)
    };
    let fails_anyway = options.require_coverage && coverage.found > 0;
    if coverage.exercised > 0 || results.tests.iter().any(is_telling) || !results.errors.is_empty() || fails_anyway {
        return None;
    }
    Some(if results.tests.is_empty() && options.filter.is_none() {
        Problem::new(
            Code::NothingChecked,
            "The installer wrote no hooks where a runtime looks for them.",
            "Check what it writes, with --keep-fixture.",
        )
    } else {
        Problem::new(
            Code::NothingChecked,
            "The session exercised none of the hooks.",
            "Try them with --blocks or --allows, or in a test file.",
        )
    })
}
