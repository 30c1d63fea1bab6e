//! Real payloads as fixtures for a hook's own unit tests, with all that is local or random replaced.

use regex::Regex;
use serde_json::Value;

use crate::evidence::Record;
use crate::hooks::evidence::HookEvidence;
use crate::spec::Profile;

const STAND_INS: [(&str, &str); 4] = [
    (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "00000000-0000-4000-8000-000000000000"),
    (r"\b(ses|msg|prt|evt)_[0-9A-Za-z]{16,}", "${1}_0"),
    (r"\d{4}-\d\d-\d\dT\d\d[:-]\d\d([:-]\d\d(\.\d+)?)?", "2000-01-01T00:00:00"),
    (r"127\.0\.0\.1:\d+", "127.0.0.1:1"),
];

/// By `runtime/event[-tool].json`. `mask` takes secrets out of a value, before a stand-in can change a part of one.
pub fn scrubbed_payloads(profile: &Profile, evidence: &HookEvidence, mask: fn(&str) -> String) -> Vec<(String, Value)> {
    let flattened = |path: &str| path.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
    let paths = [
        (evidence.launch.workspace.clone(), "/workspace"),
        (evidence.home.clone(), "/home/user"),
        (evidence.directory.clone(), "/launch"),
        (flattened(&evidence.launch.workspace), "-workspace"),
    ];
    let patterns: Vec<_> =
        STAND_INS.iter().filter_map(|(pattern, stand_in)| Some((Regex::new(pattern).ok()?, *stand_in))).collect();
    let clean = |text: &str| {
        let text = paths.iter().fold(text.to_owned(), |text, (path, stand_in)| text.replace(path, stand_in));
        patterns.iter().fold(text, |text, (pattern, stand_in)| pattern.replace_all(&text, *stand_in).into_owned())
    };
    let export = |record: &Record| {
        let users_own =
            evidence.hooks.iter().find(|hook| hook.label.as_ref() == Some(&record.label)).map(|hook| &hook.event);
        let witnessed = profile.contract.events.get(&record.label).map(|event| &event.name);
        let event = users_own.or(witnessed).filter(|event| !event.is_empty())?.as_str();
        let tool = profile.dialect(event).field(&record.payload, "tool_name").and_then(Value::as_str);
        let name = [event]
            .into_iter()
            .chain(tool)
            .map(|part| part.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_', "-"));
        Some((
            format!("{}/{}.json", profile.contract.id, name.collect::<Vec<_>>().join("-")),
            scrub(&record.payload, &clean, mask),
        ))
    };
    evidence.launch.records.iter().filter_map(export).collect()
}

fn scrub(value: &Value, clean: &dyn Fn(&str) -> String, mask: fn(&str) -> String) -> Value {
    const YEAR_2000_MS: u64 = 946_684_800_000;
    let secret = |key: &str| ["apikey", "api_key", "authorization"].contains(&key.to_lowercase().as_str());
    match value {
        Value::String(text) => clean(&mask(text)).into(),
        Value::Number(number) if number.as_u64() > Some(YEAR_2000_MS) => YEAR_2000_MS.into(),
        Value::Array(items) => items.iter().map(|item| scrub(item, clean, mask)).collect(),
        Value::Object(map) => map
            .iter()
            .map(|(key, item)| (clean(key), if secret(key) { "scrubbed".into() } else { scrub(item, clean, mask) }))
            .collect(),
        other => other.clone(),
    }
}
