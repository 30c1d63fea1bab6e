//! `check`: makes up tests for the hooks that a project already has.

use super::collector::{Collector, unlaunched};
use super::discovery::{CheckRequest, Discovered, discover};
use super::machine::Machine;
use super::options::HookOptions;
use super::rounds::{Assignment, Gathered, gather};
use crate::judge::hooks::{self as judge, HookRow, TestVerdict};
use crate::plan::users::{Origin, SESSION_NAME, TestCase, ordinary_session};
use crate::problem::{Code, Problem, Result};
use crate::report::hooks::{Delay, Results, StepResult, TestResult, TestStatus};
use crate::spec::test_file::Test;
use crate::spec::{Cause, StepKind, StepOutcome, Target, TestStep};

/// All launches for one set of hooks on one build.
struct Survey {
    session: Gathered,
    /// `--blocks` and `--allows`, in one launch.
    together: Option<Gathered>,
    /// Those lines that did not pass there, each by its index and in a launch of its own.
    alone: Vec<(usize, Gathered)>,
}

pub fn check(request: &CheckRequest, options: &HookOptions, machine: &dyn Machine) -> Result<Results> {
    let Discovered { root, subdirectory, sets } = discover(request, options)?;
    let lines = one_liners(request, options);
    let mut collector = Collector::new(options, machine);
    let mut sessions = Vec::new();
    for set in sets {
        // A plugin is used in other people's projects, so its own files must not be the workspace.
        let project = set.setup.plugin.is_none().then(|| root.clone());
        let tries_subdirectory = project.is_some() && set.profile.users.loads_from_subdirectory;
        let session = TestCase {
            test: Test { name: SESSION_NAME.to_owned(), steps: ordinary_session(), ..Test::default() },
            setup: set.setup,
            origin: Origin::Session,
            file: request.directory.display().to_string(),
            directory: root.clone(),
            project,
            subdirectory: tries_subdirectory.then(|| subdirectory.clone()),
            runtime: set.profile.contract.id.clone(),
            target: Target { version: None, surface: options.surface },
            strict: options.strict,
            ignore: options.ignore.clone(),
        };
        if let Some(reason) = &set.profile.users.cannot_run {
            for hook in &set.hooks {
                add_row(
                    &mut collector,
                    options,
                    &session,
                    unlaunched(&session),
                    judge::on_paper(set.profile, hook, reason),
                );
            }
            continue;
        }
        machine.admit(&with_lines(&session, &lines))?;
        sessions.push(session);
    }
    let assignments = sessions.iter().flat_map(|session| collector.assign(session)).collect();
    for survey in survey(assignments, &lines, options, machine) {
        add_survey(&mut collector, options, &survey, &lines);
    }

    one_result_for_each_line(&mut collector.results.tests, &lines);

    let is_telling = |test: &TestResult| {
        test.status == TestStatus::Fail || test.name != SESSION_NAME && test.status == TestStatus::Pass
    };
    let nothing_is_known = collector.coverage().exercised == 0 && !collector.results.tests.iter().any(is_telling);
    if nothing_is_known && collector.results.errors.is_empty() {
        let remedy = "Try them with --blocks or --allows, or in a test file.";
        collector.results.errors.push(Problem::new(
            Code::NothingChecked,
            "The session exercised none of the hooks.",
            remedy,
        ));
    }
    Ok(collector.finish())
}

/// The project and each plugin are tried apart, but are used together. So one of them is enough to block a command,
/// and all must allow one.
fn one_result_for_each_line(tests: &mut Vec<TestResult>, lines: &[TestStep]) {
    let mut kept: Vec<TestResult> = Vec::new();
    for test in tests.drain(..) {
        let line = lines.iter().find(|line| name_of(line) == test.name && test.line.is_none());
        let is_same = |other: &&mut TestResult| {
            (&other.name, &other.runtime, &other.runtime_version) == (&test.name, &test.runtime, &test.runtime_version)
        };
        let (Some(line), Some(earlier)) = (line, kept.iter_mut().find(is_same)) else {
            kept.push(test);
            continue;
        };
        let says_little = |test: &TestResult| test.steps.iter().any(|step| step.cause == Some(Cause::NoHook));
        let takes_its_place = match (line.is_meant_to_be_stopped(), earlier.status) {
            (true, TestStatus::Pass) => false,
            (true, _) => test.status == TestStatus::Pass || test.status > earlier.status || says_little(earlier),
            (false, _) => test.status > earlier.status,
        };
        if takes_its_place {
            *earlier = test;
        }
    }
    *tests = kept;
}

