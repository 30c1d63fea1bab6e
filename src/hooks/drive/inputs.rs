//! Makes whole inputs of the texts that a hook's tests want.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde_json::Value;

use super::starts::Start;
use crate::hooks::plan::edits::text_for;
use crate::hooks::source::examples::ANYTHING;
use crate::hooks::source::outline::Need;
use crate::hooks::source::paths;
use crate::hooks::source::syntax::Language;
use crate::hooks::trial::Input;
use crate::spec::{EventKind, Profile, StepKind};

const MOST_ALTERNATIVES: usize = 4;
/// For a text that needs no certain path. Many guards look only at code.
const ANY_FILES: [&str; 2] = ["probe.js", "probe.txt"];
const WORDS_FOR_A_PATH: [&str; 7] = ["path", "file", "name", "ext", "suffix", "dir", "target"];
const WORDS_FOR_A_TEXT: [&str; 8] = ["content", "text", "source", "code", "line", "body", "out", "result"];

pub struct InputMaker<'a> {
    profile: &'a Profile,
    event: EventKind,
    /// Hooks test for these too, but they are no part of an input.
    tools: BTreeSet<&'a str>,
    other_words: BTreeSet<String>,
}

impl<'a> InputMaker<'a> {
    pub fn new(profile: &'a Profile, event: EventKind, starts: &[Start]) -> Self {
        let habitual = profile.habits.tool_names.values().flatten().map(String::as_str);
        let mut other_words: BTreeSet<_> = profile
            .event_names()
            .chain(profile.habits.code_words.iter().map(String::as_str))
            .map(str::to_owned)
            .collect();
        other_words.extend(profile.habits.field_names.values().flatten().cloned());
        starts.iter().for_each(|start| add_keys(&start.record.payload, &mut other_words));
        Self { profile, event, tools: profile.tool_names().chain(habitual).collect(), other_words }
    }

    /// Commands are in lower case, and so are some runtimes' tools.
    fn is_a_tool(&self, word: &str) -> bool {
        word.starts_with(char::is_uppercase)
            && (self.tools.contains(word)
                || self.tools.contains(word.to_lowercase().as_str())
                || word.ends_with("Edit"))
            || (self.tools.contains(word) && word.contains('_'))
    }

    pub fn is_about_the_input(&self, example: &str) -> bool {
        // A hook without `jq` searches the payload's text for a key in quotes.
        let key = example.strip_prefix('"').and_then(|rest| rest.split('"').next());
        !self.is_a_tool(example) && !self.other_words.contains(key.unwrap_or(example.trim_start_matches('.')))
    }

    /// Whether its tests of the tool's name let this call through.
    pub fn admits(&self, needs: &[Need], tool: Option<&str>) -> bool {
        let mut about_tools = needs.iter().filter(|need| need.examples.iter().all(|example| self.is_a_tool(example)));
        about_tools
            .all(|need| tool.is_none_or(|tool| need.examples.iter().any(|example| example.eq_ignore_ascii_case(tool))))
    }

    /// Inputs like `plain` that may meet all these needs, the likeliest first.
    pub fn for_needs(&self, needs: &[Need], plain: &Input) -> Vec<Input> {
        let usable = |need: &Need| {
            let examples: Vec<_> =
                need.examples.iter().filter(|example| self.is_about_the_input(example)).cloned().collect();
            (!examples.is_empty()).then(|| Need { examples, test: need.test.to_lowercase() })
        };
        let needs: Vec<_> = needs.iter().filter_map(usable).collect();
        let mut choices = vec![vec![0; needs.len()]];
        for alternative in 1..MOST_ALTERNATIVES {
            for (place, _) in needs.iter().enumerate().rev().filter(|(_, need)| alternative < need.examples.len()) {
                choices
                    .push(Vec::from_iter((0..needs.len()).map(|index| if index == place { alternative } else { 0 })));
            }
        }
        let forms = choices.iter().filter(|_| !needs.is_empty()).map(|choice| {
            let chosen: Vec<_> = needs
                .iter()
                .zip(choice)
                .map(|(need, index)| (need.examples[*index].as_str(), need.test.as_str()))
                .collect();
            self.forms(&chosen, plain)
        });
        let (mut firsts, mut others) = (IndexSet::new(), Vec::new());
        for (number, mut forms) in forms.enumerate() {
            others.extend(forms.split_off(forms.len().min(if number == 0 { 2 } else { 1 })));
            firsts.extend(forms);
        }
        firsts.extend(others);
        firsts.into_iter().collect()
    }

    /// Each text comes with the test that wants it.
    pub fn forms(&self, chosen: &[(&str, &str)], plain: &Input) -> Vec<Input> {
        let with = |subject: String, text: Option<String>| Input { subject, text, ..plain.clone() };
        let words = joined(chosen.iter().map(|(example, _)| *example));
        match plain.kind {
            Some(StepKind::Shell) => {
                let (printed, typed): (Vec<_>, Vec<_>) = chosen
                    .iter()
                    .copied()
                    .partition(|(_, test)| self.event == EventKind::PostTool && is_about_a_text(test));
                let output = (!printed.is_empty()).then(|| joined(printed.iter().map(|(example, _)| *example)));
                let commands = if typed.is_empty() {
                    vec![plain.subject.clone()]
                } else {
                    commands(&joined(typed.iter().map(|(example, _)| *example)))
                };
                let mut forms: Vec<_> = commands.into_iter().map(|command| with(command, output.clone())).collect();
                forms.extend(
                    (self.event == EventKind::PostTool && output.is_none())
                        .then(|| with(plain.subject.clone(), Some(words))),
                );
                forms
            }
            Some(kind) if kind.is_on_a_file() => self.on_files(chosen, plain, kind),
            Some(_) => vec![with(words.clone(), None), with(format!("{words} please"), None)],
            None => Vec::new(),
        }
    }

