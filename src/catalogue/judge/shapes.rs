//! The shapes of payloads: field names and types, and never a value.

use serde_json::Value;

use super::view::View;
use crate::catalogue::plan::Trial;
use crate::catalogue::report::{JsonType, Payloads, Shape};
use crate::evidence::Evidence;
use crate::spec::{Contract, Observation};

const DEEPEST: usize = 8;

/// Adds the shapes of the payloads that a trial holds to their schemas.
pub fn add_shapes(trial: &Trial, evidence: &Evidence, payloads: &mut Payloads) {
    let (view, contract) = (View { trial, evidence }, &trial.contract);
    let awaited = trial.questions.iter().flat_map(|question| match &question.observation {
        Observation::Schema { hooks } => hooks.as_slice(),
        _ => &[],
    });
    for pick in awaited {
        for (_, record) in view.pick(pick) {
            // The tool's name is a payload value, so only one that the contract knows may appear.
            let tool = contract.tool_name(&record.payload).map(|(_, name)| name);
            let mut key = view.event_of(pick).to_owned();
            key.extend(tool.map(|tool| format!(":{tool}")));
            key.extend(contract.variant.iter().map(|variant| format!("@{variant}")));
            let shape = payloads.entry(trial.scenario.clone()).or_default().entry(key).or_default();
            add_members(contract, &record.payload, "", shape);
        }
    }
}

fn add_members(contract: &Contract, value: &Value, pointer: &str, shape: &mut Shape) {
    if contract.opaque.iter().any(|opaque| opaque == pointer) || pointer.matches('/').count() >= DEEPEST {
        return;
    }
    let members: Vec<(&str, &Value)> = match value {
        Value::Array(items) => items.iter().map(|item| ("*", item)).collect(),
        Value::Object(map) => {
            map.iter().map(|(key, item)| (key.as_str(), item)).filter(|(key, _)| is_field_name(key)).collect()
        }
        _ => Vec::new(),
    };
    for (key, member) in members {
        let pointer = format!("{pointer}/{key}");
        shape.entry(pointer.clone()).or_default().insert(JsonType::of(member));
        add_members(contract, member, &pointer, shape);
    }
}

/// Paths, ids and prose are used as keys too, in objects that no contract knows yet.
fn is_field_name(key: &str) -> bool {
    let word_like = key.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    word_like && (1..=40).contains(&key.len()) && key.chars().filter(char::is_ascii_digit).count() <= 2
}
