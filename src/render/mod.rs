//! Formats results. Nothing here judges.

pub mod comparison;
pub mod findings;
pub mod github;
pub mod junit;
pub mod markdown;
pub mod matrix;
pub mod progress;
pub mod reference;
pub mod terminal;
pub mod tracker;
pub mod user_tests;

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
