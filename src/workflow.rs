//! Keeps GitHub's runner from taking our output for workflow commands.
//!
//! It obeys a line that starts with `::` after any blanks, and `##[` anywhere in a line. `::stop-commands::` alone
//! is not enough: it would spoil a JSON document on stdout, and the runner reads stdout and stderr in no fixed order.

use std::sync::LazyLock;

use regex::Regex;

/// Outside a workflow, text for people stays as it is.
pub fn for_the_log(text: &str) -> String {
    if std::env::var_os("GITHUB_ACTIONS").is_some() { inert(text) } else { text.to_owned() }
}

/// Breaks each sign with a space. Characters of no width would not do, since .NET may skip them when it compares.
pub fn inert(text: &str) -> String {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?mR)(^[\s\p{Cf}]*:\p{Cf}*)(:)|(#\p{Cf}*#\p{Cf}*)(\[)").expect("the pattern is fixed")
    });
    SIGN.replace_all(text, "$1$3 $2$4").into_owned()
}

/// The same document to any parser. No line of it can start with `::`.
pub fn inert_json(document: &serde_json::Value) -> String {
    inert_json_text(format!("{document:#}"))
}

/// Likewise, for one that has been written out.
pub fn inert_json_text(document: String) -> String {
    if document.contains("##[") { document.replace("##[", r"##\u005b") } else { document }
}

/// Likewise, for XML whose texts have no line breaks.
pub fn inert_xml(document: &str) -> String {
    document.replace("##[", "##&#91;")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
        #[test]
        fn no_command_is_left_and_nothing_is_lost(text in "(::|:|##\\[|#|\\[|a|[ \t\r\n\u{a0}\\\\]){0,20}") {
            let is_command = |line: &str| line.trim_start().starts_with("::") || line.contains("##[");
            let (shown, json) = (inert(&text), inert_json(&text.clone().into()));
            prop_assert!(!shown.split(['\r', '\n']).chain(json.lines()).any(is_command), "{:?}", shown);
            prop_assert_eq!(shown == text, !text.split(['\r', '\n']).any(is_command));
            prop_assert_eq!(shown.replace(' ', ""), text.replace(' ', ""));
            prop_assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
        }
    }
}
