//! The settings beside a user's hooks that would keep a scripted session from being played.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::rules::rule_covers;
use crate::document::{Document, Syntax, member};
use crate::files;
use crate::problem::{Problem, Result};
use crate::spec::{OffSwitch, Profile, WithholdingRule};

/// A launch's copies of the files that can hold the user's settings.
pub fn copies(profile: &Profile, workspace: &Path, home: &Path) -> Vec<PathBuf> {
    let users = &profile.users;
    let patterns = users.files.iter().chain(&users.borrowed_files).chain(&users.settings_files);
    patterns.flat_map(|pattern| matching(pattern, workspace, home)).collect()
}

/// The pattern starts in the workspace, or after `~/` in the home.
pub fn matching(pattern: &str, workspace: &Path, home: &Path) -> Vec<PathBuf> {
    match pattern.strip_prefix("~/") {
        Some(rest) => files::matching(home, rest),
        None => files::matching(workspace, pattern),
    }
}

/// The first of these members that the file has. One that cannot be read is for the runtime to complain of.
pub fn first_member(path: &Path, patterns: &[String]) -> Option<(Document, String)> {
    let document = Document::read(path).ok()?;
    let pointer = patterns.iter().flat_map(|pattern| members_at(&document.value, pattern)).next()?;
    Some((document, pointer))
}

/// Takes them all out of a launch's copy. A JSON file keeps the rest of its text, and with that its faults.
pub fn drop_members(path: &Path, patterns: &[String]) -> Result<()> {
    while let Some((mut document, pointer)) = first_member(path, patterns) {
        match document.whole_member(&pointer) {
            Some(range) => files::replace_copy(path, &document.edited(vec![(range, Vec::new())]))?,
            None => {
                let removal = serde_json::json!([{"op": "remove", "path": pointer}]);
                let removal: json_patch::Patch = serde_json::from_value(removal).map_err(Problem::internal)?;
                json_patch::patch(&mut document.value, &removal).map_err(Problem::internal)?;
                document.save_value(path)?;
            }
        }
    }
    Ok(())
}

/// Whether a rule of the user's can be why the model is not offered one of the runtime's own tools.
pub fn withhold_tools(profile: &Profile, workspace: &Path, home: &Path) -> bool {
    let is_in = |settings: &Value, rule: &WithholdingRule| {
        let pointers = members_at(settings, &rule.at);
        let mut values = pointers.iter().filter_map(|pointer| settings.pointer(pointer));
        values.any(|value| rule.pattern.is_in(&value.to_string()))
    };
    let mut documents = copies(profile, workspace, home).into_iter().filter_map(|path| Document::read(&path).ok());
    documents.any(|document| profile.users.withholding_rules.iter().any(|rule| is_in(&document.value, rule)))
}

/// Whether a file of the user's has one of these settings, with any value but `false`.
pub fn turn_on(pointers: &[String], profile: &Profile, workspace: &Path, home: &Path) -> bool {
    let is_on = |settings: &Value, pointer: &String| settings.pointer(pointer).is_some_and(|value| value != false);
    let mut documents = copies(profile, workspace, home).into_iter().filter_map(|path| Document::read(&path).ok());
    documents.any(|document| pointers.iter().any(|pointer| is_on(&document.value, pointer)))
}

/// The first of the settings that are known to switch all hooks off, with the name of the file that has it.
pub fn off_switch(profile: &Profile, workspace: &Path, home: &Path) -> Option<String> {
    let switches = profile.contract.off_switches.iter().filter_map(|switch| match switch {
        OffSwitch::Setting { settings, .. } => Some(settings),
        OffSwitch::Variable { .. } => None,
    });
    let switches: Vec<_> = switches.flatten().collect();
    copies(profile, workspace, home).into_iter().find_map(|path| {
        let document = Document::read(&path).ok()?;
        let (at, is) = switches.iter().find(|(at, is)| document.value.pointer(at) == Some(is))?;
        let in_home = path.strip_prefix(home).map(|inner| Path::new("~").join(inner));
        let file = in_home.or_else(|_| path.strip_prefix(workspace).map(Path::to_owned)).ok()?;
        Some(format!("`{} = {is}` in {}", at[1..].replace('/', "."), files::with_slashes(&file)))
    })
}

/// A file of the same kind that holds only these members. None if it has none of them.
pub fn only_members(path: &Path, patterns: &[String]) -> Option<String> {
    let document = Document::read(path).ok()?;
    let mut kept = Value::Null;
    for pointer in patterns.iter().flat_map(|pattern| members_at(&document.value, pattern)) {
        let value = document.value.pointer(&pointer)?.clone();
        let nested =
            pointer.rsplit('/').filter(|key| !key.is_empty()).fold(value, |inner, key| serde_json::json!({key: inner}));
        json_patch::merge(&mut kept, &nested);
    }
    match document.syntax {
        _ if kept.is_null() => None,
        Syntax::Toml => toml::to_string(&kept).ok(),
        Syntax::Json | Syntax::Yaml | Syntax::Markdown => Some(kept.to_string()),
    }
}

/// The members that a JSON Pointer leads to, where `*` matches within a key.
fn members_at(root: &Value, pattern: &str) -> Vec<String> {
    let mut pointers = vec![String::new()];
    for part in pattern.split('/').skip(1) {
        let below = |parent: &String| {
            let keys = root.pointer(parent).and_then(Value::as_object).into_iter().flat_map(|members| members.keys());
            keys.filter(|key| rule_covers(part, key)).map(|key| member(parent, key)).collect::<Vec<_>>()
        };
        pointers = pointers.iter().flat_map(below).collect();
    }
    pointers
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without(name: &str, text: &str, patterns: &[&str]) -> String {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join(name);
        std::fs::write(&path, text).unwrap();
        drop_members(&path, &patterns.iter().map(ToString::to_string).collect::<Vec<_>>()).unwrap();
        std::fs::read_to_string(path).unwrap()
    }

    #[test]
    fn a_member_goes_with_its_comma_wherever_it_stands() {
        let text = r#"{"a": 1, "b": {"x": {"m": 1}, "y": {"k": 2, "m": 3}}, "a": 4, "c": 5}"#;
        assert_eq!(without("s.json", text, &["/a", "/b/*/m"]), r#"{"b": {"x": {}, "y": {"k": 2}}, "c": 5}"#);
        assert_eq!(without("s.json", text, &["/c", "/b", "/a"]), "{}");
        assert_eq!(without("s.toml", "k = 1\n[[p]]\nn = 2\n", &["/p"]), "k = 1\n");
    }

    #[test]
    fn a_file_keeps_its_faults() {
        let text = "\u{feff}// Ours.\r\n{\"model\": 1, \"hooks\": [],}";
        assert_eq!(without("s.json", text, &["/model"]), text.replace("\"model\": 1, ", ""));
        assert_eq!(without("s.json", "{\"model\": ", &["/model"]), "{\"model\": ");
    }
}