/// What is to be blocked comes first, since it leaves the workspace as it was.
fn one_liners(request: &CheckRequest, options: &HookOptions) -> Vec<TestStep> {
    let mut lines = Vec::new();
    for (commands, expect) in [(&request.blocks, StepOutcome::Blocked), (&request.allows, StepOutcome::Ran)] {
        for command in commands {
            let mut step = TestStep::plain(StepKind::Shell, command);
            step.keys.expect = Some(expect);
            lines.push(step);
        }
    }
    lines.retain(|line| options.selects(&name_of(line)));
    lines
}

fn name_of(line: &TestStep) -> String {
    format!("{} {}", if line.is_meant_to_be_stopped() { "blocks" } else { "allows" }, line.subject)
}

fn with_lines(session: &TestCase, lines: &[TestStep]) -> TestCase {
    let name = match lines {
        [only] => name_of(only),
        _ => "--blocks and --allows".to_owned(),
    };
    let test = Test { name, steps: lines.to_vec(), ..Test::default() };
    TestCase { test, origin: Origin::OneLiners, subdirectory: None, ..session.clone() }
}

fn survey(sessions: Vec<Assignment>, lines: &[TestStep], options: &HookOptions, machine: &dyn Machine) -> Vec<Survey> {
    let of_lines = |session: &Assignment, lines: &[TestStep]| {
        Assignment::new(&with_lines(&session.case, lines), &session.installed)
    };
    let (count, mut first_round) = (sessions.len(), sessions);
    if !lines.is_empty() {
        let shared: Vec<_> = first_round.iter().map(|session| of_lines(session, lines)).collect();
        first_round.extend(shared);
    }
    let mut sessions = gather(first_round, options, machine);
    let mut shared = sessions.split_off(count).into_iter();
    let mut surveys: Vec<_> =
        sessions.into_iter().map(|session| Survey { session, together: shared.next(), alone: Vec::new() }).collect();

    let (mut owners, mut second_round) = (Vec::new(), Vec::new());
    for (owner, survey) in surveys.iter().enumerate() {
        for line in survey.together.iter().flat_map(lines_in_doubt) {
            owners.push((owner, line));
            second_round.push(of_lines(&survey.session.assignment, &lines[line..=line]));
        }
    }
    for ((owner, line), gathered) in owners.into_iter().zip(gather(second_round, options, machine)) {
        surveys[owner].alone.push((line, gathered));
    }
    surveys
}

/// The lines that did not pass, where an earlier line may be why: it ran and changed something, or it ended the turn.
fn lines_in_doubt(together: &Gathered) -> Vec<usize> {
    let count = together.assignment.case.test.steps.len();
    let steps = match verdict_of(together) {
        Ok(verdict) => verdict.steps,
        Err(problem) if problem.code == Code::UnknownResult && count > 1 => return (0..count).collect(),
        Err(_) => return Vec::new(),
    };
    let is_in_doubt = |line: &usize| {
        let (before, own) = (&steps[..*line], &steps[*line]);
        let nothing_ran = before.iter().all(|step| step.outcome == Some(StepOutcome::Blocked));
        let was_reached = own.outcome.is_some() || *line == 0;
        own.status != TestStatus::Pass && !(nothing_ran && was_reached)
    };
    (0..count).filter(is_in_doubt).collect()
}

