//! The hook reads a field that its payload does not have.

use super::prelude::*;
use crate::evidence::MisreadKey;

const SIGNS: [&str; 4] =
    ["KeyError", "Cannot read properties of", "undefined is not an object", "null is not an object"];

pub fn of_crash(_: &Observed, call: &HookCall) -> Option<Finding> {
    let what = format!("It crashed reading a field that is not there. {}", call.ending());
    let change = format!("Read only what every call of it gets. {}", payload_fields(call));
    (call.broken_script().is_none() && call.says_any(&SIGNS))
        .then(|| Finding::proven(Cause::PayloadFieldMissing, what).change(change))
}

pub fn never_sent(runtime: &str, name: &str, sent_as: Option<&str>) -> Finding {
    let finding = Finding::likely(
        Cause::PayloadFieldMissing,
        format!("It waits for the field `{name}`, which {runtime} does not send there."),
    );
    match sent_as {
        Some(own) => finding.because(format!("{runtime} sends `{own}`.")).change(format!("Read `{own}`.")),
        None => finding
            .because("No field holds only that.")
            .change("Take it from the payload, which `--save-payloads` writes out."),
    }
}

pub fn in_another_argument(observed: &Observed, call: &HookCall) -> Option<Finding> {
    let MisreadKey { key, argument } = call.end()?.misread_key.as_ref()?;
    let (own, other) = if *argument == 1 { ("first", "second") } else { ("second", "first") };
    let finding = Finding::likely(
        Cause::PayloadFieldMissing,
        format!("It reads `{key}` from its {own} argument, which has none."),
    )
    .because(format!(
        "{} gives that in the {other}, where the hook never looks.",
        observed.timeline.profile.contract.name
    ));
    Some(finding.change(format!("Read it from the {other} argument.")))
}

/// For a hook that let a call pass in silence: it parses the payload, but never names the real place of its command or path.
pub fn reads_elsewhere(observed: &Observed, call: &HookCall) -> Option<Finding> {
    let pointer = &place_of_the_subject(observed, call)?;
    let code = call.code();
    if !["jq ", "json.load", "JSON.parse"].iter().any(|sign| code.contains(sign)) {
        return None;
    }
    if pointer.rsplit('/').nth(1).is_some_and(|input| takes_whole(code, input)) {
        return None;
    }
    let is_named = |key: &&str| [".", "\"", "'", "{ "].iter().any(|lead| code.contains(&format!("{lead}{key}")));
    let unnamed = pointer.split('/').skip(1).find(|key| !is_named(key))?;
    let what = format!("It never names `{unnamed}`, so it seems to read a field that is not there.");
    Some(Finding::likely(Cause::PayloadFieldMissing, what).change(payload_fields(call)).of(call.hook))
}

fn place_of_the_subject(observed: &Observed, call: &HookCall) -> Option<String> {
    let (timeline, payload) = (&observed.timeline, &call.record.payload);
    let (dialect, step) =
        (timeline.profile.dialect(&call.hook.event), &timeline.steps[timeline.step_at(&call.moment)?]);
    let input = dialect.pointer("tool_input")?;
    let is_the_path = |value: &serde_json::Value| value.as_str().is_some_and(|path| path.ends_with(&step.subject));
    let mut members = payload.pointer(input).and_then(|input| input.as_object()).into_iter().flatten();
    match members.find(|(_, value)| step.kind.is_on_a_file() && is_the_path(value)) {
        Some((key, _)) => Some(format!("{input}/{key}")),
        None => dialect.pointer("command").filter(|pointer| payload.pointer(pointer).is_some()).map(str::to_owned),
    }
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
