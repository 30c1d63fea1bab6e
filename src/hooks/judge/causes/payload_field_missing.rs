//! The hook reads a field that its payload does not have.

use super::prelude::*;

const SIGNS: [&str; 4] =
    ["KeyError", "Cannot read properties of", "undefined is not an object", "null is not an object"];

pub fn of_crash(_: &Observed, call: &HookCall) -> Option<Finding> {
    let what = format!("It crashed reading a field that is not there. {}", call.ending());
    let change = format!("Read only what every call of it gets. {}", payload_fields(call));
    (call.broken_script().is_none() && call.says_any(&SIGNS))
        .then(|| Finding::proven(Cause::PayloadFieldMissing, what).change(change))
}

/// For a hook that let a command pass in silence: it parses the payload, but never names the command's real place.
pub fn reads_elsewhere(observed: &Observed, call: &HookCall) -> Option<Finding> {
    let pointer = observed.timeline.profile.dialect(&call.hook.event).pointer("command")?;
    call.record.payload.pointer(pointer)?;
    let code = call.code();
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
    use super::*;

    #[test]
    fn an_input_that_is_searched_whole_needs_no_field() {
        for code in ["JSON.stringify(call.tool_input).includes(word)", "jq -r '.tool_input | tostring'"] {
            assert!(takes_whole(code, "tool_input"), "{code}");
        }
        assert!(!takes_whole("line = call['tool_input']['cmd']\nprint(json.dumps(reply))", "tool_input"));
    }
}
