//! Finds the variable that a failing hook says it lacks.

use std::sync::LazyLock;

use regex::Regex;

use crate::evidence::Record;

static NAME: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| Regex::new(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b"));
const SIGNS: [&str; 9] =
    ["not set", "unset", "be set", "required", "missing", "not defined", "undefined", "unbound", "keyerror"];

/// Its words only suggest the name. The record confirms that the call had no such variable.
pub fn named_by(record: &Record) -> Option<&str> {
    let end = record.tapped.as_ref()?.end.as_ref().filter(|end| end.exit != Some(0))?;
    let lines = end.stderr.lines().chain(end.stdout.lines());
    let complaints = lines.filter(|line| SIGNS.iter().any(|sign| line.to_lowercase().contains(sign)));
    let pattern = NAME.as_ref().ok()?;
    let mut names = complaints.flat_map(|line| pattern.find_iter(line)).map(|name| name.as_str());
    names.find(|name| !record.env.contains_key(*name))
}
