//! What a call looked for and did not find, and whether it needed that.
//!
//! A shell searches PATH in the same way to run a program and to test for it. Only in the first case does it write to
//! its descriptor 2, which its `echo` never does, so a hook's own words are never taken for the shell's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::names::Names;
use super::runs::{Run, Touch};
use crate::evidence::Record;
use crate::helpers::trace_log::Access;
use crate::hooks::footprint::{Footprint, Lack, LackKind, ScriptDefect};
use crate::hooks::source::command_line::{NamedFile, is_only_tried};
use crate::hooks::source::shell::Variables;
use crate::hooks::source::syntax::{Language, base_name};
use crate::hooks::stage::scripts;
use crate::hooks::stage::set_up::Stage;

/// A shell puts a name and a line's number ahead of its message. A trace of `set -x` starts with a plus.
static SHELL_MESSAGE: LazyLock<Result<Regex, regex::Error>> =
    LazyLock::new(|| Regex::new(r"^(?:[^+\s][^:]*(?:: -c)?: ?(?:line )?\d+|bash): (.+)"));
/// The shell's own ways to test for a program, some of which complain.
const TESTS: [&str; 3] = ["type: ", "hash: ", "command: "];
/// The kernel does not know the file's format, and the shell then runs it itself.
const NOT_A_BINARY: i32 = 8;

struct Search<'a> {
    runs: &'a [Run],
    stage: &'a Stage<'a>,
    names: &'a Names,
    /// Each whole line, with the message in it.
    shell_messages: Vec<(&'a str, &'a str)>,
}

pub fn add(footprint: &mut Footprint, runs: &[Run], record: &Record, stage: &Stage, names: &Names) {
    let lines = runs.iter().filter(|run| run.is_shell()).flat_map(|run| run.said.lines());
    let shell_messages =
        lines.filter_map(|line| Some((line, SHELL_MESSAGE.as_ref().ok()?.captures(line)?.get(1)?.as_str())));
    let search = Search { runs, stage, names, shell_messages: shell_messages.collect() };
    let mut lacks = BTreeMap::new();
    for run in runs {
        for lack in
            search.of_its_script(run).into_iter().chain(run.touches.iter().filter_map(|touch| search.of(run, touch)))
        {
            lacks.entry(lack.name.clone()).or_insert(lack);
        }
    }
    let misses = || {
        runs.iter()
            .flat_map(|run| run.touches.iter().map(move |touch| (run, touch)))
            .filter(|(_, touch)| touch.is_a_miss())
    };
    for (run, touch) in misses().filter(|(run, _)| run.runs_scripts() || base_name(&run.image.path) == "which") {
        if names.is_on_the_search_path(&touch.path) {
            let program = base_name(&touch.path);
            let is_sought = run.is_shell() || !names.is_noise(run, &format!("/{program}"));
            footprint.optional_programs.extend((is_sought && !search.has_found(program)).then(|| program.to_owned()));
        } else if !names.is_noise(run, &touch.path) && !search.has_turned_up(&touch.path) {
            footprint.optional_files.insert(names.name(&touch.path));
        }
    }
    let is_telling = |run: &Run, path: &str| {
        !names.is_noise(run, path) && !names.is_on_the_search_path(path) && base_name(&run.image.program) != "git"
    };
    footprint.missed = misses()
        .filter(|(run, touch)| is_telling(run, &touch.path))
        .map(|(_, touch)| names.name(&touch.path))
        .collect();
    let is_a_lacks = |line: &str| lacks.values().any(|lack: &Lack| lack.said == line);
    let errors = search.shell_messages.iter().filter(|(line, _)| !is_a_lacks(line)).map(|(line, _)| (*line).to_owned());
    footprint.shell_errors = errors.collect();
    let sources: Vec<_> = if lacks.is_empty() { Vec::new() } else { shell_sources(footprint, record, names) };
    let known = Variables { values: record.env.clone(), top: stage.top().to_string_lossy().into_owned() };
    for (name, lack) in lacks {
        let whole = if lack.kind == LackKind::Program {
            name.clone()
        } else {
            names.path(&name).to_string_lossy().into_owned()
        };
        if lack.kind != LackKind::File && is_only_tried(&whole, sources.iter().map(String::as_str), &known) {
            footprint.optional_programs.insert(name);
        } else {
            footprint.optional_programs.remove(&name);
            footprint.lacks.push(lack);
        }
    }
    let needed: BTreeSet<_> = footprint.lacks.iter().map(|lack| &lack.name).collect();
    footprint.optional_files.retain(|file| !needed.iter().any(|name| file.starts_with(*name) || file.ends_with(*name)));
}

fn shell_sources(footprint: &Footprint, record: &Record, names: &Names) -> Vec<String> {
    let read = |name: &String| {
        crate::files::read_text(&names.path(name))
            .ok()
            .filter(|text| Language::of_file(name, text) == Some(Language::Shell))
    };
    footprint.scripts.iter().filter_map(read).chain(record.tapped.iter().map(|tapped| tapped.command.clone())).collect()
}

