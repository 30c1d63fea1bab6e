//! `check` and `test`: run a user's own hooks in the real runtime, and name the broken link.

mod chain;
mod copy;
mod diagnose;
mod file;
mod inventory;
pub mod job;
mod payloads;
mod play;
mod profile;
pub mod project;
mod replies;
pub mod results;
mod runner;
mod script;
mod stage;
mod step;
mod survey;
mod verdict;

use std::path::{Path, PathBuf};

pub use file::{RuntimeName, TestFile};
use results::Results;
pub use runner::Options;
use runner::Order;
pub use step::StepOutcome;

use crate::files::bad_file;
use crate::probe::Observer;
use crate::problem::{Code, Problem, Result};

const LONGEST_EXCERPT: usize = 400;

/// A hook's or a runtime's output, on one line and cut to a readable length.
fn excerpt(text: &str) -> String {
    let line = text.replace('\0', "").split_whitespace().collect::<Vec<_>>().join(" ");
    let letters: Vec<char> = line.chars().collect();
    // A stack trace has its point at the end.
    match letters.len().checked_sub(LONGEST_EXCERPT / 2).filter(|_| letters.len() > LONGEST_EXCERPT) {
        Some(tail) => {
            format!("{} … {}", String::from_iter(&letters[..LONGEST_EXCERPT / 2]), String::from_iter(&letters[tail..]))
        }
        None => line,
    }
}

/// Runs the test files at these paths.
pub fn test(paths: &[PathBuf], options: &Options, observer: &dyn Observer) -> Result<Results> {
    let (files, mut orders) = (file::find(paths), Vec::new());
    for path in &files {
        let file = TestFile::load(path)?;
        let directory = dunce::canonicalize(path)?.parent().map(Path::to_owned).unwrap_or_default();
        for test in file.test.iter().filter(|test| options.selects(&test.name)) {
            let named = test.runtimes.as_ref().unwrap_or(&file.runtimes);
            let chosen: Vec<_> = options.runtimes.iter().map(|(name, _)| name.clone()).collect();
            if named.is_empty() && chosen.is_empty() {
                return Err(bad_file(
                    path,
                    "names no runtimes.",
                    "Add a line such as runtimes = [\"claude\"], or pass --runtime.",
                ));
            }
            let runtimes: indexmap::IndexSet<_> = if named.is_empty() { &chosen } else { named }
                .iter()
                .filter(|name| chosen.is_empty() || chosen.contains(name))
                .collect();
            for runtime in runtimes {
                let setup = file.setup(test, runtime);
                let project = (setup.copy.is_none() && setup.plugin.is_none() && setup.install.is_none())
                    .then(|| project::root_of(&directory));
                let (file, directory) = (path.display().to_string(), directory.clone());
                orders.push(Order {
                    test: test.clone(),
                    setup,
                    file,
                    directory,
                    project,
                    runtime: runtime.clone(),
                    survey: false,
                });
            }
        }
    }
    if orders.is_empty() {
        let (message, remedy) = match files.is_empty() {
            true => ("No *.probe.toml file was found.", "Run `agent-hook-probe check --init` for a starter file."),
            false => ("The files have no test to run.", "Add a [[test]], or widen --filter and --runtime."),
        };
        return Err(Problem::new(Code::NothingChecked, message, remedy));
    }
    runner::run(orders, Vec::new(), options, observer)
}
