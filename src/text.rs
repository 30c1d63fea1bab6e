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
