//! What can be said of a matcher without being the runtime, whose rules for them differ.

use regex::Regex;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    /// As a regular expression it matches a part of the name, which is enough for some runtimes.
    Partly,
    /// As a regular expression it matches the whole name.
    AsPattern,
    /// It matches everything, or is the name itself.
    Plainly,
}

pub fn fit(matcher: Option<&str>, name: Option<&str>) -> Fit {
    let Some(matcher) = matcher.filter(|matcher| !["", "*"].contains(matcher)) else { return Fit::Plainly };
    let Some(name) = name else { return Fit::No };
    let matches = |pattern: &str| Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(name));
    if matcher == name {
        Fit::Plainly
    } else if matches(&format!("^(?:{matcher})$")) {
        Fit::AsPattern
    } else if matches(matcher) {
        Fit::Partly
    } else {
        Fit::No
    }
}

/// The names in a matcher that is a list of names, or one name with arguments as in a permission rule.
pub fn listed_names(matcher: &str) -> Vec<&str> {
    let is_name = |word: &str| !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    if let Some((name, _)) = matcher.split_once('(').filter(|(name, _)| is_name(name)) {
        return vec![name];
    }
    let list = matcher.trim_start_matches(['^', '(']).trim_end_matches(['$', ')']);
    let names: Vec<_> = list.split(['|', ',']).map(str::trim).collect();
    if names.iter().all(|name| is_name(name)) { names } else { Vec::new() }
}
