//! All that is read from one script: its statements, the texts that it tests for, and the input that it names.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::command_line::runs_scripts;
use super::conditions::Conditions;
pub use super::conditions::Need;
use super::embedded::{self, Program};
use super::literals::Literals;
use super::marking::{self, Insertion};
use super::shell::{Variables, simple_commands};
use super::statements::{self, is_a_function};
use super::syntax::{Language, ancestors, descendants, text_of};

/// A longer one is a bundle, whose lines mean nothing to its author.
pub const LONGEST_SCRIPT: usize = 128 << 10;
static VARIABLE: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
    Regex::new(r#"(?:\$\{?|env\.|(?:env|environ)\[["']|(?:environ\.get|getenv|env\.get)\(["'])([A-Z][A-Z0-9_]+)"#)
});

pub struct Statement {
    pub line: usize,
    /// That of the test which leads to it, or else its own.
    pub test_line: usize,
    /// It is more than a bare way out, such as the `exit 0` on a script's last line.
    pub is_telling: bool,
    /// A guess from its words.
    pub refuses: bool,
    pub needs: Vec<Need>,
}

pub struct Outline {
    pub text: String,
    language: Language,
    /// Empty for a script that does not parse.
    pub statements: Vec<Statement>,
    /// Texts that fit its literals.
    pub examples: Vec<String>,
    /// The words that it could use as keys of the payload.
    pub keys: BTreeSet<String>,
    /// Those that it reads and does not set.
    pub variables: BTreeSet<String>,
    pub takes_arguments: bool,
    /// The programs that it hands to another interpreter, each with the place of its first statement among `statements`.
    programs: Vec<(Program, usize, Self)>,
}

impl Outline {
    pub fn of(language: Language, text: &str) -> Option<Self> {
        let tree = language.parse(text).filter(|_| text.len() <= LONGEST_SCRIPT)?;
        let root = tree.root_node();
        let literals = Literals::new(language, root, text);
        let conditions = Conditions::new(root, text, &literals);
        let spots = if !language.is_understood(root) { Vec::new() } else { statements::all(language, root, text) };
        let nodes: Vec<_> = spots.iter().map(|(node, _)| *node).collect();
        let mut statements = Vec::new();
        for (node, refuses) in nodes.iter().copied().zip(statements::refusing(&nodes, text)) {
            let test =
                ancestors(node).take(2).find(|above| matches!(above.kind(), "if_statement" | "case_item" | "list"));
            let [line, test_line] = [node, test.unwrap_or(node)].map(|node| node.start_position().row + 1);
            let only_leaves = node.kind() == "break_statement" || statements::leaves(node, text);
            let is_telling = test.is_some() || !only_leaves || text_of(node, text).len() > "process.exit(0);".len();
            statements.push(Statement { line, test_line, is_telling, refuses, needs: conditions.needs_of(node) });
        }
        let all = descendants(root);
        let mut outline = Self {
            text: text.to_owned(),
            language,
            statements,
            examples: literals.examples_in(root, false),
            keys: keys_in(&all, text),
            variables: variables_in(&all, text),
            takes_arguments: all.iter().any(|node| is_an_argument(*node, text)),
            programs: Vec::new(),
        };
        if language == Language::Shell && !nodes.is_empty() {
            for program in embedded::programs(root, text) {
                let holder = nodes.iter().rposition(|node| node.byte_range().contains(&program.range.start));
                outline.take_in(program, holder);
            }
        }
        Some(outline)
    }

