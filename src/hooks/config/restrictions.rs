//! The words in a user's permission rules. Only the runtime can apply such a rule, and no replay does.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::settings;
use crate::document::Document;
use crate::files;
use crate::spec::Profile;
use crate::text::words_of;

/// Parts of the keys, and the values, with which settings restrict a call.
const RESTRICTING: [&str; 7] = ["deny", "denied", "ask", "exclude", "disallow", "block", "confirm"];

/// Those that hold nothing but rules.
pub fn rule_files(profile: &Profile, workspace: &Path, home: &Path) -> Vec<PathBuf> {
    profile.users.rule_files.iter().flat_map(|pattern| settings::matching(pattern, workspace, home)).collect()
}

pub fn words(profile: &Profile, workspace: &Path, home: &Path) -> BTreeSet<String> {
    // A file that cannot be read holds no rule for the runtime either.
    let mut texts: Vec<_> =
        rule_files(profile, workspace, home).iter().flat_map(|file| files::read_text(file)).collect();
    for document in settings::copies(profile, workspace, home).iter().flat_map(|file| Document::read(file)) {
        collect_rules(&document.value, &mut texts);
    }
    texts.iter().flat_map(|text| words_of(text)).map(str::to_owned).collect()
}

fn collect_rules(value: &Value, rules: &mut Vec<String>) {
    for item in value.as_array().into_iter().flatten() {
        collect_rules(item, rules);
    }
    for (key, member) in
        value.as_object().into_iter().flatten().filter(|(key, _)| !["hooks", "env"].contains(&key.as_str()))
    {
        if RESTRICTING.iter().any(|word| key.to_lowercase().contains(word)) {
            rules.push(member.to_string());
        } else if member.as_str().is_some_and(|action| RESTRICTING.contains(&action)) {
            rules.push(value.to_string());
        } else {
            collect_rules(member, rules);
        }
    }
}