impl Search<'_> {
    fn touches(&self) -> impl Iterator<Item = &Touch> {
        self.runs.iter().flat_map(|run| &run.touches)
    }

    fn has_found(&self, program: &str) -> bool {
        self.runs.iter().any(|run| base_name(&run.image.path) == program)
            || self.touches().any(|touch| touch.error.is_none() && base_name(&touch.path) == program)
    }

    /// The hook made it afterwards, or an interpreter found it with one of its endings.
    fn has_turned_up(&self, path: &str) -> bool {
        let stem = path.rsplit_once('.').filter(|(_, ending)| !ending.contains('/')).map_or(path, |(stem, _)| stem);
        let is_it = |touch: &Touch| {
            touch.path.starts_with(path)
                || (touch.access == Access::Read && touch.path.starts_with(&format!("{stem}/")))
        };
        self.touches().any(|touch| touch.error.is_none() && is_it(touch))
    }

    /// The line in which a shell complains of this name.
    fn complaint_of(&self, name: &str) -> Option<&str> {
        let names_it = |message: &str| {
            let mut parts = message.split(": ").map(|part| part.rsplit(['/', ' ']).next().unwrap_or(part));
            parts.any(|part| part == name) && !TESTS.iter().any(|test| message.starts_with(test))
        };
        self.shell_messages.iter().find(|(_, message)| names_it(message)).map(|(line, _)| *line)
    }

    fn of_its_script(&self, run: &Run) -> Option<Lack> {
        let (given, path) = run.script().filter(|_| run.has_failed() && !run.is_a_fork)?;
        let was_missed = self.touches().any(|touch| touch.is_a_miss() && touch.path == path);
        (was_missed && !self.has_turned_up(&path)).then(|| self.on_disk(run, given, false, run.said.trim(), false))?
    }

    fn of(&self, run: &Run, touch: &Touch) -> Option<Lack> {
        if !touch.is_a_miss() && (touch.access != Access::Start || touch.error == Some(NOT_A_BINARY)) {
            return None;
        }
        let name = base_name(&touch.path);
        let complaint = if run.is_shell() { self.complaint_of(name) } else { None };
        let (said, is_the_shells) = (complaint.unwrap_or(run.said.trim()), run.is_shell());
        let from_its_directory = Path::new(&touch.path).strip_prefix(&run.image.directory).ok().and_then(Path::to_str);
        let given = from_its_directory.map_or(touch.path.clone(), |inner| format!("./{inner}"));
        let is_sought_in_several =
            || run.touches.iter().any(|other| other.path != touch.path && base_name(&other.path) == name);
        match touch.access {
            _ if self.has_found(name) && touch.access != Access::Read && is_sought_in_several() => None,
            Access::Start | Access::Probe
                if self.names.is_on_the_search_path(&touch.path) || is_sought_in_several() =>
            {
                let is_needed = (touch.access == Access::Start || complaint.is_some())
                    && touch.is_a_miss()
                    && !self.has_found(name);
                let (name, said, defect) = (name.to_owned(), said.to_owned(), ScriptDefect::Missing);
                is_needed.then_some(Lack { name, kind: LackKind::Program, defect, said, is_the_shells })
            }
            Access::Start => self.on_disk(run, &given, true, said, is_the_shells),
            Access::Read if complaint.is_some() && run.script().is_none_or(|(_, own)| own != touch.path) => {
                let lack = self.on_disk(run, &given, false, said, true)?;
                let kind = if Language::of_file(name, "").is_some() { LackKind::Script } else { LackKind::File };
                Some(Lack { kind, ..lack })
            }
            Access::Read if !run.runs_scripts() && run.has_failed() => {
                let was_handed = run.image.arguments.iter().skip(1).any(|word| run.whole(word) == touch.path);
                let lack = was_handed.then(|| self.on_disk(run, &given, false, said, false))??;
                Some(Lack { kind: LackKind::File, ..lack })
            }
            Access::Read | Access::Probe | Access::Write | Access::Create | Access::Remove => None,
        }
    }

    fn on_disk(&self, run: &Run, given: &str, is_program: bool, said: &str, is_the_shells: bool) -> Option<Lack> {
        let named = NamedFile { path: given.to_owned(), is_program, interpreter: None };
        let defect = scripts::look_at(&named, &run.image.directory, true, self.stage)?.defect?;
        let name = match defect {
            ScriptDefect::MissingAfterCd => given.trim_start_matches("./").to_owned(),
            _ if given.contains('\\') => given.to_owned(),
            _ => self.names.name(&run.whole(given)),
        };
        Some(Lack { name, kind: LackKind::Script, defect, said: said.to_owned(), is_the_shells })
    }
}