    fn on_files(&self, chosen: &[(&str, &str)], plain: &Input, kind: StepKind) -> Vec<Input> {
        let is_of_the_path = |(example, test): &(&str, &str)| {
            let searches_a_file =
                test.starts_with("grep") && test.ends_with('"') && test.contains(" \"$") && !test.contains("<<<");
            let is_named = WORDS_FOR_A_PATH.iter().any(|word| test.contains(word));
            paths::could_be_in_a_path(example)
                && !searches_a_file
                && !is_about_a_text(test)
                && (is_named || example.contains(['.', '/']))
        };
        let (of_the_path, of_the_text): (Vec<_>, Vec<_>) = chosen.iter().copied().partition(is_of_the_path);
        let pieces =
            |chosen: &[(&str, &str)]| paths::from_pieces(&Vec::from_iter(chosen.iter().map(|(example, _)| *example)));
        let text = (!of_the_text.is_empty()).then(|| joined(of_the_text.iter().map(|(example, _)| *example)));
        let places = if of_the_path.is_empty() { ANY_FILES.map(str::to_owned).to_vec() } else { pieces(&of_the_path) };
        let mut forms: Vec<_> = places.into_iter().map(|path| (path, text.clone())).collect();
        // The test's names may have misled.
        if of_the_text.is_empty() {
            forms.push((ANY_FILES[0].to_owned(), Some(joined(chosen.iter().map(|(example, _)| *example)))));
        } else if chosen.iter().all(|(example, _)| paths::could_be_in_a_path(example)) {
            forms.extend(pieces(chosen).into_iter().map(|path| (path, None)));
        }
        let is_of_use = |(path, text): &(String, Option<String>)| {
            kind != StepKind::Read || text.is_none() || !ANY_FILES.contains(&path.as_str())
        };
        forms
            .into_iter()
            .filter(is_of_use)
            .filter_map(|(path, text)| self.on_file(plain, path, text.filter(|_| kind != StepKind::Read)))
            .collect()
    }

    /// With the file on disk as it would be. None where it would have to lie outside the workspace.
    pub fn on_file(&self, plain: &Input, path: String, words: Option<String>) -> Option<Input> {
        let mut input = plain.clone();
        let usual = text_for(&path, self.profile.habits);
        let text = words.map(|words| format!("{usual}{words}\n"));
        let is_on_disk = self.event == EventKind::PostTool || plain.kind != Some(StepKind::Write);
        if is_on_disk && paths::is_in_the_workspace(&path) {
            let held = text.as_deref().filter(|_| self.event == EventKind::PostTool).unwrap_or(usual);
            input.preparation.files.insert(path.clone(), held.to_owned());
        } else if self.event == EventKind::PostTool {
            return None;
        }
        Some(Input { subject: path, text, ..input })
    }
}

fn add_keys(value: &Value, keys: &mut BTreeSet<String>) {
    for (key, member) in value.as_object().into_iter().flatten() {
        keys.insert(key.clone());
        add_keys(member, keys);
    }
}

fn is_about_a_text(test: &str) -> bool {
    let names = test
        .split(['"', '\''])
        .step_by(2)
        .chain(test.split('$').skip(1).filter_map(|rest| rest.split(['"', ' ']).next()));
    names.flat_map(crate::text::words_of).any(|name| {
        WORDS_FOR_A_TEXT
            .iter()
            .any(|word| name == *word || name.strip_suffix('s') == Some(word) || name == "stdout" || name == "output")
    })
}

/// An inner test often repeats what an outer one wants.
fn joined<'e>(examples: impl Iterator<Item = &'e str>) -> String {
    let mut whole = String::new();
    for example in examples {
        let example =
            example.replace(ANYTHING, " ").split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        if example.contains(&whole) {
            whole = example;
        } else if !format!(" {whole} ").contains(&format!(" {example} ")) {
            whole = format!("{whole} {example}");
        }
    }
    whole
}

/// Only what a shell would take. The second has an operand, which many rules wait for.
fn commands(words: &str) -> Vec<String> {
    let command = if words.starts_with(char::is_alphanumeric) { words.to_owned() } else { format!("cat {words}") };
    let is_whole = |command: &String| {
        Language::Shell.parse(command).is_some_and(|tree| !tree.root_node().has_error())
            && shell_words::split(command).is_ok()
    };
    let mut forms: Vec<_> = [command.clone(), format!("{command} probe")].into_iter().filter(is_whole).collect();
    if forms.is_empty() {
        forms.push(format!("echo {}", shell_words::quote(words)));
    }
    forms
}
