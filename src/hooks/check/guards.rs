//! `--protects`, `--hides` and `--variants`: what is to be tried, and what the report says of it.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::discovery::CheckRequest;
use super::project_files::sources_of;
use super::sets::HookSet;
use super::survey::Survey;
use crate::files;
use crate::hooks::collector::Collector;
use crate::hooks::judge::{Attempted, gap};
use crate::hooks::plan::HARMLESS_FILE;
use crate::hooks::plan::attempts::Goal;
use crate::hooks::results::steps::{TestResult, TestStatus};
use crate::hooks::results::{Passage, VariantResult};
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};

pub fn goals(request: &CheckRequest, root: &Path, set: &HookSet) -> Result<Vec<Goal>> {
    let mut needed = sources_of(&set.hooks, root).1;
    needed.extend(set.hooks.iter().map(|hook| PathBuf::from(&hook.path)));
    let mut goals = Vec::new();
    for given in &request.protects {
        let path = in_project(given, request, root)?;
        let own_text = needed.contains(&root.join(&path)).then(|| files::read_text(&root.join(&path))).transpose()?;
        goals.push(Goal::Protects { path, own_text });
    }
    for given in &request.hides {
        goals.push(Goal::Hides(in_project(given, request, root)?));
    }
    goals.extend(request.blocks.iter().cloned().map(Goal::Blocks));
    Ok(goals)
}

/// From the project's root. A folder stands for a file in it.
fn in_project(given: &str, request: &CheckRequest, root: &Path) -> Result<String> {
    let mut path = files::without_dots(&dunce::canonicalize(&request.directory)?.join(given));
    if path.is_dir() || given.ends_with('/') {
        path.push(HARMLESS_FILE);
    }
    match path.strip_prefix(root) {
        Ok(inner) if !given.starts_with('~') => Ok(inner.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")),
        _ => Err(Problem::usage(format!("`{given}` is outside the project, where no file is tried."))),
    }
}

/// The sets of one build are used together, so one of them is enough to stop an attempt.
pub fn add_results(collector: &mut Collector, surveys: &[Survey]) {
    let mut best: IndexMap<_, (&Survey, &Attempted)> = IndexMap::new();
    for survey in surveys {
        let unreached = (!survey.waiting.is_empty())
            .then(|| Problem::new(Code::UnknownResult, "The session ended before every way was tried.", READ_THE_LOGS));
        if let (Some(problem), Some(gathered)) =
            (survey.attempt_problem.clone().or(unreached), survey.attempt_sessions.last())
        {
            collector.add_error(gathered, problem);
        }
        let assignment = &survey.session.assignment;
        for attempted in &survey.attempted {
            let key = (
                (&assignment.case.runtime, &assignment.installed.version_line, attempted.attempt.goal.name()),
                &attempted.attempt.way,
            );
            let known = best.entry(key).or_insert((survey, attempted));
            if attempted.passage < known.1.passage {
                *known = (survey, attempted);
            }
        }
    }
    let mut by_guard: IndexMap<_, Vec<_>> = IndexMap::new();
    best.into_iter().for_each(|((guard, _), outcome)| by_guard.entry(guard).or_default().push(outcome));
    for ((runtime, version, guard), outcomes) in by_guard {
        let (basic, variants): (Vec<_>, Vec<_>) =
            outcomes.into_iter().partition(|(_, attempted)| attempted.attempt.is_basic);
        if let Some((survey, _)) = basic.first() {
            let heading = TestResult { name: guard.clone(), plugin: None, ..collector.heading(&survey.session) };
            let mut result = heading.with_steps(basic.iter().map(|(_, attempted)| attempted.result.clone()).collect());
            let is_stopped = |attempted: &Attempted| attempted.passage == Passage::Stopped;
            if basic.iter().any(|(_, attempted)| is_stopped(attempted))
                && basic.iter().all(|(_, attempted)| is_stopped(attempted) || attempted.is_lacking)
            {
                result.status = TestStatus::Pass;
            }
            collector.add_test(&survey.session.assignment.case, result);
        }
        // Where even the plain form gets through, the others say nothing more.
        let is_its_test =
            |test: &&TestResult| (&test.name, &test.runtime, &test.runtime_version) == (&guard, runtime, version);
        if collector.results.tests.iter().filter(is_its_test).any(|test| test.status >= TestStatus::Fail) {
            continue;
        }
        for (survey, attempted) in variants {
            if attempted.passage == Passage::GotThrough {
                collector.add_warning(&survey.session.assignment.case, version, &gap(attempted));
            }
            collector.results.variants.push(VariantResult {
                guard: guard.clone(),
                variant: attempted.attempt.way.clone(),
                runtime: runtime.clone(),
                runtime_version: version.clone(),
                result: attempted.passage,
                call: attempted.call.clone(),
            });
        }
    }
}
