//! What a hook's source mentions and the runtime never sends, and how one call is given that all the same.

use regex::Regex;
use serde_json::Value;

use super::starts::Start;
use crate::document::member;
use crate::hooks::source::outline::Outline;
use crate::hooks::trial::{Input, Meaning, Supply};
use crate::spec::{Contract, Profile, StepKind};
use crate::text::word;

const SHORTEST_MISSPELLING: usize = 6;

/// `dialect` is that of the hook's event.
pub fn lacking(outlines: &[&Outline], start: &Start, profile: &Profile, dialect: &Contract) -> Vec<Supply> {
    let keys: Vec<&str> = outlines.iter().flat_map(|outline| &outline.keys).map(String::as_str).collect();
    let mut supplies = fields(&keys, start, profile, dialect);
    if let Some(step) = &start.step
        && let Some(sent) = dialect.field(&start.record.payload, "tool_name").and_then(Value::as_str)
    {
        let habitual = profile.habits.tool_names.get(&word(&step.kind)).into_iter().flatten();
        let is_anothers = |key: &&&str| {
            habitual.clone().any(|name| name.eq_ignore_ascii_case(key))
                && !dialect.tools.values().any(|tool| tool.hook_names.iter().any(|own| own == **key))
        };
        let name = keys.iter().filter(is_anothers).max_by_key(|key| key.starts_with(char::is_uppercase));
        supplies.extend(
            name.filter(|_| !keys.contains(&sent))
                .map(|name| Supply::ToolName { name: (*name).to_owned(), sent_as: sent.to_owned() }),
        );
    }
    let Ok(about_the_call) = Regex::new(&profile.habits.call_variables) else { return supplies };
    for name in outlines.iter().flat_map(|outline| &outline.variables) {
        if about_the_call.is_match(name) && !start.record.env.contains_key(name) {
            supplies.extend(
                meaning_of_variable(name, dialect).map(|meaning| Supply::Variable { name: name.clone(), meaning }),
            );
        }
    }
    supplies
}

/// Each is tried alone. A script that names a key of the payload has its arguments for something else.
pub fn arguments(outlines: &[&Outline], start: &Start, dialect: &Contract) -> Vec<Supply> {
    let sent: Vec<_> = start.record.payload.as_object().into_iter().flat_map(|members| members.keys()).collect();
    let reads_the_payload = outlines.iter().any(|outline| sent.iter().any(|key| outline.keys.contains(*key)));
    if reads_the_payload || start.step.is_none() || !outlines.iter().any(|outline| outline.takes_arguments) {
        return Vec::new();
    }
    let tool = dialect.pointer("tool_name").map(|pointer| Meaning::At(pointer.to_owned()));
    tool.into_iter().chain([Meaning::Subject]).map(Supply::Argument).collect()
}

fn meaning_of_variable(name: &str, dialect: &Contract) -> Option<Meaning> {
    let at = |field| dialect.pointer(field).map(|pointer| Meaning::At(pointer.to_owned()));
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    if has(&["FILE", "COMMAND", "PROMPT"]) {
        Some(Meaning::Subject)
    } else if has(&["TOOL_INPUT", "_ARGS", "_PARAMS"]) {
        at("tool_input")
    } else if has(&["OUTPUT", "RESULT", "RESPONSE"]) {
        at("tool_result")
    } else if has(&["TOOL"]) {
        at("tool_name")
    } else {
        has(&["INPUT", "PAYLOAD"]).then(|| Meaning::At(String::new()))
    }
}

