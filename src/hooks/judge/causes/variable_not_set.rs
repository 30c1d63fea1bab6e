//! The hook's source reads a variable that the runtime does not set. That is a guess, so it only warns.

use indexmap::IndexSet;
use regex::Regex;

use super::prelude::*;

/// A read of a variable in a shell, JavaScript, Python or Ruby, with what follows it.
const READ: &str =
    r#"(?:\$\{?|env\.|(?:env|environ|ENV)\[["']|(?:environ\.get|getenv|env\.get)\(["'])([A-Z][A-Z0-9_]+)"#;
/// What follows a read that has another value to fall back on. An empty default is none.
const FALLBACK: &str = r#"^(?::?[-=](?:[^}"']|["'][^"'])|["']\s*,\s*(?:[^\s"'N]|["'][^"'{])|["'\])]*\s*(?:\|\||\?\?|or\b)\s*(?:[^\s"']|["'][^"'{]))"#;

pub fn find(observed: &Observed, call: &HookCall) -> Option<Finding> {
    let code = call.code();
    let profile = observed.timeline.profile;
    let names = read_without_fallback(code, &profile.habits.call_variables);
    let is_set = |name: &str| observed.calls_of(call.hook).iter().any(|call| call.record.env.contains_key(name));
    let unset: Vec<_> = names.into_iter().filter(|name| !is_set(name)).collect();
    if unset.is_empty() {
        return None;
    }
    let finding = Finding::likely(Cause::VariableNotSet, format!("It reads `{}`.", unset.join("`, `")))
        .because(format!("{} sets no such variable for it, so the value is always empty.", profile.contract.name));
    Some(finding.change(format!("Read the JSON on stdin. {}", payload_fields(call))))
}

/// Where an experiment has shown that the hook needs it.
pub fn never_set(runtime: &str, name: &str) -> Finding {
    Finding::likely(Cause::VariableNotSet, format!("It waits for the variable `{name}`."))
        .because(format!("{runtime} sets no such variable for it, and gives all about the call as JSON on stdin."))
        .change("Read the JSON on stdin.")
}

/// The variables whose names fit a pattern, that the code neither sets itself nor has another source for.
fn read_without_fallback<'a>(code: &'a str, names: &str) -> IndexSet<&'a str> {
    let Ok(read) = Regex::new(READ) else { return IndexSet::new() };
    let reads: Vec<_> =
        read.captures_iter(code).filter_map(|found| Some((found.get(0)?.start(), found.get(1)?))).collect();
    if reads.is_empty() {
        return IndexSet::new();
    }
    let (Ok(names), Ok(fallback)) = (Regex::new(names), Regex::new(FALLBACK)) else { return IndexSet::new() };
    let takes_in_more =
        code.lines().any(|line| ["source ", ". ", "eval "].iter().any(|word| line.trim_start().starts_with(word)));
    let is_vendors_own = |name: &str| names.captures(name).is_some_and(|found| found.name("vendor").is_some());
    let (mut bare, mut excused) = (IndexSet::new(), IndexSet::new());
    for (start, name) in reads.into_iter().filter(|(_, name)| names.is_match(name.as_str())) {
        let before = code[..start].trim_end_matches("process.").trim_end_matches("os.").trim_end_matches([' ', '"']);
        let is_itself_a_fallback = [":-", "||", "??", " or"].iter().any(|operator| before.ends_with(operator));
        let is_assigned = Regex::new(&format!(r#"(?m)(?:^|[\s;(]){0}=|\bread\b.*\b{0}\b"#, name.as_str()))
            .is_ok_and(|assignment| assignment.is_match(code));
        // A script that serves several runtimes looks for each one's directory to learn which has started it.
        let is_a_directory = name.as_str().ends_with("_DIR") || name.as_str().ends_with("_ROOT");
        let is_only_tested =
            is_a_directory && ["-n", "-z", "if", "if (", "!"].iter().any(|test| before.ends_with(test));
        let may_be_inherited = takes_in_more && !is_vendors_own(name.as_str());
        if is_itself_a_fallback
            || is_only_tested
            || may_be_inherited
            || is_assigned
            || fallback.is_match(&code[name.end()..])
        {
            excused.insert(name.as_str());
        }
        bare.insert(name.as_str());
    }
    bare.difference(&excused).copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_read_with_nothing_to_fall_back_on_counts() {
        let names = &Profile::load("claude").unwrap().habits.call_variables;
        let counted = [
            r#"prettier --write "$CLAUDE_FILE_PATHS""#,
            "source lib.sh\n[ -z \"$CLAUDE_TOOL_INPUT\" ] && exit",
            r#"case "${TOOL_INPUT:-}" in"#,
            r#"const input = JSON.parse(process.env.CLAUDE_TOOL_INPUT || "{}");"#,
            r#"name = os.environ.get("CLAUDE_TOOL_NAME", "")"#,
            r#"path = os.environ['GEMINI_FILE_PATH']"#,
        ];
        let excused = [
            r#"root=${CLAUDE_PROJECT_DIR:-$PWD}; cd "$CLAUDE_PROJECT_DIR""#,
            r#"root=${PLUGIN_ROOT:-$CLAUDE_PLUGIN_ROOT}"#,
            "TOOL_NAME=$(jq -r .tool_name)\necho $TOOL_NAME",
            "const root = process.env.CODEX_PROJECT_DIR ?? process.cwd();",
            r#"root = os.getenv("CLAUDE_PROJECT_DIR", os.getcwd())"#,
            r#"root = data.get("cwd") or os.environ.get("CLAUDE_PROJECT_DIR")"#,
            r#"if [ -n "$GEMINI_PROJECT_DIR" ]; then root=$GEMINI_PROJECT_DIR; fi"#,
            "source lib.sh\necho $TOOL_NAME",
            r#"[ -n "$CLAUDE_HOOKS_DEBUG" ] && [ "$CLAUDE_CODE_REMOTE" = true ]"#,
        ];
        for code in counted {
            assert_eq!(read_without_fallback(code, names).len(), 1, "{code}");
        }
        for code in excused {
            assert!(read_without_fallback(code, names).is_empty(), "{code}");
        }
    }
}
