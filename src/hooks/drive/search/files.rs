//! The inputs that lie on disk: files that a hook tests for, files of rules, and changes that git reports.

use serde_json::Value;

use super::state::Search;
use crate::hooks::plan::edits::{PLAIN_TEXT, text_for};
use crate::hooks::source::examples::{self, ANYTHING};
use crate::hooks::source::paths;
use crate::hooks::source::syntax::Language;
use crate::hooks::trial::Input;
use crate::problem::Result;

const MOST_GATES: usize = 4;
const MOST_RULES: usize = 40;
const MOST_CHANGED_FILES: usize = 8;
const MOST_INPUTS_WITH_CHANGES: usize = 3;

impl Search<'_> {
    /// Makes each file that the hook looked for in vain, and keeps it for all later inputs if the hook then gets further.
    pub(super) fn open_gates(&mut self) -> Result<()> {
        let mut tried = Vec::new();
        while tried.len() < MOST_GATES && !self.unreached().is_empty() {
            let sought = |start: usize| {
                let (input, reply) = &self.plain[start];
                let is_a_gate = |name: &&String| {
                    paths::is_in_the_workspace(name)
                        && !name.starts_with('~')
                        && !name.contains("bin/")
                        && !name.ends_with(".exe")
                        && Language::of_file(name, "").is_none()
                };
                let mut names =
                    reply.footprint.iter().flat_map(|footprint| &footprint.optional_files).filter(is_a_gate);
                Some((start, names.find(|name| !tried.contains(*name) && **name != input.subject)?.clone()))
            };
            let Some((start, name)) = (0..self.plain.len()).find_map(sought) else { return Ok(()) };
            tried.push(name.clone());
            let (real, before) = (self.caller.text_of(&name), self.found.reached.len());
            let with_it = |input: &Input| {
                let mut input = input.clone();
                let made_up = match text_for(&name, self.profile.habits) {
                    _ if name.ends_with(".json") => "{}\n",
                    // The hook may take it in as settings or as shell code.
                    PLAIN_TEXT => "# hello\n",
                    fitting => fitting,
                };
                input.preparation.files.insert(name.clone(), real.clone().unwrap_or(made_up.to_owned()));
                input.gates.push(name.clone());
                Input { has_a_made_up_gate: input.has_a_made_up_gate || real.is_none(), ..input }
            };
            let opened: Vec<_> = self.plain.iter().map(|(input, _)| with_it(input)).collect();
            let Some(reply) = self.attempt(start, opened[start].clone())? else { return Ok(()) };
            // A file that switches the hook off brings a new statement too, but a shorter way.
            if self.found.reached.len() > before
                && reply.reached.len() >= self.plain[start].1.reached.len()
                && !reply.has_failed
                && !reply.footprint.as_ref().is_some_and(|footprint| opened[start].is_taken_for_a_program(footprint))
            {
                self.plain[start].1 = reply;
                self.plain.iter_mut().zip(opened).for_each(|((input, _), opened)| *input = opened);
            }
        }
        Ok(())
    }

    pub(super) fn examples_in_rule_files(&self) -> Vec<String> {
        let footprints = self.tried_footprints();
        let mut names: Vec<_> =
            footprints.iter().flat_map(|footprint| footprint.reads.difference(&footprint.scripts)).collect();
        names.sort();
        names.dedup();
        let is_ours = |name: &&String| name.contains("probe") || name.ends_with(".jsonl");
        let texts = names.into_iter().filter(|name| !is_ours(name)).filter_map(|name| self.caller.text_of(name));
        let rules = texts.flat_map(|text| rules_in(&text)).take(MOST_RULES);
        examples::in_turns(rules.map(|rule| examples::of_text(&rule)).collect())
    }

    /// For a hook that asks git: the files and the words that it tests for, as changes and then as staged ones.
    pub(super) fn change_files(&mut self) -> Result<()> {
        let asks_git = self.outlines.iter().any(|outline| {
            outline.keys.contains("git") && ["diff", "status"].iter().any(|word| outline.keys.contains(*word))
        });
        let unreached = self.unreached();
        if !asks_git || unreached.is_empty() {
            return Ok(());
        }
        let wanted: Vec<&str> =
            unreached.iter().flat_map(|(_, needs)| *needs).map(|need| need.examples[0].as_str()).collect();
        let mut lines: Vec<_> = wanted
            .iter()
            .map(|example| example.replace(ANYTHING, " ").trim_start_matches('+').to_owned() + "\n")
            .collect();
        lines.dedup();
        let named = wanted.iter().filter(|example| paths::could_be_in_a_path(example) && example.contains(['.', '/']));
        let named = named.filter_map(|example| paths::from_pieces(&[example]).into_iter().next());
        let files = named
            .filter(|path| paths::is_in_the_workspace(path) && self.caller.text_of(path).is_none())
            .take(MOST_CHANGED_FILES);
        let changes = files
            .chain(self.caller.tracked_file())
            .chain(["probe-changed.txt".to_owned()])
            .map(|path| (path, lines.concat()));
        let changes: std::collections::BTreeMap<_, _> = changes.collect();
        let furthest = self.found.trials.iter().rev().map(|trial| trial.input.clone());
        let inputs: Vec<_> =
            furthest.chain(self.plain.iter().map(|(input, _)| input.clone())).take(MOST_INPUTS_WITH_CHANGES).collect();
        for (mut input, stages) in inputs.iter().flat_map(|input| [(input.clone(), false), (input.clone(), true)]) {
            (input.preparation.changes, input.preparation.stages) = (changes.clone(), stages);
            self.attempt(self.start_for(&input), input)?;
        }
        Ok(())
    }
}

/// The strings of a JSON file, and else what each line has after its key or its dash.
fn rules_in(text: &str) -> Vec<String> {
    let Ok(document) = serde_json::from_str(text) else {
        let lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#') && !line.ends_with(':'));
        let value = |line: &str| {
            let line = line.trim_start_matches("- ");
            let is_a_key =
                |(key, _): &(&str, &str)| key.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
            let value =
                line.split_once(": ").or(line.split_once(" = ")).filter(is_a_key).map_or(line, |(_, value)| value);
            value.trim_end_matches(',').trim_matches(['"', '\'']).to_owned()
        };
        return lines.map(value).collect();
    };
    let (mut waiting, mut rules) = (vec![document], Vec::new());
    while let Some(value) = waiting.pop() {
        match value {
            Value::String(rule) => rules.push(rule),
            Value::Array(items) => waiting.extend(items.into_iter().rev()),
            Value::Object(members) => waiting.extend(members.into_iter().rev().map(|(_, member)| member)),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
    rules
}
