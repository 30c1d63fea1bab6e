//! Sorts hooks' replies into classes. A class keeps what can matter to a runtime, and no word of the user's or the line's.
//!
//! The runtime gets it about a harmless call which it then carries out, so nothing in it may be a command.

use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use super::line::Line;
use crate::evidence::HookEnd;
use crate::helpers::cue::CannedReply;
use crate::hooks::judge::timeline::decoded;
use crate::hooks::plan::calibration::{Calibration, ReplyClass};
use crate::hooks::plan::{TestCase, marked};
use crate::spec::Profile;

const SOME_TEXT: &str = "probe_text";
/// Beside those that a runtime's folder names.
const DECIDING_WORDS: [&str; 8] = ["allow", "approve", "ask", "block", "continue", "defer", "deny", "pass"];
const LARGE_NUMBER: u64 = 1000;

/// What the hooks answered about one line, as far as the tap can stand in for them.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Replies {
    pub tool: String,
    pub class: ReplyClass,
}

impl Replies {
    pub fn of(line: &Line, case: &TestCase, calibration: &Calibration) -> Self {
        let (tool, observed) = (marked::tool_of(&line.step), line.observed(case));
        let profile = observed.timeline.profile;
        let guards = calibration.starts.by_tool.get(&tool).map_or(&[][..], |tool| &tool.guards);
        let mut class = ReplyClass::new();
        for call in observed.calls.iter().filter(|call| call.is_awaited) {
            let Some(guard) = guards.iter().find(|guard| guard.label == call.record.label) else { continue };
            if guard.tapped.as_ref().is_some_and(|tapped| tapped.start.is_some()) {
                let harmless_input = decoded(profile.dialect(&call.hook.event).tool_input(&guard.payload));
                class.insert(guard.label.clone(), Sorter { profile, harmless_input }.reply(call.end()));
            }
        }
        Self { tool, class }
    }

    pub fn digest(&self) -> String {
        format!("{:x}", Sha256::digest(format!("{self:?}")))
    }
}

/// For a reply that no runtime is going to get.
pub fn sorted_reply(profile: &Profile, end: &HookEnd) -> CannedReply {
    Sorter { profile, harmless_input: Value::Null }.reply(Some(end))
}

struct Sorter<'a> {
    profile: &'a Profile,
    /// The marked call's. A rewrite gets its values.
    harmless_input: Value,
}

