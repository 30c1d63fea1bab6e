//! Makes the calls of a search, in the fixture of the session that has just ended.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::RwLock;
use std::time::Duration;

use super::footprints::FootprintReader;
use super::line_counter::LineCounter;
use super::restart;
use super::set_up::Stage;
use crate::engine::pool;
use crate::evidence::{HookEnd, HookStart, Record};
use crate::files;
use crate::helpers::preparation::Preparation;
use crate::helpers::{tap, trace_log};
use crate::hooks::drive::{Caller, Found, Reply, Search, Start, Subject, subjects, supplies};
use crate::hooks::evidence::HookEvidence;
use crate::hooks::judge::{gist_of, reply_class};
use crate::hooks::plan::Job;
use crate::hooks::plan::substitution::{fitted_to, replacements};
use crate::hooks::source::shell::{Variables, simple_commands};
use crate::hooks::trial::{Drive, Input, SourceLines, Stop, Supply};
use crate::problem::{Problem, Result};
use crate::spec::{Profile, StepKind};
use crate::text::{excerpt, json_escaped, replaced};

/// A derived input can set off a whole test suite, which is not waited for.
const LONGEST_CALL: Duration = Duration::from_secs(5);
/// The shell sets these itself.
const SHELLS_OWN: [&str; 9] = ["BASH", "RANDOM", "SECONDS", "LINENO", "PPID", "UID", "OSTYPE", "IFS", "REPLY"];

pub struct Driver<'a> {
    pub job: &'a Job,
    pub stage: &'a Stage<'a>,
    pub profile: &'a Profile,
    pub reader: &'a FootprintReader<'a>,
    /// Whoever changes a file of the fixture holds this alone, so that no other hook's call sees the change.
    pub files: RwLock<()>,
}

impl Driver<'_> {
    /// Hooks that share no script and write no file cannot disturb each other, and are driven side by side.
    pub fn drive_all(&self, evidence: &HookEvidence) -> Result<Vec<Drive>> {
        let subjects = subjects(self.job, self.profile, evidence)?;
        let scripts_of = |subject: &Subject| {
            subject.hook.label.as_ref().and_then(|label| evidence.sources.get(label)).cloned().unwrap_or_default()
        };
        let keeps_to_itself = |subject: &&Subject| {
            let is_its = |index: usize| subject.hook.label.as_ref() == Some(&evidence.launch.records[index].label);
            let own: Vec<_> = evidence.footprints.iter().filter(|(index, _)| is_its(**index)).collect();
            let mut others = subjects.iter().filter(|other| other.index != subject.index);
            !own.is_empty()
                && own.iter().all(|(_, footprint)| footprint.writes.is_empty())
                && others.all(|other| scripts_of(other).is_disjoint(&scripts_of(subject)))
        };
        let (side_by_side, one_by_one): (Vec<_>, Vec<_>) = subjects.iter().partition(keeps_to_itself);
        let drive = |subject: &&Subject| match self.drive(subject, &scripts_of(subject), true)? {
            None => self.drive(subject, &scripts_of(subject), false),
            with_marks => Ok(with_marks),
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let all = pool::map(&side_by_side, cores, drive).into_iter().chain(one_by_one.iter().map(drive));
        let mut drives: Vec<_> = all.filter_map(Result::transpose).collect::<Result<_>>()?;
        drives.sort_by_key(|drive| drive.hook);
        Ok(drives)
    }

    fn alone<T>(&self, change: impl FnOnce() -> T) -> T {
        let _alone = self.files.write();
        change()
    }

    /// None if the hook fails on the very calls that it has just taken.
    fn drive(&self, subject: &Subject, scripts: &BTreeSet<String>, has_marks: bool) -> Result<Option<Drive>> {
        let mut counter = LineCounter::new(self.stage, &format!("hook-{}", subject.index));
        let marked_command =
            shell_text(start_of(subject.starts[0].record)?).and_then(|command| counter.add_command(command));
        self.alone(|| scripts.iter().try_for_each(|name| counter.add_script(name, &self.reader.names, self.stage)))?;
        if !has_marks {
            self.alone(|| counter.take_marks_out())?;
        }
        let mut caller = HookCaller {
            driver: self,
            subject,
            counter: &counter,
            marked_command: marked_command.filter(|_| has_marks),
        };
        let mut search = Search::new(
            subject,
            self.profile,
            counter.sources.iter().map(|source| &source.outline).collect(),
            &mut caller,
        );
        let has_begun = search.begin()?;
        if has_begun && subject.takes_other_inputs {
            search.go_on()?;
        }
        self.alone(|| counter.take_marks_out())?;
        let Found { trials, reached, longest_way, wait, calls, is_slow } = search.found;
        let sources = counted(counter.lines(&reached), &counter, scripts.len());
        let stop = stop_of(&longest_way, &counter, subject.starts[0].record).filter(|_| !sources.is_empty());
        Ok(has_begun.then_some(Drive { hook: subject.index, trials, sources, stop, wait, calls, is_slow }))
    }
}

