//! Learns which version an executable is.

use std::path::Path;
use std::time::Duration;

use super::environment::isolated_env;
use crate::problem::{Code, Problem, Result};
use crate::spec::Contract;
use crate::spec::version_text::version_word;
use crate::{files, process};

pub fn missing(contract: &Contract, how: &str) -> Problem {
    let published = contract.package.npm.as_ref().or(contract.package.pypi.as_ref());
    let fetch = published.map(|_| ", or pass --runtime-version latest to fetch a private copy");
    let remedy = format!(
        "Install {} and put it on PATH or name it with --executable{}.",
        contract.name,
        fetch.unwrap_or_default()
    );
    Problem::new(Code::RuntimeMissing, format!("`{}` {how}.", contract.package.program), remedy)
}

/// A package says its version for free, where asking the program can cost as much as a turn.
pub fn packaged_version(contract: &Contract, program: &Path) -> Option<String> {
    let program = dunce::canonicalize(program).ok()?;
    let written = match (&contract.package.npm, &contract.package.pypi) {
        (Some(package), _) => in_npm_manifest(package, &program)?,
        (None, package) => in_python_environment(package.as_ref()?, &program)?,
    };
    version_word(&written).map(str::to_owned)
}

fn in_npm_manifest(package: &str, program: &Path) -> Option<String> {
    program.ancestors().skip(1).take(3).find_map(|directory| {
        let manifest: serde_json::Value =
            serde_json::from_slice(&std::fs::read(directory.join("package.json")).ok()?).ok()?;
        if manifest["name"] != package {
            return None;
        }
        manifest["version"].as_str().map(str::to_owned)
    })
}

/// Only in a virtual environment, where the program and the package are sure to belong together.
fn in_python_environment(package: &str, program: &Path) -> Option<String> {
    let environment = program.ancestors().nth(2).filter(|root| root.join("pyvenv.cfg").is_file())?;
    let (start, packages) = (package.replace('-', "_") + "-", if cfg!(windows) { "Lib" } else { "lib/*" });
    let records = files::entries_matching(environment, &format!("{packages}/site-packages/{start}*.dist-info"));
    Some(records.first()?.file_stem()?.to_str()?.strip_prefix(&start)?.to_owned())
}

pub fn asked_version(contract: &Contract, program: &Path, limit: Duration) -> Result<Option<String>> {
    let home = tempfile::Builder::new().prefix("agent-hook-probe-").tempdir_in(process::temp_dir());
    let home = home.map_err(Problem::no_temporary_directory)?;
    let env = isolated_env(contract, home.path(), home.path())?;
    let command = process::Command {
        program: program.to_owned(),
        args: vec!["--version".to_owned()],
        env,
        cwd: home.path().to_owned(),
    };
    let finished = process::run(&command, limit)
        .map_err(|error| missing(contract, &format!("could not be started ({})", error.kind())))?;
    let remedy = format!("Run `{} --version` yourself to see why.", contract.package.program);
    match finished.exit {
        Some(process::Exit::Code(0)) => {}
        Some(exit) => {
            return Err(Problem::new(
                Code::Crashed,
                format!("{} ended with {exit} when asked its version.", contract.name),
                remedy,
            ));
        }
        None if process::cancelled() => return Err(Problem::interrupted()),
        None => {
            return Err(Problem::new(
                Code::Timeout,
                format!("{} did not say its version in time.", contract.name),
                remedy,
            ));
        }
    }
    Ok([finished.stdout, finished.stderr].iter().find_map(|text| version_word(text.lines().next()?).map(str::to_owned)))
}
