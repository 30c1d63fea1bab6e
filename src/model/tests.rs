//! What holds for every wire format. The real runtimes show that each is understood.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::server::format_of;
use super::wire::{Body, MODEL, ModelAnswer, NativeCall};
use crate::spec::Wire;

/// Each with what its last streamed frame holds.
const WIRES: [(Wire, &str); 4] = [
    (Wire::Responses, "response.completed"),
    (Wire::Messages, "message_stop"),
    (Wire::ChatCompletions, "[DONE]"),
    (Wire::Gemini, "finishReason"),
];

/// As it is, or inside JSON that is itself a string.
fn holds(value: &Value, wanted: &str) -> bool {
    match value {
        Value::String(text) => text == wanted || text.parse().is_ok_and(|inner: Value| inner["command"] == wanted),
        Value::Array(items) => items.iter().any(|item| holds(item, wanted)),
        Value::Object(members) => members.values().any(|member| holds(member, wanted)),
        _ => false,
    }
}

#[test]
fn each_lists_the_model() {
    for (wire, _) in WIRES {
        assert!(format_of(wire).inquiry("/v1/models").unwrap().to_string().contains(MODEL), "{wire:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_answer_arrives_whole_with_its_token_count_whether_plain_or_streamed(text in "x[\\PC\n\"]{0,20}", is_call: bool) {
        let call = NativeCall { name: "shell".to_owned(), namespace: None, arguments: json!({"command": text}) };
        let calls = ModelAnswer::Calls { calls: vec![("id".to_owned(), call)], input_tokens: Some(4321) };
        let answer = if is_call { calls } else { ModelAnswer::Text(text.clone()) };
        for (wire, ending) in WIRES {
            let Body::Json(plain) = format_of(wire).write(&answer, 1, false) else { panic!("{wire:?} streamed") };
            let Body::Events(stream) = format_of(wire).write(&answer, 1, true) else { panic!("{wire:?} did not stream") };
            let data: Vec<_> = stream.split('\n').filter_map(|line| line.strip_prefix("data: ")).collect();
            prop_assert!(stream.ends_with("\n\n") && data.last().unwrap().contains(ending));
            let frames: Value = data.iter().filter(|data| **data != "[DONE]").map(|data| data.parse::<Value>().unwrap()).collect();
            for sent in [plain, frames] {
                prop_assert!(sent.to_string().contains(&answer.input_tokens().to_string()));
                prop_assert!(holds(&sent, &text), "{wire:?}: {sent}");
            }
        }
    }
}
