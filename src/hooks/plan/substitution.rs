//! Puts a line's input in the place of the marks in a payload.

use std::path::Path;

use serde_json::{Value, json};

use super::marked::{MARK, call_like};
use crate::launch_plan::Action;
use crate::spec::{Contract, TestStep};
use crate::text::json_escaped;

/// `payload` is that of the first marked call, as it was written, and the rest of its text stays as it is. A relative
/// path starts in `start`.
pub fn payload_for(line: &TestStep, payload: &str, contract: &Contract, start: &Path) -> String {
    let (marked, wanted) = (Action::of(&call_like(line, 0), "", contract), Action::of(line, "", contract));
    let mut texts: Vec<_> =
        marked.values.iter().map(|(name, mark)| (mark.clone(), wanted.values[name].clone())).collect();
    if let (Some(mark), Some(path)) = (marked.values.get("path"), wanted.values.get("path")) {
        texts.push([mark, path].map(|path| start.join(path).to_string_lossy().into_owned()).into());
    }
    let mut pairs: Vec<_> = texts.iter().map(|(mark, text)| (json_escaped(mark), json_escaped(text))).collect();
    if let Some(mark) = marked.arguments.map(|arguments| arguments.to_string()) {
        let arguments = wanted.arguments.unwrap_or(json!({})).to_string();
        // The second is how Python writes it.
        pairs.extend([(mark.clone(), arguments.clone()), (mark.replace("\":", "\": "), arguments)]);
    }
    if has_input_in_a_string(payload, contract) {
        pairs = pairs.iter().map(|(mark, text)| (json_escaped(mark), json_escaped(text))).collect();
    }
    pairs.retain(|(mark, _)| mark.contains(MARK));
    replaced(payload, &pairs)
}

fn has_input_in_a_string(payload: &str, contract: &Contract) -> bool {
    let payload: Value = serde_json::from_str(payload).unwrap_or(Value::Null);
    contract.tool_input(&payload).as_str().is_some_and(|input| input.starts_with('{'))
}

/// In one pass, so that a line which holds a mark stays as it is. Of two marks that start together, the longer counts.
fn replaced(mut rest: &str, pairs: &[(String, String)]) -> String {
    let mut text = String::new();
    loop {
        let found = pairs.iter().filter_map(|(mark, new)| Some((rest.find(mark)?, mark, new)));
        let Some((at, mark, new)) = found.min_by_key(|(at, mark, _)| (*at, std::cmp::Reverse(mark.len()))) else {
            return text + rest;
        };
        text += &rest[..at];
        text += new;
        rest = &rest[at + mark.len()..];
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::spec::StepKind;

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
