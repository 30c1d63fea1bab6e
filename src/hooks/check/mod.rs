//! `check`: makes up tests for the hooks that a project already has.

mod discovery;
mod file_choice;
mod guards;
mod leftovers;
mod lines;
pub(super) mod project_files;
mod rows;
mod sessions;
pub(super) mod sets;
mod starter;
mod survey;
mod user_files;

use std::path::PathBuf;

pub use discovery::CheckRequest;
use discovery::Discovered;
use indexmap::IndexSet;
use starter::Starter;

use super::collector::{Collector, file_of, unlaunched};
use super::judge::row_without_a_launch;
use super::machine::Machine;
use super::options::HookOptions;
use super::plan::attempts::{self, Goal};
use super::results::steps::{TestResult, TestStatus};
use super::results::{ListedTest, Results, Warning};
use super::secret_sources::SecretSources;
use crate::problem::{Code, Place, Problem, Result};
use crate::spec::unknown_version;

pub fn check(request: &CheckRequest, options: &HookOptions, machine: &dyn Machine) -> Result<Results> {
    examine(request, options, machine, None)
}

/// `check --list`: each hook, and each guard that is to be tried.
pub fn list_hooks(request: &CheckRequest, options: &HookOptions, machine: &dyn Machine) -> Result<Vec<ListedTest>> {
    let found = discover(request, options, machine)?;
    let mut listed = IndexSet::new();
    for set in &found.sets {
        let goals = guards::goals(request, &found.root, set)?;
        let session = sessions::ordinary(set, &found, &goals, request, options);
        let hooks = set.hooks.iter().map(|hook| (hook.title(), file_of(&session, hook), Some(hook.line)));
        let lines = lines::one_liners(request, options);
        let guards = lines.iter().map(lines::name_of).chain(goals.iter().map(Goal::name));
        for (name, file, line) in hooks.chain(guards.map(|name| (name, session.file.clone(), None))) {
            if !options.selects(&name) {
                continue;
            }
            for version in options.versions(&session.runtime, &[]) {
                listed.insert(ListedTest {
                    name: name.clone(),
                    file: file.clone(),
                    line,
                    runtime: session.runtime.clone(),
                    version,
                });
            }
        }
    }
    Ok(listed.into_iter().collect())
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

/// The hooks, after which no output shows the secrets that they can reach.
fn discover(request: &CheckRequest, options: &HookOptions, machine: &dyn Machine) -> Result<Discovered> {
    let found = discovery::discover(request, options, machine)?;
    let mut sources = SecretSources::default();
    for set in &found.sets {
        sources.add(&found.root, &found.root, &set.setup);
    }
    if request.user {
        sources.add_home();
    }
    sources.remember()?;
    Ok(found)
}

fn examine(
    request: &CheckRequest,
    options: &HookOptions,
    machine: &dyn Machine,
    mut starter: Option<&mut Starter>,
) -> Result<Results> {
    let found = discover(request, options, machine)?;
    let lines = lines::one_liners(request, options);
    let mut collector = Collector::new(options, machine);
    let mut sessions = Vec::new();
    for set in &found.sets {
        let mut goals = guards::goals(request, &found.root, set)?;
        let session = sessions::ordinary(set, &found, &goals, request, options);
        if set.is_only_read {
            let reason =
                format!("{} is not installed, so its hooks were only read, and not run.", set.profile.contract.name);
            for hook in &set.hooks {
                rows::add_row(
                    &mut collector,
                    options,
                    &session,
                    unlaunched(&session),
                    row_without_a_launch(set.profile, hook, &reason),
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
    // Runtimes are tried side by side, unless one's failure is to spare the others.
    let mut batches = sessions.chunk_by(|(one, _), (other, _)| !options.fail_fast || one.runtime == other.runtime);
    for batch in batches.by_ref() {
        let mut assignments = Vec::new();
        for (session, attempts) in batch {
            assignments
                .extend(collector.assign(session, &[]).into_iter().map(|assignment| (assignment, attempts.clone())));
        }
        let surveys = survey::survey(assignments, &lines, options, machine)?;
        let sound: Vec<_> =
            surveys.iter().map(|survey| (survey, rows::add_survey(&mut collector, options, survey, &lines))).collect();
        rows::add_doubles(&mut collector, &sound);
        lines::one_result_for_each_line(&mut collector.results.tests, &lines);
        guards::add_results(&mut collector, &surveys);
        if let Some(starter) = &mut starter {
            starter.take_in(&found, &sound);
        }
        if options.fail_fast && collector.has_failed() {
            break;
        }
    }
    collector.leave_out(batches.flatten().count());
    add_leftovers(&mut collector, &found, options, machine)?;
    if !found.sets.is_empty() {
        collector.results.errors.extend(nothing_known(&collector, options));
    }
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
        if !options.ignore.contains(&finding.cause) && options.admits(&runtime) {
            let (cause, detail, strict) = (finding.cause, finding.parts(), options.strict);
            collector.results.warnings.push(Warning {
                cause,
                detail,
                runtime,
                runtime_version: unknown_version(),
                place: Some(Place { path: found.root.join(&file), line: 1 }),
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
