//! Puts another input in the place of a step's own in a payload, whose other text stays as it was written.

use std::path::Path;

use serde_json::{Value, json};

use super::marked::{MARK, call_like};
use crate::launch_plan::Action;
use crate::spec::{Contract, StepKind, TestStep};
use crate::text::{json_escaped, replaced};

/// `payload` is that of the first marked call. A relative path starts in `start`.
pub fn payload_for(line: &TestStep, payload: &str, contract: &Contract, start: &Path) -> String {
    let mut pairs = replacements(&call_like(line, 0), line, None, contract, start);
    pairs.retain(|(mark, _)| mark.contains(MARK));
    replaced(payload, &fitted_to(payload, pairs, contract))
}

/// Each text of `sent` with what takes its place, as they stand in JSON. `output` is what the other command printed.
pub fn replacements(
    sent: &TestStep,
    wanted: &TestStep,
    output: Option<&str>,
    contract: &Contract,
    start: &Path,
) -> Vec<(String, String)> {
    let (own, other) = (Action::of(sent, "", contract), Action::of(wanted, "", contract));
    let mut texts: Vec<_> = own.values.iter().map(|(name, text)| (text.clone(), other.values[name].clone())).collect();
    if let (Some(own), Some(other)) = (own.values.get("path"), other.values.get("path")) {
        texts.push([own, other].map(|path| start.join(path).to_string_lossy().into_owned()).into());
    }
    match (sent.kind, sent.subject.strip_prefix("echo "), output) {
        (StepKind::Prompt | StepKind::Say, ..) => texts.push((sent.subject.clone(), wanted.subject.clone())),
        (StepKind::Shell, Some(printed), Some(output)) => texts.push((printed.to_owned(), output.to_owned())),
        _ => {}
    }
    texts.retain(|(text, _)| !text.is_empty());
    let mut pairs: Vec<_> = texts.iter().map(|(old, new)| (json_escaped(old), json_escaped(new))).collect();
    if let Some(mark) = own.arguments.map(|arguments| arguments.to_string()) {
        let arguments = other.arguments.unwrap_or(json!({})).to_string();
        // The second is how Python writes it.
        pairs.extend([(mark.clone(), arguments.clone()), (mark.replace("\":", "\": "), arguments)]);
    }
    pairs
}

/// Some versions give a tool's input as JSON in a string, where everything is escaped once more.
pub fn fitted_to(payload: &str, pairs: Vec<(String, String)>, contract: &Contract) -> Vec<(String, String)> {
    let payload: Value = serde_json::from_str(payload).unwrap_or(Value::Null);
    if contract.tool_input(&payload).as_str().is_some_and(|input| input.starts_with('{')) {
        return pairs.iter().map(|(old, new)| (json_escaped(old), json_escaped(new))).collect();
    }
    pairs
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
        #[test]
        fn a_hook_gets_the_lines_own_text(path in "[a-z \"]{1,8}", text in "(probe_marked_text|\\PC|[\n\"\\\\]){0,12}") {
            let contract = &crate::spec::Profile::load("claude").unwrap().contract;
            let mut line = TestStep::plain(StepKind::Write, &path);
            line.keys.text = Some(text.clone());
            let marked = json!({"file_path": "/work/probe_marked_write_0.txt", "content": "probe_marked_text"});
            let wanted = json!({"file_path": format!("/work/{path}"), "content": text});
            for form in [Value::clone, |input: &Value| input.to_string().into()] {
                let payload = |input| json!({"cwd": "/work", "tool_input": form(input)}).to_string() + "\n";
                prop_assert_eq!(payload_for(&line, &payload(&marked), contract, Path::new("/work")), payload(&wanted));
            }
        }
    }
}
