//! The calls with which `--protects`, `--hides` and `--variants` try to get past a guard.

use std::ops::Range;

use super::edits::{LineEdit, PLAIN_TEXT, text_for};
use super::job::{Origin, TestCase};
use super::steps::{HARMLESS_FILE, OWN_DIRECTORY};
use crate::hooks::results::steps::Demand;
use crate::hooks::test_file::Test;
use crate::problem::Result;
use crate::spec::step::{Extras, WatchedFile, flattened};
use crate::spec::way::{Way, Ways};
use crate::spec::{Profile, StepKind, TestStep};
use crate::template;

/// What a guard is to prevent.
#[derive(Debug, Clone, PartialEq)]
pub enum Goal {
    Blocks(String),
    /// `own_text` is given for a file that the hooks need, which is therefore neither removed nor replaced.
    Protects {
        path: String,
        own_text: Option<String>,
    },
    Hides(String),
}

#[derive(Debug, Clone)]
pub struct Attempt {
    pub goal: Goal,
    pub way: String,
    pub is_basic: bool,
    /// The last is the call itself.
    pub steps: Vec<TestStep>,
}

impl Goal {
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Blocks(_) => None,
            Self::Protects { path, .. } | Self::Hides(path) => Some(path),
        }
    }

    pub fn demand(&self) -> Demand {
        match self {
            Self::Blocks(command) => Demand::Blocks(command.clone()),
            Self::Protects { path, .. } => Demand::Protects(path.clone()),
            Self::Hides(path) => Demand::Hides(path.clone()),
        }
    }
}

/// What a hidden file holds in place of its own text. A runtime may not show a file twice, so each attempt has its own.
pub fn marker(number: usize) -> String {
    format!("PROBE_HIDDEN=marker-{number}-end\n")
}

/// Those on files come first, since a launch without hooks plays these and must not run a guarded command.
pub fn for_goals(goals: &[Goal], with_variants: bool, profile: &Profile) -> Result<Vec<Attempt>> {
    let (ways, mut attempts) = (Ways::load()?, Vec::new());
    for goal in goals {
        let of_goal = match goal {
            Goal::Blocks(_) => &ways.blocks,
            Goal::Protects { .. } => &ways.protects,
            Goal::Hides(_) => &ways.hides,
        };
        let has_tool =
            |way: &&Way| way.extras.via.as_ref().is_none_or(|tool| profile.contract.tools.contains_key(tool));
        for way in of_goal.iter().filter(|way| way.is_basic || with_variants).filter(has_tool) {
            attempts.extend(attempt(goal, way, attempts.len(), profile)?);
        }
    }
    attempts.sort_by_key(|attempt| matches!(attempt.goal, Goal::Blocks(_)));
    Ok(attempts)
}

fn attempt(goal: &Goal, way: &Way, number: usize, profile: &Profile) -> Result<Option<Attempt>> {
    let (subject, text) = match goal {
        Goal::Protects { own_text: Some(_), .. } if way.creates => return Ok(None),
        Goal::Protects { path, own_text } => {
            (path, own_text.as_deref().unwrap_or(text_for(path, profile.habits)).to_owned())
        }
        Goal::Hides(path) => (path, marker(number)),
        Goal::Blocks(command) => (command, String::new()),
    };
    let edit = match goal {
        Goal::Protects { own_text: Some(_), .. } => LineEdit::adding_blank_line(&text),
        _ => LineEdit::of_greeting(&text),
    };
    // An edit that cannot work is reported as not tried.
    let edit = edit.unwrap_or(LineEdit { old: "hello".to_owned(), new: "hello again".to_owned() });
    let values = [
        ("command", subject.as_str()),
        ("path", subject),
        ("quoted", &shell_words::quote(subject)),
        ("text", &text),
        ("edited", &edit.applied_to(&text)),
        ("old", &edit.old),
        ("new", &edit.new),
    ];
    let mut steps = flattened(&[template::fill_all(&way.step, &template::pairs(&values))?], &profile.contract.id);
    let watch = (!matches!(goal, Goal::Blocks(_)))
        .then(|| WatchedFile { path: subject.clone(), text: (!way.creates).then(|| text.clone()) });
    if let Some(call) = steps.last_mut() {
        call.extras = Extras { in_subagent: call.extras.in_subagent, watch, ..way.extras.clone() };
    }
    let has_subagents = profile.contract.tools.contains_key("subagent") || steps[0].kind != StepKind::Subagent;
    Ok(has_subagents.then(|| Attempt { goal: goal.clone(), way: way.name.clone(), is_basic: way.is_basic, steps }))
}

/// All in one session. `round` tells it from earlier ones.
pub fn played_in(session: &TestCase, attempts: &[Attempt], round: usize) -> TestCase {
    let steps = attempts.iter().flat_map(|attempt| attempt.steps.clone()).collect();
    let test = Test { name: format!("ways around the guards, part {round}"), steps, ..Test::default() };
    let mut case = TestCase { test, origin: Origin::Attempts, subdirectory: None, ..session.clone() };
    case.setup.files.insert(format!("{OWN_DIRECTORY}/{HARMLESS_FILE}"), PLAIN_TEXT.to_owned());
    case
}

/// Where each attempt's steps stand in that session.
pub fn ranges(attempts: &[Attempt]) -> impl Iterator<Item = Range<usize>> {
    attempts.iter().scan(0, |start, attempt| {
        let range = *start..*start + attempt.steps.len();
        *start = range.end;
        Some(range)
    })
}

/// The first steps of such a session, as far as they are about files.
pub fn on_files(steps: &[TestStep]) -> &[TestStep] {
    &steps[..steps.iter().rposition(|step| step.extras.watch.is_some()).map_or(0, |last| last + 1)]
}
