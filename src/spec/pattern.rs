//! The small tests that a runtime's folder can ask of a text or a payload.

use std::sync::OnceLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

/// A regular expression. Its syntax is checked when it is read, and it is compiled when it is first used.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Pattern {
    text: String,
    #[serde(skip)]
    compiled: OnceLock<Option<Regex>>,
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match regex_syntax::parse(&text) {
            Ok(_) => Ok(Self { text, compiled: OnceLock::new() }),
            Err(error) => {
                let why = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
                Err(format!("this is no regular expression ({why})"))
            }
        }
    }
}

impl Pattern {
    /// None for one that is too large to compile.
    pub fn regex(&self) -> Option<&Regex> {
        self.compiled.get_or_init(|| Regex::new(&self.text).ok()).as_ref()
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }
}

/// A JSON value has a member, and perhaps one of some values there.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MemberTest {
    /// A JSON Pointer.
    pub at: String,
    /// The values that it may have; any but null when empty.
    #[serde(default)]
    pub is: Vec<Value>,
    /// A regular expression, for a member that must be a text.
    matches: Option<Pattern>,
}

impl MemberTest {
    /// A quick look at the JSON text, which never says no where `holds_for` would say yes.
    pub fn may_hold_for(&self, text: &str) -> bool {
        let is_in =
            |value: &Value| !value.is_string() || value.to_string().contains('\\') || text.contains(&value.to_string());
        self.is.is_empty() || self.is.iter().any(is_in)
    }

    pub fn holds_for(&self, value: &Value) -> bool {
        let Some(member) = value.pointer(&self.at).filter(|member| !member.is_null()) else { return false };
        let is_matched = |pattern: &Pattern| member.as_str().is_some_and(|text| pattern.is_in(text));
        (self.is.is_empty() || self.is.contains(member)) && self.matches.as_ref().is_none_or(is_matched)
    }
}
