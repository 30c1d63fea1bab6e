//! What a call ran, read, wrote and connected to.

use std::collections::BTreeSet;
use std::path::Path;

use super::names::Names;
use super::runs::{Run, Touch};
use crate::helpers::trace_log::{Access, Address};
use crate::hooks::footprint::Footprint;
use crate::hooks::source::syntax::{Language, base_name};

const DNS_PORT: u16 = 53;
const ALREADY_THERE: i32 = 17;
const SOME_HOST: &str = "a host whose name could not be seen";

pub fn of(runs: &[Run], names: &Names) -> Footprint {
    let mut footprint = Footprint::default();
    for (index, run) in runs.iter().enumerate().skip(1) {
        let script = run.script().map(|(_, path)| path).filter(|path| Path::new(path).is_file());
        let is_the_runtimes_shell = index == 1 && run.is_shell() && script.is_none();
        if !run.is_a_fork && !is_the_runtimes_shell && base_name(&run.image.path) != "env" {
            footprint.programs.insert(names.program(&run.image.path));
        }
        if let Some(script) = script.as_ref().filter(|script| !is_installed(script, names)) {
            footprint.programs.insert(names.name(script));
            footprint.scripts.insert(names.name(script));
            if run.has_failed() && !run.is_a_fork {
                footprint.failed_scripts.push((names.name(script), run.said.clone()));
            }
        }
        let has_env_on_its_first_line = base_name(&run.image.program) == "env" && base_name(&run.image.path) != "env";
        if (has_env_on_its_first_line || script.as_ref() == Some(&run.image.path))
            && !is_installed(&run.image.path, names)
        {
            footprint.started_scripts.insert(names.name(&run.image.path));
        }
        if run.is_left && !run.was_replaced {
            footprint.leaves.insert(names.program(script.as_ref().unwrap_or(&run.image.path)));
        }
        add_reads(&mut footprint, run, names, is_the_runtimes_shell);
        footprint.connects.extend(connections(run, names));
    }
    footprint.reads.retain(|file| !footprint.programs.contains(file));
    add_writes(&mut footprint, runs, names);
    if footprint.connects.len() > 1 && runs.iter().any(|run| !run.hosts.is_empty()) {
        footprint.connects.remove(SOME_HOST);
    }
    footprint
}

fn is_installed(script: &str, names: &Names) -> bool {
    names.is_installed(script) || (names.is_on_the_search_path(script) && names.name(script).starts_with('/'))
}

fn add_reads(footprint: &mut Footprint, run: &Run, names: &Names, is_the_runtimes_shell: bool) {
    // Git reads every file of the project for the simplest question.
    if base_name(&run.image.program) == "git" {
        return;
    }
    for touch in run.touches.iter().filter(|touch| touch.access == Access::Read && touch.error.is_none()) {
        let path = source_of_compiled(&touch.path).unwrap_or(touch.path.clone());
        let is_a_profile = is_the_runtimes_shell && [".bashrc", ".zshenv"].contains(&base_name(&path));
        if names.is_noise(run, &path) || is_a_profile || Path::new(&path).is_dir() {
            continue;
        }
        let own_language =
            if run.is_shell() { Some(Language::Shell) } else { Language::of_interpreter(&run.image.program) };
        let is_code = match (own_language, Language::of_file(&path, "")) {
            (Some(Language::JavaScript), Some(Language::TypeScript)) => true,
            (own, its) => its.is_some() && own == its,
        };
        if is_code {
            footprint.scripts.insert(names.name(&path));
        }
        footprint.reads.insert(names.name(&path));
    }
}

/// Python reads `__pycache__/x.cpython-312.pyc` in place of `x.py`.
fn source_of_compiled(path: &str) -> Option<String> {
    let (folder, compiled) = path.rsplit_once("/__pycache__/")?;
    Some(format!("{folder}/{}.py", compiled.split('.').next()?))
}

/// A refused write counts too, since the hook meant it. A file that it made and then removed or renamed does not.
fn add_writes(footprint: &mut Footprint, runs: &[Run], names: &Names) {
    let changes = runs.iter().flat_map(|run| run.touches.iter().map(move |touch| (run, touch)));
    let changes: Vec<_> = changes.filter(|(_, touch)| touch.is_a_change() && is_meant(touch)).collect();
    let with = |access| {
        BTreeSet::from_iter(changes.iter().filter(|(_, touch)| touch.access == access).map(|(_, touch)| &touch.path))
    };
    let (made, removed) = (with(Access::Create), with(Access::Remove));
    for (run, touch) in &changes {
        let name = names.name(&touch.path);
        if made.contains(&touch.path) && removed.contains(&touch.path) {
            footprint.reads.remove(&name);
        } else if base_name(&run.image.program) == "git" && name.contains(".git/") {
            // Even `git status` renews the index.
            let is_telling =
                name.contains(".git/hooks/") || name.ends_with(".git/config") || name.contains(".git/refs/");
            footprint.writes.extend(is_telling.then_some(name));
        } else if !Path::new(&touch.path).is_dir()
            && (name.starts_with('/') || !names.is_noise(run, &touch.path) || is_a_setting(&name))
            && !name.contains("__pycache__")
            && !names.is_compiled_code(&touch.path)
        {
            footprint.writes.insert(name);
        }
    }
}

/// Interpreters only read their own settings, so a change to one is the hook's doing.
fn is_a_setting(name: &str) -> bool {
    ["package.json", ".npmrc", "tsconfig.json"].contains(&base_name(name)) && !name.contains("node_modules/")
}

fn is_meant(touch: &Touch) -> bool {
    const NO_SUCH_FILE: i32 = 2;
    match touch.error {
        Some(ALREADY_THERE) => false,
        Some(NO_SUCH_FILE) => touch.access != Access::Remove,
        _ => true,
    }
}

fn connections(run: &Run, names: &Names) -> Vec<String> {
    let named = |(address, _): &(Address, _)| match address {
        Address::Internet(address) if address.port() != DNS_PORT => Some(address.to_string()),
        Address::Internet(_) | Address::Proxy | Address::Datagrams => {
            run.hosts.is_empty().then(|| SOME_HOST.to_owned())
        }
        // The C library asks this one about every user and host.
        Address::SocketFile(path) if path.contains("/nscd/") => None,
        Address::SocketFile(path) => Some(names.name(&run.whole(path))),
    };
    run.connections.iter().filter_map(named).chain(run.hosts.iter().cloned()).collect()
}
