//! Follows one hook along its chain: loaded, fired, exited cleanly, understood. The first broken link is the cause.

use std::ops::RangeInclusive;

use serde_json::Value;

use super::inventory::Declared;
use super::play::{CRASH_SIGNS, Play, shadow_label};
use super::profile::Profile;
use super::results::{Cause, Fault};
use super::{excerpt, replies};
use crate::evidence::Record;
use crate::runtime::HookRun;

pub const LINKS: [&str; 4] = ["loaded", "fired", "exited cleanly", "understood"];
pub const WHOLE_SESSION: RangeInclusive<u64> = 0..=u64::MAX;

/// One hook in one stretch of a diagnosis run.
pub struct Chain<'a> {
    play: &'a Play<'a>,
    pub hook: &'a Declared,
    /// The calls of a control hook with the same event and matcher: what the hook should have received.
    pub due: Vec<&'a Record>,
    /// The calls of one with no matcher.
    offered: Vec<&'a Record>,
    pub runs: Vec<&'a HookRun>,
}

/// The index in `LINKS` of the link that a cause breaks.
pub fn link_of(cause: Cause) -> usize {
    match cause {
        Cause::ConfigNotLoaded | Cause::NotTrusted | Cause::UnknownEvent | Cause::RuleShadowed => 0,
        Cause::MatcherMissed => 1,
        Cause::ProgramMissing
        | Cause::NotExecutable
        | Cause::Crashed
        | Cause::TimedOut
        | Cause::PayloadFieldMissing => 2,
        _ => 3,
    }
}

impl<'a> Chain<'a> {
    pub fn all(play: &'a Play, window: &RangeInclusive<u64>) -> Vec<Self> {
        let chain = |(index, hook): (usize, &'a Declared)| {
            let label = shadow_label(index);
            Self {
                play,
                hook,
                due: play.records(&label, window),
                offered: play.records(&format!("{label}-all"), window),
                runs: Vec::new(),
            }
        };
        let mut chains: Vec<_> = play.declared.iter().enumerate().map(chain).collect();
        for run in play.log.runs.iter().filter(|run| window.contains(&run.at_ms) && !run.is_ours()) {
            let best = chains.iter().map(|chain| chain.claim_to(run)).max().filter(|best| *best > 0);
            chains.iter_mut().filter(|chain| Some(chain.claim_to(run)) == best).for_each(|chain| chain.runs.push(run));
        }
        chains
    }

    /// How well a logged run fits this hook. Logs name a hook by its command, an expansion of it, a label or only a file.
    fn claim_to(&self, run: &HookRun) -> u8 {
        let (hook, profile) = (self.hook, self.play.profile);
        let same_event = hook.event.eq_ignore_ascii_case(&run.event)
            || profile.event_key(&hook.event).is_some_and(|key| profile.event_key(&run.event) == Some(key));
        let script = script_word(&hook.command).rsplit('/').next().unwrap_or_default();
        let is_due = !self.due.is_empty();
        match &run.command {
            _ if !same_event || hook.is_rule => 0,
            Some(name)
                if *name == hook.command
                    || ["command", "name", "statusMessage"].iter().any(|key| hook.handler[key] == **name) =>
            {
                6 + u8::from(is_due)
            }
            Some(name) => {
                2 * u8::from(!script.is_empty() && name.contains(script))
                    * (1 + u8::from(name.ends_with(hook.command.rsplit('/').next().unwrap_or_default())))
            }
            None if !is_due
                || self.complaint().is_some()
                || run.file.as_ref().is_some_and(|file| !hook.path.ends_with(file.trim_start_matches("~/"))) =>
            {
                0
            }
            None => 1 + u8::from(!script.is_empty() && run.stderr.contains(script)),
        }
    }

    /// Where the log names every run, a hook fired only if it is there. Elsewhere, its control hook must speak for it.
    pub fn fired(&self) -> bool {
        let logged = |run: &HookRun| run.is_ours() && run.event.eq_ignore_ascii_case(&self.hook.event);
        !self.runs.is_empty()
            || (!self.due.is_empty() && !self.play.log.runs.iter().any(logged) && self.complaint().is_none())
    }

    fn complaint(&self) -> Option<&String> {
        // With its directory, since several files are called hooks.json or settings.json.
        let name = std::path::Path::new(self.hook.path.parent()?.file_name()?).join(self.hook.path.file_name()?);
        self.play.log.warnings.iter().find(|warning| warning.contains(&*name.to_string_lossy()))
    }

