//! Versions as runtimes and their registries write them, which is not always by semver's rules.

use semver::{Prerelease, Version};

/// A tag, such as `latest`, means something to every runtime's package.
pub fn is_tag(version: &str) -> bool {
    !version.is_empty() && version.chars().all(|letter| letter.is_ascii_lowercase())
}

/// Also takes such as `1.2`, `2026.07.20`, `1.0.0rc1` and `1.2.3.4`. What follows the third number becomes a prerelease.
pub fn loose_version(text: &str) -> Option<Version> {
    let text = text.trim_start_matches('v');
    if let Ok(version) = text.parse() {
        return Some(version);
    }
    let end = text.find(|letter: char| !letter.is_ascii_digit() && letter != '.').unwrap_or(text.len());
    let numbers = text[..end].trim_end_matches('.').split('.');
    let numbers: Vec<u64> = numbers.map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let [major, minor, rest @ ..] = &numbers[..] else { return None };
    let words = text[end..].split(['.', '-', '+', '_']).filter(|word| !word.is_empty()).map(str::to_owned);
    let further: Vec<_> = rest.iter().skip(1).map(u64::to_string).chain(words).collect();
    let pre = Prerelease::new(&further.join(".")).ok()?;
    Some(Version { pre, ..Version::new(*major, *minor, rest.first().copied().unwrap_or(0)) })
}

/// For a version to fetch. To npm, two numbers alone are a range.
pub fn checked_version(version: &str) -> Result<String, String> {
    let is_whole = |read: Version| version.matches('.').count() > 1 || !read.pre.is_empty();
    if is_tag(version) || loose_version(version).is_some_and(is_whole) {
        return Ok(version.to_owned());
    }
    Err(format!("`{version}` is neither a full version, such as 1.2.3, nor a tag, such as latest"))
}

/// The version in a line that `--version` printed, as it is written there.
pub fn version_word(line: &str) -> Option<&str> {
    let mut words = line.split_whitespace().map(|word| word.trim_start_matches('v').trim_end_matches(['.', ',']));
    words.clone().find(|word| Version::parse(word).is_ok()).or_else(|| words.find(|word| loose_version(word).is_some()))
}

pub fn version_in(line: &str) -> Option<Version> {
    version_word(line).and_then(loose_version)
}

pub fn unknown_version() -> String {
    "unknown".to_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn versions_outside_semver_are_read_and_other_words_are_not() {
        let read = |line: &str| version_in(line).map(|version| version.to_string()).unwrap_or_default();
        let lines = ["acme 2026.07.20", "v1.2", "1.0.0rc1", "1.2.3.4", "1.0.0.post1", "Agent 3.1 v0.19.0 (2026.7.20)"];
        assert_eq!(lines.map(read), ["2026.7.20", "1.2.0", "1.0.0-rc1", "1.2.3-4", "1.0.0-post1", "0.19.0"]);
        assert_eq!(["build 7", "1..2", "1.2.3/../x", "unknown"].map(read), [""; 4]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
        #[test]
        fn what_is_read_can_be_read_again_and_names_no_other_directory(text in "v?[0-9]{1,3}\\.[0-9a-c./+_é -]{0,12}") {
            if let Some(version) = loose_version(&text) {
                prop_assert!(!text.contains(['/', ' ']));
                prop_assert_eq!(loose_version(&version.to_string()), Some(version));
            }
        }
    }
}
