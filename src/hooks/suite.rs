//! Reads test files, and binds the tests that the options select to their runtimes.

use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};

use super::options::HookOptions;
use super::plan::{Origin, TestCase};
use super::results::ListedTest;
use super::root::root_of;
use super::secret_sources::SecretSources;
use super::test_file::{self, Test, TestFile};
use crate::files::{self, bad_file};
use crate::problem::{Code, Problem, Result};
use crate::spec::step::flattened;
use crate::spec::{RuntimeChoice, RuntimeName, Target};

/// In the place of a path, it stands for a test file on stdin.
pub const STDIN: &str = "-";

/// A test on one runtime, with the versions that its file pins. None is the one on this machine.
#[derive(Clone)]
pub struct Pinned {
    pub case: TestCase,
    pub pins: Vec<Option<String>>,
}

/// Test by test, so that one test's runtimes stay together. It is empty only for a partition that gets no test.
pub fn load(paths: &[PathBuf], options: &HookOptions) -> Result<Vec<Vec<Pinned>>> {
    let files = test_file::find(paths);
    if files.is_empty() {
        let remedy = "Run `agent-hook-probe check --init` for a starter file.";
        return Err(Problem::new(Code::NothingChecked, "No *.probe.toml file was found.", remedy));
    }
    let mut tests = Vec::new();
    for path in &files {
        tests.extend(tests_in(path, options)?);
    }
    if tests.is_empty() {
        let remedy = "Add a [[test]] or a [[policy]], or widen --filter and --runtime.";
        return Err(Problem::new(Code::NothingChecked, "The files have no test to run.", remedy));
    }
    let mut sources = SecretSources::default();
    for Pinned { case, .. } in tests.iter().flatten() {
        sources.add(case.project.as_ref().unwrap_or(&case.directory), &case.directory, &case.setup);
    }
    sources.remember()?;
    options.check_versions_fit(&tests.iter().flatten().map(|pinned| pinned.case.runtime.as_str()).collect())?;
    Ok(tests
        .into_iter()
        .enumerate()
        .filter(|(place, _)| options.is_in_our_share(*place))
        .map(|(_, test)| test)
        .collect())
}

/// `test --list`
pub fn list_tests(paths: &[PathBuf], options: &HookOptions) -> Result<Vec<ListedTest>> {
    let mut listed = Vec::new();
    for Pinned { case, pins } in load(paths, options)?.into_iter().flatten() {
        for version in options.versions(&case.runtime, &pins) {
            let (name, file, runtime) = (case.test.name.clone(), case.file.clone(), case.runtime.clone());
            listed.push(ListedTest { name, file, line: case.lines.as_ref().map(|lines| lines.test), runtime, version });
        }
    }
    Ok(listed)
}

fn tests_in(path: &Path, options: &HookOptions) -> Result<Vec<Vec<Pinned>>> {
    let project = options.project.as_deref().map(files::real_directory).transpose()?;
    let (file, directory) = if path == STDIN {
        let directory = project.clone().map_or_else(|| files::real_directory(Path::new(".")), Ok)?;
        (TestFile::parse(path, &files::read_stdin()?)?, directory)
    } else {
        let file = TestFile::parse(path, &files::read_text(path)?)?;
        (file, dunce::canonicalize(path)?.parent().map(Path::to_owned).unwrap_or_default())
    };
    let project = project.unwrap_or_else(|| root_of(&directory));
    let mut tests = Vec::new();
    for (entry, lines) in file.entries().iter().zip(&file.lines).filter(|(entry, _)| options.selects(&entry.test.name))
    {
        let test = &entry.test;
        if test.runtimes.as_ref().unwrap_or(&file.runtimes).is_empty() && options.runtimes.is_empty() {
            let remedy = "Add a line such as runtimes = [\"claude\"], or pass --runtime.";
            return Err(bad_file(path, "names no runtimes.", remedy));
        }
        let mut on_each = Vec::new();
        for (runtime, pins) in runtimes_of(test, &file, options) {
            let setup = file.setup(entry, &runtime);
            let brings_its_own_files = setup.copy.is_some() || setup.plugin.is_some() || setup.install.is_some();
            let case = TestCase {
                test: Test { steps: flattened(&test.steps, &runtime.0), ..test.clone() },
                origin: if entry.is_policy { Origin::Lines } else { Origin::TestFile },
                file: path.display().to_string(),
                lines: Some(lines.clone()),
                directory: directory.clone(),
                project: setup.project.unwrap_or(!brings_its_own_files).then(|| project.clone()),
                subdirectory: None,
                plugin_name: None,
                silenced: Vec::new(),
                earlier: None,
                driving: Default::default(),
                takes_borrowed_hooks: false,
                counts_lines: options.counts_lines,
                is_audited: false,
                lets_a_command_through: false,
                setup,
                runtime: runtime.0,
                target: Target { version: None, surface: options.surface },
                strict: options.strict || file.strict,
                ignore: [options.ignore.as_slice(), &file.ignore].concat(),
                is_compared: options.comparing.is_some(),
            };
            on_each.push(Pinned { case, pins });
        }
        tests.extend((!on_each.is_empty()).then_some(on_each));
    }
    Ok(tests)
}

/// Each with its pins. A test's own list holds even under `--parity`, which otherwise adds the runtimes that are asked for.
fn runtimes_of(test: &Test, file: &TestFile, options: &HookOptions) -> IndexMap<RuntimeName, Vec<Option<String>>> {
    let named = test.runtimes.as_ref().unwrap_or(&file.runtimes);
    let mut names: IndexSet<_> = named.iter().map(|choice| &choice.name).collect();
    if named.is_empty() || (options.parity().is_some() && test.runtimes.is_none()) {
        names.extend(options.parity().into_iter().chain(&options.runtimes).map(|choice| &choice.name));
    }
    let pins_of = |name: &RuntimeName| {
        let in_list = |list: &[RuntimeChoice]| -> Vec<_> {
            list.iter().filter(|choice| choice.name == *name).map(|choice| choice.version.clone()).collect()
        };
        // A test that only narrows the file's list keeps the file's pins.
        if in_list(named).iter().any(Option::is_some) { in_list(named) } else { in_list(&file.runtimes) }
    };
    names.into_iter().filter(|name| options.admits(&name.0)).map(|name| (name.clone(), pins_of(name))).collect()
}
