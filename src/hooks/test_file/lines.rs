//! Where things stand in a test file, for messages and annotations.

use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::files::{self, bad_file};
use crate::problem::{Place, Problem};
use crate::spelling;

pub const SEE_THE_FORMAT: &str = "`agent-hook-probe schema test-file` prints the format.";
const LONGEST_QUOTE: usize = 160;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TestLines {
    pub test: usize,
    /// A subagent's own steps follow it.
    pub steps: Vec<usize>,
}

/// A test file with nothing but its nesting.
#[derive(Deserialize)]
struct Outline {
    #[serde(default, alias = "test")]
    steps: Vec<Spanned<Outline>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PolicyOutline {
    policy: Vec<Spanned<PolicyOutline>>,
    blocks: Vec<Spanned<toml::Value>>,
    asks: Vec<Spanned<toml::Value>>,
    allows: Vec<Spanned<toml::Value>>,
}

/// One for each test of a file that has been read without fault, and then one for each policy.
pub fn of_tests(text: &str) -> Result<Vec<TestLines>, toml::de::Error> {
    let breaks: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let line_at = |span: Range<usize>| breaks.partition_point(|offset| *offset < span.start) + 1;
    let line_of = |part: &Spanned<Outline>| line_at(part.span());
    let mut all = Vec::new();
    for test in toml::from_str::<Outline>(text)?.steps {
        let mut lines = TestLines { test: line_of(&test), steps: Vec::new() };
        for step in &test.get_ref().steps {
            lines.steps.push(line_of(step));
            lines.steps.extend(step.get_ref().steps.iter().map(line_of));
        }
        all.push(lines);
    }
    for policy in toml::from_str::<PolicyOutline>(text)?.policy {
        let PolicyOutline { blocks, asks, allows, .. } = policy.get_ref();
        let steps = [blocks, asks, allows].into_iter().flatten().map(|line| line_at(line.span())).collect();
        all.push(TestLines { test: line_at(policy.span()), steps });
    }
    Ok(all)
}

pub fn fault_at(path: &Path, line: usize, fault: &str, remedy: &str) -> Problem {
    let place = Place { path: path.to_owned(), line };
    Problem { place: Some(Box::new(place)), ..bad_file(path, format!("line {line}: {fault}"), remedy) }
}

/// `offset` is where in the text the parser's `message` applies.
pub fn located(path: &Path, text: &str, offset: usize, message: &str) -> Problem {
    let line = files::line_at(text, offset);
    let source: String = text.lines().nth(line - 1).unwrap_or_default().trim().chars().take(LONGEST_QUOTE).collect();
    let (fault, remedy) = spelling::with_valid_names(message).unwrap_or((message, SEE_THE_FORMAT.to_owned()));
    fault_at(path, line, &format!("{fault}, in: {source}"), &remedy)
}
