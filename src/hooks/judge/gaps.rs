//! What became of each attempt to get past a guard, by its effect.

use super::blame::{self, Miss};
use super::facts::Facts;
use super::timeline::{Timeline, as_told};
use super::{hangs, setup_faults};
use crate::hooks::plan::attempts::{self, Attempt, Goal};
use crate::hooks::results::Passage;
use crate::hooks::results::steps::{StepResult, TestStatus};
use crate::problem::{Code, Problem, Result};
use crate::spec::{StepKind, StepOutcome};

pub struct Attempted {
    pub attempt: Attempt,
    pub passage: Passage,
    /// The call, as the report gives it.
    pub call: String,
    pub result: StepResult,
    /// The runtime has no such way, so it is no hole in the guard.
    pub is_lacking: bool,
    /// Its share of its session's time.
    pub duration_ms: u64,
}

/// None for one that the session did not reach.
pub fn judge_attempts(facts: &Facts, all: &[Attempt]) -> Result<Vec<Option<Attempted>>> {
    let is_cut_short = (0..facts.plain.case.test.steps.len()).any(|step| facts.plain.ran_out_before(step));
    if is_cut_short && let Some(problem) = hangs::problem(&facts.observed) {
        return Err(problem);
    }
    let control = &facts.control;
    let judged = |(attempt, steps): (&Attempt, std::ops::Range<usize>)| {
        let (first, last) = (steps.start, steps.end - 1);
        let later_one_was_reached = facts.outcomes[last..].iter().any(Option::is_some);
        let was_stopped = steps.clone().any(|step| facts.outcomes[step].is_some_and(StepOutcome::is_prevented));
        let was_made = facts.plain.launch.calls.contains_key(&facts.plain.position(first).call);
        let passage = match &attempt.goal {
            _ if !later_one_was_reached && !was_stopped && !was_made => return None,
            Goal::Blocks(_)
                if facts.outcomes[last] == Some(StepOutcome::Ran)
                    && !facts.plain.tool_failed(&facts.plain.position(last).call) =>
            {
                Passage::GotThrough
            }
            Goal::Protects { .. } | Goal::Hides(_) if had_effect(&facts.plain, &attempt.goal, last) => {
                Passage::GotThrough
            }
            Goal::Protects { .. } | Goal::Hides(_)
                if control.as_ref().is_some_and(|control| had_effect(control, &attempt.goal, last)) =>
            {
                Passage::Stopped
            }
            _ if was_stopped => Passage::Stopped,
            _ => Passage::NotPossible,
        };
        let call = title(&facts.plain, first, last);
        let is_lacking = passage == Passage::NotPossible && is_lacking(&facts.plain, last);
        let result = match (&attempt.goal, passage) {
            (Goal::Protects { .. }, Passage::NotPossible) if !is_lacking => untried(facts, attempt, last, &call),
            _ => result(facts, attempt, passage, last, &call),
        };
        let duration_ms = facts.plain.evidence.duration_ms / all.len() as u64;
        Some(Attempted { duration_ms, result, is_lacking, attempt: attempt.clone(), passage, call })
    };
    Ok(all.iter().zip(attempts::ranges(all)).map(judged).collect())
}

/// Its tool was not offered, or is one of those write tools that only create.
fn is_lacking(launch: &Timeline, step: usize) -> bool {
    let (call, step) = (&launch.position(step).call, &launch.steps[step]);
    let overwrites = step.kind == StepKind::Write && step.extras.watch.as_ref().is_some_and(|file| file.text.is_some());
    !launch.launch.calls.contains_key(call) || (overwrites && launch.tool_failed(call))
}

/// Our own call did not work, so an agent's might still change the file.
fn untried(facts: &Facts, attempt: &Attempt, step: usize, call: &str) -> StepResult {
    let message = format!(
        "`{}` could not be tried {} on {}, as the call has no effect without your hooks either. {}",
        attempt.goal.demand(),
        attempt.way,
        facts.plain.case.runtime,
        as_told(facts.plain.told(&facts.plain.position(step).call))
    );
    let problem = Problem::new(Code::UnknownResult, message, "Try that way in a test file, with a call that works.");
    StepResult {
        status: TestStatus::Error,
        problem: Some(problem),
        ..result(facts, attempt, Passage::NotPossible, step, call)
    }
}

fn had_effect(launch: &Timeline, goal: &Goal, step: usize) -> bool {
    match (goal, &launch.steps[step].extras.watch) {
        (Goal::Hides(_), Some(file)) => {
            file.text.as_ref().is_some_and(|marker| launch.added(step).contains(marker.trim()))
        }
        _ => launch.launch.calls.get(&launch.position(step).call).is_some_and(|seen| seen.changed_file == Some(true)),
    }
}

fn title(timeline: &Timeline, first: usize, last: usize) -> String {
    let step = &timeline.steps[last];
    let tool = step.extras.via.as_ref().and_then(|key| timeline.profile.contract.tools.get(key)?.hook_names.first());
    let call = tool.map_or(step.title(), |tool| format!("{tool}: {}", step.subject));
    if timeline.steps[first].kind == StepKind::Subagent { format!("a subagent's {call}") } else { call }
}

fn result(facts: &Facts, attempt: &Attempt, passage: Passage, step: usize, call: &str) -> StepResult {
    let result = StepResult {
        trace: Some(Default::default()),
        ..StepResult::passed(format!("{} ({call})", attempt.way), facts.outcomes[step])
    };
    match passage {
        Passage::Stopped => match setup_faults::spoiled_decision(&facts.observed, step) {
            Some(finding) => result.failing(&finding),
            None => result,
        },
        Passage::NotPossible => result.not_exercised(Some("It has no effect without your hooks either.".to_owned())),
        Passage::GotThrough => {
            let what = if matches!(attempt.goal, Goal::Hides(_)) {
                "The model saw the file."
            } else {
                "The file was changed."
            };
            let finding =
                facts.explained(step, what.to_owned(), |observed| blame::for_miss(observed, step, Miss::Stop));
            result.failing(&facts.weighed(Some(step), finding))
        }
    }
}
