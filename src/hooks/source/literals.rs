//! The texts and patterns that a script holds its input against.

use std::collections::HashMap;

use regex::Regex;
use tree_sitter::Node;

use super::examples;
use super::shell::Variables;
use super::statements::{callee, function_name, is_a_function, is_only_a_text};
use super::syntax::{Language, children, descendants, text_of};

/// What these are given is printed, taken apart or looked up, and is no rule. A method goes by its last part.
const NOT_TESTING: [&str; 46] = [
    "echo",
    "printf",
    "cat",
    "jq",
    "sed",
    "tr",
    "cut",
    "head",
    "tail",
    "date",
    "cd",
    "mkdir",
    "dirname",
    "basename",
    "git",
    "set",
    "exit",
    "read",
    "command",
    "source",
    "python",
    "python3",
    "node",
    "print",
    "write",
    "log",
    "error",
    "warn",
    "dumps",
    "dump",
    "stringify",
    "loads",
    "parse",
    "split",
    "replace",
    "sub",
    "join",
    "strip",
    "get",
    "getenv",
    "open",
    "require",
    "readFileSync",
    "run",
    "execSync",
    "Error",
];
const MOST_DEFINITIONS_FOLLOWED: usize = 3;
const LONGEST_LITERAL: usize = 600;

pub struct Literals<'t> {
    language: Language,
    text: &'t str,
    /// What each name is given: a value, a list that it runs over, or a function's body.
    definitions: HashMap<&'t str, Vec<Node<'t>>>,
}

impl<'t> Literals<'t> {
    pub fn new(language: Language, root: Node<'t>, text: &'t str) -> Self {
        let mut definitions = HashMap::<_, Vec<_>>::new();
        for node in descendants(root) {
            let fields = |name| Vec::from_iter(node.children_by_field_name(name, &mut node.walk()));
            let (names, values) = match node.kind() {
                "variable_assignment" | "variable_declarator" => (fields("name"), fields("value")),
                "for_statement" if picks_a_program(node, text) => continue,
                "for_statement" if language == Language::Shell => (fields("variable"), fields("value")),
                "assignment"
                | "assignment_expression"
                | "named_expression"
                | "for_statement"
                | "for_in_statement"
                | "for_in_clause" => {
                    ([fields("left"), fields("name")].concat(), [fields("right"), fields("value")].concat())
                }
                _ if is_a_function(node) => {
                    function_name(node, text)
                        .into_iter()
                        .for_each(|name| definitions.entry(name).or_default().extend(fields("body")));
                    continue;
                }
                _ => continue,
            };
            for name in names.into_iter().flat_map(descendants).filter(|name| is_a_name(*name)) {
                definitions.entry(text_of(name, text)).or_default().extend(&values);
            }
        }
        Self { language, text, definitions }
    }