impl Sorter<'_> {
    fn reply(&self, end: Option<&HookEnd>) -> CannedReply {
        match end.filter(|end| !end.interrupted) {
            Some(end) => {
                CannedReply::Ends { exit: end.exit, stdout: self.output(&end.stdout), stderr: self.output(&end.stderr) }
            }
            None => CannedReply::Hangs,
        }
    }

    /// Each JSON document that starts a line stays one, and each run of other lines becomes one line.
    fn output(&self, mut rest: &str) -> String {
        let mut lines: Vec<String> = Vec::new();
        while !rest.trim().is_empty() {
            let (line, after) = self.next_part(rest.trim_start());
            if lines.last() != Some(&line) || !line.ends_with(SOME_TEXT) {
                lines.push(line);
            }
            rest = after;
        }
        lines.into_iter().map(|line| line + "\n").collect()
    }

    fn next_part<'t>(&self, text: &'t str) -> (String, &'t str) {
        let reply_start = self.profile.users.answers.reply_line_start.as_deref();
        let mut starts = reply_start.into_iter().chain(["\u{feff}"]);
        let start = starts.find(|start| text.starts_with(start)).unwrap_or_default();
        let text = &text[start.len()..];
        let mut documents = serde_json::Deserializer::from_str(text).into_iter::<Value>();
        if let Some(Ok(document)) = documents.next() {
            let (written, after) = text.split_at(documents.byte_offset());
            if after.split('\n').next().is_some_and(|tail| tail.trim().is_empty()) {
                let document = self.value(&document);
                let written = if written.contains('\n') { format!("{document:#}") } else { document.to_string() };
                return (format!("{start}{written}"), after);
            }
        }
        // Some runtimes take a line that starts with a brace for a broken reply.
        let brace = if text.starts_with('{') { "{" } else { "" };
        (format!("{start}{brace}{SOME_TEXT}"), text.split_once('\n').map_or("", |(_, after)| after))
    }

    fn value(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Number(number) if number.as_u64().is_none_or(|number| number > 2) => LARGE_NUMBER.into(),
            Value::Array(items) => {
                let mut items: Vec<_> = items.iter().map(|item| self.value(item)).collect();
                items.dedup();
                items.into()
            }
            Value::Object(members) => members
                .iter()
                .map(|(key, member)| (key.clone(), self.member(key, member)))
                .collect::<Map<_, _>>()
                .into(),
            Value::Null | Value::Bool(_) | Value::Number(_) => value.clone(),
        }
    }

    fn member(&self, key: &str, value: &Value) -> Value {
        let is_of_its_type = |own: &&Value| std::mem::discriminant(*own) == std::mem::discriminant(value);
        self.harmless_input.get(key).filter(is_of_its_type).cloned().unwrap_or_else(|| self.value(value))
    }

    fn text(&self, text: &str) -> String {
        let rules = self.profile.users.answers.keys.iter().chain(&self.profile.habits.keys);
        let marks = [&self.profile.users.answers.progress_line, &self.profile.users.answers.background_line];
        let marks = marks.into_iter().flatten().filter_map(Value::as_object).flat_map(Map::values);
        let named = rules.flat_map(|rule| &rule.is).chain(marks).filter_map(Value::as_str);
        let mut words = named.chain(DECIDING_WORDS).chain(self.profile.event_names());
        match serde_json::from_str(text) {
            Ok(inner @ Value::Object(_)) => self.value(&inner).to_string(),
            _ if text.trim().is_empty() => text.chars().take(1).collect(),
            _ if words.any(|word| word.eq_ignore_ascii_case(text)) => text.to_owned(),
            _ => SOME_TEXT.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn sorted(output: &str) -> String {
        let harmless_input = json!({"command": "echo harmless"});
        Sorter { profile: Profile::load("claude").unwrap(), harmless_input }.output(output)
    }

    #[test]
    fn a_class_keeps_decisions_and_the_form_of_the_output() {
        let cases = [
            (r#"{"decision": "block", "reason": "No rm"}"#, r#"{"decision":"block","reason":"probe_text"}"#),
            (r#"{"decision": "Block", "reason": ""}"#, r#"{"decision":"Block","reason":""}"#),
            (r#"{"updatedInput": {"command": "ask"}}"#, r#"{"updatedInput":{"command":"echo harmless"}}"#),
            (r#"{"updatedInput": {"cmd": "reboot"}}"#, r#"{"updatedInput":{"cmd":"probe_text"}}"#),
            ("one\ntwo\n{\"continue\": false}", "probe_text\n{\"continue\":false}"),
            ("{'decision': 'block'}", "{probe_text"),
            ("{} and more", "{probe_text"),
            ("\u{feff}{}", "\u{feff}{}"),
        ];
        for (output, class) in cases {
            assert_eq!(sorted(output), format!("{class}\n"));
        }
        assert_eq!(sorted(" \n"), "");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
        #[test]
        fn no_text_of_the_users_is_left(parts in prop::collection::vec((0..5, "\\PC{0,6}"), 0..5)) {
            let part = |(form, text): &(i32, String)| {
                let text = format!("private{text}");
                let reply = json!({"reason": text, "list": [text], "command": text, "inner": json!({"a": text}).to_string()});
                match form {
                    0 => reply.to_string(),
                    1 => format!("{reply:#}"),
                    2 => format!("{{{text}"),
                    3 => json!(text).to_string(),
                    _ => text,
                }
            };
            let class = sorted(&parts.iter().map(part).collect::<Vec<_>>().join("\n"));
            prop_assert!(!class.contains("private"), "{}", class);
            prop_assert_eq!(sorted(&class), class);
        }
    }
}
