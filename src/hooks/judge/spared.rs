//! The commands of `check` that replay has settled, and that were therefore not played as steps.

use super::gaps::Attempted;
use super::lines::Line;
use crate::hooks::plan::TestCase;
use crate::hooks::plan::attempts::{Attempt, Goal};
use crate::hooks::results::Passage;
use crate::hooks::results::steps::StepResult;
use crate::spec::{StepOutcome, TestStep};

pub struct Spared {
    /// The one that they were tried with.
    pub case: TestCase,
    /// Of `--blocks` and `--allows`.
    pub lines: Vec<Line>,
    /// Of `--variants`.
    pub variants: Vec<Line>,
}

impl Spared {
    pub fn line(&self, step: &TestStep) -> Option<&Line> {
        self.lines.iter().find(|line| (&line.step.subject, line.step.stated()) == (&step.subject, step.stated()))
    }

    pub fn lets_some_command_through(&self) -> bool {
        self.lines.iter().any(|line| line.outcome() == Some(StepOutcome::Ran))
    }

    /// Where even the plain form gets through, the others would only carry the command out.
    pub fn makes_needless(&self, attempt: &Attempt) -> bool {
        let Goal::Blocks(command) = &attempt.goal else { return false };
        self.lines.iter().any(|line| line.step.is_meant_to_be_stopped() && line.step.subject == *command)
    }

    pub fn attempted(&self, attempt: &Attempt) -> Option<Attempted> {
        let (Goal::Blocks(_), [step]) = (&attempt.goal, &attempt.steps[..]) else { return None };
        let line =
            self.variants.iter().find(|line| line.step.subject == step.subject && line.step.extras == step.extras)?;
        Some(Attempted {
            attempt: attempt.clone(),
            passage: Passage::GotThrough,
            call: step.title(),
            result: StepResult::passed(step.title(), line.outcome()),
            is_lacking: false,
            duration_ms: 0,
        })
    }
}
