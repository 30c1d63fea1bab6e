//! What a shell script holds beside its own commands: a program for another interpreter, or a text that it only prints.

use std::ops::Range;

use tree_sitter::Node;

use super::statements::callee;
use super::syntax::{Language, ancestors, children, descendants, text_of};

/// The options that are followed by a program's text.
const CODE_OPTIONS: [&str; 4] = ["-c", "-lc", "-e", "--eval"];
/// A shorter one only picks a field from the payload.
const FEWEST_LINES: usize = 4;

pub struct Program {
    pub language: Language,
    pub range: Range<usize>,
    pub quoting: Quoting,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Quoting {
    Single,
    Double,
    /// A here-document in which the shell expands variables.
    Expanding,
    Literal,
}

impl Quoting {
    /// What must stand there for the interpreter to get `text`.
    pub fn escaped(self, text: &str) -> String {
        let with_backslashes =
            |letters: &str| letters.chars().fold(text.to_owned(), |text, one| text.replace(one, &format!("\\{one}")));
        match self {
            Self::Single => text.replace('\'', r"'\''"),
            Self::Double => with_backslashes("\\$`\""),
            Self::Expanding => with_backslashes("\\$`"),
            Self::Literal => text.to_owned(),
        }
    }
}

pub fn programs(root: Node, text: &str) -> Vec<Program> {
    let all = descendants(root).into_iter().filter_map(|node| match node.kind() {
        "heredoc_body" => in_a_here_document(node, text),
        "raw_string" | "string" => in_an_argument(node, text),
        _ => None,
    });
    let is_worth_it = |program: &Program| match program.language {
        // In other quotes, the outer shell changes the text first.
        Language::Shell => matches!(program.quoting, Quoting::Single | Quoting::Literal),
        _ => text.get(program.range.clone()).is_some_and(|it| it.lines().count() >= FEWEST_LINES),
    };
    all.filter(is_worth_it).collect()
}

/// How a program that comes in a here-document tries to read its standard input, which is that document.
pub fn read_of_a_spent_input(text: &str) -> Option<&'static str> {
    let tree = text.contains("<<").then(|| Language::Shell.parse(text)).flatten()?;
    let bodies = descendants(tree.root_node()).into_iter().filter(|node| node.kind() == "heredoc_body");
    bodies.filter_map(|body| in_a_here_document(body, text)).find_map(|program| {
        let reads: &[&str] = match (program.language, program.quoting) {
            (Language::Shell, Quoting::Literal) => &["$(cat)"],
            (Language::Shell, _) => &[],
            (Language::Python, _) => &["load(sys.stdin)", "sys.stdin.read", "in sys.stdin"],
            (Language::JavaScript | Language::TypeScript, _) => &["readFileSync(0", "process.stdin"],
        };
        reads.iter().copied().find(|read| text[program.range.clone()].contains(read))
    })
}

/// The script without the here-documents that it prints or saves just as they stand.
pub fn without_printed_text(text: &str) -> String {
    let Some(tree) = text.contains("<<").then(|| Language::Shell.parse(text)).flatten() else { return text.to_owned() };
    let is_printed = |body: &Node| {
        let program = reader_of(*body).and_then(|command| callee(command, text));
        quoting_of(*body, text) == Quoting::Literal && matches!(program, Some("cat" | "tee"))
    };
    let bodies = descendants(tree.root_node()).into_iter().filter(|node| node.kind() == "heredoc_body");
    let mut rest = text.to_owned();
    bodies.filter(is_printed).rev().for_each(|body| rest.replace_range(body.byte_range(), ""));
    rest
}

fn in_a_here_document(body: Node, text: &str) -> Option<Program> {
    let has_own_descriptor = body.parent()?.child_by_field_name("descriptor").is_some();
    let command = reader_of(body).filter(|_| !has_own_descriptor)?;
    let first_argument = command.child_by_field_name("argument").map(|argument| text_of(argument, text));
    let language =
        language_of(command, text).filter(|_| first_argument.is_none_or(|argument| ["-", "-s"].contains(&argument)))?;
    // The grammar leaves out the blank lines and the indentation that a body starts with.
    let start = text.get(..body.start_byte())?.rfind('\n')? + 1;
    Some(Program { language, range: start..body.end_byte(), quoting: quoting_of(body, text) })
}

fn in_an_argument(argument: Node, text: &str) -> Option<Program> {
    let option = text_of(argument.prev_named_sibling()?, text);
    let language = language_of(argument.parent()?, text).filter(|_| CODE_OPTIONS.contains(&option))?;
    if language == Language::Shell && !option.ends_with('c') {
        return None;
    }
    let quoting = if argument.kind() == "string" { Quoting::Double } else { Quoting::Single };
    Some(Program { language, range: argument.start_byte() + 1..argument.end_byte() - 1, quoting })
}

/// A variable such as `$PYTHON_BIN` goes by its name.
fn language_of(command: Node, text: &str) -> Option<Language> {
    let program = text_of(command.child_by_field_name("name")?, text).trim_matches(['"', '{', '}']).to_lowercase();
    match program.strip_prefix('$').map(|variable| variable.trim_start_matches(['{', '_'])) {
        Some(variable) if variable.starts_with("py") => Some(Language::Python),
        Some(variable) => variable.starts_with("node").then_some(Language::JavaScript),
        None => Language::of_interpreter(&program),
    }
}

/// The last command ahead of the `<<`.
fn reader_of(body: Node) -> Option<Node> {
    let statement = ancestors(body).find(|above| above.kind() == "redirected_statement")?;
    let last_part = |node: &Node| matches!(node.kind(), "list" | "pipeline");
    let mut command = statement.child_by_field_name("body")?;
    while last_part(&command) {
        command = children(command).pop()?;
    }
    Some(command)
}

fn quoting_of(body: Node, text: &str) -> Quoting {
    let parts = body.parent().map_or(Vec::new(), children);
    let is_quoted = |part: &Node| part.kind() == "heredoc_start" && text_of(*part, text).contains(['\'', '"', '\\']);
    if parts.iter().any(is_quoted) { Quoting::Literal } else { Quoting::Expanding }
}
