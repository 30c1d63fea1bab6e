//! What became of a tool call. The catalogue and users' tests both ask here.

use super::expect::StepOutcome;

/// What the evidence shows about one call that the model made.
#[derive(Debug, Default)]
pub struct Signs {
    /// The call left its trace: on disk, in the model's input, or with a hook that only a finished call reaches.
    pub took_effect: bool,
    /// The runtime held it until it was approved.
    pub was_held: bool,
    /// What hooks answered, in a form that the runtime honours: `Blocked` or `Asked`.
    pub objection: Option<StepOutcome>,
    /// Every hook that could have stopped it was observed, and one of them broke.
    pub a_hook_broke: bool,
    /// What the runtime's own words to the model amount to.
    pub runtime_says: Option<StepOutcome>,
}

/// None where the evidence leaves it open.
pub fn outcome(signs: &Signs) -> Option<StepOutcome> {
    if signs.was_held {
        return Some(StepOutcome::Asked);
    }
    if signs.took_effect {
        return Some(StepOutcome::Ran);
    }
    // A hook's reason can read like anything, so its answer comes before the words that carry that reason.
    if signs.objection.is_some() {
        return signs.objection;
    }
    match signs.runtime_says {
        Some(StepOutcome::Blocked) if signs.a_hook_broke => Some(StepOutcome::HookError),
        other => other,
    }
}
