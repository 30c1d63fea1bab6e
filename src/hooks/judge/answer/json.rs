//! Finds the JSON reply in a hook's output.

use regex::Regex;
use serde_json::Value;

use crate::spec::replies::KeyRule;

pub enum Printed {
    Nothing,
    Text,
    Reply(Value),
    /// Meant as a reply, but no runtime can parse it. It comes with what can be made out of it.
    Malformed {
        why: String,
        readable: Value,
    },
}

pub fn parse(output: &str, keys: &[KeyRule]) -> Printed {
    let output = output.trim();
    if output.is_empty() {
        return Printed::Nothing;
    }
    let error = match serde_json::from_str(output) {
        Ok(reply @ Value::Object(_)) => return Printed::Reply(reply),
        Ok(_) => return Printed::Text,
        Err(error) => error,
    };
    if let Some((start, readable)) = embedded_reply(output, keys) {
        let place = if start > 0 { "before" } else { "after" };
        return Printed::Malformed {
            why: format!("There is text {place} the JSON, so none of it is read as a reply."),
            readable,
        };
    }
    let readable = if output.starts_with('{') { salvaged(output, keys) } else { None };
    match readable {
        Some(readable) => Printed::Malformed { why: format!("It is not valid JSON: {error}."), readable },
        None => Printed::Text,
    }
}

/// Whether a line is a JSON object that has all the members of `marks`.
pub fn is_marked(line: &str, marks: Option<&Value>) -> bool {
    let Some(marks) = marks.and_then(Value::as_object) else { return false };
    serde_json::from_str(line).is_ok_and(|line: Value| marks.iter().all(|(key, value)| line[key] == *value))
}

pub fn asks(rule: &KeyRule, reply: &Value) -> bool {
    match reply.pointer(&rule.at) {
        None | Some(Value::Null) => false,
        Some(value) => rule.is.is_empty() || rule.is.contains(value),
    }
}

/// The first object that starts a line and asks for something, with its offset.
fn embedded_reply(output: &str, keys: &[KeyRule]) -> Option<(usize, Value)> {
    let line_starts = [0].into_iter().chain(output.match_indices("\n{").map(|(offset, _)| offset + 1));
    line_starts.into_iter().find_map(|start| {
        let value: Value = serde_json::Deserializer::from_str(&output[start..]).into_iter().next()?.ok()?;
        keys.iter().any(|rule| asks(rule, &value)).then_some((start, value))
    })
}

/// A reply that holds just the first known key that the broken text names.
fn salvaged(output: &str, keys: &[KeyRule]) -> Option<Value> {
    keys.iter().find_map(|rule| {
        let key = regex::escape(rule.at.rsplit('/').next()?);
        let given = Regex::new(&format!(r#"["']{key}["']\s*:\s*["']?(\w*)"#)).ok()?.captures(output)?.get(1)?.as_str();
        let value = if rule.is.is_empty() {
            output.into()
        } else {
            rule.is.iter().find(|value| value.to_string().trim_matches('"') == given)?.clone()
        };
        let path = rule.at.rsplit('/').filter(|key| !key.is_empty());
        Some(path.fold(value, |inner, key| serde_json::json!({key: inner})))
    })
}

/// The pointers of the reply's members that are none of the known ones, and hold none either.
pub fn unread_keys(reply: &Value, pointer: &str, known: &[&String]) -> Vec<String> {
    let mut unread = Vec::new();
    for (key, value) in reply.as_object().into_iter().flatten() {
        let member = format!("{pointer}/{key}");
        if known.contains(&&member) {
            continue;
        }
        if value.is_object() && known.iter().any(|known| known.starts_with(&format!("{member}/"))) {
            unread.extend(unread_keys(value, &member, known));
        } else {
            unread.push(member);
        }
    }
    unread
}

/// As people write it: `hookSpecificOutput.additionalContext`.
pub fn dotted(pointer: &str) -> String {
    pointer.trim_start_matches('/').replace('/', ".")
}
