//! Finds the expansions in a command that a shell would split at a space.

use std::ops::Range;

use tree_sitter::Node;

use super::shell::{is_the_top, variable_in};
use super::syntax::{Language, ancestors, descendants, text_of};

#[derive(Debug, PartialEq, Eq)]
pub struct Unquoted<'a> {
    pub range: Range<usize>,
    /// None for a command that prints a directory of the project.
    pub variable: Option<&'a str>,
}

pub fn unquoted(command: &str) -> Vec<Unquoted<'_>> {
    let Some(tree) = Language::Shell.parse(command) else { return Vec::new() };
    let as_unquoted = |node: Node| {
        let written = text_of(node, command);
        let variable = match node.kind() {
            "simple_expansion" | "expansion" => Some(variable_in(node, command)?),
            "command_substitution" if is_the_top(written) || written == "$(pwd)" => None,
            _ => return None,
        };
        is_split(node, command).then(|| Unquoted { range: node.byte_range(), variable })
    };
    descendants(tree.root_node()).into_iter().filter_map(as_unquoted).collect()
}

/// Whether splitting does harm there. A shell splits no assignment, and `echo` does not mind.
fn is_split(expansion: Node, command: &str) -> bool {
    let is_part_of_a_word = |node: &Node| {
        matches!(node.kind(), "concatenation" | "command_name" | "unary_expression" | "binary_expression")
    };
    let Some(holder) = ancestors(expansion).find(|above| !is_part_of_a_word(above)) else { return false };
    match holder.kind() {
        "command" => holder.child_by_field_name("name").is_some_and(|name| text_of(name, command) != "echo"),
        "test_command" => !text_of(holder, command).starts_with("[["),
        kind => kind == "file_redirect",
    }
}

#[cfg(test)]
mod tests {
    use super::unquoted;

    #[test]
    fn only_what_a_space_would_break_is_found() {
        let split = [
            "$DIR/a.sh",
            "python3 ${DIR}/a.py 'x'",
            r#"echo "it's" && cd $DIR"#,
            "$(git rev-parse --show-toplevel)/a.sh",
            "tool --config=${DIR:-.}/a",
        ];
        let whole = [
            r#""$DIR"/a.sh"#,
            r#"node "${DIR:-"."}/a.js""#,
            r#""$(git rev-parse --show-toplevel 2>"/dev/null")"/a.sh"#,
            "ROOT=$DIR/x ./a.sh",
            "[[ -f x && -d $DIR ]] || echo no $DIR",
            r"printf '$DIR' \$DIR é\é",
        ];
        assert!(split.iter().all(|command| unquoted(command).len() == 1));
        assert_eq!(Vec::from_iter(whole.into_iter().filter(|command| !unquoted(command).is_empty())), [""; 0]);
    }
}
