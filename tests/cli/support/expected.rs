//! Holds output to a file in the repository. No test changes that file: `scripts/accept.sh` does.

use std::fs;
use std::path::Path;

use super::sandbox::{binary, repository};

/// Leaves a new text for the file where `scripts/accept.sh` finds it. `file` starts at the repository.
pub fn propose(file: &str, text: &str) {
    let proposal = binary().ancestors().nth(2).unwrap().join("proposed").join(file);
    fs::create_dir_all(proposal.parent().unwrap()).unwrap();
    fs::write(proposal, text).unwrap();
}

/// How the text differs from the file, if it does. It is then proposed in the file's place.
pub fn difference(file: &str, actual: &str) -> Option<String> {
    let expected = fs::read_to_string(repository().join(Path::new(file))).unwrap_or_default();
    if actual == expected {
        return None;
    }
    propose(file, actual);
    let lines = similar::TextDiff::from_lines(expected.as_str(), actual).unified_diff().context_radius(1).to_string();
    Some(format!("{file} differs. If that is meant, run scripts/accept.sh.\n{lines}"))
}

#[track_caller]
pub fn assert_as_expected(file: &str, actual: &str) {
    if let Some(difference) = difference(file, actual) {
        panic!("{difference}");
    }
}