    /// The one value of a name that has no other.
    pub fn only_value(&self, name: Node) -> Option<Node<'t>> {
        match self.definitions.get(text_of(name, self.text)).filter(|_| is_a_name(name))?[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// Texts that would fit the literals in `node`, and those behind the names in it. Each literal's best one comes first.
    pub fn examples_in(&self, node: Node<'t>, follows_names: bool) -> Vec<String> {
        let mut found = Vec::new();
        self.collect(node, if follows_names { MOST_DEFINITIONS_FOLLOWED } else { 0 }, &mut Vec::new(), &mut found);
        examples::in_turns(found)
    }

    fn collect(&self, top: Node<'t>, depth: usize, followed: &mut Vec<&'t str>, found: &mut Vec<Vec<String>>) {
        let mut waiting = vec![top];
        while let Some(node) = waiting.pop() {
            if let Some(literal) = self.literal(node) {
                found.push(literal);
                continue;
            }
            let name = text_of(node, self.text);
            if is_a_name(node) && depth > 0 && !followed.contains(&name) {
                followed.push(name);
                for value in self.definitions.get(name).into_iter().flatten() {
                    self.collect(*value, depth - 1, followed, found);
                }
            }
            waiting.extend(self.parts_of_interest(node).into_iter().rev());
        }
    }

    fn parts_of_interest(&self, node: Node<'t>) -> Vec<Node<'t>> {
        let field = |name| Vec::from_iter(node.child_by_field_name(name));
        match (node.kind(), callee(node, self.text).and_then(|name| name.rsplit('.').next())) {
            ("comment" | "import_statement" | "heredoc_redirect" | "file_redirect" | "type_annotation", _) => {
                Vec::new()
            }
            _ if is_only_a_text(node) => Vec::new(),
            (_, Some(name)) if NOT_TESTING.contains(&name) => field("function"),
            ("subscript" | "subscript_expression", _) => [field("value"), field("object"), field("name")].concat(),
            ("binary_expression" | "boolean_operator", _) if gives_a_default(node) => field("left"),
            ("pair", _) if self.is_a_field_name(node) => field("value"),
            _ => children(node),
        }
    }

    /// In a table of rules, a key may be the pattern itself.
    fn is_a_field_name(&self, pair: Node) -> bool {
        let key = pair.child_by_field_name("key").map_or("", |key| text_of(key, self.text));
        key.trim_matches(['"', '\'']).chars().all(|letter| letter.is_alphanumeric() || letter == '_')
    }

    fn literal(&self, node: Node) -> Option<Vec<String>> {
        let written = Some(text_of(node, self.text)).filter(|written| written.len() <= LONGEST_LITERAL)?;
        match (self.language, node.kind()) {
            (Language::Shell, "regex" | "extglob_pattern" | "word" | "concatenation" | "string" | "raw_string") => {
                self.in_shell(node, written)
            }
            (Language::Shell, _) => None,
            (_, "regex") => Some(examples::of_pattern(text_of(node.child_by_field_name("pattern")?, self.text))),
            (_, "string" | "template_string") => {
                let has_code = descendants(node)
                    .iter()
                    .any(|part| matches!(part.kind(), "interpolation" | "template_substitution"));
                let (prefix, rest) = written.split_at(written.find(['"', '\'', '`'])?);
                let quotes =
                    if rest.len() >= 6 && (rest.starts_with("\"\"\"") || rest.starts_with("'''")) { 3 } else { 1 };
                let content = rest.get(quotes..rest.len().checked_sub(quotes)?).filter(|_| !has_code)?;
                Some(examples::of_text(&if prefix.contains(['r', 'R']) {
                    content.to_owned()
                } else {
                    unescaped(content)
                }))
            }
            _ => None,
        }
    }

    fn in_shell(&self, node: Node, written: &str) -> Option<Vec<String>> {
        let parent = node.parent()?;
        let operator = parent.child_by_field_name("operator").map_or("", |operator| text_of(operator, self.text));
        let is_an_option = parent.kind() == "command" && node.kind() == "word" && written.starts_with('-');
        let is_expanded = descendants(node)
            .iter()
            .any(|part| part.kind().ends_with("expansion") || part.kind() == "command_substitution");
        let is_a_pattern = node.kind() == "string"
            && (matches!(callee(parent, self.text), Some("grep" | "egrep"))
                || (parent.kind() == "array" && written.contains('\\')));
        if is_expanded && is_a_pattern {
            // What a variable adds is mostly a word's edge.
            let known = children(node).into_iter().filter(|part| part.kind() == "string_content");
            let longest = known.map(|part| text_of(part, self.text)).max_by_key(|part| part.len())?;
            let variables = Regex::new(r"\$\{?\w+\}?").ok()?;
            let pattern = unescaped(&variables.replace_all(written.trim_matches('"'), ""));
            return (longest.len() > 3 && !written.contains("$(")).then(|| examples::of_pattern(&pattern));
        }
        // A pattern with quotes in it may have been parsed as one word.
        if parent.kind() == "command_name" || is_expanded || (node.kind() == "word" && written.contains("\"$")) {
            // A path from a variable, as in `"$HOME"/.ssh/*`, still has a part that is known.
            let tail = written
                .rsplit_once('$')
                .and_then(|(_, rest)| Some(&rest[rest.find('/')?..]))
                .filter(|_| parent.kind() == "case_item");
            return tail.map(|tail| examples::of_glob(&tail.replace('"', "")));
        }
        Some(match (parent.kind(), operator) {
            _ if is_an_option => Vec::new(),
            (_, "=~") => examples::of_pattern(written.trim_matches(['"', '\''])),
            ("case_item", _) | (_, "==" | "=" | "!=") if parent.kind() != "variable_assignment" => {
                examples::of_glob(&shell_words::split(written).map_or(written.to_owned(), |words| words.join(" ")))
            }
            _ => examples::of_text(&Variables::default().expand(node, self.text).unwrap_or(written.to_owned())),
        })
    }
}

/// As in `path ?? "unknown"`.
fn gives_a_default(node: Node) -> bool {
    let kind_of = |field| node.child_by_field_name(field).map(|part| part.kind());
    matches!(kind_of("operator"), Some("||" | "??" | "or")) && kind_of("right") == Some("string")
}

/// A loop over the names that an interpreter may have.
fn picks_a_program(the_loop: Node, text: &str) -> bool {
    descendants(the_loop).into_iter().any(|node| matches!(callee(node, text), Some("command" | "which")))
}

pub fn is_a_name(node: Node) -> bool {
    matches!(node.kind(), "identifier" | "variable_name" | "shorthand_property_identifier_pattern")
        || (node.kind() == "word" && node.parent().is_some_and(|parent| parent.kind() == "command_name"))
}

/// An escape that the language does not know stays, as it does in a pattern of Python's.
fn unescaped(content: &str) -> String {
    let known = [("\\\\", "\\"), ("\\\"", "\""), ("\\'", "'"), ("\\n", "\n"), ("\\t", "\t")];
    crate::text::replaced(content, &known.map(|(escape, letter)| (escape.to_owned(), letter.to_owned())))
}
