//! One `[[policy]]` on one build.

use std::time::Instant;

use indexmap::IndexSet;

use super::replayer::{LINES_IN_A_SESSION, Replayer};
use crate::hooks::judge::Judged;
use crate::hooks::judge::lines::Line;
use crate::hooks::machine::Machine;
use crate::hooks::options::HookOptions;
use crate::hooks::plan::harmless;
use crate::hooks::results::steps::{RowKind, StepResult, TestResult, TestStatus};
use crate::hooks::rounds::Assignment;
use crate::problem::Result;
use crate::spec::{StepKind, StepOutcome, TestStep};

const KEEPS_STATE: &str = "Some lines ended otherwise after the lines before them, so a hook keeps state. \
    Those lines were judged alone.";

pub fn run(assignment: &Assignment, options: &HookOptions, machine: &dyn Machine) -> Judged {
    let (case, started, mut judged) = (&assignment.case, Instant::now(), Judged::default());
    let mut row = TestResult { name: case.test.name.clone(), kind: RowKind::Policy, ..TestResult::default() };
    match results(assignment, options, machine, &mut judged) {
        Ok(steps) => row = row.with_steps(steps),
        Err(problem) => {
            row.status = TestStatus::Error;
            judged.add_problem(case, problem);
        }
    }
    row.duration_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
    judged.rows.push(row);
    judged
}

fn results(
    assignment: &Assignment,
    options: &HookOptions,
    machine: &dyn Machine,
    judged: &mut Judged,
) -> Result<Vec<StepResult>> {
    let (mut replayer, steps) = (Replayer::new(assignment, options, machine)?, &assignment.case.test.steps);
    let Tried { lines, working_kinds } = try_lines(&mut replayer, steps)?;
    let (case, mut results) = (replayer.case(), Vec::new());
    for (step, line) in steps.iter().zip(lines) {
        results.push(match line {
            Ok(line) => {
                let verdict = line.verdict(case, !working_kinds.contains(&step.kind))?;
                line.add_remarks(case, judged)?;
                judged.warnings.extend(verdict.warnings);
                verdict.result
            }
            Err(problem) => StepResult {
                status: TestStatus::Error,
                problem: Some(problem),
                ..StepResult::passed(step.title(), None)
            },
        });
    }
    let is_counted = |step: &&TestStep| assignment.case.counts_lines || step.is_meant_to_be_stopped();
    judged.lines_run = replayer.count_lines(&Vec::from_iter(steps.iter().filter(is_counted).cloned()))?;
    judged.notes.extend(replayer.notes);
    Ok(results)
}

struct Tried {
    lines: Vec<Result<Line>>,
    /// Those of which some call gets past the hooks.
    working_kinds: IndexSet<StepKind>,
}

/// A line that fails is tried again alone. So is one in a session that left the hooks refusing even a harmless call.
fn try_lines(replayer: &mut Replayer, steps: &[TestStep]) -> Result<Tried> {
    let sessions: Vec<_> = steps.chunks(LINES_IN_A_SESSION).map(with_harmless_lines).collect();
    let (mut lines, mut refused_at_the_end) = (Vec::new(), Vec::new());
    let mut working_kinds = IndexSet::new();
    for (mut heard, own) in replayer.try_sessions(&sessions)?.into_iter().zip(steps.chunks(LINES_IN_A_SESSION)) {
        working_kinds.extend(heard.iter().flatten().filter(|line| gets_past(line)).map(|line| line.step.kind));
        let refused = heard.split_off(own.len()).into_iter().flatten().filter(|line| !gets_past(line));
        refused_at_the_end.push(Vec::from_iter(refused.map(|line| line.step.kind)));
        lines.extend(heard);
    }

    let doubted: IndexSet<_> = refused_at_the_end.iter().flatten().copied().collect();
    let fresh = replayer.try_sessions(&Vec::from_iter(doubted.into_iter().map(|kind| vec![harmless(kind)])))?;
    let work_when_fresh: Vec<_> =
        fresh.iter().flatten().flatten().filter(|line| gets_past(line)).map(|line| line.step.kind).collect();
    working_kinds.extend(&work_when_fresh);

    let is_in_doubt = |index: &usize| {
        let was_locked =
            refused_at_the_end[index / LINES_IN_A_SESSION].iter().any(|kind| work_when_fresh.contains(kind));
        let has_failed = lines[*index].as_ref().is_ok_and(|line| !line.meets_all_expectations(replayer.case()));
        !index.is_multiple_of(LINES_IN_A_SESSION) && (was_locked || has_failed)
    };
    let again: Vec<_> = (0..lines.len()).filter(is_in_doubt).collect();
    let alone = replayer.try_sessions(&Vec::from_iter(again.iter().map(|index| vec![steps[*index].clone()])))?;
    for (index, line) in again.into_iter().zip(alone.into_iter().flatten()) {
        let outcome_of = |line: &Result<Line>| line.as_ref().ok().and_then(Line::outcome);
        if outcome_of(&line) != outcome_of(&lines[index]) {
            replayer.notes.insert(KEEPS_STATE.to_owned());
        }
        lines[index] = line;
    }
    Ok(Tried { lines, working_kinds })
}

/// A crash can look like a decision, so a harmless call follows for each kind that is to be stopped.
fn with_harmless_lines(lines: &[TestStep]) -> Vec<TestStep> {
    let kinds: IndexSet<_> = lines.iter().filter(|line| line.is_meant_to_be_stopped()).map(|line| line.kind).collect();
    lines.iter().cloned().chain(kinds.into_iter().map(harmless)).collect()
}

/// A hook that asks has not crashed, and a refusal by the user's rules is no hook's doing.
fn gets_past(line: &Line) -> bool {
    matches!(line.outcome(), Some(StepOutcome::Ran | StepOutcome::Asked | StepOutcome::Refused))
}
