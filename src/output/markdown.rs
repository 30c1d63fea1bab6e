//! Markdown in which text from a file stays text.

use crate::text::visible;

pub fn escape(text: &str) -> String {
    let escaped = visible(text).chars().fold(String::new(), |mut escaped, letter| {
        match letter {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => escaped.extend(['\\', letter]),
            other => escaped.push(other),
        }
        escaped
    });
    // GitHub links bare addresses, `@people` and `#123`. A backslash does not stop the last two, but a comment does.
    let escaped = escaped.replace("://", ":\\/\\/").replace("www.", "www\\.");
    let mut inert = String::new();
    for letter in escaped.chars() {
        let starts_a_mention = letter == '@' && !inert.ends_with(|last: char| last.is_ascii_alphanumeric());
        inert.push(letter);
        if starts_a_mention || letter == '#' {
            inert += "<!-- -->";
        }
    }
    inert
}

/// Escapes every cell.
pub fn table<Row: IntoIterator<Item = impl AsRef<str>>>(
    header: Row,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let line =
        |cells: Vec<String>| format!("| {} |\n", cells.iter().map(|cell| escape(cell)).collect::<Vec<_>>().join(" | "));
    let header: Vec<_> = header.into_iter().map(|cell| cell.as_ref().to_owned()).collect();
    let rule = format!("|{}\n", "---|".repeat(header.len()));
    [line(header), rule].into_iter().chain(rows.into_iter().map(line)).collect()
}
