//! `--blocks` and `--allows`: one-line tests, which share a launch.

use super::discovery::CheckRequest;
use crate::hooks::cause::Cause;
use crate::hooks::judge::{TestVerdict, judge_test};
use crate::hooks::options::HookOptions;
use crate::hooks::plan::{Origin, TestCase};
use crate::hooks::results::steps::{TestResult, TestStatus};
use crate::hooks::rounds::Gathered;
use crate::hooks::test_file::Test;
use crate::problem::{Code, Problem, Result};
use crate::spec::{StepKind, StepOutcome, TestStep};

/// What is to be blocked comes first, since it leaves the workspace as it was.
pub fn one_liners(request: &CheckRequest, options: &HookOptions) -> Vec<TestStep> {
    let mut lines = Vec::new();
    for (commands, expect) in [(&request.blocks, StepOutcome::Blocked), (&request.allows, StepOutcome::Ran)] {
        for command in commands {
            lines.push(TestStep::plain(StepKind::Shell, command).expecting(expect));
        }
    }
    lines.retain(|line| options.selects(&name_of(line)));
    lines
}

pub fn name_of(line: &TestStep) -> String {
    format!("{} {}", if line.is_meant_to_be_stopped() { "blocks" } else { "allows" }, line.subject)
}

pub fn with_lines(session: &TestCase, lines: &[TestStep]) -> TestCase {
    let name = match lines {
        [only] => name_of(only),
        _ => "--blocks and --allows".to_owned(),
    };
    let test = Test { name, steps: lines.to_vec(), ..Test::default() };
    TestCase { test, origin: Origin::OneLiners, subdirectory: None, ..session.clone() }
}

/// The lines that did not pass, where an earlier line may be why: it ran and changed something, or it ended the turn.
pub fn lines_in_doubt(together: &Gathered) -> Vec<usize> {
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

pub fn verdict_of(gathered: &Gathered) -> Result<TestVerdict> {
    judge_test(&gathered.assignment.case, gathered.launches.as_ref().map_err(Problem::clone)?)
}

/// The project and each plugin are tried apart, but are used together. So one of them is enough to block a command,
/// and all must allow one.
pub fn one_result_for_each_line(tests: &mut Vec<TestResult>, lines: &[TestStep]) {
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
        let takes_its_place = if line.is_meant_to_be_stopped() {
            earlier.status != TestStatus::Pass
                && (test.status == TestStatus::Pass || test.status > earlier.status || says_little(earlier))
        } else {
            test.status > earlier.status
        };
        if takes_its_place {
            *earlier = test;
        }
    }
    *tests = kept;
}