    /// `any_miss` makes every matcher that missed a fault, and not only one that was plainly meant to match.
    pub fn fault(&self, trusted: bool, any_miss: bool) -> Option<Fault> {
        let proven_alive = self.runs.iter().any(|run| run.command.is_some() && !run.failed());
        let on_paper = self.hook.fault.clone().filter(|fault| !proven_alive || fault.cause == Cause::TimedOut);
        on_paper
            .or_else(|| self.not_loaded(trusted))
            .or_else(|| self.missed(any_miss))
            .or_else(|| self.runs.iter().find_map(|run| self.run_fault(run)))
    }

    fn not_loaded(&self, trusted: bool) -> Option<Fault> {
        let name = &self.play.profile.contract.name;
        if !trusted && self.play.profile.users.needs_trust && self.runs.is_empty() && !self.hook.is_rule {
            return Some(Fault::new(
                Cause::NotTrusted,
                format!("{name} skips this hook until it has been trusted, and says nothing of that."),
            ));
        }
        let all_silent = self.play.evidence.records.is_empty();
        match self.complaint() {
            _ if self.fired() || self.hook.is_rule => None,
            Some(complaint) => Some(Fault::new(Cause::ConfigNotLoaded, format!("{name} says: {}", excerpt(complaint)))),
            None if all_silent => Some(Fault::new(
                Cause::ConfigNotLoaded,
                "No hook ran at all, not even a control hook: a setting has switched hooks off.",
            )),
            None if self.due.is_empty() => None,
            None => Some(Fault::new(
                Cause::ConfigNotLoaded,
                format!(
                    "A control hook with the same event and matcher fired, but {name} never ran this one. Look for a flaw anywhere in its file."
                ),
            )),
        }
    }

    fn missed(&self, any_miss: bool) -> Option<Fault> {
        let matcher = self
            .hook
            .matcher
            .as_ref()
            .filter(|_| !self.fired() && self.due.is_empty() && self.hook.handler.get("if").is_none())?;
        let (dialect, _) = self.play.profile.event(&self.hook.event)?;
        let names: indexmap::IndexSet<_> =
            self.offered.iter().filter_map(|record| dialect.field(&record.payload, "tool_name")?.as_str()).collect();
        let others = Profile::all().unwrap_or_default();
        let meant = |name: &&&str| {
            let kind = dialect
                .tools
                .iter()
                .find(|(_, tool)| tool.hook_names.iter().any(|known| known == **name))
                .map(|(key, _)| key);
            let foreign_names =
                others.iter().filter_map(|other| other.contract.tools.get(kind?)).flat_map(|tool| &tool.hook_names);
            let mut spellings = foreign_names.map(String::as_str).chain([**name]);
            spellings.any(|spelling| {
                matcher
                    .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                    .any(|word| word.eq_ignore_ascii_case(spelling))
            })
        };
        let name = names.iter().find(meant).or(names.last().filter(|_| any_miss))?;
        Some(Fault::new(
            Cause::MatcherMissed,
            format!("The matcher `{matcher}` did not match: the tool's name is `{name}`."),
        ))
    }

