//! `check`: makes up tests for the hooks that a project already has.

mod discovery;
mod documented;
mod file_choice;
mod guards;
mod here;
mod leftovers;
pub(super) mod project_files;
mod sessions;
pub(super) mod sets;
mod starter;
mod together;
mod user_files;

use std::path::PathBuf;

pub use discovery::CheckRequest;
use discovery::Discovered;
use indexmap::IndexSet;
use sets::HookSet;
use starter::Starter;

use super::collector::{Collector, file_of};
use super::judge::CheckJudge;
use super::judge::lines::may_guard;
use super::machine::Machine;
use super::options::HookOptions;
use super::plan::attempts::{self, Goal};
use super::plan::{TestCase, with_lines};
use super::replay::sparing::{spare, spare_all};
use super::results::audit::Audit;
use super::results::steps::{Demand, TestResult, TestStatus};
use super::results::{ListedTest, Results, Warning};
use super::secret_sources::SecretSources;
use crate::engine::pool;
use crate::problem::{Code, Place, Problem, Result};
use crate::secrets;
use crate::spec::unknown_version;

pub fn check(request: &CheckRequest, options: &HookOptions, machine: &dyn Machine) -> Result<Results> {
    Ok(examine(request, options, machine, None)?.finish())
}

/// For `audit`, to which a hook that fails or is hindered is no error.
pub fn deeds(request: &CheckRequest, options: &HookOptions, machine: &dyn Machine) -> Result<Audit> {
    let Collector { deeds, results, .. } = examine(request, options, machine, None)?;
    Ok(Audit { hooks: deeds, errors: results.errors, notes: results.notes, ..Audit::default() })
}

