//! Where on the user's disk a result belongs, for annotations.

use super::evidence::DeclaredHook;
use super::plan::TestCase;
use super::suite::STDIN;
use crate::problem::Place;

/// The line of a step in its test file, or else that of the test.
pub fn of_step(case: &TestCase, step: Option<usize>) -> Option<Place> {
    if case.file == STDIN {
        return None;
    }
    let lines = case.lines.as_ref()?;
    let line = step.and_then(|step| lines.steps.get(step)).unwrap_or(&lines.test);
    Some(Place { path: case.file.clone().into(), line: *line })
}

/// Its config file, unless that is one which only the fixture has.
pub fn of_hook(case: &TestCase, hook: &DeclaredHook) -> Option<Place> {
    let path = match (hook.file_in_plugin(), &case.setup.plugin) {
        (Some(file), Some(plugin)) => Some(case.directory.join(plugin).join(file)),
        _ => case.project.as_ref().map(|project| project.join(&hook.file)),
    };
    let path = path.filter(|path| path.is_file() && !case.setup.files.contains_key(&hook.file));
    path.map(|path| Place { path, line: hook.line }).or_else(|| of_step(case, None))
}
