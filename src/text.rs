//! Wording that every output shares.

use serde::Serialize;

/// How JSON spells one of our enums, so that every output uses the same word.
pub fn word(value: &impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|value| value.as_str().map(str::to_owned)).unwrap_or_default()
}

/// Makes control and direction characters visible, so that text from a file cannot drive a terminal or fake a line.
pub fn visible(text: &str) -> String {
    let hidden = |letter: char| {
        letter.is_control()
            || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.chars()
        .map(|letter| if hidden(letter) { letter.escape_default().to_string() } else { letter.to_string() })
        .collect()
}

const LONGEST_EXCERPT: usize = 400;
/// Marks where text is left out. Masking looks beside it for what remains of a secret, so every cut must have it.
pub const CUT: char = '…';

/// A hook's or a runtime's output, on one line and cut to a readable length.
pub fn excerpt(text: &str) -> String {
    let line = text.replace('\0', "").split_whitespace().collect::<Vec<_>>().join(" ");
    let letters: Vec<char> = line.chars().collect();
    if letters.len() <= LONGEST_EXCERPT {
        return line;
    }
    // A stack trace has its point at the end.
    let (head, tail) = (&letters[..LONGEST_EXCERPT / 2], &letters[letters.len() - LONGEST_EXCERPT / 2..]);
    format!("{} {CUT} {}", String::from_iter(head), String::from_iter(tail))
}

/// Joins sentences. One that ends in a quotation gets a full stop, so that the next does not read as a part of it.
pub fn sentences(parts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut joined = String::new();
    for part in parts.into_iter().filter(|part| !part.as_ref().is_empty()) {
        if !joined.is_empty() {
            joined += if joined.ends_with(['.', '!', '?', ':']) { " " } else { ". " };
        }
        joined += part.as_ref();
    }
    joined
}

/// Each run of letters and digits.
pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// As it stands between the quotes of a JSON string.
pub fn json_escaped(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// In one pass, so that nothing is replaced in a replacement. Of two texts that start together, the longer counts.
pub fn replaced(mut rest: &str, pairs: &[(String, String)]) -> String {
    let mut text = String::new();
    loop {
        let found = pairs.iter().filter_map(|(old, new)| Some((rest.find(old)?, old, new)));
        let Some((at, old, new)) = found.min_by_key(|(at, old, _)| (*at, std::cmp::Reverse(old.len()))) else {
            return text + rest;
        };
        text += &rest[..at];
        text += new;
        rest = &rest[at + old.len()..];
    }
}
