//! Permission rules that deny, in tables where the last rule that matches wins.

use crate::document::{Document, member};
use crate::hooks::evidence::{DeclaredHook, Flaw, HookKind};

pub fn denials(key: &str, origin: &DeclaredHook, document: &Document) -> Vec<DeclaredHook> {
    let mut found = Vec::new();
    for (tool, table) in document.value[key].as_object().into_iter().flatten() {
        let rules: Vec<_> = table.as_object().into_iter().flatten().collect();
        for (index, (pattern, _)) in rules.iter().enumerate().filter(|(_, (_, action))| *action == "deny") {
            let flaw = match rules[index + 1..].iter().rfind(|(later, _)| rule_covers(later, pattern)) {
                Some((later, action)) if *action != "deny" => Some(Flaw::Shadowed(format!("\"{later}\": {action}"))),
                _ => None,
            };
            let pointer = member(&member(&member("", key), tool), pattern);
            found.push(DeclaredHook {
                line: document.line_of(&pointer),
                pointer,
                event: format!("{key}.{tool}"),
                command: (*pattern).clone(),
                kind: HookKind::Rule,
                flaw,
                ..origin.clone()
            });
        }
    }
    found
}

/// `*` matches anything, and a final ` *` may match nothing.
pub fn rule_covers(pattern: &str, text: &str) -> bool {
    let wild = |pattern: &str| regex::escape(pattern).replace(r"\*", ".*").replace(r"\?", ".");
    let expression = pattern.strip_suffix(" *").map_or(wild(pattern), |head| format!("{}( .*)?", wild(head)));
    regex::Regex::new(&format!("(?s)^{expression}$")).is_ok_and(|regex| regex.is_match(text))
}
