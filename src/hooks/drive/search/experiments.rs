//! Gives a hook what its source mentions and the runtime never sends. If it then acts where it did not, it waits for that.

use indexmap::IndexSet;

use super::state::{Reply, Search};
use crate::hooks::drive::supplies;
use crate::hooks::trial::{Input, Supply, Wait};
use crate::problem::Result;

/// For each kind of step.
const MOST_INPUTS: usize = 6;

impl Search<'_> {
    pub(super) fn look_for_a_wait(&mut self) -> Result<Option<Wait>> {
        let dialect = self.profile.dialect(&self.subject.hook.event);
        for (index, start) in self.subject.starts.iter().enumerate() {
            let has_acted =
                self.found.trials.iter().any(|trial| trial.input.kind == start.kind() && !trial.intents.is_empty());
            if has_acted && !self.has_an_unreached_refusal() {
                continue;
            }
            let together = supplies::lacking(&self.outlines, start, self.profile, dialect);
            let alone = supplies::arguments(&self.outlines, start, dialect).into_iter().map(|argument| vec![argument]);
            for supplies in alone.chain([together]).filter(|supplies| !supplies.is_empty()) {
                if let Some(wait) = self.wait_for(index, supplies)? {
                    return Ok(Some(wait));
                }
            }
        }
        Ok(None)
    }

    fn wait_for(&mut self, start: usize, mut supplies: Vec<Supply>) -> Result<Option<Wait>> {
        let plain = &self.plain[start].0;
        let aimed: Vec<_> = self.unreached().into_iter().map(|(_, needs)| self.maker.for_needs(needs, plain)).collect();
        let in_turns = (0..2).flat_map(|turn| aimed.iter().filter_map(move |inputs| inputs.get(turn).cloned()));
        // What it acts on through one tool, it may miss through another.
        let elsewhere =
            self.found.trials.iter().filter(|trial| !trial.intents.is_empty() && trial.input.kind != plain.kind);
        let on_files = elsewhere.filter(|trial| {
            [trial.input.kind, plain.kind].iter().flatten().filter(|kind| kind.is_on_a_file()).count() == 2
        });
        let on_files = on_files.map(|trial| Input { kind: plain.kind, ..trial.input.clone() });
        let inputs: IndexSet<_> = in_turns.chain(on_files).take(MOST_INPUTS - 1).chain([plain.clone()]).collect();
        for input in inputs {
            if !self.acts_only_with(start, &input, &supplies)? {
                continue;
            }
            // Of all that was supplied, only what it cannot do without is named.
            for supply in supplies.clone().iter().rev() {
                let fewer: Vec<_> = supplies.iter().filter(|other| *other != supply).cloned().collect();
                if !fewer.is_empty() && self.acts_only_with(start, &input, &fewer)? {
                    supplies = fewer;
                }
            }
            return Ok(Some(Wait { input, supplies, log: None }));
        }
        Ok(None)
    }

    fn knows_no_tool_of_this_runtime(&self) -> bool {
        let tools = self.profile.dialect(&self.subject.hook.event).tools.values();
        let mut names = tools.flat_map(|tool| &tool.hook_names);
        names.all(|name| self.outlines.iter().all(|outline| !outline.keys.contains(name)))
    }

    fn acts_only_with(&mut self, start: usize, input: &Input, supplies: &[Supply]) -> Result<bool> {
        let start = &self.subject.starts[start];
        let with = self.call(start, input, supplies, false)?;
        let has_new_lines = with.reached.iter().any(|place| !self.found.reached.contains(place));
        if with.took_too_long || (with.intents.is_empty() && !has_new_lines) {
            return Ok(false);
        }
        // Now, and not earlier, so that a hook which acts only once in a session is not taken for one that waits.
        let without = self.call(start, input, &[], true)?;
        let with = self.call(start, input, supplies, true)?;
        let is_working = |reply: &Reply| {
            reply.footprint.as_ref().is_some_and(|footprint| footprint.work(self.profile.habits).is_some())
        };
        let asks_more = without.intents.is_empty() && !with.intents.is_empty();
        // One that has never acted, and gets past its test of the tool's name only with a name that is never sent.
        let is_idle = |reply: &Reply| reply.class.is_none() && !is_working(reply);
        let passes_its_gate = has_new_lines
            && supplies.iter().any(|supply| matches!(supply, Supply::ToolName { .. }))
            && is_idle(&without)
            && self.tried.values().all(is_idle)
            && self.knows_no_tool_of_this_runtime();
        Ok(!without.took_too_long
            && (asks_more || passes_its_gate || (has_new_lines && is_working(&with) && !is_working(&without))))
    }
}
