//! Finds where our own set-up got in the way of what cannot be traced: a step, a plugin, or any hook on some systems.
//!
//! Only their messages tell of a refused write, of no network or of the throwaway home, and the disk then confirms it.
//! No trace shows a variable that was withheld either, which the user's own environment confirms.

use std::path::{Path, PathBuf};

use super::footprints::{Limits, is_closed_by_us};
use crate::hooks::evidence::{Affected, HookEvidence, HookKind, SetupFault, SetupFaultKind};
use crate::hooks::unset_variable;
use crate::problem::Result;
use crate::spec::Surroundings;
use crate::spec::surroundings::SetupFaultSigns;
use crate::text::excerpt;

/// A shell's exit code for a program that it may not start, which it reports in the words of a refused write.
const NOT_EXECUTABLE: i32 = 126;
/// It leaves a hook over half of the bytes that a socket's path may have.
const LONGEST_HARMLESS_LAUNCH_PATH: usize = 40;

pub struct SetupFaultSearch<'a> {
    pub evidence: &'a HookEvidence,
    pub limits: Limits<'a>,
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
        let found = texts.into_iter().filter_map(|(who, text)| {
            let (kind, subject) = text.lines().find_map(|line| self.in_line(signs, &who, line))?;
            Some(SetupFault { who, kind, subject, spoils_a_decision: false })
        });
        Ok(found.chain(undownloaded).chain(self.withheld_variables()).collect())
    }

    fn withheld_variables(&self) -> impl Iterator<Item = SetupFault> {
        self.evidence.launch.records.iter().enumerate().filter_map(|(index, record)| {
            let name = unset_variable::named_by(record).filter(|name| self.limits.users_variables.contains(*name))?;
            let (who, kind) = (Affected::Hook(index), SetupFaultKind::WithheldVariable);
            Some(SetupFault { who, kind, subject: name.to_owned(), spoils_a_decision: false })
        })
    }

    fn is_traced(&self, call: usize) -> bool {
        self.evidence.footprints.get(&call).is_some_and(|footprint| !footprint.is_partial)
    }

    fn texts(&self) -> Vec<(Affected, String)> {
        let launch = &self.evidence.launch;
        let mut texts = Vec::new();
        for (index, record) in launch.records.iter().enumerate() {
            let Some(end) = record.tapped.as_ref().and_then(|tapped| tapped.end.as_ref()) else { continue };
            let stdout = if end.exit == Some(0) { "" } else { &end.stdout };
            if end.exit != Some(NOT_EXECUTABLE) && (!self.is_traced(index) || end.exit != Some(0)) {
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

    fn in_line(&self, signs: &SetupFaultSigns, who: &Affected, line: &str) -> Option<(SetupFaultKind, String)> {
        // A library refuses such a path before any system call, so not even a trace shows it.
        if signs.long_socket_path.is_in(line) && self.evidence.directory.len() > LONGEST_HARMLESS_LAUNCH_PATH {
            return Some((SetupFaultKind::LongSocketPath, excerpt(line)));
        }
        if matches!(who, Affected::Hook(index) if self.is_traced(*index)) {
            return None;
        }
        if signs.absent.is_in(line)
            && let Some(path) = self.left_at_home(who, line)
        {
            return Some((SetupFaultKind::ThrowawayHome, format!("~/{}", path.display())));
        }
        if let Some(port) = signs.port.regex()?.captures(line).and_then(|found| found[1].parse::<u16>().ok()) {
            return self.limits.cuts_off(port).then(|| (SetupFaultKind::ClosedPort, port.to_string()));
        }
        if !self.limits.network.anywhere && signs.network.is_in(line) {
            return Some((SetupFaultKind::NoNetwork, excerpt(line)));
        }
        let capabilities = self.limits.capabilities?;
        if capabilities.refuses_other_apps && signs.other_app.is_in(line) {
            return Some((SetupFaultKind::OtherApp, excerpt(line)));
        }
        if !capabilities.own_sockets && line.contains("listen EACCES") {
            return Some((SetupFaultKind::NoSockets, excerpt(line)));
        }
        let is_read_only = signs.read_only.is_in(line);
        if !is_read_only && !signs.denied.is_in(line) {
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::confine::{Capabilities, NetworkAccess};
    use crate::evidence::{HookEnd, Record, Tapped};

    fn faults(stderr: &str, refuses_other_apps: bool) -> Vec<SetupFaultKind> {
        let end = HookEnd { exit: Some(1), stderr: stderr.to_owned(), ..HookEnd::default() };
        let mut evidence = HookEvidence::default();
        evidence
            .launch
            .records
            .push(Record { tapped: Some(Tapped { end: Some(end), ..Tapped::default() }), ..Record::default() });
        let capabilities = Some(Capabilities { refuses_other_apps, own_sockets: true, ..Capabilities::default() });
        let limits = Limits {
            capabilities,
            network: &NetworkAccess::default(),
            own_ports: &[],
            real_home: None,
            users_variables: &BTreeSet::new(),
        };
        SetupFaultSearch { evidence: &evidence, limits }.gather().unwrap().iter().map(|fault| fault.kind).collect()
    }

    #[test]
    fn what_seatbelt_keeps_from_other_apps_is_our_fault_and_a_scripts_own_error_is_not() {
        for refusal in [
            "0:40: execution error: Finder got an error: A privilege violation occurred. (-10004)",
            "_LSOpenURLsWithCompletionHandler() failed with error -54.",
            "sandbox-exec: sandbox_apply: Operation not permitted",
        ] {
            assert_eq!((faults(refusal, true), faults(refusal, false)), (vec![SetupFaultKind::OtherApp], Vec::new()));
        }
        assert_eq!(faults("8:9: syntax error: Expected end of line but found identifier. (-2741)", true), []);
    }
}
