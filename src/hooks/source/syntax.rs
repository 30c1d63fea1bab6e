//! The languages that hooks are written in, and their syntax trees.

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use tree_sitter::{Node, Parser, Tree};

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "ksh", "zsh", "ash"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    Shell,
    Python,
    JavaScript,
    TypeScript,
}

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `python` for `/usr/bin/python3.12`.
pub fn program_name(path: &str) -> &str {
    match base_name(path).trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.') {
        "" => base_name(path),
        name => name,
    }
}

pub fn is_shell(program: &str) -> bool {
    SHELLS.contains(&base_name(program))
}

/// The program that a `#!` line names, itself or through `env`.
pub fn interpreter_in(first_line: &str) -> Option<&str> {
    let mut words = first_line.strip_prefix("#!")?.split_whitespace();
    let program = words.next()?;
    if program.ends_with("/env") {
        words.find(|word| !word.starts_with('-') && !word.contains('='))
    } else {
        Some(program)
    }
}

impl Language {
    pub fn of_interpreter(program: &str) -> Option<Self> {
        match program_name(program) {
            _ if is_shell(program) => Some(Self::Shell),
            "python" | "uv" => Some(Self::Python),
            "node" | "nodejs" | "bun" | "deno" => Some(Self::JavaScript),
            "tsx" | "ts-node" => Some(Self::TypeScript),
            _ => None,
        }
    }

    /// By its ending, or else by its `#!` line.
    pub fn of_file(path: &str, text: &str) -> Option<Self> {
        match base_name(path).rsplit_once('.').map(|(_, ending)| ending) {
            Some("sh" | "bash" | "zsh") => Some(Self::Shell),
            Some("py") => Some(Self::Python),
            Some("js" | "mjs" | "cjs") => Some(Self::JavaScript),
            Some("ts" | "mts" | "cts") => Some(Self::TypeScript),
            _ => Self::of_interpreter(interpreter_in(text.lines().next()?)?),
        }
    }

    /// The shell's grammar stumbles over some sound lines. Where it finds its feet within the line, the rest holds.
    pub fn is_understood(self, root: Node) -> bool {
        let is_lost = |node: &Node| node.is_error() && node.start_position().row != node.end_position().row;
        !root.has_error() || (self == Self::Shell && !descendants(root).iter().any(is_lost))
    }

    /// A text with mistakes has a tree too, with error nodes in it.
    pub fn parse(self, text: &str) -> Option<Tree> {
        let grammar = match self {
            Self::Shell => tree_sitter_bash::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        };
        let mut parser = Parser::new();
        parser.set_language(&grammar.into()).ok()?;
        let tree = parser.parse(text, None)?;
        if self != Self::Shell || !tree.root_node().has_error() {
            return Some(tree);
        }
        parser.parse(with_plain_globs(text)?, None).filter(|second| !second.root_node().has_error()).or(Some(tree))
    }
}

/// The shell's grammar stumbles over a pattern that mixes quotes and stars, such as `*"git push"*--force*`. Each becomes a
/// plain word of the same length, so that the tree still fits the real text.
fn with_plain_globs(text: &str) -> Option<String> {
    let (word, quoted) =
        (Regex::new(r#"(?:"[^"\n]*"|'[^'\n]*'|[^\s"'|()&;<>])+"#).ok()?, Regex::new(r#""[^"]*"|'[^']*'"#).ok()?);
    let plain = |found: &Captures| {
        let is_mixed = quoted.is_match(&found[0]) && quoted.replace_all(&found[0], "").contains('*');
        if is_mixed { "x".repeat(found[0].len()) } else { found[0].to_owned() }
    };
    Some(word.replace_all(text, plain).into_owned())
}

pub fn text_of<'t>(node: Node, text: &'t str) -> &'t str {
    text.get(node.byte_range()).unwrap_or("")
}

pub fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

/// It and all named nodes below it, in the order of the text.
pub fn descendants(top: Node) -> Vec<Node> {
    let (mut found, mut waiting) = (Vec::new(), vec![top]);
    while let Some(node) = waiting.pop() {
        found.push(node);
        waiting.extend(children(node).into_iter().rev());
    }
    found
}

pub fn ancestors(node: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(node.parent(), Node::parent)
}