    fn run_fault(&self, run: &HookRun) -> Option<Fault> {
        let said =
            if run.stderr.trim().is_empty() { String::new() } else { format!(" It said: {}", excerpt(&run.stderr)) };
        let signs = |signs: &[&str]| signs.iter().any(|sign| run.stderr.contains(sign));
        let died = run.exit == Some(2) && CRASH_SIGNS.as_ref().is_some_and(|signs| signs.is_match(&run.stderr));
        let mut fault = match run.exit {
            _ if run.timed_out => Fault::new(
                Cause::TimedOut,
                format!(
                    "It outlasted its timeout, which {} counts in {}.",
                    self.play.profile.contract.name,
                    if self.play.profile.users.timeout_in_ms { "milliseconds" } else { "seconds" }
                ),
            ),
            Some(126) => Fault::new(
                Cause::NotExecutable,
                format!("Its program could not be executed: give it the execute bit, with `chmod +x`.{said}"),
            ),
            _ if run.not_started && signs(&["EACCES"]) => {
                Fault::new(Cause::NotExecutable, format!("Its program lacks the execute bit.{said}"))
            }
            _ if run.not_started
                || run.exit == Some(127)
                || ((died || run.failed()) && signs(&["can't open file", "cannot open", "Cannot find module"])) =>
            {
                Fault::new(
                    Cause::ProgramMissing,
                    format!("A program or script was not found.{}{said}", self.why_missing()),
                )
            }
            _ if run.failed() && signs(&["KeyError", "Cannot read properties of undefined"]) => Fault::new(
                Cause::PayloadFieldMissing,
                format!("It crashed reading a field that is not there.{said} {}", self.payload_fields()),
            ),
            Some(1)
                if !died
                    && self
                        .play
                        .profile
                        .event_key(&self.hook.event)
                        .is_some_and(|key| ["pre_tool", "prompt", "stop"].contains(&key)) =>
            {
                Fault::new(
                    Cause::Crashed,
                    format!(
                        "It ended with exit code 1, which counts as a crash. To block, exit 2 or print a decision.{said}"
                    ),
                )
            }
            Some(code) if died || run.failed() => {
                Fault::new(Cause::Crashed, format!("It ended with exit code {code}.{said}"))
            }
            None if run.failed() => Fault::new(Cause::Crashed, format!("It did not exit by itself.{said}")),
            _ => replies::fault(self.play.profile, &self.hook.event, run)?,
        };
        if run.command.is_none() && self.play.declared.iter().filter(|other| other.event == self.hook.event).count() > 1
        {
            fault.detail += " The runtime's log does not say which of this event's hooks that was.";
        }
        Some(fault)
    }

    fn why_missing(&self) -> String {
        let (handler, script) = (&self.hook.handler, script_word(&self.hook.command));
        if handler.get("args").is_some() && handler["command"].as_str().is_some_and(|command| command.contains(' ')) {
            return " With `args`, there is no shell and all of `command` is the program's name: move the rest into `args`.".to_owned();
        }
        match script.contains('/') && self.play.stage.places.path(script).exists() && !script.starts_with('/') {
            true => format!(
                " `{script}` is relative, and the hook's directory moves with `cd`: start the path at the project's root."
            ),
            false => String::new(),
        }
    }

    pub fn payload_fields(&self) -> String {
        let Some(record) = self.due.last() else { return String::new() };
        let paths = |(key, value): (&String, &Value)| match value.as_object() {
            Some(members) if !members.is_empty() => members.keys().map(|member| format!("{key}.{member}")).collect(),
            _ => vec![key.clone()],
        };
        format!(
            "The payload has: {}.",
            record.payload.as_object().into_iter().flatten().flat_map(paths).collect::<Vec<_>>().join(", ")
        )
    }

    /// For a hook that let a command pass in silence: it parses the payload, but never names the command's real place.
    pub fn reads_elsewhere(&self) -> Option<Fault> {
        let (dialect, _) = self.play.profile.event(&self.hook.event)?;
        let pointer = dialect
            .pointer("command")
            .filter(|pointer| self.due.last().is_some_and(|record| record.payload.pointer(pointer).is_some()))?;
        let name = script_word(&self.hook.command).rsplit('/').next()?;
        let roots = self.play.stage.roots();
        let files = [Some(roots.workspace), roots.home, roots.plugin]
            .into_iter()
            .flatten()
            .flat_map(|root| ignore::WalkBuilder::new(root).standard_filters(false).build().flatten());
        let script = files
            .filter(|entry| entry.file_name() == name)
            .find_map(|entry| crate::files::read_text(entry.path()).ok());
        let source = format!("{} {}", self.hook.command, script.unwrap_or_default());
        let code =
            source.lines().filter(|line| !line.trim_start().starts_with(['#', '/'])).collect::<Vec<_>>().join("\n");
        let parses = ["jq ", "json.load", "JSON.parse"].iter().any(|sign| code.contains(sign));
        let unnamed = pointer
            .split('/')
            .skip(1)
            .find(|key| ![".", "\"", "'", "{ "].iter().any(|lead| code.contains(&format!("{lead}{key}"))))
            .filter(|_| parses)?;
        let detail = format!(
            "It never names `{unnamed}`, so it seems to read a field that is not there. {}",
            self.payload_fields()
        );
        Some(Fault::new(Cause::PayloadFieldMissing, detail))
    }
}

/// The word of a command that names its script: the last with a slash or an extension, or else the program.
fn script_word(command: &str) -> &str {
    let words = || command.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
    words()
        .rfind(|word| word.contains('/') || (word.contains('.') && !word.starts_with('-')))
        .or(words().next())
        .unwrap_or_default()
}
