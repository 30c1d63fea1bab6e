//! Guesses from a hook's source. They warn, or help to explain a failure, and never decide one.

use indexmap::IndexSet;
use regex::Regex;

use super::advice::payload_fields;
use crate::hooks::cause::Cause;
use crate::hooks::judge::calls::HookCall;
use crate::hooks::judge::observed::Observed;
use crate::hooks::results::finding::Finding;

/// A read of a variable in a shell, JavaScript, Python or Ruby, with what follows it.
const READ: &str =
    r#"(?:\$\{?|env\.|(?:env|environ|ENV)\[["']|(?:environ\.get|getenv|env\.get)\(["'])([A-Z][A-Z0-9_]+)"#;
/// What follows a read that has another value to fall back on. An empty default is none.
const FALLBACK: &str = r#"^(?::?[-=](?:[^}"']|["'][^"'])|["']\s*,\s*(?:[^\s"'N]|["'][^"'{])|["'\])]*\s*(?:\|\||\?\?|or\b)\s*(?:[^\s"']|["'][^"'{]))"#;

pub fn findings(observed: &Observed, call: &HookCall) -> Vec<Finding> {
    let code = code(call);
    let found = unset_variables(observed, call, &code).into_iter().chain(sealed_stdin(observed, call, &code));
    found.map(|finding| finding.of(call.hook)).collect()
}

/// The command and its scripts, without the lines that are comments.
fn code(call: &HookCall) -> String {
    let sources = [&call.tapped.command].into_iter().chain(call.scripts.iter().map(|script| &script.source));
    let is_comment = |line: &str| ["#", "//", "/*", "* "].iter().any(|mark| line.trim_start().starts_with(mark));
    sources.flat_map(|source| source.lines()).filter(|line| !is_comment(line)).collect::<Vec<_>>().join("\n")
}

fn unset_variables(observed: &Observed, call: &HookCall, code: &str) -> Option<Finding> {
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

fn sealed_stdin(observed: &Observed, call: &HookCall, code: &str) -> Option<Finding> {
    let path = ["/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"].into_iter().find(|path| code.contains(path))?;
    // A hook that ever objects has found its input some way.
    let found_its_input = observed
        .calls_of(call.hook)
        .iter()
        .any(|call| call.kind.is_a_gate() && observed.decided(call) && !call.broke());
    if !call.tapped.stdin_is_sealed || found_its_input {
        return None;
    }
    let name = &observed.timeline.profile.contract.name;
    let finding = Finding::likely(Cause::StdinUnreadable, format!("It opens `{path}`, which fails here."))
        .because(format!("{name} gives a hook its input on a socket, and a socket cannot be opened by path."));
    Some(finding.change("Read descriptor 0 itself, as `cat` or `readFileSync(0)` does."))
}

/// For a hook that let a command pass in silence: it parses the payload, but never names the command's real place.
pub fn reads_elsewhere(observed: &Observed, call: &HookCall) -> Option<Finding> {
    let pointer = observed.timeline.profile.dialect(&call.hook.event).pointer("command")?;
    call.record.payload.pointer(pointer)?;
    let code = code(call);
    if !["jq ", "json.load", "JSON.parse"].iter().any(|sign| code.contains(sign)) {
        return None;
    }
    if pointer.rsplit('/').nth(1).is_some_and(|input| takes_whole(&code, input)) {
        return None;
    }
    let is_named = |key: &&str| [".", "\"", "'", "{ "].iter().any(|lead| code.contains(&format!("{lead}{key}")));
    let unnamed = pointer.split('/').skip(1).find(|key| !is_named(key))?;
    let what = format!("It never names `{unnamed}`, so it seems to read a field that is not there.");
    Some(Finding::likely(Cause::PayloadFieldMissing, what).change(payload_fields(call)).of(call.hook))
}

/// Code that searches all of a tool's input has no need to name a field in it.
fn takes_whole(code: &str, input: &str) -> bool {
    let signs = ["dumps(", "stringify(", "str(", "values(", "tostring", "tojson", "to_json"];
    let is_whole = |line: &str| line.contains(input) && signs.iter().any(|sign| line.contains(sign));
    !input.is_empty() && code.lines().any(is_whole)
}

#[cfg(test)]
mod tests {
    use super::{read_without_fallback, takes_whole};
    use crate::spec::Profile;

    #[test]
    fn an_input_that_is_searched_whole_needs_no_field() {
        for code in ["JSON.stringify(call.tool_input).includes(word)", "jq -r '.tool_input | tostring'"] {
            assert!(takes_whole(code, "tool_input"), "{code}");
        }
        assert!(!takes_whole("line = call['tool_input']['cmd']\nprint(json.dumps(reply))", "tool_input"));
    }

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
