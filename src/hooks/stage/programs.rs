//! The programs that a launch finds: its stubs, its PATH, and those that the test requires.

use std::path::{Path, PathBuf};

use crate::engine::adapters::Places;
use crate::hooks::test_file::{SetupKeys, Stub};
use crate::problem::{Code, Problem, Result};
use crate::process;
use crate::spec::{Profile, step};

pub const STUBS: &str = "${launch}/stubs";

pub fn setup_failed(message: impl ToString) -> Problem {
    Problem::new(Code::SetupFailed, message.to_string(), "Check the test's set-up keys.")
}

pub fn write_stubs(keys: &SetupKeys, profile: &Profile, places: &Places) -> Result<()> {
    for (name, stub) in &keys.stubs {
        if cfg!(windows) {
            let message = format!("The stub `{name}` would be a shell script, which Windows does not start.");
            return Err(Problem::new(Code::Unsupported, message, "Put a program of your own on `path`, or use WSL."));
        }
        let mut in_front = profile.users.path_front.iter().map(|directory| Path::new(directory).join(name));
        if let Some(real) = in_front.find(|path| path.exists()) {
            let (runtime, real) = (&profile.contract.name, real.display());
            return Err(setup_failed(format!("{runtime} would run {real} in place of its stub.")));
        }
        if Path::new(name).file_name() != Some(name.as_ref()) {
            return Err(setup_failed(format!("The stub `{name}` is not a program's name.")));
        }
        write_script(places, name, &stub_script(stub, places))?;
    }
    Ok(())
}

pub fn write_script(places: &Places, name: &str, script: &str) -> Result<()> {
    let path = places.path(STUBS).join(name);
    std::fs::create_dir_all(places.path(STUBS))?;
    std::fs::write(&path, script)?;
    Ok(process::make_private(&path)?)
}

fn stub_script(stub: &Stub, places: &Places) -> String {
    let quoted = |text: &str| shell_words::quote(&step::expand(text, &places.workspace, &places.home)).into_owned();
    format!(
        "#!/bin/sh\nprintf %s {}\nprintf %s {} >&2\nexit {}\n",
        quoted(&stub.stdout),
        quoted(&stub.stderr),
        stub.exit
    )
}

/// The value of PATH, once it is known to hold what the test requires.
pub fn search_path(keys: &SetupKeys, directories: impl Iterator<Item = PathBuf>, places: &Places) -> Result<String> {
    let path = std::env::join_paths([places.path(STUBS)].into_iter().chain(directories)).map_err(setup_failed)?;
    let mut required = keys.requires.iter().flatten();
    if let Some(program) = required.find(|program| which::which_in(program, Some(&path), &places.workspace).is_err()) {
        let message = format!("The test requires `{program}`, which is not on PATH.");
        return Err(Problem::new(Code::SetupFailed, message, "Install it, or stub it."));
    }
    Ok(path.to_string_lossy().into_owned())
}
