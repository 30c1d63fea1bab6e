//! Turns a survey into rows of the report: one for each hook, each session and each line.

use super::lines::{name_of, verdict_of};
use super::survey::Survey;
use crate::hooks::collector::{Collector, file_of};
use crate::hooks::evidence::DeclaredHook;
use crate::hooks::judge::{self, HookRow, TestVerdict};
use crate::hooks::options::HookOptions;
use crate::hooks::places;
use crate::hooks::plan::{SESSION_NAME, TestCase};
use crate::hooks::results::Delay;
use crate::hooks::results::steps::{StepResult, TestResult, TestStatus};
use crate::problem::{Code, Problem, Result};
use crate::spec::{Profile, StepOutcome, TestStep};

/// Returns the hooks that fired and were found sound.
pub fn add_survey(
    collector: &mut Collector,
    options: &HookOptions,
    survey: &Survey,
    lines: &[TestStep],
) -> Vec<DeclaredHook> {
    let judged = |gathered| (gathered, verdict_of(gathered));
    let together = survey.together.as_ref().map(judged);
    let alone: Vec<_> = survey.alone.iter().map(|(line, gathered)| (*line, judged(gathered))).collect();
    let tests = together.iter().chain(alone.iter().map(|(_, judged)| judged));
    let verdicts: Vec<_> = tests.filter_map(|(_, verdict)| verdict.as_ref().ok()).collect();
    let sound = add_session(collector, options, survey, &verdicts).unwrap_or_else(|problem| {
        collector.add_error(&survey.session, problem);
        Vec::new()
    });
    add_triggered(collector, options, survey);
    let Some(together) = &together else { return sound };
    if let (gathered, Err(problem)) = together
        && alone.is_empty()
    {
        collector.add_error(gathered, problem.clone());
        return sound;
    }
    for (index, line) in lines.iter().enumerate() {
        let own = alone.iter().find(|(line, _)| *line == index);
        let ((gathered, verdict), step) = own.map_or((together, index), |(_, judged)| (judged, 0));
        match verdict {
            Ok(verdict) => {
                let heading = collector.heading(gathered);
                let duration_ms = heading.duration_ms / verdict.steps.len() as u64;
                let heading = TestResult { name: name_of(line), duration_ms, ..heading };
                collector.add_test(&gathered.assignment.case, heading.with_steps(vec![verdict.steps[step].clone()]));
            }
            Err(problem) => collector.add_error(gathered, problem.clone()),
        }
    }
    sound
}

/// Each hook's row, and the ordinary session's own.
fn add_session(
    collector: &mut Collector,
    options: &HookOptions,
    survey: &Survey,
    of_lines: &[&TestVerdict],
) -> Result<Vec<DeclaredHook>> {
    let session = &survey.session;
    let (case, version) = (&session.assignment.case, &session.assignment.installed.version_line);
    let launches = session.launches.as_ref().map_err(Problem::clone)?;
    let has_run = |step: &StepResult| step.outcome == Some(StepOutcome::Ran);
    let verdict =
        judge::judge_session(case, launches, of_lines.iter().any(|verdict| verdict.steps.iter().any(has_run)))?;

    let (runs, mut sound) = (survey.runs(), Vec::new());
    for row in judge::hook_rows(&runs)? {
        if row.fired && row.links.iter().all(|link| link.status < TestStatus::Fail) {
            sound.push(row.hook.clone());
        }
        add_row(collector, options, case, collector.heading(session), row);
    }
    for verdict in [&verdict].into_iter().chain(of_lines.iter().copied()) {
        collector.add_remarks(case, version, verdict);
    }
    if options.selects(SESSION_NAME) {
        collector.add_test(case, collector.heading(session).with_steps(verdict.steps));
    }
    for (step, ms) in judge::delays(case, launches)? {
        collector.results.delays.push(Delay {
            runtime: case.runtime.clone(),
            runtime_version: version.clone(),
            step,
            ms,
        });
    }
    runs.into_iter().try_for_each(|(case, launches)| collector.save_payloads(case, launches))?;
    Ok(sound)
}

/// These sessions are only a means to reach hooks, so one that cannot be played leaves a note and no error.
fn add_triggered(collector: &mut Collector, options: &HookOptions, survey: &Survey) {
    for gathered in &survey.triggered {
        let case = &gathered.assignment.case;
        let launches = gathered.launches.as_ref().map_err(Problem::clone);
        match launches.and_then(|launches| judge::judge_session(case, launches, true)) {
            Ok(verdict) => {
                collector.results.notes.extend(verdict.notes);
                let result = collector.heading(gathered).with_steps(verdict.steps);
                if options.selects(&result.name)
                    && (options.verbose || case.is_compared || result.status >= TestStatus::Fail)
                {
                    collector.add_test(case, result);
                }
            }
            Err(problem) if matches!(problem.code, Code::Interrupted | Code::Io) => {
                collector.add_error(gathered, problem)
            }
            Err(problem) => {
                collector.results.notes.insert(format!(
                    "`{}` could not be played on {}. {}",
                    case.test.name, case.runtime, problem.message
                ));
            }
        }
    }
}

pub fn add_row(collector: &mut Collector, options: &HookOptions, case: &TestCase, heading: TestResult, row: HookRow) {
    let name = row.hook.title();
    if !options.selects(&name) {
        return;
    }
    collector.count_hook(case, &heading.runtime_version, &row.hook, row.fired);
    for warning in &row.warnings {
        collector.add_warning(case, &heading.runtime_version, warning);
    }
    let event = Profile::load(&case.runtime).ok().and_then(|profile| profile.event(&row.hook.event));
    let hook_identity =
        Some(format!("{}: {}", event.map_or(row.hook.event.as_str(), |(_, key)| key), row.hook.command));
    let (file, line, decided) = (file_of(case, &row.hook), Some(row.hook.line), Some(row.decided));
    let heading = TestResult { name, file, line, decided, hook_identity, duration_ms: row.duration_ms, ..heading };
    let place = places::of_hook(case, &row.hook);
    let links = row.links.into_iter().map(|link| StepResult { place: place.clone(), ..link });
    collector.results.tests.push(heading.with_steps(links.collect()));
}

/// A plugin is tried apart from the project, so a script that both register shows only here.
pub fn add_doubles(collector: &mut Collector, sound: &[(&Survey, Vec<DeclaredHook>)]) {
    let identity = |case: &TestCase, hook: &DeclaredHook| {
        Some((
            hook.event.clone(),
            hook.matcher.clone(),
            judge::script_identity(&hook.command, case.setup.plugin.as_deref())?,
        ))
    };
    for (index, (survey, hooks)) in sound.iter().enumerate() {
        let own = &survey.session.assignment;
        let of_same_build =
            |(other, _): &&(&Survey, _)| other.session.assignment.installed.program == own.installed.program;
        for (earlier, others) in sound[..index].iter().filter(of_same_build) {
            for hook in hooks.iter().filter(|hook| identity(&own.case, hook).is_some()) {
                if let Some(other) = others
                    .iter()
                    .find(|other| identity(&earlier.session.assignment.case, other) == identity(&own.case, hook))
                {
                    collector.add_warning(&own.case, &own.installed.version_line, &judge::twice(hook, other));
                }
            }
        }
    }
}
