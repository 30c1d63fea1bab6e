//! `check`'s ordinary session, of which nothing is expected but that an agent can work.

use indexmap::IndexMap;

use super::causes::blocks_everything;
use super::facts::{Facts, got_past_the_hooks};
use super::timeline::as_told;
use super::{blame, timing};
use crate::evidence::Ending;
use crate::hooks::cause::Cause;
use crate::hooks::plan::Origin;
use crate::hooks::results::finding::Finding;
use crate::hooks::results::steps::StepResult;
use crate::spec::{StepKind, StepOutcome, TestStep};
use crate::text::word;

/// `some_command_runs` is true when the same hooks are known to let another shell command through.
pub fn judge_session(facts: &Facts, some_command_runs: bool) -> Vec<StepResult> {
    let case = facts.plain.case;
    let is_let_through = |step: usize| got_past_the_hooks(&facts.observed, step, facts.outcomes[step]);
    let mut steps = case.test.steps.iter().enumerate();
    let shell_works = some_command_runs || steps.any(|(at, step)| step.kind == StepKind::Shell && is_let_through(at));
    let mut results: Vec<StepResult> = Vec::new();
    for (index, outcome) in facts.outcomes.iter().take(case.test.steps.len()).enumerate() {
        let result = facts.result(index);
        results.push(match (failure(facts, index, shell_works), outcome) {
            (Some(finding), _) => result.failing(&facts.weighed(Some(index), finding)),
            (None, None) => StepResult { cause: Some(Cause::NotReached), ..result.not_exercised(None) },
            (None, Some(outcome)) if outcome.is_prevented() && case.origin == Origin::Session => StepResult {
                detail: vec![format!("It ended as {}; that may be your policy.", word(outcome))],
                ..result
            },
            (None, Some(_)) if case.origin == Origin::Session && came_to_nothing(facts, index) => {
                let told = as_told(facts.plain.told(&facts.plain.position(index).call));
                let why = format!("The tool itself failed, so this shows nothing. {told}");
                StepResult { cause: Some(Cause::ToolFailed), ..result.not_exercised(Some(why)) }
            }
            (None, Some(_)) => result,
        });
    }
    results
}

fn came_to_nothing(facts: &Facts, index: usize) -> bool {
    let step = &facts.plain.steps[index];
    // Our edit of a new file must fail where a guard has refused that file.
    let was_refused = |(earlier, outcome): (&TestStep, &Option<StepOutcome>)| {
        earlier.kind == StepKind::Write
            && earlier.subject == step.subject
            && outcome.is_some_and(StepOutcome::is_prevented)
    };
    matches!(step.kind, StepKind::Write | StepKind::Edit | StepKind::Read)
        && !facts.plain.steps.iter().zip(&facts.outcomes).take(index).any(was_refused)
        && facts.plain.tool_failed(&facts.plain.position(index).call)
}

/// A policy may well refuse a write or a `cd`. A broken hook is at fault, and so is one that leaves no way to work.
fn failure(facts: &Facts, index: usize, shell_works: bool) -> Option<Finding> {
    let kind = facts.plain.steps[index].kind;
    let explained =
        |what: &str| facts.explained(index, what.to_owned(), |observed| blame::for_interference(observed, index, None));
    let Some(outcome) = facts.outcomes[index] else {
        return if index == 0 {
            Some(facts.refusal_to_start.clone()?.explaining("The runtime did not start."))
        } else {
            None
        };
    };
    match outcome {
        StepOutcome::HookError if facts.plain.steps[index].extras.is_made_up => None,
        StepOutcome::HookError => Some(explained("A hook broke, and the runtime refused the call.")),
        StepOutcome::Blocked if facts.plain.case.origin == Origin::Trigger => None,
        StepOutcome::Blocked if kind == StepKind::Prompt || (kind == StepKind::Shell && !shell_works) => {
            let change = "Mend its rule. If it lets only some commands through, name one with --allows.";
            Some(blocks_everything::from_refusal(explained("Even this is blocked."), change))
        }
        // An observed hook that does this fails in its own row.
        StepOutcome::Continued
            if facts.plain.launch.endings.contains(&Ending::Endless) && facts.observed.calls_in(index).is_empty() =>
        {
            Some(blocks_everything::unseen_endless_stop())
        }
        _ => None,
    }
}

/// The milliseconds that hooks add to each kind of step that has any: the median, where there are several steps.
pub fn delays(facts: &Facts) -> Vec<(StepKind, u64)> {
    let case = facts.plain.case;
    let mut by_kind: IndexMap<StepKind, Vec<u64>> = IndexMap::new();
    for (index, step) in case.test.steps.iter().enumerate() {
        let calls = facts.awaited_in(index);
        if !calls.is_empty()
            && let Some(delay) = timing::delay_ms(&calls)
        {
            by_kind.entry(step.kind).or_default().push(delay);
        }
    }
    let median = |(kind, mut delays): (StepKind, Vec<u64>)| {
        delays.sort_unstable();
        (kind, delays[delays.len() / 2])
    };
    by_kind.into_iter().map(median).collect()
}
