//! Finds where our own set-up got in the way of what cannot be traced: a step, a plugin, or any hook on some systems.
//!
//! Only their messages tell of a refused write, of no network or of the throwaway home, and the disk then confirms it.

use std::path::{Path, PathBuf};

use regex::Regex;

use super::footprints::{Limits, is_closed_by_us};
use crate::hooks::evidence::{Affected, HookEvidence, HookKind, SetupFault, SetupFaultKind};
use crate::problem::{Problem, Result};
use crate::spec::Surroundings;
use crate::text::excerpt;

/// A shell's exit code for a program that it may not start, which it reports in the words of a refused write.
const NOT_EXECUTABLE: i32 = 126;

pub struct SetupFaultSearch<'a> {
    pub evidence: &'a HookEvidence,
    pub limits: Limits<'a>,
}

struct Patterns {
    read_only: Regex,
    denied: Regex,
    port: Regex,
    network: Regex,
    absent: Regex,
}

impl SetupFaultSearch<'_> {
    pub fn gather(&self) -> Result<Vec<SetupFault>> {
        let hooks = self.evidence.hooks.iter().enumerate();
        let packages = hooks
            .filter(|(_, hook)| hook.kind == HookKind::Package && hook.flaw.is_none() && !self.limits.network.anywhere);
        let undownloaded = packages.map(|(index, hook)| SetupFault {
            who: Affected::Declared(index),
            kind: SetupFaultKind::NoNetwork,
            subject: hook.command.clone(),
            spoils_a_decision: false,
        });
        let texts = self.texts();
        if texts.is_empty() {
            return Ok(undownloaded.collect());
        }
        let signs = &Surroundings::load()?.signs;
        let compile = |pattern| Regex::new(pattern).map_err(Problem::internal);
        let patterns = Patterns {
            read_only: compile(&signs.read_only)?,
            denied: compile(&signs.denied)?,
            port: compile(&signs.port)?,
            network: compile(&signs.network)?,
            absent: compile(&signs.absent)?,
        };
        let found = texts.into_iter().filter_map(|(who, text)| {
            let (kind, subject) = text.lines().find_map(|line| self.in_line(&patterns, &who, line))?;
            Some(SetupFault { who, kind, subject, spoils_a_decision: false })
        });
        Ok(found.chain(undownloaded).collect())
    }

    fn texts(&self) -> Vec<(Affected, String)> {
        let launch = &self.evidence.launch;
        let mut texts = Vec::new();
        for (index, record) in launch.records.iter().enumerate() {
            let Some(end) = record.tapped.as_ref().and_then(|tapped| tapped.end.as_ref()) else { continue };
            let stdout = if end.exit == Some(0) { "" } else { &end.stdout };
            let is_traced = self.evidence.footprints.get(&index).is_some_and(|footprint| !footprint.is_partial);
            if end.exit != Some(NOT_EXECUTABLE) && !is_traced {
                texts.push((Affected::Hook(index), format!("{}\n{stdout}", end.stderr)));
            }
        }
        for (id, seen) in &launch.calls {
            texts.extend(
                seen.result.iter().map(|result| (Affected::Call(id.clone()), result.text.replace("\\n", "\n"))),
            );
        }
        texts.extend(self.evidence.check_failure.iter().map(|text| (Affected::Check, text.clone())));
        texts.retain(|(_, text)| !text.trim().is_empty());
        texts
    }

    fn in_line(&self, patterns: &Patterns, who: &Affected, line: &str) -> Option<(SetupFaultKind, String)> {
        if patterns.absent.is_match(line)
            && let Some(path) = self.left_at_home(who, line)
        {
            return Some((SetupFaultKind::ThrowawayHome, format!("~/{}", path.display())));
        }
        if let Some(port) = patterns.port.captures(line).and_then(|found| found[1].parse::<u16>().ok()) {
            return self.limits.cuts_off(port).then(|| (SetupFaultKind::ClosedPort, port.to_string()));
        }
        if !self.limits.network.anywhere && patterns.network.is_match(line) {
            return Some((SetupFaultKind::NoNetwork, excerpt(line)));
        }
        let capabilities = self.limits.capabilities?;
        if !capabilities.own_sockets && line.contains("listen EACCES") {
            return Some((SetupFaultKind::NoSockets, excerpt(line)));
        }
        let is_read_only = patterns.read_only.is_match(line);
        if !is_read_only && !patterns.denied.is_match(line) {
            return None;
        }
        match paths_in(line).find(|path| is_closed_by_us(&self.directory_of(who).join(path))) {
            Some(path) => Some((SetupFaultKind::RefusedWrite, path.to_owned())),
            // No hook runs in a runtime's own sandbox, so nothing but ours can have made its files read-only.
            None => (is_read_only && matches!(who, Affected::Hook(_)))
                .then(|| (SetupFaultKind::RefusedWrite, excerpt(line))),
        }
    }

    fn directory_of(&self, who: &Affected) -> &Path {
        let launch = &self.evidence.launch;
        Path::new(if let Affected::Hook(index) = who { &launch.records[*index].cwd } else { &launch.workspace })
    }

    /// A path from the home that the line misses, and that the real home has.
    fn left_at_home(&self, who: &Affected, line: &str) -> Option<PathBuf> {
        let (real_home, home) = (self.limits.real_home?, Path::new(&self.evidence.home));
        let mut missed: Vec<_> =
            paths_in(line).filter_map(|path| Path::new(path).strip_prefix(home).ok()).map(Path::to_owned).collect();
        // The hook may have put a directory of the home on its own PATH.
        if let (Affected::Hook(index), Some(before)) = (who, line.strip_suffix("not found")) {
            let program = before.trim_end_matches("command ").trim_end_matches([':', ' ']).rsplit(' ').next()?;
            let record = &self.evidence.launch.records[*index];
            let sources = self.evidence.scripts.get(&record.label).into_iter().flatten().map(|script| &script.source);
            let lines =
                sources.chain(record.tapped.iter().map(|tapped| &tapped.command)).flat_map(|source| source.lines());
            let directories =
                lines.filter(|line| line.contains("PATH=")).flat_map(|line| line.split(['=', ':', '"', ' ']));
            missed.extend(
                directories
                    .filter_map(crate::hooks::source::command_line::in_home)
                    .map(|directory| directory.join(program)),
            );
        }
        missed.into_iter().find(|path| !home.join(path).exists() && real_home.join(path).exists())
    }
}

/// The parts of an error message that could be paths, with spaces in them or without.
fn paths_in(line: &str) -> impl Iterator<Item = &str> {
    let phrases = line.split(['\'', '"', '`', '‘', '’', ':']).map(str::trim);
    let from_first_slash = phrases.clone().filter_map(|phrase| Some(&phrase[phrase.find(" /")? + 1..]));
    phrases
        .clone()
        .chain(from_first_slash)
        .chain(phrases.flat_map(str::split_whitespace))
        .filter(|part| part.contains('/'))
}