/// A command that only starts a script is no line of the hook. If no script could be counted, the command alone would flatter it.
fn counted(lines: Vec<Option<SourceLines>>, counter: &LineCounter, scripts: usize) -> Vec<SourceLines> {
    let mut counted: Vec<_> = lines.into_iter().flatten().collect();
    let is_only_a_start = |source: &SourceLines| source.script.is_none() && source.statements.len() == 1;
    let starts_something_else =
        counter.sources.first().is_some_and(|source| source.name.is_none() && source.outline.has_inline_code());
    if counted.iter().all(|source| source.script.is_none()) && (scripts > 0 || starts_something_else) {
        return Vec::new();
    }
    counted.retain(|source| scripts == 0 || !is_only_a_start(source));
    counted
}

fn stop_of(way: &[(usize, usize)], counter: &LineCounter, record: &Record) -> Option<Stop> {
    let is_telling = |(source, index): &&(usize, usize)| counter.sources[*source].outline.statements[*index].is_telling;
    let in_a_script = way.iter().filter(is_telling).rfind(|(source, _)| counter.sources[*source].name.is_some());
    let (number, index) = *in_a_script.or(way.last())?;
    let (source, outline) = (&counter.sources[number], &counter.sources[number].outline);
    let line = outline.statements[index].test_line;
    let passed = way
        .iter()
        .rev()
        .filter(|(own, _)| *own == number)
        .map(|(_, index)| outline.line(outline.statements[*index].line));
    let is_unset =
        |name: &&String| !record.env.contains_key(*name) && !SHELLS_OWN.iter().any(|own| name.starts_with(own));
    let unset_variable =
        passed.take(3).find_map(|text| outline.variables.iter().filter(is_unset).find(|name| text.contains(*name)));
    Some(Stop {
        file: source.name.clone(),
        line,
        text: excerpt(outline.line(line)),
        unset_variable: unset_variable.cloned(),
    })
}

fn start_of(record: &Record) -> Result<&HookStart> {
    record
        .tapped
        .as_ref()
        .and_then(|tapped| tapped.start.as_ref())
        .ok_or_else(|| Problem::internal("a call has no start"))
}

fn shell_text(start: &HookStart) -> Option<&str> {
    match &start.args[..] {
        [.., option, text] if option == "-c" && crate::hooks::source::syntax::is_shell(&start.program) => Some(text),
        _ => None,
    }
}

struct HookCaller<'a> {
    driver: &'a Driver<'a>,
    subject: &'a Subject<'a>,
    counter: &'a LineCounter,
    marked_command: Option<String>,
}

