//! How a value looks once a hook or a runtime has quoted or encoded it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const IN_A_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// JavaScript's `encodeURIComponent`.
const IN_A_COMPONENT: &AsciiSet = &IN_A_QUERY.remove(b'!').remove(b'*').remove(b'\'').remove(b'(').remove(b')');
/// Python's `quote`.
const IN_A_PATH: &AsciiSet = &IN_A_QUERY.remove(b'/');
/// A shorter piece of Base64 turns up by chance.
const SHORTEST_BASE64: usize = 8;

/// The value itself is among them.
pub fn of(value: &str) -> Vec<String> {
    let json = in_json(value);
    let mut all = vec![
        value.to_owned(),
        // As shells trace it.
        value.replace('\'', r"'\''"),
        with_backslashes(value, |letter| "\"$`\\".contains(letter)),
        with_backslashes(value, |letter| "'\\".contains(letter)),
        with_backslashes(value, |letter| " !\"#$&'()*,;<>?[\\]^`{|}".contains(letter)),
        // As Python, Go and PHP write JSON.
        with_code_units(&json, |letter| !letter.is_ascii()),
        with_code_units(&json, |letter| "<>&".contains(letter)),
        with_code_units(&json, |letter| !letter.is_ascii()).replace('/', r"\/"),
        json,
        value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;"),
        utf8_percent_encode(value, IN_A_QUERY).to_string().replace("%20", "+"),
    ];
    all.extend([IN_A_QUERY, IN_A_COMPONENT, IN_A_PATH].map(|set| utf8_percent_encode(value, set).to_string()));
    // Any of them may be part of a JSON reply.
    all.extend(all.clone().iter().map(|form| in_json(form)));
    all.extend((0..3).filter_map(|offset| in_base64(value, offset)));
    all
}

fn in_json(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

fn with_backslashes(text: &str, is_escaped: fn(char) -> bool) -> String {
    text.chars().flat_map(|letter| is_escaped(letter).then_some('\\').into_iter().chain([letter])).collect()
}

fn with_code_units(text: &str, is_escaped: fn(char) -> bool) -> String {
    let escaped = |letter: char| letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect();
    text.chars().map(|letter| if is_escaped(letter) { escaped(letter) } else { letter.to_string() }).collect()
}

/// The letters that depend on the value alone, when `offset` other bytes come before it, as in a Basic login.
fn in_base64(value: &str, offset: usize) -> Option<String> {
    let encoded = STANDARD_NO_PAD.encode([&vec![0; offset], value.as_bytes()].concat());
    let own = encoded.get((offset * 8).div_ceil(6)..(offset + value.len()) * 8 / 6)?;
    (own.len() >= SHORTEST_BASE64).then(|| own.to_owned())
}
