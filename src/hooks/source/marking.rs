//! Puts a mark at each statement of a script's copy, by which the copy writes down where it has been.
//!
//! This needs nothing of the interpreter, so it works alike under dash, `python -I`, Bun and a TypeScript loader.

use tree_sitter::Node;

use super::statements::{self, Spot, is_only_a_text};
use super::syntax::{Language, children};

/// A text that goes in at a byte offset. Its number orders those at one offset.
pub type Insertion = (usize, u8, String);

/// Each mark appends `NUMBER:STATEMENT` and a line break to `log`, counting statements from `first`. None for a script that has
/// no place for the marks' function.
pub fn insertions(
    language: Language,
    text: &str,
    (number, first): (usize, usize),
    log: &str,
) -> Option<Vec<Insertion>> {
    let tree = language.parse(text)?;
    let (root, function) = (tree.root_node(), format!("_probe_line_{number}"));
    // At one offset, what closes comes before what opens.
    let (closing, defining, opening) = (0, 1, 2);
    let (place, definition) = definition(language, root, text, &function, number, log)?;
    let mut insertions = vec![(place, defining, definition)];
    for (index, (node, spot)) in (first..).zip(&statements::all(language, root, text)) {
        let (around, before, after) = match spot {
            // The function gives back the status of the command before it, and `&&` keeps `set -e` from minding that.
            Spot::Before if language == Language::Shell => (*node, format!("{function} {index} && :; "), ""),
            Spot::Before => (*node, format!("{function}({index}); "), ""),
            Spot::AfterOperator(operator) => (*node, format!(" {function} {index} {operator} "), ""),
            Spot::Unbraced => (*node, format!("{{ {function}({index}); "), " }"),
            Spot::InExpression(expression) => (*expression, format!(" {function}({index}) or ("), ")"),
        };
        insertions.extend([(around.start_byte(), opening, before), (around.end_byte(), closing, after.to_owned())]);
    }
    Some(insertions)
}

pub fn applied(text: &str, mut insertions: Vec<Insertion>) -> Option<String> {
    insertions.sort_by_key(|(offset, order, _)| (*offset, *order));
    let (mut marked, mut copied) = (String::new(), 0);
    for (offset, _, insertion) in insertions {
        marked += text.get(copied..offset)?;
        marked += &insertion;
        copied = offset;
    }
    Some(marked + text.get(copied..)?)
}

fn definition(
    language: Language,
    root: Node,
    text: &str,
    function: &str,
    number: usize,
    log: &str,
) -> Option<(usize, String)> {
    let must_stay_first = |node: &Node| {
        matches!(node.kind(), "comment" | "hash_bang_line" | "future_import_statement") || is_only_a_text(*node)
    };
    let first = children(root).into_iter().find(|node| !must_stay_first(node))?;
    let quoted = serde_json::Value::from(log);
    match language {
        Language::Shell => {
            let note = format!("printf '{number}:%s\\n' \"$2\" >>{}", shell_words::quote(log));
            Some((first.start_byte(), format!("{function}() {{ set -- \"$?\" \"$1\"; {note}; return \"$1\"; }}; ")))
        }
        Language::Python => {
            let lines = [
                format!("def {function}(index, seen=set(), open=open):"),
                "    if index not in seen:".to_owned(),
                "        seen.add(index)".to_owned(),
                format!("        with open({quoted}, 'a') as log: log.write('{number}:%d\\n' % index)\n"),
            ];
            (first.start_position().column == 0).then(|| (first.start_byte(), lines.join("\n")))
        }
        Language::JavaScript | Language::TypeScript => {
            // A declaration holds from the file's start, wherever it stands.
            let lines = [
                format!(
                    "\n;function {function}(index{}) {{",
                    if language == Language::TypeScript { ": number" } else { "" }
                ),
                format!("const key = '{number}:' + index + '\\n', all = Function('return globalThis')();"),
                "if ((all._probeLines ??= new Set()).has(key)) return; all._probeLines.add(key);".to_owned(),
                format!(
                    "try {{ (all.process.getBuiltinModule?.('fs') ?? eval('require')('fs')).appendFileSync({quoted}, key); }} catch {{}} }}\n"
                ),
            ];
            Some((text.len(), lines.join("\n")))
        }
    }
}
