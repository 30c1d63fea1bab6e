//! Puts marks into a launch's copies of the hooks' scripts, and reads which of them were passed.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::footprints::Names;
use super::set_up::Stage;
use crate::files;
use crate::hooks::source::outline::Outline;
use crate::hooks::source::syntax::Language;
use crate::hooks::trial::{SourceLines, StatementSeen};
use crate::problem::Result;

pub struct LineCounter {
    log: PathBuf,
    pub sources: Vec<Source>,
}

pub struct Source {
    /// As in a footprint. None for a command.
    pub name: Option<String>,
    pub outline: Outline,
    /// The file that holds its marked text now, and what it held before.
    replaced: Option<(PathBuf, Vec<u8>)>,
}

impl LineCounter {
    pub fn new(stage: &Stage, name: &str) -> Self {
        Self { log: stage.places.path(&format!("${{launch}}/logs/lines-of-{name}")), sources: Vec::new() }
    }

    /// A script that is no copy of ours, or that does not parse, is only read. Without an ending, it is taken for the shell's.
    pub fn add_script(&mut self, name: &str, names: &Names, stage: &Stage) -> Result<()> {
        let Ok(path) = dunce::canonicalize(names.path(name)) else { return Ok(()) };
        let Ok(text) = std::fs::read_to_string(&path) else { return Ok(()) };
        let language = Language::of_file(name, &text)
            .or((!text.starts_with("#!") && !name.contains('.')).then_some(Language::Shell));
        let Some(outline) = language.and_then(|language| Outline::of(language, &text)) else { return Ok(()) };
        let marked = outline.marked(self.sources.len(), &self.log.to_string_lossy()).filter(|_| stage.holds(&path));
        let mut replaced = None;
        if let Some(marked) = marked
            && files::replace_copy(&path, marked.as_bytes()).is_ok()
        {
            stage.hide_from_git([path.as_path()].into_iter())?;
            replaced = Some((path, text.into_bytes()));
        }
        self.sources.push(Source { name: Some(name.to_owned()), outline, replaced });
        Ok(())
    }

    /// Returns the command with its marks.
    pub fn add_command(&mut self, command: &str) -> Option<String> {
        let outline = Outline::of(Language::Shell, command)?;
        let marked = outline.marked(self.sources.len(), &self.log.to_string_lossy());
        self.sources.push(Source { name: None, outline, replaced: None });
        marked
    }

    /// Those passed since the last time, each once and in order.
    pub fn take_passed(&self) -> Result<Vec<(usize, usize)>> {
        let Some(bytes) = files::read_if_there(&self.log)? else { return Ok(Vec::new()) };
        std::fs::remove_file(&self.log)?;
        let place = |line: &str| {
            let (source, statement): (usize, usize) =
                line.split_once(':').and_then(|(one, other)| one.parse().ok().zip(other.parse().ok()))?;
            (statement < self.sources.get(source)?.outline.statements.len()).then_some((source, statement))
        };
        let passed: indexmap::IndexSet<_> = String::from_utf8_lossy(&bytes).lines().filter_map(place).collect();
        Ok(passed.into_iter().collect())
    }

    pub fn take_marks_out(&self) -> Result<()> {
        // A hook may have removed its own script.
        let mut replaced =
            self.sources.iter().filter_map(|source| source.replaced.as_ref()).filter(|(path, _)| path.is_file());
        Ok(replaced.try_for_each(|(path, text)| files::replace_copy(path, text))?)
    }

    /// None for a source in which no mark was passed. It may not have run, or its marks may not work.
    pub fn lines(&self, reached: &BTreeSet<(usize, usize)>) -> Vec<Option<SourceLines>> {
        let of = |(number, source): (usize, &Source)| {
            let seen = source.outline.statements.iter().enumerate().map(|(index, statement)| StatementSeen {
                line: statement.line,
                ran: reached.contains(&(number, index)),
                refusal: statement.refuses.then(|| source.outline.line(statement.line).to_owned()),
            });
            let statements: Vec<_> = seen.collect();
            statements
                .iter()
                .any(|statement| statement.ran)
                .then(|| SourceLines { script: source.name.clone(), statements })
        };
        self.sources.iter().enumerate().map(of).collect()
    }
}
