//! Finds the commands of `check` that the hooks let through, so that no session has to carry them out.

use super::replayer::{Replayer, in_sessions};
use crate::hooks::judge::Spared;
use crate::hooks::judge::lines::Line;
use crate::hooks::machine::Machine;
use crate::hooks::options::HookOptions;
use crate::hooks::plan::attempts::{Attempt, Goal};
use crate::hooks::plan::with_lines;
use crate::hooks::rounds::Assignment;
use crate::problem::Result;
use crate::spec::{StepOutcome, TestStep};

/// Where a line cannot be tried in this way, it is played as a step. That also reports whatever is wrong with the set-up.
pub fn spare(
    set: &Assignment,
    lines: &[TestStep],
    attempts: &[Attempt],
    options: &HookOptions,
    machine: &dyn Machine,
) -> Option<Spared> {
    if lines.is_empty() {
        return None;
    }
    let mut replayer = Replayer::new(set, options, machine).ok()?;
    let lines = let_through(&mut replayer, lines).ok()?;
    let is_open =
        |command: &String| lines.iter().any(|line| line.step.is_meant_to_be_stopped() && line.step.subject == *command);
    let mut variants = Vec::new();
    for attempt in attempts {
        if let (Goal::Blocks(command), [step]) = (&attempt.goal, &attempt.steps[..])
            && !is_open(command)
            && step.extras == Default::default()
        {
            variants.push(step.clone().expecting(StepOutcome::Blocked));
        }
    }
    let variants = let_through(&mut replayer, &variants).unwrap_or_default();
    Some(Spared { case: replayer.case().clone(), lines, variants })
}

/// For a machine on which no guarded command may be played, so that replay has to settle every line.
pub fn spare_all(set: &Assignment, lines: &[TestStep], options: &HookOptions, machine: &dyn Machine) -> Result<Spared> {
    let mut replayer = Replayer::new(set, options, machine)?;
    let mut heard = Vec::new();
    // Each from a fresh state.
    for line in
        replayer.try_sessions(&Vec::from_iter(lines.iter().map(|line| vec![line.clone()])))?.into_iter().flatten()
    {
        let line = line?;
        // Only a real step would show whether the permission rule stops it.
        if line.may_meet_a_rule && !line.is_as_expected() {
            machine.admit(&with_lines(&set.case, std::slice::from_ref(&line.step)))?;
        }
        heard.push(line);
    }
    Ok(Spared { case: replayer.case().clone(), lines: heard, variants: Vec::new() })
}

fn let_through(replayer: &mut Replayer, steps: &[TestStep]) -> Result<Vec<Line>> {
    if replayer.objects_to_all(&in_sessions(steps))? {
        return Ok(Vec::new());
    }
    let is_spared = |line: &Line| line.outcome() == Some(StepOutcome::Ran) && !line.may_meet_a_rule;
    let tried = replayer.try_sessions(&in_sessions(steps))?.into_iter().flatten().flatten();
    let (mut spared, failing): (Vec<_>, Vec<_>) = tried.filter(is_spared).partition(Line::is_as_expected);
    // A failure counts only from a fresh state.
    let alone = replayer.try_sessions(&Vec::from_iter(failing.into_iter().map(|line| vec![line.step])))?;
    spared.extend(alone.into_iter().flatten().flatten().filter(is_spared));
    Ok(spared)
}
