//! Trusts hooks one by one, by the hash that Codex stores when a user approves them.

use std::path::MAIN_SEPARATOR;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::engine::adapters::context::Context;
use crate::engine::adapters::hook_config;
use crate::process::DEFAULT_ROOT;

/// The file that Codex names for hooks given with `-c`.
fn session_flags() -> String {
    format!("{DEFAULT_ROOT}<session-flags>{MAIN_SEPARATOR}config.toml")
}

/// The value of `hooks.state` that trusts every handler in these documents.
pub fn state(context: &Context, documents: &IndexMap<String, Value>) -> Value {
    let mut state = Map::new();
    for (source, document) in documents {
        let file = hook_config::path(context, source).map_or_else(session_flags, |path| context.places.text(path));
        for (event, groups) in document["hooks"].as_object().into_iter().flatten() {
            let event = snake_case(event);
            for (group_index, group) in groups.as_array().into_iter().flatten().enumerate() {
                for (index, handler) in group["hooks"].as_array().into_iter().flatten().enumerate() {
                    let trusted = json!({"trusted_hash": hash(&event, &group["matcher"], handler)});
                    state.insert(format!("{file}:{event}:{group_index}:{index}"), trusted);
                }
            }
        }
    }
    state.into()
}

/// How the key of a hook's entry in `hooks.state` ends after its file, and the hash that approves the hook as it is now.
/// There is no hash for a handler with keys whose part in it is not known.
pub fn stored_trust(
    event: &str,
    group: usize,
    index: usize,
    matcher: Option<&str>,
    handler: &Value,
) -> (String, Option<String>) {
    const KNOWN_KEYS: [&str; 5] = ["type", "command", "timeout", "async", "statusMessage"];
    let is_known = handler["command"].is_string()
        && handler.as_object().is_some_and(|members| members.keys().all(|key| KNOWN_KEYS.contains(&key.as_str())));
    let event = snake_case(event);
    (format!(":{event}:{group}:{index}"), is_known.then(|| hash(&event, &json!(matcher), handler)))
}

/// Codex hashes a handler after filling in its defaults and dropping what it ignores.
fn hash(event: &str, matcher: &Value, handler: &Value) -> String {
    let timeout = match event {
        "session_end" | "interrupt" => handler["timeout"].as_u64().unwrap_or(1).min(3),
        _ => handler["timeout"].as_u64().unwrap_or(600),
    };
    let mut normal = json!({"type": "command", "command": handler["command"], "timeout": timeout, "async": handler["async"] == true});
    if handler["statusMessage"].is_string() {
        normal["statusMessage"] = handler["statusMessage"].clone();
    }
    let mut identity = json!({"event_name": event, "hooks": [normal]});
    if matcher.is_string() && !["user_prompt_submit", "stop", "interrupt"].contains(&event) {
        identity["matcher"] = matcher.clone();
    }
    identity.sort_all_objects();
    format!("sha256:{:x}", Sha256::digest(identity.to_string()))
}

fn snake_case(name: &str) -> String {
    let spaced =
        name.chars().flat_map(|letter| letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase()));
    spaced.skip_while(|letter| *letter == '_').collect()
}

/// The same from Codex's own listing. A plugin's hook has a second hash, of the plugin's content.
pub fn listed_state(listing: &Value, wanted: impl Fn(&Value) -> bool) -> Value {
    let trusted = |hook: &Value| {
        let hashes = ["trusted_hash", "trusted_content_hash"].into_iter().zip(hook["currentHash"].as_str()?.split('/'));
        Some((hook["key"].as_str()?.to_owned(), hashes.collect::<Value>()))
    };
    listing["hooks"].as_array().into_iter().flatten().filter(|hook| wanted(hook)).filter_map(trusted).collect()
}