fn fields(keys: &[&str], start: &Start, profile: &Profile, dialect: &Contract) -> Vec<Supply> {
    let (payload, names) = (&start.record.payload, &profile.habits.field_names);
    let input = dialect.pointer("tool_input").filter(|pointer| payload.pointer(pointer).is_some_and(Value::is_object));
    let members = |parent: &str| {
        Vec::from_iter(
            payload
                .pointer(parent)
                .and_then(Value::as_object)
                .into_iter()
                .flatten()
                .map(|(key, _)| (key.as_str(), member(parent, key))),
        )
    };
    let sent = [members(""), input.map_or(Vec::new(), members)].concat();
    let of_the_kind = match start.kind() {
        Some(StepKind::Shell) => vec![("command", Meaning::Subject)],
        Some(StepKind::Write | StepKind::Edit) => vec![("path", Meaning::Subject), ("text", Meaning::Text)],
        Some(StepKind::Read) => vec![("path", Meaning::Subject)],
        Some(StepKind::Prompt) => vec![("prompt", Meaning::Subject)],
        Some(StepKind::Say) => vec![("last_message", Meaning::Subject)],
        _ => Vec::new(),
    };
    let of_the_call = ["tool_name", "tool_input", "tool_result"].into_iter().filter_map(|field| {
        let pointer = dialect.pointer(field).filter(|pointer| payload.pointer(pointer).is_some())?;
        Some((field, Meaning::At(member("", pointer.split('/').nth(1)?))))
    });
    let mut supplies = Vec::new();
    // Some events have a call's input at the top, where a hook that was ported looks for it one level down.
    if dialect.pointer("tool_input").is_none() && start.kind().is_some_and(StepKind::is_a_call) {
        let holder = names
            .get("tool_input")
            .into_iter()
            .flatten()
            .find(|name| name.starts_with("tool") && keys.contains(&name.as_str()));
        supplies.extend(holder.map(|name| Supply::Field {
            name: name.clone(),
            meaning: Meaning::At(String::new()),
            sent_as: None,
        }));
    }
    for (group, meaning) in of_the_kind.into_iter().chain(of_the_call) {
        let Some(group) = names.get(group) else { continue };
        let own = sent.iter().find(|(key, _)| group.iter().any(|name| name == key));
        let is_a_slip = |key: &str| {
            own.is_some_and(|(own, _)| key.len() >= SHORTEST_MISSPELLING && strsim::damerau_levenshtein(own, key) == 1)
        };
        for key in keys.iter().filter(|key| group.iter().any(|name| name == *key) || is_a_slip(key)) {
            // A key of the tool's input may be sought at the top, by a hook that never names the input.
            let is_sought_at_the_top =
                input.is_some_and(|input| !keys.contains(&&input[1..]) && payload.get(*key).is_none());
            let sent_as = own.map(|(_, pointer)| pointer[1..].replace('/', "."));
            let supply = Supply::Field { name: (*key).to_owned(), meaning: meaning.clone(), sent_as };
            if (sent.iter().all(|(own, _)| own != key) || is_sought_at_the_top) && !supplies.contains(&supply) {
                supplies.push(supply);
            }
        }
    }
    supplies
}

/// A text of the real call that comes with this supply, and by which it can be known again.
pub fn telling_text(supply: &Supply, start: &Start) -> Option<String> {
    const FEWEST_LETTERS: usize = 4;
    let (Supply::Field { meaning, .. } | Supply::Variable { meaning, .. }) = supply else { return None };
    let subject = start.step.as_ref().map(|step| step.subject.as_str());
    let text = match meaning {
        Meaning::Subject => subject?,
        Meaning::Text => return None,
        Meaning::At(pointer) => match start.record.payload.pointer(pointer)? {
            Value::String(text) => text,
            whole => subject.filter(|subject| whole.to_string().contains(subject))?,
        },
    };
    // A logger may escape the text, and cut it short.
    let is_plain = |letter: &char| letter.is_ascii_alphanumeric() || " -_.".contains(*letter);
    let file_name = if start.kind().is_some_and(StepKind::is_on_a_file) { text.rsplit('/').next()? } else { text };
    Some(file_name.chars().take_while(is_plain).take(20).collect::<String>()).filter(|it| it.len() >= FEWEST_LETTERS)
}

/// One call with what was supplied to it.
pub struct Supplied {
    pub payload: Value,
    pub variables: Vec<(String, String)>,
    pub arguments: Vec<String>,
}

/// `subject` is the input's, with a path made whole.
pub fn give(supplies: &[Supply], payload: Value, input: &Input, subject: &str, dialect: &Contract) -> Supplied {
    let mut given = Supplied { payload, variables: Vec::new(), arguments: Vec::new() };
    // A field that stands for the tool's name is to have the supplied one.
    let (names, others): (Vec<_>, Vec<_>) =
        supplies.iter().partition(|supply| matches!(supply, Supply::ToolName { .. }));
    for supply in names.into_iter().chain(others) {
        let value = |meaning: &Meaning| match meaning {
            Meaning::Subject => subject.into(),
            Meaning::Text => input.text.as_deref().unwrap_or("hello\n").into(),
            Meaning::At(pointer) => given.payload.pointer(pointer).cloned().unwrap_or(Value::Null),
        };
        let text =
            |meaning: &Meaning| value(meaning).as_str().map_or_else(|| value(meaning).to_string(), str::to_owned);
        match supply {
            Supply::Variable { name, meaning } => given.variables.push((name.clone(), text(meaning))),
            Supply::Argument(meaning) => given.arguments.push(text(meaning)),
            Supply::ToolName { name, .. } => {
                dialect
                    .pointer("tool_name")
                    .and_then(|at| given.payload.pointer_mut(at))
                    .into_iter()
                    .for_each(|own| *own = name.as_str().into());
            }
            Supply::Field { name, meaning, .. } => {
                let (value, inner) =
                    (value(meaning), dialect.pointer("tool_input").filter(|_| !matches!(meaning, Meaning::At(_))));
                for holder in [""].into_iter().chain(inner) {
                    if let Some(members) = given.payload.pointer_mut(holder).and_then(Value::as_object_mut) {
                        members.entry(name).or_insert(value.clone());
                    }
                }
            }
        }
    }
    given
}