impl HookCaller<'_> {
    fn payload(&self, start: &Start, input: &Input) -> Result<String> {
        let (places, sent) = (&self.driver.stage.places, &start_of(start.record)?.payload);
        let (Some(own), Some(wanted)) = (&start.step, input.step()) else { return Ok(sent.clone()) };
        let (dialect, wanted) =
            (self.driver.profile.dialect(&self.subject.hook.event), wanted.expanded(&places.workspace, &places.home));
        let pairs = replacements(own, &wanted, input.text.as_deref(), dialect, Path::new(&places.workspace));
        let mut pairs = fitted_to(sent, pairs, dialect);
        // A word of the step's may be a part of these too.
        pairs.extend([&places.workspace, &places.launch].map(|place| (json_escaped(place), json_escaped(place))));
        Ok(replaced(sent, &pairs))
    }

    /// An argument can only be added to a command that is one simple command.
    fn with_arguments(&self, start: &HookStart, arguments: &[String]) -> HookStart {
        let mut start = start.clone();
        match shell_text(&start).map(str::to_owned) {
            Some(text) => {
                let takes_them = simple_commands(&text, &Variables::default())
                    .iter()
                    .filter(|command| command.words.first() != Some(&Some("git".into())))
                    .count()
                    == 1;
                let added = if takes_them && !arguments.is_empty() {
                    format!(" {}", shell_words::join(arguments))
                } else {
                    String::new()
                };
                start.args.pop();
                start.args.push(self.marked_command.as_ref().unwrap_or(&text).trim_end().to_owned() + &added);
            }
            None => start.args.extend_from_slice(arguments),
        }
        start
    }

    fn reply(&self, end: &HookEnd, payload: &str, input: &Input) -> Reply {
        let Driver { job, profile, .. } = self.driver;
        let payload = serde_json::from_str(payload).unwrap_or(serde_json::Value::Null);
        let (intents, has_failed) = gist_of(profile, &job.case.target, self.subject.hook, &payload, end);
        let words = format!("{}{}", end.stdout, end.stderr);
        Reply {
            class: reply_class(profile, end),
            words: if input.subject.is_empty() { words } else { words.replace(&input.subject, "") },
            intents,
            has_failed,
            took_too_long: end.interrupted,
            duration_us: end.duration_us,
            ..Reply::default()
        }
    }
}

impl Caller for HookCaller<'_> {
    fn call(&mut self, start: &Start, input: &Input, supplies: &[Supply], traces: bool) -> Result<Reply> {
        let Driver { stage, profile, reader, .. } = self.driver;
        let workspace = Path::new(&stage.places.workspace);
        let (mut payload, mut variables, mut arguments) = (self.payload(start, input)?, Vec::new(), Vec::new());
        if !supplies.is_empty() {
            let subject = if input.kind.is_some_and(StepKind::is_on_a_file) {
                workspace.join(&input.subject).to_string_lossy().into_owned()
            } else {
                input.subject.clone()
            };
            let sent = serde_json::from_str(&payload).unwrap_or(serde_json::Value::Null);
            let given = supplies::give(supplies, sent, input, &subject, profile.dialect(&self.subject.hook.event));
            (payload, variables, arguments) = (given.payload.to_string(), given.variables, given.arguments);
        }
        let again = self.with_arguments(start_of(start.record)?, &arguments);
        let mut hook = restart::command(&again, &start.record.cwd, stage);
        hook.envs(variables);
        let log = if traces { tap::trace(&mut hook, stage.places.launch.as_ref())? } else { None };
        let call = || -> Result<_> {
            let _prepared = input.preparation.apply(workspace);
            let end = restart::run(hook, &again, &payload, LONGEST_CALL)?;
            let events = log.map(|log| trace_log::read(&log)).transpose()?;
            Ok((end, events.and_then(|events| reader.read(&events, start.record, 0)).map(|(footprint, _)| footprint)))
        };
        let (end, footprint) = if input.preparation == Preparation::default() {
            let _shared = self.driver.files.read();
            call()?
        } else {
            self.driver.alone(call)?
        };
        Ok(Reply { reached: self.counter.take_passed()?, footprint, ..self.reply(&end, &payload, input) })
    }

    fn text_of(&self, name: &str) -> Option<String> {
        let Driver { stage, reader, .. } = self.driver;
        let in_plugin = stage.roots().plugin.map(|plugin| plugin.join(name));
        [reader.names.path(name)].into_iter().chain(in_plugin).find_map(|path| files::read_text(&path).ok())
    }

    fn tracked_file(&self) -> Option<String> {
        let mut edits =
            self.driver.job.steps.iter().filter(|step| step.kind == StepKind::Edit && step.extras.is_made_up);
        edits.next().map(|step| step.subject.clone())
    }
}
