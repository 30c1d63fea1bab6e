//! The `hooks` in a Markdown file's front matter. Only that key is parsed, since runtimes forgive much in the others.

use std::ops::Range;

/// The lines of a top-level key, from its name to the end of its value.
pub fn member_of(text: &str, key: &str) -> Option<Range<usize>> {
    let mut lines = text.split_inclusive('\n');
    let mut offset = lines.next().filter(|first| first.trim_end() == "---")?.len();
    let mut start = None;
    for line in lines {
        let is_next_key = line.starts_with(|first: char| first.is_alphabetic() || first == '"');
        match start {
            Some(start) if is_next_key || line.trim_end() == "---" => return Some(start..offset),
            None if line.trim_end() == "---" => return None,
            None if line.strip_prefix(key).is_some_and(|rest| rest.starts_with(':')) => start = Some(offset),
            _ => {}
        }
        offset += line.len();
    }
    None
}

pub fn name_in(text: &str) -> Option<String> {
    let parsed: serde_json::Value = serde_saphyr::from_str(&text[member_of(text, "name")?]).ok()?;
    Some(parsed["name"].as_str()?.to_owned())
}
