//! The calls of a user's hooks in a tapped launch, each tied to its hook and its moment, and read.

use std::sync::OnceLock;

use serde_json::Value;

use super::answer::{Answer, AnswerReader, Channel, is_marked};
use super::timeline::{Moment, Timeline};
use crate::evidence::{Ending, HookEnd, Record, Tapped};
use crate::hooks::config::matchers::{Fit, fit};
use crate::hooks::evidence::{DeclaredHook, HookKind, Scope, ScriptFile};
use crate::hooks::footprint::{Footprint, Lack, LackKind, ScriptDefect};
use crate::hooks::source::embedded::without_printed_text;
use crate::hooks::source::outline::Outline;
use crate::hooks::source::syntax::Language;
use crate::spec::EventKind;
use crate::spec::replies::Intent;

/// A shell does not go on after these errors of its own.
const ENDS_A_SHELL: [&str; 6] = [
    "Syntax error",
    "syntax error near",
    "Bad substitution",
    "Illegal option -o",
    "parameter not set",
    "unbound variable",
];

pub struct HookCall<'a> {
    /// Its place among the launch's records.
    pub index: usize,
    pub record: &'a Record,
    pub tapped: &'a Tapped,
    pub hook: &'a DeclaredHook,
    /// Further declarations that the runtime took for the same hook.
    pub duplicates: Vec<&'a DeclaredHook>,
    pub kind: EventKind,
    pub moment: Moment,
    /// It has asked to run in the background.
    pub is_async: bool,
    pub is_awaited: bool,
    pub scripts: Vec<&'a ScriptFile>,
    /// None where the call could not be traced.
    pub footprint: Option<&'a Footprint>,
    pub termination: Termination,
    pub answer: Answer,
    code: OnceLock<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Termination {
    /// With exit 0, or in a way that asks for a block.
    Clean,
    Failed,
    /// The runtime stopped waiting for it.
    TimedOut,
    /// The session ended first, because nobody waited for it or because we ended the session.
    Unfinished,
}

pub fn all<'a>(timeline: &Timeline<'a>) -> Vec<HookCall<'a>> {
    (0..timeline.launch.records.len()).filter_map(|index| HookCall::at(timeline, index)).collect()
}

impl<'a> HookCall<'a> {
    fn at(timeline: &Timeline<'a>, index: usize) -> Option<Self> {
        let (record, handlers) = (&timeline.launch.records[index], &timeline.profile.users.handlers);
        let tapped = record.tapped.as_ref()?;
        let mut hooks = declarations_of(timeline, record).into_iter();
        let hook = hooks.next()?;
        let kind = match (timeline.profile.event_kind(&hook.event), &hook.scope) {
            // An agent's own stop is a subagent's.
            (EventKind::Stop, Some(Scope::Agent(_))) => EventKind::SubagentStop,
            (kind, _) => kind,
        };
        let first_line = tapped.end.as_ref().and_then(|end| end.stdout.lines().next()).unwrap_or_default();
        let is_async = handlers.async_keys.iter().any(|key| hook.handler[key] == true)
            || is_marked(first_line, timeline.profile.users.answers.background_line.as_ref());
        let scripts = timeline.evidence.scripts.get(&record.label).into_iter().flatten();
        let mut call = Self {
            index,
            record,
            tapped,
            hook,
            duplicates: hooks.collect(),
            kind,
            moment: timeline.moments[index].clone(),
            is_async,
            is_awaited: !is_async && !handlers.unawaited.contains(&kind),
            scripts: scripts.filter(|script| script.seen_from == record.cwd).collect(),
            footprint: timeline.evidence.footprints.get(&index),
            termination: Termination::Clean,
            answer: Answer::default(),
            code: OnceLock::new(),
        };
        call.read(timeline);
        Some(call)
    }

    fn read(&mut self, timeline: &Timeline) {
        let Some(end) = self.end().filter(|end| !end.interrupted) else {
            let we_ended_it =
                timeline.ending(self.moment.turn) == Some(Ending::Endless) || self.outlasted_the_launch(timeline);
            let only_listens = timeline.profile.users.handlers.listeners.contains(&self.hook.event);
            self.termination = if self.is_awaited && !we_ended_it && !only_listens {
                Termination::TimedOut
            } else {
                Termination::Unfinished
            };
            return;
        };
        // An interpreter that cannot read its script exits with the very code that means "block".
        if self.broken_script().is_none() && self.fatal_lack().is_none() && self.fatal_shell_error().is_none() {
            let (profile, target) = (timeline.profile, &timeline.case.target);
            let (event, payload) = (self.hook.event.as_str(), &self.record.payload);
            self.answer = AnswerReader { profile, target, event, kind: self.kind, payload, end }.read();
        }
        // Runtimes differ on whether a response that is not JSON counts as context.
        if self.hook.kind == HookKind::Http {
            self.answer.wants.retain(|wanted| wanted.channel != Channel::PlainText);
        }
        let by_exit_code = self.answer.wants.iter().any(|wanted| wanted.channel == Channel::ExitCode);
        if end.exit != Some(0) && !by_exit_code && !self.answer.validly_wants(Intent::Block) {
            self.termination = Termination::Failed;
        }
    }

