//! What a hook's new tool input changes.

use serde_json::{Map, Value};

use super::calls::HookCall;
use super::played::{Played, decoded};
use crate::spec::replies::Wish;

fn original_input(played: &Played, call: &HookCall) -> Map<String, Value> {
    let input = decoded(played.profile.dialect(&call.hook.event).tool_input(&call.record.payload));
    input.as_object().cloned().unwrap_or_default()
}

fn new_input(call: &HookCall) -> Map<String, Value> {
    let rewrite = call.answer.wants.iter().find(|wanted| wanted.wish == Wish::Rewrite);
    rewrite.and_then(|wanted| decoded(&wanted.input).as_object().cloned()).unwrap_or_default()
}

pub fn dropped_keys(played: &Played, call: &HookCall) -> Vec<String> {
    let new = new_input(call);
    original_input(played, call).into_iter().map(|(key, _)| key).filter(|key| !new.contains_key(key)).collect()
}

/// Each key that gets another value: its name, the old value and the new.
pub fn changes(played: &Played, call: &HookCall) -> Vec<(String, Value, Value)> {
    let original = original_input(played, call);
    let with_old = |(key, new): (String, Value)| {
        let old = original.get(&key).cloned().unwrap_or_default();
        (old != new).then_some((key, old, new))
    };
    new_input(call).into_iter().filter_map(with_old).collect()
}