    /// `holder` is the statement that starts the program. One that does not parse as it stands is left alone.
    fn take_in(&mut self, program: Program, holder: Option<usize>) {
        let (before, text) = (&self.text[..program.range.start], &self.text[program.range.clone()]);
        let Some(inner) = Self::of(program.language, text).filter(|inner| inner.marked(0, "").is_some()) else {
            return;
        };
        let (lines_before, first) = (before.matches('\n').count(), self.statements.len());
        let mut outer_needs = Vec::new();
        if let Some(holder) = holder {
            // The words of a refusal in its text are the program's.
            self.statements[holder].refuses = false;
            outer_needs.clone_from(&self.statements[holder].needs);
        }
        self.statements.extend(inner.statements.iter().map(|statement| Statement {
            line: statement.line + lines_before,
            test_line: statement.test_line + lines_before,
            needs: [outer_needs.clone(), statement.needs.clone()].concat(),
            ..*statement
        }));
        self.examples.extend(inner.examples.iter().cloned());
        self.programs.push((program, first, inner));
    }

    /// The script with a mark at each statement, which appends `NUMBER:STATEMENT` to `log`.
    pub fn marked(&self, number: usize, log: &str) -> Option<String> {
        marking::applied(&self.text, self.marks(number, 0, log)?).filter(|_| !self.statements.is_empty())
    }

    fn marks(&self, number: usize, first: usize, log: &str) -> Option<Vec<Insertion>> {
        let mut all = marking::insertions(self.language, &self.text, (number, first), log)?;
        for (Program { range, quoting, .. }, place, inner) in &self.programs {
            let marks = inner.marks(number, first + place, log)?.into_iter();
            all.extend(marks.map(|(at, order, text)| (range.start + at, order, quoting.escaped(&text))));
        }
        Some(all)
    }

    /// It hands a program's text to another interpreter, whose lines cannot be told apart.
    pub fn has_inline_code(&self) -> bool {
        let commands = simple_commands(&self.text, &Variables::default());
        let mut programs = commands.iter().filter_map(|command| command.words.first()?.as_deref());
        self.programs.is_empty() && programs.any(runs_scripts)
    }

    pub fn line(&self, number: usize) -> &str {
        self.text.lines().nth(number.saturating_sub(1)).unwrap_or("").trim()
    }
}

/// In a shell script, they stand in a program for `jq` or for another language.
fn keys_in(nodes: &[Node], text: &str) -> BTreeSet<String> {
    const HOLDERS: [&str; 9] = [
        "extglob_pattern",
        "string_content",
        "string_fragment",
        "raw_string",
        "word",
        "heredoc_body",
        "property_identifier",
        "shorthand_property_identifier_pattern",
        "regex_pattern",
    ];
    let texts = nodes.iter().filter(|node| HOLDERS.contains(&node.kind())).map(|node| text_of(*node, text));
    let is_a_sentence = |text: &&str| text.split(' ').count() > 3 && !text.contains(['[', '|', '(', '/']);
    let words = texts
        .filter(|text| !is_a_sentence(text))
        .flat_map(|text| text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_'));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn variables_in(nodes: &[Node], text: &str) -> BTreeSet<String> {
    let Ok(read) = VARIABLE.as_ref() else { return BTreeSet::new() };
    let is_set_here = |name: &str| {
        let is_its = |node: &&Node| {
            let own = node.child_by_field_name("name").or(node.child_by_field_name("variable"));
            matches!(node.kind(), "variable_assignment" | "for_statement")
                && own.is_some_and(|own| text_of(own, text) == name)
        };
        // `X=${X:-0}` only gives it a default.
        nodes.iter().find(is_its).is_some_and(|assignment| !text_of(*assignment, text).contains(&format!("${{{name}:")))
    };
    let names: BTreeSet<_> = read.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str())).collect();
    names.into_iter().filter(|name| !is_set_here(name)).map(str::to_owned).collect()
}

fn is_an_argument(node: Node, text: &str) -> bool {
    match node.kind() {
        "variable_name" => text_of(node, text) == "1" && !ancestors(node).any(is_a_function),
        "attribute" | "member_expression" => ["sys.argv", "process.argv"].contains(&text_of(node, text)),
        _ => false,
    }
}

#[cfg(test)]
mod tests;
