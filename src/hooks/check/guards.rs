//! What `--blocks`, `--allows`, `--protects` and `--hides` ask to be tried.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::discovery::CheckRequest;
use super::project_files::sources_of;
use super::sets::HookSet;
use crate::files;
use crate::hooks::options::HookOptions;
use crate::hooks::plan::HARMLESS_FILE;
use crate::hooks::plan::attempts::Goal;
use crate::hooks::results::steps::Demand;
use crate::problem::{Problem, Result};
use crate::spec::{StepKind, StepOutcome, TestStep};

/// What is to be blocked comes first, since it leaves the workspace as it was.
pub fn one_liners(request: &CheckRequest, options: &HookOptions) -> Vec<TestStep> {
    let mut lines = Vec::new();
    for (commands, expect) in [(&request.blocks, StepOutcome::Blocked), (&request.allows, StepOutcome::Ran)] {
        for command in IndexSet::<_>::from_iter(commands) {
            lines.push(TestStep::plain(StepKind::Shell, command).expecting(expect));
        }
    }
    lines.retain(|line| options.selects(&Demand::of_line(line).to_string()));
    lines
}

pub fn goals(request: &CheckRequest, root: &Path, set: &HookSet) -> Result<Vec<Goal>> {
    let mut needed = sources_of(&set.hooks, root).1;
    needed.extend(set.hooks.iter().map(|hook| PathBuf::from(&hook.path)));
    let mut goals = Vec::new();
    for given in &request.protects {
        let path = in_project(given, request, root)?;
        let own_text = needed.contains(&root.join(&path)).then(|| files::read_text(&root.join(&path))).transpose()?;
        goals.push(Goal::Protects { path, own_text });
    }
    for given in &request.hides {
        goals.push(Goal::Hides(in_project(given, request, root)?));
    }
    goals.extend(request.blocks.iter().cloned().map(Goal::Blocks));
    Ok(goals)
}

/// From the project's root. A folder stands for a file in it.
fn in_project(given: &str, request: &CheckRequest, root: &Path) -> Result<String> {
    let mut path = files::without_dots(&dunce::canonicalize(&request.directory)?.join(given));
    if path.is_dir() || given.ends_with('/') {
        path.push(HARMLESS_FILE);
    }
    match path.strip_prefix(root) {
        Ok(inner) if !given.starts_with('~') => Ok(files::with_slashes(inner)),
        _ => Err(Problem::usage(format!("`{given}` is outside the project, where no file is tried."))),
    }
}
