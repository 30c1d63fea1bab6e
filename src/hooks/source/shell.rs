//! The simple commands of a shell text, with their words as the shell would expand them.

use std::collections::BTreeMap;

use tree_sitter::Node;

use super::syntax::{Language, ancestors, children, descendants, text_of};

/// After `||`, these give up or carry on. Anything else is another way to do the job.
const NO_ALTERNATIVES: [&str; 7] = ["true", ":", "exit", "return", "echo", "printf", "continue"];

/// What is known of the place where a command runs.
#[derive(Clone, Default)]
pub struct Variables {
    pub values: BTreeMap<String, String>,
    /// The top of the repository.
    pub top: String,
}

pub struct SimpleCommand {
    /// None for one that cannot be known before it runs.
    pub words: Vec<Option<String>>,
    /// If it fails, another command is tried in its place.
    pub has_an_alternative: bool,
}

pub fn simple_commands(text: &str, known: &Variables) -> Vec<SimpleCommand> {
    let Some(tree) = Language::Shell.parse(text) else { return Vec::new() };
    let (mut known, mut commands) = (known.clone(), Vec::new());
    for node in descendants(tree.root_node()) {
        match node.kind() {
            "variable_assignment" if node.parent().is_some_and(|parent| parent.kind() != "command") => {
                let Some(name) = node.child_by_field_name("name") else { continue };
                let value = node.child_by_field_name("value").and_then(|value| known.expand(value, text));
                known.values.insert(text_of(name, text).to_owned(), value.unwrap_or_default());
            }
            "command" => {
                let name = node.child_by_field_name("name").and_then(|name| name.named_child(0));
                let arguments: Vec<_> = node.children_by_field_name("argument", &mut node.walk()).collect();
                let words = name.into_iter().chain(arguments).flat_map(|word| known.fields(word, text)).collect();
                commands.push(SimpleCommand { words, has_an_alternative: has_an_alternative(node, text) });
            }
            _ => {}
        }
    }
    commands
}

fn has_an_alternative(command: Node, text: &str) -> bool {
    let is_alternative = |node: Node| {
        let names = descendants(node).into_iter().filter(|inner| inner.kind() == "command_name");
        names.map(|name| text_of(name, text)).any(|name| !NO_ALTERNATIVES.contains(&name))
    };
    ancestors(command).filter(|above| above.kind() == "list").any(|list| {
        let (Some(operator), Some(right)) = (list.child(1), children(list).pop()) else { return false };
        operator.kind() == "||" && command.end_byte() <= operator.start_byte() && is_alternative(right)
    })
}

pub fn is_the_top(substitution: &str) -> bool {
    substitution.trim_start_matches(['$', '(', '`', ' ']).starts_with("git rev-parse --show-toplevel")
}

pub fn variable_in<'t>(expansion: Node, text: &'t str) -> Option<&'t str> {
    children(expansion).into_iter().find(|child| child.kind() == "variable_name").map(|name| text_of(name, text))
}

impl Variables {
    /// Outside quotes, a value falls apart at its spaces.
    fn fields(&self, word: Node, text: &str) -> Vec<Option<String>> {
        let parts = if word.kind() == "concatenation" { children(word) } else { vec![word] };
        let mut fields = vec![String::new()];
        for part in parts {
            let Some(value) = self.expand(part, text) else { return vec![None] };
            let is_split = matches!(part.kind(), "simple_expansion" | "expansion" | "command_substitution");
            let mut pieces = value.split(|letter| is_split && letter == ' ').map(str::to_owned);
            fields.last_mut().into_iter().for_each(|last| last.extend(pieces.next()));
            fields.extend(pieces);
        }
        fields.into_iter().map(Some).collect()
    }

    pub fn expand(&self, node: Node, text: &str) -> Option<String> {
        let written = text_of(node, text);
        let value_of = |name: &str| self.values.get(name).filter(|value| !value.is_empty()).cloned();
        match node.kind() {
            "word" if written.contains(['*', '?']) => None,
            "word" if written.starts_with("~/") => Some(value_of("HOME")? + &written[1..]),
            "word" | "raw_string" => shell_words::split(written).ok()?.pop().or(Some(String::new())),
            "number" => Some(written.to_owned()),
            "string_content" => shell_words::split(&format!("\"{written}\"")).ok()?.pop(),
            "string" | "concatenation" => children(node).into_iter().map(|part| self.expand(part, text)).collect(),
            "simple_expansion" => value_of(variable_in(node, text)?),
            "expansion" => {
                let name = variable_in(node, text)?;
                let rest = written.strip_prefix("${")?.strip_prefix(name)?;
                ["}", ":-", "-", ":?"].iter().any(|operator| rest.starts_with(operator)).then(|| value_of(name))?
            }
            "command_substitution" => is_the_top(written).then(|| self.top.clone()),
            _ => None,
        }
    }
}
