//! The statements of a script: the places at which it can be seen to have arrived.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::syntax::{Language, ancestors, children, descendants, text_of};

static REFUSAL: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
    Regex::new(r#"(?:exit|Exit|exitCode =|return)[ (]+2(?-u:\b)|[:=(,] *\\?["'](?:deny|block|ask)\\?["']"#)
});
static LEAVING: LazyLock<Result<Regex, regex::Error>> =
    LazyLock::new(|| Regex::new(r"^(?:sys\.|process\.)?(?:exit|return|continue|raise SystemExit)(?-u:\b)"));

/// How a mark can be put at a statement without changing what the script does.
#[derive(Clone, Copy)]
pub enum Spot<'t> {
    Before,
    /// It follows this `&&` or `||` of the shell's.
    AfterOperator(&'t str),
    /// It is the body of an `if` or a loop, with no braces around it.
    Unbraced,
    /// It is a compound statement of Python's, which first works out this expression.
    InExpression(Node<'t>),
}

pub fn all<'t>(language: Language, root: Node<'t>, text: &'t str) -> Vec<(Node<'t>, Spot<'t>)> {
    let spot = |node: Node<'t>| {
        let parent = node.parent()?;
        match language {
            Language::Shell => in_shell(node, parent, text),
            Language::Python => in_python(node, parent),
            Language::JavaScript | Language::TypeScript => in_javascript(node, parent, text),
        }
    };
    descendants(root).into_iter().filter_map(|node| Some((node, spot(node)?))).collect()
}

fn in_shell<'t>(node: Node<'t>, parent: Node<'t>, text: &'t str) -> Option<Spot<'t>> {
    let first_line = text_of(node, text).lines().next()?;
    // No mark can keep what these say of the command before.
    if matches!(node.kind(), "comment" | "function_definition" | "elif_clause" | "else_clause")
        || ["PIPESTATUS", "$_ ", "$_\""].iter().any(|name| first_line.contains(name))
    {
        return None;
    }
    let is_after = |token: &str| {
        parent.children(&mut parent.walk()).any(|child| child.kind() == token && child.end_byte() <= node.start_byte())
    };
    match parent.kind() {
        "program" | "do_group" | "else_clause" | "subshell" => Some(Spot::Before),
        "compound_statement" => is_after("{").then_some(Spot::Before),
        "if_statement" | "elif_clause" => is_after("then").then_some(Spot::Before),
        "case_item" => is_after(")").then_some(Spot::Before),
        "list" => ["&&", "||"].into_iter().find(|operator| is_after(operator)).map(Spot::AfterOperator),
        _ => None,
    }
}

fn in_python<'t>(node: Node<'t>, parent: Node<'t>) -> Option<Spot<'t>> {
    match node.kind() {
        "if_statement" | "elif_clause" | "while_statement" => {
            node.child_by_field_name("condition").map(Spot::InExpression)
        }
        "for_statement" => node.child_by_field_name("right").map(Spot::InExpression),
        "expression_statement" if is_only_a_text(node) => None,
        "expression_statement"
        | "return_statement"
        | "raise_statement"
        | "assert_statement"
        | "pass_statement"
        | "break_statement"
        | "continue_statement" => matches!(parent.kind(), "module" | "block").then_some(Spot::Before),
        _ => None,
    }
}

fn in_javascript<'t>(node: Node<'t>, parent: Node<'t>, text: &str) -> Option<Spot<'t>> {
    const KINDS: [&str; 12] = [
        "expression_statement",
        "return_statement",
        "throw_statement",
        "break_statement",
        "continue_statement",
        "if_statement",
        "for_statement",
        "for_in_statement",
        "while_statement",
        "switch_statement",
        "lexical_declaration",
        "variable_declaration",
    ];
    if !KINDS.contains(&node.kind()) || is_only_a_text(node) || text_of(node, text).starts_with("super(") {
        return None;
    }
    let is_its = |field| parent.child_by_field_name(field) == Some(node);
    match parent.kind() {
        "program" | "statement_block" | "switch_case" | "switch_default" => Some(Spot::Before),
        "else_clause" => Some(Spot::Unbraced),
        "if_statement" | "for_statement" | "for_in_statement" | "while_statement" => {
            (is_its("consequence") || is_its("body")).then_some(Spot::Unbraced)
        }
        _ => None,
    }
}

/// A docstring, or a directive such as `"use strict"`.
pub fn is_only_a_text(statement: Node) -> bool {
    statement.kind() == "expression_statement" && statement.named_child(0).is_some_and(|inner| inner.kind() == "string")
}

pub fn is_a_function(node: Node) -> bool {
    matches!(node.kind(), "function_definition" | "function_declaration" | "arrow_function" | "function_expression")
}

/// Its own, or that of the variable which holds it.
pub fn function_name<'t>(function: Node, text: &'t str) -> Option<&'t str> {
    let name = function.child_by_field_name("name").or_else(|| function.parent()?.child_by_field_name("name"))?;
    Some(text_of(name, text))
}

/// What a call or a simple command calls.
pub fn callee<'t>(node: Node, text: &'t str) -> Option<&'t str> {
    let name = match node.kind() {
        "command" => node.child_by_field_name("name")?,
        "call" | "call_expression" => node.child_by_field_name("function")?,
        "new_expression" => node.child_by_field_name("constructor")?,
        _ => return None,
    };
    Some(text_of(name, text))
}

/// Whether the last thing that it does is to end the script, the function or the round of a loop.
pub fn leaves(node: Node, text: &str) -> bool {
    let is_a_block = matches!(node.kind(), "block" | "statement_block" | "compound_statement");
    match children(node).pop().filter(|_| is_a_block) {
        Some(last) => leaves(last, text),
        None => LEAVING.as_ref().is_ok_and(|leaving| leaving.is_match(text_of(node, text))),
    }
}

/// For each statement, whether it seems to refuse a call. Where a function does nothing else, its calls count in its place.
pub fn refusing(statements: &[Node], text: &str) -> Vec<bool> {
    let has_others_inside =
        |index: usize| statements.get(index + 1).is_some_and(|next| next.end_byte() <= statements[index].end_byte());
    let says_so = |index: usize| {
        // The shell's grammar has a here-document beside its command.
        let whole = statements[index]
            .parent()
            .filter(|parent| parent.kind() == "redirected_statement")
            .unwrap_or(statements[index]);
        !has_others_inside(index) && REFUSAL.as_ref().is_ok_and(|refusal| refusal.is_match(text_of(whole, text)))
    };
    let helper_of = |index: usize| {
        let function = ancestors(statements[index]).nth(1).filter(|above| is_a_function(*above))?;
        let body = function.child_by_field_name("body")?;
        let has_no_branch =
            !descendants(body).iter().any(|inner| inner.kind().starts_with("if_") || inner.kind().starts_with("case_"));
        function_name(function, text).filter(|_| has_no_branch && says_so(index))
    };
    let helpers: HashSet<_> = (0..statements.len()).filter_map(helper_of).collect();
    let calls_a_helper = |index: usize| {
        let mut called = descendants(statements[index]).into_iter().filter_map(|inner| callee(inner, text));
        !has_others_inside(index) && called.any(|name| helpers.contains(name))
    };
    (0..statements.len()).map(|index| (says_so(index) && helper_of(index).is_none()) || calls_a_helper(index)).collect()
}
