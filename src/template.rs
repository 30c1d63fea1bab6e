//! `${name}` placeholders, as contracts and scenarios use them.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::problem::{Problem, Result};

/// TOML has no null, so in a merge this value removes its key.
pub const ABSENT: &str = "${absent}";

/// Replaces each placeholder that `lookup` knows, in one pass, so that inserted text stays text.
pub fn fill(text: &str, lookup: &dyn Fn(&str) -> Option<String>) -> String {
    let mut filled = String::new();
    let mut rest = text;
    while let Some((before, opened)) = rest.split_once("${") {
        filled.push_str(before);
        match opened.split_once('}').and_then(|(name, after)| Some((lookup(name)?, after))) {
            Some((value, after)) => {
                filled.push_str(&value);
                rest = after;
            }
            None => {
                filled.push_str("${");
                rest = opened;
            }
        }
    }
    filled + rest
}

/// Fills every string in a JSON value, keys included.
pub fn fill_json(value: &Value, lookup: &dyn Fn(&str) -> Option<String>) -> Value {
    match value {
        Value::String(text) => fill(text, lookup).into(),
        Value::Array(items) => items.iter().map(|item| fill_json(item, lookup)).collect(),
        Value::Object(map) => map.iter().map(|(key, item)| (fill(key, lookup), fill_json(item, lookup))).collect(),
        other => other.clone(),
    }
}

/// A JSON merge patch, with `ABSENT` for null.
pub fn merge(target: &mut Value, patch: &Value) {
    fn with_nulls(value: &Value) -> Value {
        match value {
            Value::String(text) if text == ABSENT => Value::Null,
            Value::Object(map) => map.iter().map(|(key, item)| (key.clone(), with_nulls(item))).collect(),
            other => other.clone(),
        }
    }
    json_patch::merge(target, &with_nulls(patch));
}

/// A merge in which lists are joined, and `ours` keeps every other value that it has.
pub fn add_up(ours: &mut Value, theirs: Value) {
    match (ours, theirs) {
        (Value::Array(ours), Value::Array(theirs)) => ours.extend(theirs),
        (Value::Object(ours), Value::Object(theirs)) => {
            theirs.into_iter().for_each(|(key, value)| add_up(ours.entry(key).or_insert(Value::Null), value));
        }
        (ours @ Value::Null, theirs) => *ours = theirs,
        _ => {}
    }
}

/// A copy of `value` with every string filled.
pub fn fill_all<T: Serialize + DeserializeOwned>(value: &T, lookup: &dyn Fn(&str) -> Option<String>) -> Result<T> {
    let json = serde_json::to_value(value).map_err(Problem::internal)?;
    serde_json::from_value(fill_json(&json, lookup)).map_err(Problem::internal)
}

/// A lookup over fixed pairs.
pub fn pairs<'a>(pairs: &'a [(&str, &str)]) -> impl Fn(&str) -> Option<String> + 'a {
    move |name| pairs.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unknown_placeholders_and_inserted_text_are_left_alone() {
        let filled = fill("${a} ${HOME} ${b} ${", &pairs(&[("a", "${b}"), ("b", "2")]));
        assert_eq!(filled, "${b} ${HOME} 2 ${");
    }
}
