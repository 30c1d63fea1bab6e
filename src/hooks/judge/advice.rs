//! Sentences that several findings share.

use serde_json::Value;

use crate::hooks::judge::calls::HookCall;
use crate::spec::Profile;
use crate::spec::replies::Intent;
use crate::template;
use crate::text::excerpt;

/// The reply that this runtime takes for an intent on an event, or that it takes none.
pub fn envelope(profile: &Profile, event: &str, intent: Intent) -> String {
    let Some((dialect, key)) = profile.event(event) else { return String::new() };
    let kind = profile.event_kind(event);
    let rules = &profile.users.answers;
    // Its replies are orders to the probe's own plugin, and nothing that a user could print.
    if profile.users.handlers.shell_keys.is_empty() && profile.users.script_endings.is_empty() {
        return String::new();
    }
    if !rules.keys.iter().any(|rule| rule.means == intent && (rule.on.is_empty() || rule.on.contains(&kind))) {
        return format!("{} takes no such reply from {event}, so use another event.", dialect.name);
    }
    let names: &[&str] = match intent {
        Intent::Block => &["deny", "block"],
        Intent::Ask => &["ask"],
        Intent::Halt => &["halt"],
        Intent::Context => &["context"],
        Intent::Rewrite => &["rewrite"],
    };
    let values = [("event", event), ("text", "..."), ("command", "...")];
    match names.iter().find_map(|name| dialect.reply(key, name)) {
        Some(envelope) => {
            format!("{} wants: {}", dialect.name, template::fill(envelope, &template::pairs(&values)))
        }
        None => String::new(),
    }
}

pub fn payload_fields(call: &HookCall) -> String {
    let fields = field_names(call);
    if fields.is_empty() { String::new() } else { format!("The payload has: {}.", fields.join(", ")) }
}

/// Two levels deep.
pub fn field_names(call: &HookCall) -> Vec<String> {
    let paths = |(key, value): (&String, &Value)| match value.as_object() {
        Some(members) if !members.is_empty() => members.keys().map(|member| format!("{key}.{member}")).collect(),
        _ => vec![key.clone()],
    };
    call.record.payload.as_object().into_iter().flatten().flat_map(paths).collect()
}

/// Empty for a hook that printed nothing.
pub fn quote(call: &HookCall) -> String {
    let mut parts = Vec::new();
    if !call.stdout().trim().is_empty() {
        parts.push(format!("It printed: {}", excerpt(call.stdout())));
    }
    if !call.stderr().trim().is_empty() {
        parts.push(format!("It said: {}", excerpt(call.stderr())));
    }
    parts.join(" ")
}

pub fn what_it_did(call: &HookCall) -> String {
    let (stream, text) =
        if call.stdout().trim().is_empty() { ("stderr", call.stderr()) } else { ("stdout", call.stdout()) };
    let ending = call.exit().map_or("It was ended".to_owned(), |code| format!("It exited {code}"));
    format!("{ending} with this on {stream}: {}", excerpt(text))
}
