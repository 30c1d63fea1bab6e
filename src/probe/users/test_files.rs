//! `test`: runs test files.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::collector::Collector;
use super::machine::Machine;
use super::options::HookOptions;
use super::root::root_of;
use super::rounds::{Gathered, gather};
use crate::files::bad_file;
use crate::judge::hooks::judge_test;
use crate::plan::users::{Origin, TestCase};
use crate::problem::{Code, Problem, Result};
use crate::report::hooks::{Results, TestStatus};
use crate::spec::Target;
use crate::spec::step::flattened;
use crate::spec::test_file::{self, Test, TestFile};

pub fn test(paths: &[PathBuf], options: &HookOptions, machine: &dyn Machine) -> Result<Results> {
    let files = test_file::find(paths);
    if files.is_empty() {
        let remedy = "Run `agent-hook-probe check --init` for a starter file.";
        return Err(Problem::new(Code::NothingChecked, "No *.probe.toml file was found.", remedy));
    }
    let mut cases = Vec::new();
    for path in &files {
        cases.extend(cases_in(path, options)?);
    }
    if cases.is_empty() {
        let remedy = "Add a [[test]], or widen --filter and --runtime.";
        return Err(Problem::new(Code::NothingChecked, "The files have no test to run.", remedy));
    }
    cases.iter().try_for_each(|case| machine.admit(case))?;

    let mut collector = Collector::new(options, machine);
    let assignments = cases.iter().flat_map(|case| collector.assign(case)).collect();
    for gathered in gather(assignments, options, machine) {
        if let Err(problem) = add(&mut collector, &gathered, options) {
            collector.add_error(&gathered, problem);
        }
    }
    Ok(collector.finish())
}

fn add(collector: &mut Collector, gathered: &Gathered, options: &HookOptions) -> Result<()> {
    let (case, version) = (&gathered.assignment.case, &gathered.assignment.installed.version_line);
    let launches = gathered.launches.as_ref().map_err(Problem::clone)?;
    let verdict = judge_test(case, launches)?;
    collector.add_remarks(case, version, &verdict);
    let mut result = collector.heading(gathered).with_steps(verdict.steps);
    if result.status != TestStatus::Pass {
        result.services.clone_from(&launches.plain.services);
    }
    if result.status == TestStatus::Pass && !options.verbose {
        result.steps.iter_mut().for_each(|step| step.trace = None);
    }
    collector.results.tests.push(result);
    for (hook, fired) in &verdict.hooks {
        collector.count_hook(case, version, hook, *fired);
    }
    collector.save_payloads(case, launches)
}

fn cases_in(path: &Path, options: &HookOptions) -> Result<Vec<TestCase>> {
    let file = TestFile::load(path)?;
    let directory = dunce::canonicalize(path)?.parent().map(Path::to_owned).unwrap_or_default();
    let chosen: Vec<_> = options.runtimes.iter().map(|(name, _)| name.clone()).collect();
    let mut cases = Vec::new();
    for test in file.test.iter().filter(|test| options.selects(&test.name)) {
        let named = test.runtimes.as_ref().unwrap_or(&file.runtimes);
        if named.is_empty() && chosen.is_empty() {
            let remedy = "Add a line such as runtimes = [\"claude\"], or pass --runtime.";
            return Err(bad_file(path, "names no runtimes.", remedy));
        }
        let offered = if named.is_empty() { &chosen } else { named };
        let runtimes: IndexSet<_> = offered.iter().filter(|name| chosen.is_empty() || chosen.contains(name)).collect();
        for runtime in runtimes {
            let setup = file.setup(test, runtime);
            let brings_its_own_files = setup.copy.is_some() || setup.plugin.is_some() || setup.install.is_some();
            cases.push(TestCase {
                test: Test { steps: flattened(&test.steps, &runtime.0), ..test.clone() },
                origin: Origin::TestFile,
                file: path.display().to_string(),
                directory: directory.clone(),
                project: setup.project.unwrap_or(!brings_its_own_files).then(|| root_of(&directory)),
                subdirectory: None,
                plugin_name: None,
                silenced: Vec::new(),
                setup,
                runtime: runtime.0.clone(),
                target: Target { version: None, surface: options.surface },
                strict: options.strict || file.strict,
                ignore: [options.ignore.as_slice(), &file.ignore].concat(),
            });
        }
    }
    Ok(cases)
}
