//! Whether a runtime understood what a hook printed, and what it wanted instead.

use serde_json::Value;

use super::excerpt;
use super::profile::Profile;
use super::results::{Cause, Fault};
use crate::runtime::HookRun;
use crate::template;

/// A reply that holds one of these was meant to do something, and the contract's reply of that name would have.
const INTENTS: [(&str, &[&str]); 6] = [
    ("updatedInput", &["rewrite"]),
    ("modifiedArgs", &["rewrite"]),
    ("\"deny\"", &["deny", "block"]),
    ("\"block\"", &["deny", "block"]),
    ("\"ask\"", &["ask"]),
    ("additionalContext", &["context"]),
];

pub fn has_intent(stdout: &str) -> bool {
    stdout.contains('{') && INTENTS.iter().any(|(sign, _)| stdout.contains(sign))
}

pub fn fault(profile: &Profile, event: &str, run: &HookRun) -> Option<Fault> {
    let printed = run.stdout.trim();
    let why = match serde_json::from_str::<Value>(printed) {
        _ if run.exit == Some(2) => None,
        Ok(reply) => misplaced(profile, event, &reply),
        Err(_) if !has_intent(printed) => None,
        Err(error) if printed.starts_with('{') => Some(format!("It is not one JSON value: {error}.")),
        Err(_) => Some("There is text before the JSON; print that on stderr.".to_owned()),
    };
    let why = why.or(run
        .rejection
        .as_ref()
        .map(|rejection| format!("{} says: {}", profile.contract.name, excerpt(rejection))))?;
    let printed_note = if printed.is_empty() { String::new() } else { format!(" It printed: {}", excerpt(printed)) };
    Some(Fault::new(Cause::ReplyNotUnderstood, format!("{why}{printed_note}{}", wanted(profile, event, printed))))
}

fn misplaced(profile: &Profile, event: &str, reply: &Value) -> Option<String> {
    let name = &profile.contract.name;
    let ignored = [event, "any"].into_iter().filter_map(|key| profile.users.ignored_in_replies.get(key)).flatten();
    // A script that serves several runtimes may say the same thing in each one's way.
    let understood = |pointer: &str| {
        let leaf = pointer.rsplit('/').next().unwrap_or_default();
        let twins = [
            format!("/{leaf}"),
            format!("/hookSpecificOutput/{leaf}"),
            "/decision".to_owned(),
            "/permissionDecision".to_owned(),
            "/hookSpecificOutput/permissionDecision".to_owned(),
        ];
        twins
            .iter()
            .take(if leaf.contains("ecision") { 5 } else { 2 })
            .any(|twin| reply.pointer(twin).is_some() && ignored.clone().all(|known| known != twin))
    };
    let lets_pass = |value: &Value| *value == "allow" || *value == "approve";
    let pointer = ignored
        .clone()
        .find(|pointer| reply.pointer(pointer).is_some_and(|value| !lets_pass(value)) && !understood(pointer))?;
    Some(format!("{name} does not read `{}` from {event}.", pointer[1..].replace('/', ".")))
}

/// The envelope that this runtime takes for what the hook seems to want.
pub fn wanted(profile: &Profile, event: &str, printed: &str) -> String {
    let Some((dialect, key)) = profile.event(event) else { return String::new() };
    let by_intent = INTENTS.iter().filter(|(sign, _)| printed.contains(sign)).flat_map(|(_, names)| *names);
    let usual: &[&str] = if ["pre_tool", "permission", "stop", "subagent_stop"].contains(&key) {
        &["deny", "block"]
    } else {
        &["context"]
    };
    let values = [("event", event), ("text", "..."), ("command", "...")];
    let envelope = by_intent
        .chain(usual)
        .find_map(|name| dialect.reply(key, name))
        .map(|envelope| template::fill(envelope, &template::pairs(&values)));
    envelope.map(|envelope| format!(" {} wants: {envelope}", dialect.name)).unwrap_or_default()
}
