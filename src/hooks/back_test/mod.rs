//! `replay`: what a project's hooks make of calls that were made, or that may be.

mod base;
mod sources;
mod tally;

use std::path::PathBuf;

use indexmap::IndexMap;
use tally::{Build, Tally};

use super::check::{self, CheckRequest};
use super::machine::Machine;
use super::options::HookOptions;
use super::plan::{EarlierFiles, TestCase};
use super::replay::Replayer;
use super::results::back_test::BackTest;
use super::results::masking::Mask;
use super::rounds::Assignment;
use crate::problem::{Code, Problem, Result};
use crate::process;

pub struct ReplayRequest {
    /// Says where the hooks are.
    pub hooks: CheckRequest,
    pub commands: Vec<String>,
    pub paths: Vec<PathBuf>,
    pub base: Option<String>,
}

pub fn replay(request: &ReplayRequest, options: &HookOptions, machine: &dyn Machine) -> Result<BackTest> {
    // A guard that has been removed is a change too.
    let cases = check::cases_for_lines(&request.hooks, options, machine, request.base.is_none())?;
    let Some(project) = cases.first().map(|case| case.directory.clone()) else {
        let remedy = "`agent-hook-probe check` tries hooks on every event.";
        return Err(Problem::new(Code::NothingChecked, "No hook comes before a tool call.", remedy));
    };
    let folder = tempfile::Builder::new().prefix("agent-hook-probe-base-").tempdir_in(process::temp_dir())?;
    let earlier = request.base.as_ref().map(|base| base::earlier_files(&project, base, folder.path())).transpose()?;

    let mut results = BackTest { base: request.base.clone(), ..BackTest::default() };
    let assignments = assignments(&cases, earlier.as_ref(), options, machine, &mut results);
    let mut builds = Vec::new();
    for sets in assignments.values() {
        let mut build = Build::default();
        for set in sets {
            let mut replayer = Replayer::new(set, options, machine)?;
            replayer.is_private = true;
            if set.case.earlier.is_some() { build.before.push(replayer) } else { build.now.push(replayer) }
        }
        builds.push(build);
    }
    let mut tally = Tally::new(results, builds, assignments.keys(), options.jobs, machine);
    let left_out = sources::each_line(&request.commands, &request.paths, &mut |line| tally.add(line))?;
    let mut results = tally.finish()?;
    if results.calls.is_empty() {
        let message = format!("There is no call to replay. {}", left_out.join(" "));
        return Err(Problem::new(Code::NothingChecked, message.trim_end(), "Name other files, or pass --shell."));
    }
    results.notes.extend(left_out.masked());
    Ok(BackTest { confinement: machine.confinement(), fixture_path: machine.fixture_path(), ..results })
}

/// Each set of hooks, today's and the earlier one, by runtime and version. A build that cannot be had is an error.
fn assignments(
    cases: &[TestCase],
    earlier: Option<&EarlierFiles>,
    options: &HookOptions,
    machine: &dyn Machine,
    results: &mut BackTest,
) -> IndexMap<(String, String), Vec<Assignment>> {
    let mut all = IndexMap::<_, Vec<_>>::new();
    for case in cases {
        for version in options.versions(&case.runtime, &[]) {
            let installed = match machine.build(&case.runtime, version.as_deref()) {
                Ok(installed) => installed,
                Err(problem) => {
                    results.errors.insert(problem.masked());
                    continue;
                }
            };
            let sets = all.entry((case.runtime.clone(), installed.version_line.clone())).or_default();
            sets.push(Assignment::new(case, &installed));
            let as_before = earlier.map(|earlier| TestCase { earlier: Some(earlier.clone()), ..case.clone() });
            sets.extend(as_before.map(|case| Assignment::new(&case, &installed)));
        }
    }
    all
}
