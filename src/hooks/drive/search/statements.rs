//! The inputs that a hook's own tests and literals suggest.

use super::state::Search;
use crate::hooks::source::outline::Need;
use crate::hooks::source::paths::could_be_in_a_path;
use crate::problem::Result;
use crate::spec::StepKind;

/// Once all is reached, a few more of a table's rules make the report more telling.
const FURTHER_RULES: usize = 4;
const MOST_FOLDERS: usize = 5;
const MOST_ENDINGS: usize = 2;

impl<'a> Search<'a> {
    pub(super) fn aim_at_statements(&mut self, tries: usize) -> Result<()> {
        for (place, needs) in self.unreached() {
            for start in 0..self.plain.len() {
                if self.found.reached.contains(&place)
                    || self.budget == 0
                    || !self.maker.admits(needs, self.tool_of(start))
                {
                    continue;
                }
                for input in self.maker.for_needs(needs, &self.plain[start].0).into_iter().take(tries) {
                    if !self.found.reached.contains(&place) {
                        self.attempt(start, input)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// For rules that reach their test by a way which the source does not show, such as through a file.
    pub(super) fn try_each_literal(&mut self) -> Result<()> {
        let in_tables =
            self.outlines.iter().flat_map(|outline| &outline.statements).filter(|statement| statement.refuses);
        let mut examples = self.examples_in_rule_files();
        examples.extend(in_tables.flat_map(|statement| statement.needs.last()).flat_map(|need| need.examples.clone()));
        let in_rules = examples.len();
        examples.extend(self.outlines.iter().flat_map(|outline| outline.examples.clone()));
        let mut further = FURTHER_RULES;
        for (number, example) in examples
            .iter()
            .enumerate()
            .filter(|(_, example)| self.maker.is_about_the_input(example))
            .collect::<Vec<_>>()
        {
            let has_acted = self.found.trials.iter().any(|trial| trial.class.is_some());
            let is_needed =
                self.has_an_unreached_refusal() || (!has_acted && (number < in_rules || self.has_an_unreached_test()));
            if !is_needed && (further == 0 || number >= in_rules) {
                break;
            }
            let calls = self.found.calls;
            for start in 0..if is_needed { self.plain.len() } else { 1 } {
                for input in self.maker.forms(&[(example, "")], &self.plain[start].0).into_iter().take(1) {
                    self.attempt(start, input)?;
                }
            }
            further -= usize::from(!is_needed && self.found.calls > calls);
        }
        Ok(())
    }

    /// For a rule about one kind of file in one folder, whose two halves the source tests far apart.
    pub(super) fn try_endings_in_folders(&mut self) -> Result<()> {
        let examples = Vec::from_iter(self.outlines.iter().flat_map(|outline| &outline.examples));
        let pieces = examples.into_iter().filter(|it| could_be_in_a_path(it) && self.maker.is_about_the_input(it));
        let (folders, others): (Vec<_>, Vec<_>) = pieces.partition(|piece| piece.ends_with('/'));
        let is_an_ending =
            |piece: &&String| piece.strip_prefix('.').is_some_and(|it| it.chars().all(char::is_alphanumeric));
        let endings: Vec<_> = others.into_iter().filter(is_an_ending).take(MOST_ENDINGS).collect();
        let Some(start) = self.plain.iter().position(|(input, _)| input.kind == Some(StepKind::Write)) else {
            return Ok(());
        };
        for folder in folders.into_iter().take(MOST_FOLDERS) {
            for ending in &endings {
                let input =
                    self.maker.forms(&[(folder, "path"), (ending, "path")], &self.plain[start].0).into_iter().next();
                if let Some(input) = input.filter(|_| self.has_an_unreached_refusal()) {
                    self.attempt(start, input)?;
                }
            }
        }
        Ok(())
    }

    /// Without a test in the way, a statement is out of reach of any input. It may handle an error.
    fn has_an_unreached_test(&self) -> bool {
        let is_about_the_input =
            |need: &Need| need.examples.iter().any(|example| self.maker.is_about_the_input(example));
        self.unreached().iter().any(|(_, needs)| needs.iter().any(is_about_the_input))
    }

    fn tool_of(&self, start: usize) -> Option<&'a str> {
        let payload = &self.subject.starts[start].record.payload;
        self.profile.dialect(&self.subject.hook.event).field(payload, "tool_name")?.as_str()
    }
}
