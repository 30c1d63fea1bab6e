//! Looks at the files that hooks' commands name, for what would keep one from starting.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::set_up::Stage;
use super::spelling::spelling_on_disk;
use crate::evidence::Record;
use crate::files;
use crate::hooks::evidence::{DeclaredHook, ScriptFile};
use crate::hooks::footprint::ScriptDefect;
use crate::hooks::source::command_line::{self, NamedFile};
use crate::hooks::source::syntax::{interpreter_in, is_shell};
use crate::process::{self, Exit};

const LARGEST_SOURCE: u64 = 256 << 10;
const SYNTAX_CHECK_LIMIT: Duration = Duration::from_secs(10);

/// For each hook that fired, by its label, and from each directory that it was started in.
pub fn inspect(hooks: &[DeclaredHook], records: &[Record], stage: &Stage) -> BTreeMap<String, Vec<ScriptFile>> {
    let mut telling: BTreeMap<(&String, &String), &Record> = BTreeMap::new();
    for record in records.iter().filter(|record| hooks.iter().any(|hook| hook.label.as_ref() == Some(&record.label))) {
        let call = telling.entry((&record.label, &record.cwd)).or_insert(record);
        if has_failed(record) {
            *call = record;
        }
    }
    let mut scripts: BTreeMap<String, Vec<ScriptFile>> = BTreeMap::new();
    for ((label, _), call) in telling {
        let Some(tapped) = &call.tapped else { continue };
        let command =
            if tapped.is_powershell { command_line::as_posix(&tapped.command) } else { tapped.command.clone() };
        let named = command_line::named_files(&command, &call.env, &stage.top().to_string_lossy());
        let found = named.iter().filter_map(|file| look_at(file, &call.cwd, has_failed(call), stage));
        scripts.entry(label.clone()).or_default().extend(found);
    }
    scripts
}

fn has_failed(call: &Record) -> bool {
    call.tapped.as_ref().and_then(|tapped| tapped.end.as_ref()).is_some_and(|end| end.exit != Some(0))
}

/// None for a compiled program, and for a bare name that is not on PATH: it may be one of the shell's own words.
pub fn look_at(named: &NamedFile, directory: &str, has_failed: bool, stage: &Stage) -> Option<ScriptFile> {
    let search_path = stage.env.get("PATH");
    let path = if named.is_program && !named.path.contains('/') {
        which::which_in(&named.path, search_path, directory).ok()?
    } else {
        Path::new(directory).join(&named.path)
    };
    let mut script = ScriptFile {
        path: named.path.clone(),
        seen_from: directory.to_owned(),
        is_program: named.is_program,
        ..ScriptFile::default()
    };
    if !path.exists() {
        let roots = stage.roots();
        let from_workspace = path.strip_prefix(roots.workspace).ok();
        script.defect = Some(if roots.workspace.join(&named.path).exists() {
            ScriptDefect::MissingAfterCd
        } else if roots.plugin.zip(from_workspace).is_some_and(|(plugin, inner)| plugin.join(inner).exists()) {
            ScriptDefect::InPlugin
        } else if let Some(other) = spelling_on_disk(&files::without_dots(&path), stage) {
            let inner = other.strip_prefix(roots.plugin.unwrap_or(roots.workspace)).unwrap_or(&other);
            ScriptDefect::OtherCase(inner.to_string_lossy().into_owned())
        } else {
            ScriptDefect::Missing
        });
        return Some(script);
    }
    if !path.is_file() {
        return (named.is_program && path.is_dir())
            .then_some(ScriptFile { defect: Some(ScriptDefect::IsDirectory), ..script });
    }
    let mut bytes = Vec::new();
    std::fs::File::open(&path).ok()?.take(LARGEST_SOURCE).read_to_end(&mut bytes).ok()?;
    if bytes.contains(&0) {
        return None;
    }
    script.source = String::from_utf8_lossy(&bytes).into_owned();
    if has_failed {
        script.defect = defect(&script, &path, named.interpreter.as_deref(), stage);
    }
    Some(script)
}

fn defect(script: &ScriptFile, path: &Path, given_to: Option<&str>, stage: &Stage) -> Option<ScriptDefect> {
    let first_line = script.source.split('\n').next().unwrap_or_default();
    let find = |program: &str| which::which_in(program, stage.env.get("PATH"), &stage.places.workspace).ok();
    let interpreter = given_to.or_else(|| interpreter_in(first_line));
    if script.is_program && !cfg!(windows) {
        if find(&path.to_string_lossy()).is_none() {
            return Some(ScriptDefect::NotExecutable);
        }
        if first_line.starts_with("\u{feff}#!") {
            return Some(ScriptDefect::ByteOrderMark);
        }
        if first_line.starts_with("#!") && first_line.ends_with('\r') {
            return Some(ScriptDefect::CarriageReturns);
        }
        if let Some(interpreter) = interpreter.filter(|interpreter| find(interpreter).is_none()) {
            return Some(ScriptDefect::InterpreterMissing(interpreter.to_owned()));
        }
    }
    let shell = interpreter.filter(|interpreter| is_shell(interpreter)).and_then(find)?;
    if first_line.ends_with('\r') {
        return Some(ScriptDefect::CarriageReturns);
    }
    syntax_error(shell, path).map(ScriptDefect::Syntax)
}

/// The shell only parses the file, and runs none of it. Its message is given without the file's name.
fn syntax_error(shell: PathBuf, script: &Path) -> Option<String> {
    let name = script.to_string_lossy().into_owned();
    let command = process::Command {
        program: shell,
        args: vec!["-n".to_owned(), name.clone()],
        cwd: script.parent()?.to_owned(),
        ..process::Command::default()
    };
    let finished = process::run(&command, SYNTAX_CHECK_LIMIT).ok()?;
    if finished.exit? == Exit::Code(0) {
        return None;
    }
    let message = finished.stderr.lines().next()?;
    Some(message.trim_start_matches(&name).trim_start_matches([':', ' ']).to_owned())
}
