//! Edits that really change a file, and leave it as valid as it was.
//!
//! Each replaces whole lines, as a patch must. None is only a change of trailing space, which some runtimes strip and
//! then refuse as no change at all.

use std::path::Path;

use crate::spec::replies::Habits;
use crate::spec::{StepKind, TestStep};

pub const PLAIN_TEXT: &str = "hello\n";
/// A line that a file has twice may be told apart by those after it.
const MOST_LINES_REPLACED: usize = 3;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LineEdit {
    pub old: String,
    pub new: String,
}

/// What a file of ours holds at this path.
pub fn text_for<'h>(path: &str, habits: &'h Habits) -> &'h str {
    let extension = Path::new(path).extension().and_then(|extension| extension.to_str());
    extension.and_then(|extension| habits.file_texts.get(extension)).map_or(PLAIN_TEXT, String::as_str)
}

impl LineEdit {
    /// For one of our own texts, in which the greeting stands where more words can follow.
    pub fn of_greeting(text: &str) -> Option<Self> {
        let old = text.lines().find(|line| line.contains("ello"))?;
        Some(Self { old: old.to_owned(), new: old.replacen("ello", "ello again", 1) })
    }

    /// Puts `comment` above the first line of code, and so below a `#!` line and a licence. None where that line has a
    /// comment of its own, which may be a directive that must stay next to it.
    pub fn adding_comment(text: &str, comment: &str) -> Option<Self> {
        let marker = comment.split(' ').next()?;
        let is_opening = |line: &str| line.starts_with("#!/") || line.trim_end() == "<?php";
        let is_comment = |line: &str| {
            let line = line.trim_start();
            line.starts_with(marker) || (marker.starts_with('/') && line.starts_with(['/', '*']))
        };
        let lines: Vec<_> = text.lines().collect();
        let first = lines.iter().position(|line| !line.trim().is_empty() && !is_opening(line) && !is_comment(line))?;
        let above = lines[..first].join("\n");
        let stands_free = lines[..first].last().is_none_or(|line| line.trim().is_empty() || is_opening(line));
        let is_in_a_comment =
            [("/*", "*/"), ("<!--", "-->")].iter().any(|(open, close)| above.rfind(open) > above.rfind(close));
        let must_come_first =
            [" ", "\t", "<", "---", "+++", "@charset"].iter().any(|start| lines[first].starts_with(start));
        if !stands_free || is_in_a_comment || must_come_first {
            return None;
        }
        let old = unique_lines(text, &lines[first..])?;
        Some(Self { new: format!("{comment}{old}"), old })
    }

    /// For a script or a config in any language.
    pub fn adding_blank_line(text: &str) -> Option<Self> {
        let lines: Vec<_> = text.lines().collect();
        let can_move_down = |index: &usize| match index.checked_sub(1) {
            Some(above) => !lines[above].ends_with('\\'),
            None => !lines[0].starts_with("#!") && !lines[0].starts_with("---"),
        };
        let old = (0..lines.len()).filter(can_move_down).find_map(|index| unique_lines(text, &lines[index..]))?;
        Some(Self { new: format!("\n{old}"), old })
    }

    pub fn applied_to(&self, text: &str) -> String {
        text.replacen(&self.old, &self.new, 1)
    }

    pub fn step(&self, path: &str) -> TestStep {
        let mut step = TestStep::plain(StepKind::Edit, path);
        (step.keys.old, step.keys.new) = (Some(self.old.clone()), Some(self.new.clone()));
        step
    }
}

/// The fewest of the first `lines` that the text has only once, and that would reach the tool as they are.
fn unique_lines(text: &str, lines: &[&str]) -> Option<String> {
    let is_usable = |line: &&&str| {
        !line.is_empty()
            && line.trim_end() == **line
            && !["{workspace}", "{home}"].iter().any(|name| line.contains(name))
    };
    let usable = lines.iter().take(MOST_LINES_REPLACED).take_while(is_usable).count();
    (1..=usable).map(|count| lines[..count].join("\n")).find(|old| text.matches(old.as_str()).count() == 1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::spec::Profile;

    fn commented(extension: &str, text: &str) -> Option<String> {
        let comment = &Profile::load("claude").unwrap().habits.comments[extension];
        LineEdit::adding_comment(text, comment).map(|edit| edit.applied_to(text))
    }

    #[test]
    fn each_of_our_texts_has_an_edit_that_is_more_than_space() {
        for (extension, text) in &Profile::load("claude").unwrap().habits.file_texts {
            let edit = LineEdit::of_greeting(text).unwrap_or_else(|| panic!("{extension}"));
            assert_eq!(text.matches(&edit.old).count(), 1, "{extension}");
            assert_ne!(edit.old.trim(), edit.new.trim());
            if extension == "json" {
                serde_json::from_str::<serde_json::Value>(&edit.applied_to(text)).unwrap();
            }
        }
    }

    #[test]
    fn a_comment_goes_below_what_must_come_first() {
        for (extension, before, after) in [
            ("py", "x = 1\n", "# Hello.\nx = 1\n"),
            ("py", "#!/usr/bin/python3\nx = 1\n", "#!/usr/bin/python3\n# Hello.\nx = 1\n"),
            ("py", "\"\"\"\nDoc.\n\"\"\"\n", "# Hello.\n\"\"\"\nDoc.\n\"\"\"\n"),
            ("go", "//go:build linux\n\npackage a\n", "//go:build linux\n\n// Hello.\n\npackage a\n"),
            ("js", "/*\n * MIT\n */\n\nrun();\n", "/*\n * MIT\n */\n\n// Hello.\nrun();\n"),
            ("php", "<?php\n\nrun();\n", "<?php\n\n// Hello.\nrun();\n"),
            ("md", "# Title\n", "<!-- Hello. -->\n\n# Title\n"),
        ] {
            assert_eq!(commented(extension, before).as_deref(), Some(after));
        }
    }

    #[test]
    fn a_file_with_no_safe_place_gets_no_comment() {
        for (extension, text) in [
            ("js", "// eslint-disable-next-line\nrun();\n"),
            ("css", "/*\n\nMIT\n*/\na {}\n"),
            ("md", "---\nname: a\n---\n"),
            ("php", "<html>\n"),
            ("py", ""),
        ] {
            assert_eq!(commented(extension, text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_blank_line_changes_nothing_else(text in r"(#!/bin/sh\n)?([ab]{0,2}[ \\]?\n){0,6}") {
            if let Some(edit) = LineEdit::adding_blank_line(&text) {
                let after = edit.applied_to(&text);
                let filled = |text: &str| text.lines().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
                prop_assert_eq!(after.len(), text.len() + 1);
                prop_assert_eq!(filled(&after), filled(&text));
                prop_assert_eq!(after.starts_with("#!"), text.starts_with("#!"));
                prop_assert_eq!(after.matches("\\\n\n").count(), text.matches("\\\n\n").count());
            }
        }
    }
}
