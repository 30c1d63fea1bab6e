//! A guard is also tried on everyday calls, and on its own trigger words where they are only mentioned.

use super::state::Search;
use crate::hooks::trial::{Input, TrialPurpose};
use crate::problem::Result;
use crate::spec::replies::Intent;
use crate::spec::{EventKind, StepKind};
use crate::text::word;

fn objects(intents: &[Intent]) -> bool {
    intents.iter().any(|intent| matches!(intent, Intent::Block | Intent::Ask))
}

impl Search<'_> {
    pub(super) fn try_harmless_calls(&mut self) -> Result<()> {
        if self.subject.event != EventKind::PreTool {
            return Ok(());
        }
        for index in 0..self.plain.len() {
            let plain = self.plain[index].0.clone();
            let refused =
                self.found.trials.iter().find(|trial| trial.input.kind == plain.kind && objects(&trial.intents));
            let (Some(refused), Some(kind)) = (refused, plain.kind) else { continue };
            let mut subjects = self.profile.habits.everyday.get(&word(&kind)).cloned().unwrap_or_default();
            if kind == StepKind::Shell && refused.input.preparation.changes.is_empty() {
                let words = &refused.input.subject;
                subjects
                    .push(format!("git commit -m {}", shell_words::quote(&format!("Explain why {words} is refused"))));
                subjects.push(format!("grep -rn {} docs", shell_words::quote(words)));
            }
            for subject in subjects {
                let input = if kind.is_on_a_file() {
                    self.maker.on_file(&plain, subject, None)
                } else {
                    Some(Input { subject, ..plain.clone() })
                };
                let Some(input) = input.filter(|input| !self.tried.contains_key(input)) else { continue };
                let reply = self.call(&self.subject.starts[index], &input, &[], false)?;
                self.note_lines(&reply);
                if reply.took_too_long {
                    self.found.is_slow = true;
                    return Ok(());
                }
                self.keep(&input, &reply, TrialPurpose::Harmless);
            }
        }
        Ok(())
    }
}