fn verdict_of(gathered: &Gathered) -> Result<TestVerdict> {
    judge::judge_test(&gathered.assignment.case, gathered.launches.as_ref().map_err(Problem::clone)?)
}

fn add_survey(collector: &mut Collector, options: &HookOptions, survey: &Survey, lines: &[TestStep]) {
    let judged = |gathered| (gathered, verdict_of(gathered));
    let together = survey.together.as_ref().map(judged);
    let alone: Vec<_> = survey.alone.iter().map(|(line, gathered)| (*line, judged(gathered))).collect();
    let tests: Vec<_> = together.iter().chain(alone.iter().map(|(_, judged)| judged)).collect();
    let sound: Vec<_> =
        tests.iter().filter_map(|(gathered, verdict)| Some((*gathered, verdict.as_ref().ok()?))).collect();
    if let Err(problem) = add_session(collector, options, &survey.session, &sound) {
        collector.add_error(&survey.session, problem);
    }
    let Some(together) = &together else { return };
    if let (gathered, Err(problem)) = together
        && alone.is_empty()
    {
        return collector.add_error(gathered, problem.clone());
    }
    for (index, line) in lines.iter().enumerate() {
        let own = alone.iter().find(|(line, _)| *line == index);
        let ((gathered, verdict), step) = own.map_or((together, index), |(_, judged)| (judged, 0));
        match verdict {
            Ok(verdict) => {
                let heading = collector.heading(gathered);
                let duration_ms = heading.duration_ms / verdict.steps.len() as u64;
                let heading = TestResult { name: name_of(line), duration_ms, ..heading };
                collector.results.tests.push(heading.with_steps(vec![verdict.steps[step].clone()]));
            }
            Err(problem) => collector.add_error(gathered, problem.clone()),
        }
    }
}

/// Each hook's row, and the session's own. `one_liners` add to what is known of the hooks.
fn add_session(
    collector: &mut Collector,
    options: &HookOptions,
    session: &Gathered,
    one_liners: &[(&Gathered, &TestVerdict)],
) -> Result<()> {
    let (case, version) = (&session.assignment.case, &session.assignment.installed.version_line);
    let launches = session.launches.as_ref().map_err(Problem::clone)?;
    let has_run = |step: &StepResult| step.outcome == Some(StepOutcome::Ran);
    let some_command_runs = one_liners.iter().any(|(_, verdict)| verdict.steps.iter().any(has_run));
    let verdict = judge::judge_session(case, launches, some_command_runs)?;

    let mut runs = vec![(case, launches)];
    runs.extend(
        one_liners
            .iter()
            .filter_map(|(gathered, _)| Some((&gathered.assignment.case, gathered.launches.as_ref().ok()?))),
    );
    for row in judge::hook_rows(&runs)? {
        add_row(collector, options, case, collector.heading(session), row);
    }
    for verdict in [&verdict].into_iter().chain(one_liners.iter().map(|(_, verdict)| *verdict)) {
        collector.add_remarks(case, version, verdict);
    }
    if options.selects(SESSION_NAME) {
        collector.results.tests.push(collector.heading(session).with_steps(verdict.steps));
    }
    for (step, ms) in judge::delays(case, launches)? {
        collector.results.delays.push(Delay {
            runtime: case.runtime.clone(),
            runtime_version: version.clone(),
            step,
            ms,
        });
    }
    runs.into_iter().try_for_each(|(case, launches)| collector.save_payloads(case, launches))
}

fn add_row(collector: &mut Collector, options: &HookOptions, case: &TestCase, heading: TestResult, row: HookRow) {
    let name = row.hook.title();
    if !options.selects(&name) {
        return;
    }
    collector.count_hook(case, &heading.runtime_version, &row.hook, row.fired);
    for warning in &row.warnings {
        collector.add_warning(case, &heading.runtime_version, warning);
    }
    let heading =
        TestResult { name, file: row.hook.file, line: Some(row.hook.line), duration_ms: row.duration_ms, ..heading };
    collector.results.tests.push(heading.with_steps(row.links));
}
