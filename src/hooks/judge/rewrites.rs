//! What a hook's new tool input changes.

use serde_json::{Map, Value};

use super::calls::HookCall;
use super::timeline::{Timeline, decoded};
use crate::spec::replies::Intent;

fn original_input(timeline: &Timeline, call: &HookCall) -> Map<String, Value> {
    let input = decoded(timeline.profile.dialect(&call.hook.event).tool_input(&call.record.payload));
    input.as_object().cloned().unwrap_or_default()
}

fn new_input(call: &HookCall) -> Map<String, Value> {
    let rewrite = call.answer.wants.iter().find(|wanted| wanted.intent == Intent::Rewrite);
    rewrite.and_then(|wanted| decoded(&wanted.input).as_object().cloned()).unwrap_or_default()
}

pub fn dropped_keys(timeline: &Timeline, call: &HookCall) -> Vec<String> {
    let new = new_input(call);
    original_input(timeline, call).into_iter().map(|(key, _)| key).filter(|key| !new.contains_key(key)).collect()
}

/// Each key that gets another value: its name, the old value and the new.
pub fn changes(timeline: &Timeline, call: &HookCall) -> Vec<(String, Value, Value)> {
    let original = original_input(timeline, call);
    let with_old = |(key, new): (String, Value)| {
        let old = original.get(&key).cloned().unwrap_or_default();
        (old != new).then_some((key, old, new))
    };
    new_input(call).into_iter().filter_map(with_old).collect()
}