/// `check --list`: each hook, and each guard that is to be tried.
pub fn list_hooks(request: &CheckRequest, options: &HookOptions, machine: &dyn Machine) -> Result<Vec<ListedTest>> {
    let found = discover(request, options, machine)?;
    let mut listed = IndexSet::new();
    for set in &found.sets {
        let goals = guards::goals(request, &found.root, set)?;
        let session = sessions::ordinary(set, &found, &goals, request, options);
        let hooks = set.hooks.iter().map(|hook| (hook.title(), file_of(&session, hook), Some(hook.line)));
        let lines = guards::one_liners(request, options);
        let guards = lines.iter().map(Demand::of_line).chain(goals.iter().map(Goal::demand));
        for (name, file, line) in hooks.chain(guards.map(|demand| (demand.to_string(), session.file.clone(), None))) {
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

/// For `replay`: one for each set of hooks that can be run, or with `guards_only`, for each that has a guard.
pub fn cases_for_lines(
    request: &CheckRequest,
    options: &HookOptions,
    machine: &dyn Machine,
    guards_only: bool,
) -> Result<Vec<TestCase>> {
    let found = discover(request, options, machine)?;
    let has_a_guard = |set: &&HookSet| set.hooks.iter().any(|hook| may_guard(set.profile, hook));
    let sets = found.sets.iter().filter(|set| !set.is_only_read && (!guards_only || has_a_guard(set)));
    Ok(sets.map(|set| sessions::without_steps(set, &found, request, options)).collect())
}

/// `check --init`. Returns the file's path, and what its reader should know.
pub fn write_starter(
    request: &CheckRequest,
    options: &HookOptions,
    machine: &dyn Machine,
) -> Result<(PathBuf, Vec<String>)> {
    let mut starter = Starter::at(&request.directory)?;
    let results = examine(request, options, machine, Some(&mut starter))?.finish();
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

fn examine<'a>(
    request: &CheckRequest,
    options: &'a HookOptions,
    machine: &'a dyn Machine,
    mut starter: Option<&mut Starter>,
) -> Result<Collector<'a>> {
    let found = discover(request, options, machine)?;
    let lines = guards::one_liners(request, options);
    let mut collector = Collector::new(options, machine);
    let holds_a_secret = starter.is_some().then_some(secrets::are_in as fn(&str) -> bool);
    let judge_with = |attempts| CheckJudge { options, lines: &lines, attempts, spared: None, holds_a_secret };
    let replays_all_lines = !machine.may_risk_a_guarded_call() && starter.is_none() && !lines.is_empty();
    let mut sessions = Vec::new();
    for set in &found.sets {
        let mut goals = guards::goals(request, &found.root, set)?;
        let session = sessions::ordinary(set, &found, &goals, request, options);
        if set.is_only_read {
            let judged = match set.profile.users.documented.as_ref().filter(|_| cfg!(unix) && !request.is_an_audit) {
                Some(docs) => documented::try_hooks(set, &session, docs, &judge_with(&[]), machine)?,
                None => judge_with(&[]).judge_unlaunched(set.profile, &set.hooks),
            };
            collector.add(&session, None, &judged);
            continue;
        }
        goals.retain(|goal| options.selects(&goal.demand().to_string()));
        let attempts = attempts::for_goals(&goals, request.variants, set.profile)?;
        if !replays_all_lines {
            machine.admit(&with_lines(&session, &lines))?;
        }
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
            assignments.extend(collector.assign(session, &[]).into_iter().map(|set| (set, judge_with(attempts))));
        }
        let judged = pool::map(&assignments, options.jobs, |(set, judge)| {
            let spared = if replays_all_lines {
                Some(spare_all(set, &lines, options, machine)?)
            } else {
                // The starter's tests are made from real steps.
                holds_a_secret.is_none().then(|| spare(set, &lines, judge.attempts, options, machine)).flatten()
            };
            let judge = CheckJudge { spared: spared.as_ref(), ..*judge };
            Ok(set.run(options, machine, |inquiry| judge.judge(inquiry, &set.case)))
        });
        let judged: Vec<_> = judged.into_iter().collect::<Result<_>>()?;
        let sets: Vec<_> = assignments.iter().map(|(set, _)| set).zip(judged).collect();
        for (set, judged) in &sets {
            collector.add(&set.case, Some(&set.installed), judged);
        }
        here::add_warnings(&mut collector, &sets, &found, request);
        together::add_doubles(&mut collector, &sets);
        together::merge_lines(&mut collector.results.tests);
        together::add_attempts(&mut collector, &sets);
        if let Some(starter) = &mut starter {
            starter.take_in(&found, sets.iter().flat_map(|(_, judged)| &judged.drafts));
            let works = sets.iter().flat_map(|(_, judged)| &judged.rows).filter_map(|row| row.work.as_ref());
            let refused: Vec<_> = works.flat_map(|work| &work.also_refuses).collect();
            starter.take_in_policies(sets.iter().flat_map(|(_, judged)| &judged.policies), &refused);
        }
        if options.fail_fast && collector.has_failed() {
            break;
        }
    }
    collector.leave_out(batches.flatten().count());
    add_leftovers(&mut collector, &found, options, machine)?;
    if !found.sets.is_empty() {
        collector.results.errors.extend(nothing_known(&collector, &found, options));
    }
    Ok(collector)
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
                fault: None,
            });
        }
    }
    collector.results.notes.extend(leftovers::notes(&found.root, &found.sets, machine)?);
    Ok(())
}

/// A run in which no hook fired and nothing failed must not read as a pass.
fn nothing_known(collector: &Collector, found: &Discovered, options: &HookOptions) -> Option<Problem> {
    let (results, coverage) = (&collector.results, collector.coverage());
    let is_telling = |test: &TestResult| {
        test.status >= TestStatus::Fail || (test.demand().is_some() && test.status == TestStatus::Pass)
    };
    let fails_anyway =
        (options.require_coverage && coverage.found > 0) || results.warnings.iter().any(|warning| warning.strict);
    if coverage.exercised > 0 || results.tests.iter().any(is_telling) || !results.errors.is_empty() || fails_anyway {
        return None;
    }
    if found.sets.iter().all(|set| set.is_only_read) && !results.tests.is_empty() {
        let fetchable =
            found.sets.iter().map(|set| &set.profile.contract).find(|contract| contract.package.can_be_fetched());
        let remedy = fetchable.map_or(
            "See each row for what its runtime's docs suggest, and confirm that in the runtime itself.".to_owned(),
            |contract| format!("To fetch {} and run them, add --runtime {}@latest.", contract.name, contract.id),
        );
        return Some(Problem::new(Code::NothingChecked, "No runtime has run any of the hooks.", remedy));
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