    /// It was still running, and within its own timeout, when the launch ran out of time.
    fn outlasted_the_launch(&self, timeline: &Timeline) -> bool {
        let Some(expiry) = timeline.launch.expiry() else { return false };
        let own_limit = timeline.profile.users.handlers.timeout_of(&self.hook.handler);
        let lasted_us = match self.end() {
            Some(end) => end.duration_us,
            None => own_limit.and_then(|limit| limit.as_micros().try_into().ok()).unwrap_or(u64::MAX),
        };
        timeline.is_cut_off(self.index) && self.tapped.started_us.saturating_add(lasted_us) >= expiry.at_us
    }

    pub fn end(&self) -> Option<&'a HookEnd> {
        self.tapped.end.as_ref()
    }

    pub fn stdout(&self) -> &'a str {
        self.end().map_or("", |end| &end.stdout)
    }

    pub fn stderr(&self) -> &'a str {
        self.end().map_or("", |end| &end.stderr)
    }

    pub fn printed(&self, text: &str) -> bool {
        self.stdout().contains(text) || self.stderr().contains(text)
    }

    pub fn exit(&self) -> Option<i32> {
        self.end()?.exit
    }

    pub fn milliseconds(&self) -> Option<u64> {
        self.end().map(|end| end.duration_us.div_ceil(1000))
    }

    pub fn is_of(&self, hook: &DeclaredHook) -> bool {
        self.hook.id() == hook.id() || self.duplicates.iter().any(|same| same.id() == hook.id())
    }

    pub fn is_for(&self, call: &str) -> bool {
        self.moment.call.as_deref() == Some(call)
    }

    pub fn broke(&self) -> bool {
        matches!(self.termination, Termination::Failed | Termination::TimedOut)
    }

    /// It ended well, and printed something that the runtime had to make sense of.
    pub fn may_have_been_rejected(&self) -> bool {
        self.end().is_some_and(|end| end.exit == Some(0) && !end.output_is_open)
            && !["", "{}"].contains(&self.stdout().trim())
    }

    /// It asks for this, in a way and at a time that the runtime heeds.
    pub fn insists_on(&self, intent: Intent) -> bool {
        !self.is_async && self.answer.validly_wants(intent)
    }

    /// A script or a program that it did not get, where it then failed with no word of its own.
    pub fn fatal_lack(&self) -> Option<&'a Lack> {
        let (end, lacks) = (self.end().filter(|end| end.exit != Some(0))?, &self.footprint?.lacks);
        let output = format!("{}{}", end.stdout, end.stderr);
        let is_silent = lacks.iter().fold(output.clone(), |rest, lack| rest.replace(&lack.said, "")).trim().is_empty();
        let is_fatal = |lack: &&Lack| {
            let is_quoted = !lack.said.is_empty() && output.contains(&lack.said);
            match (lack.kind, lack.is_the_shells) {
                (LackKind::File, _) => false,
                (_, true) => end.exit == Some(127) || (is_silent && (is_quoted || lack.ends_its_shell())),
                (LackKind::Script, false) => is_silent || is_quoted,
                (LackKind::Program, false) => is_quoted,
            }
        };
        lacks.iter().find(is_fatal)
    }

    /// Without what its shell wrote there.
    pub fn own_stderr(&self) -> String {
        let errors = self.footprint.iter().flat_map(|footprint| &footprint.shell_errors);
        errors.fold(self.stderr().to_owned(), |rest, error| rest.replace(error, ""))
    }

    /// The error that ended its shell, where the hook said nothing itself. A plain `sh` then exits 2.
    pub fn fatal_shell_error(&self) -> Option<&'a str> {
        let (exit, errors) = (self.exit().filter(|exit| *exit != 0)?, &self.footprint?.shell_errors);
        let is_silent = self.stdout().trim().is_empty() && self.own_stderr().trim().is_empty();
        let fatal = errors.iter().find(|error| ENDS_A_SHELL.iter().any(|sign| error.contains(sign)));
        let may_be_its_own_exit = self.code().contains(&format!("exit {exit}"));
        let shown = errors.iter().rfind(|error| !may_be_its_own_exit && self.stderr().contains(*error));
        fatal.or(shown).filter(|_| is_silent).map(String::as_str)
    }

    /// A file with a defect on disk, which this call's failure also points to.
    pub fn broken_script(&self) -> Option<(&'a ScriptFile, &'a ScriptDefect)> {
        let end = self.end().filter(|end| end.exit != Some(0))?;
        self.scripts.iter().find_map(|script| {
            let defect = script.defect.as_ref()?;
            let is_named = match defect {
                ScriptDefect::Syntax(message) => end.stderr.contains(message),
                // The footprint shows whether the hook got as far as to miss it.
                ScriptDefect::Missing
                | ScriptDefect::MissingAfterCd
                | ScriptDefect::InPlugin
                | ScriptDefect::OtherCase(_) => {
                    self.footprint.is_none()
                        && (self.tapped.command.trim_end_matches(['"', '\'']).ends_with(&script.path)
                            || end.stderr.contains(&script.path))
                }
                _ => end.stderr.contains(&script.path),
            };
            let did_not_start = script.is_program && matches!(end.exit, Some(126 | 127));
            (is_named || did_not_start).then_some((*script, defect))
        })
    }

    /// The same, with the file's path from the workspace or the plugin.
    pub fn defect(&self, timeline: &Timeline) -> Option<(&'a str, &'a ScriptDefect)> {
        let (script, defect) = self.broken_script()?;
        let plugin_root = timeline.profile.users.plugin.as_ref().and_then(|it| self.record.env.get(&it.root_variable));
        let mut roots = plugin_root.filter(|root| !root.is_empty()).into_iter().chain([&timeline.launch.workspace]);
        let inner = roots.find_map(|root| script.path.strip_prefix(root.as_str()));
        Some((inner.map_or(script.path.as_str(), |rest| rest.trim_start_matches('/')), defect))
    }

    /// How it failed, as a sentence.
    pub fn ending(&self) -> String {
        match self.exit() {
            _ if matches!(self.hook.kind, HookKind::Plugin | HookKind::Module) => "It threw by mistake.".to_owned(),
            Some(code) => format!("It ended with exit code {code}."),
            None => "A signal ended it.".to_owned(),
        }
    }

    /// Such words choose among causes, once a crash is certain.
    pub fn says_any(&self, signs: &[&str]) -> bool {
        signs.iter().any(|sign| self.stderr().contains(sign))
    }

    /// The command and its scripts, without the lines that are comments.
    pub fn code(&self) -> &str {
        self.code.get_or_init(|| self.without_comments())
    }

    fn without_comments(&self) -> String {
        let code_of = |script: &&ScriptFile| match Language::of_file(&script.path, &script.source) {
            Some(Language::Shell) => without_printed_text(&script.source),
            _ => script.source.clone(),
        };
        let sources: Vec<_> =
            [self.tapped.command.clone()].into_iter().chain(self.scripts.iter().map(code_of)).collect();
        let is_comment = |line: &str| ["#", "//", "/*", "* "].iter().any(|mark| line.trim_start().starts_with(mark));
        sources.iter().flat_map(|source| source.lines()).filter(|line| !is_comment(line)).collect::<Vec<_>>().join("\n")
    }

    /// A guess from the words of its command and its scripts.
    pub fn could_refuse(&self) -> bool {
        let scripts = self.scripts.iter().map(|it| (Language::of_file(&it.path, &it.source), &it.source));
        let mut sources = scripts.chain([(Some(Language::Shell), &self.tapped.command)]);
        sources.any(|(language, text)| match language.and_then(|language| Outline::of(language, text)) {
            Some(outline) => outline.statements.iter().any(|statement| statement.refuses),
            None => true,
        })
    }

    pub fn tool_name(&self, timeline: &Timeline) -> Option<&'a str> {
        timeline.profile.dialect(&self.hook.event).field(&self.record.payload, "tool_name")?.as_str()
    }
}

/// Equal commands share a label, so the matchers tell which of them the runtime meant.
fn declarations_of<'a>(timeline: &Timeline<'a>, record: &Record) -> Vec<&'a DeclaredHook> {
    let labelled: Vec<_> =
        timeline.evidence.hooks.iter().filter(|hook| hook.label.as_ref() == Some(&record.label)).collect();
    if labelled.len() < 2 {
        return labelled;
    }
    let fits = |hook: &&DeclaredHook| {
        let names: Vec<_> = match timeline.profile.dialect(&hook.event).field(&record.payload, "tool_name") {
            Some(name) => vec![name],
            None => record.payload.as_object().into_iter().flat_map(|fields| fields.values()).collect(),
        };
        names.into_iter().any(|name| fit(hook.matcher.as_deref(), Value::as_str(name)) > Fit::Partly)
    };
    let fitting: Vec<_> = labelled.iter().copied().filter(fits).collect();
    if fitting.is_empty() { labelled } else { fitting }
}
