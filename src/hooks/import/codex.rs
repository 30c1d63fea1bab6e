//! `~/.codex/sessions/YEAR/MONTH/DAY/rollout-*.jsonl`

use serde_json::Value;

use super::transcript::{Transcript, text_of};
use crate::spec::StepOutcome;

pub fn read(records: &[Value]) -> Option<Transcript> {
    let meta = records.iter().find(|record| record["type"] == "session_meta")?;
    let mut transcript = Transcript::new("codex", &meta["payload"]["cwd"]);
    for item in records.iter().filter(|record| record["type"] == "response_item").map(|record| &record["payload"]) {
        let (id, name) = (&item["call_id"], text_of(&item["name"]));
        match item["type"].as_str() {
            Some("function_call") => {
                let server = item["namespace"].as_str().filter(|namespace| namespace.starts_with("mcp__"));
                let name = server.map_or(name.clone(), |server| format!("{}__{name}", server.trim_end_matches('_')));
                transcript.add_call(id, &name, serde_json::from_str(&text_of(&item["arguments"])).unwrap_or_default());
            }
            Some("custom_tool_call") if name == "exec" => {
                for (name, input) in calls_in_script(&text_of(&item["input"])) {
                    transcript.add_call(id, name, input);
                }
            }
            Some("custom_tool_call") => transcript.add_call(id, &name, item["input"].clone()),
            Some("function_call_output" | "custom_tool_call_output") => {
                add_output(&mut transcript, id, &item["output"])
            }
            _ => {}
        }
    }
    Some(transcript)
}

/// A script has one result. If it failed after several calls, there is no telling which of them was stopped.
fn add_output(transcript: &mut Transcript, id: &Value, output: &Value) {
    let text = text_of(output);
    let calls: Vec<_> = transcript.calls.iter_mut().filter(|call| id == &call.id && call.result.is_none()).collect();
    let is_known = calls.len() == 1 || text.starts_with("Script completed");
    if !is_known {
        return;
    }
    for call in calls {
        call.result = Some(text.clone());
        // These answer with JSON of their own, and a refusal never does.
        call.outcome = (text.starts_with('{') || text.starts_with("Success.")).then_some(StepOutcome::Ran);
    }
}

/// In code mode the model calls `tools.NAME(...)` from JavaScript. An argument that is no plain literal is null.
fn calls_in_script(script: &str) -> Vec<(&str, Value)> {
    let (mut calls, mut rest) = (Vec::new(), script);
    while let Some((_, after)) = rest.split_once("tools.") {
        let name_length =
            after.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(after.len());
        let (name, after_name) = after.split_at(name_length);
        rest = after_name;
        if let Some(arguments) = after_name.strip_prefix('(') {
            let (literal, after_call) = arguments.split_at(end_of_arguments(arguments));
            calls.push((name, jsonc_parser::parse_to_serde_value(literal, &Default::default()).unwrap_or_default()));
            rest = after_call;
        }
    }
    calls
}

/// The first `)` outside a string.
fn end_of_arguments(text: &str) -> usize {
    let (mut quote, mut letters) = (None, text.char_indices());
    while let Some((offset, letter)) = letters.next() {
        match (quote, letter) {
            (None, ')') => return offset,
            (None, '"' | '\'' | '`') => quote = Some(letter),
            (Some(_), '\\') => drop(letters.next()),
            (Some(open), _) if open == letter => quote = None,
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    #[test]
    fn javascripts_own_literals_are_read_and_a_variable_is_not_guessed() {
        let script = "const r = await tools.exec_command({cmd: 'echo \\')', n: 1,}); await tools.apply_patch(patch);";
        assert_eq!(
            calls_in_script(script),
            [("exec_command", json!({"cmd": "echo ')", "n": 1})), ("apply_patch", Value::Null)]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
        #[test]
        fn any_command_comes_back_out_of_its_script(command in r#"(tools\.x\(|[()"'`\\é \n]|.){0,20}"#) {
            let input = json!({"cmd": command});
            let script = format!("text(await tools.exec_command({input}));");
            prop_assert_eq!(calls_in_script(&script), [("exec_command", input)]);
        }
    }
}
