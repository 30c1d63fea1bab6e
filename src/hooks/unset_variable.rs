//! Finds the variable that a failing hook says it lacks.

use std::sync::LazyLock;

use regex::Regex;

use crate::evidence::Record;
use crate::spec::Surroundings;

static NAME: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b").ok());

/// Its words only suggest the name. The record confirms that the call had no such variable.
pub fn named_by(record: &Record) -> Option<&str> {
    let end = record.tapped.as_ref()?.end.as_ref().filter(|end| end.exit != Some(0))?;
    let (name, complaint) = (NAME.as_ref()?, &Surroundings::load().ok()?.signs.unset_variable);
    let complaints = end.stderr.lines().chain(end.stdout.lines()).filter(|line| complaint.is_in(line));
    let mut names = complaints.flat_map(|line| name.find_iter(line)).map(|name| name.as_str());
    names.find(|name| !record.env.contains_key(*name))
}
