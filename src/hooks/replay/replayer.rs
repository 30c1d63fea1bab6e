//! Gives lines their outcomes: by replay where that is faithful, and else through the real runtime.

use indexmap::{IndexMap, IndexSet};

use super::cache::Entry;
use super::launcher::{Attempt, HeardLines, LineLauncher, Setback};
use crate::hooks::judge::lines::{Line, Replies};
use crate::hooks::machine::Machine;
use crate::hooks::options::HookOptions;
use crate::hooks::plan::calibration::Calibration;
use crate::hooks::plan::{Origin, TestCase, marked};
use crate::hooks::rounds::Assignment;
use crate::hooks::test_file::Test;
use crate::hooks::trial::SourceLines;
use crate::problem::Result;
use crate::spec::{Profile, TestStep};

/// The same on every machine, so that a hook which keeps state meets the same lines in the same order.
pub const LINES_IN_A_SESSION: usize = 50;
/// Beside one line for each new class of replies.
const FURTHER_SAMPLES: usize = 10;

const ONLY_REPLAYED: &str =
    "With no confinement, the lines were only replayed, and none was given to the runtime itself.";

pub fn in_sessions(lines: &[TestStep]) -> Vec<Vec<TestStep>> {
    lines.chunks(LINES_IN_A_SESSION).map(<[_]>::to_vec).collect()
}

pub struct Replayer<'a> {
    launcher: LineLauncher<'a>,
    entry: Option<Entry>,
    may_replay: bool,
    /// The lines come from transcripts.
    pub is_private: bool,
    pub notes: IndexSet<String>,
}

impl<'a> Replayer<'a> {
    pub fn new(assignment: &'a Assignment, options: &HookOptions, machine: &'a dyn Machine) -> Result<Self> {
        let test = Test { name: assignment.case.test.name.clone(), ..Test::default() };
        let case = TestCase { test, origin: Origin::Lines, lines: None, subdirectory: None, ..assignment.case.clone() };
        machine.admit(&case)?;
        let entry = machine.keeps_calibrations().then(|| Entry::of(assignment, options)).transpose()?;
        let (installed, calibration) =
            (&assignment.installed, entry.as_ref().and_then(Entry::read).unwrap_or_default());
        let launcher = LineLauncher {
            case,
            installed,
            machine,
            calibration,
            is_current: false,
            has_news: false,
            must_trace: false,
            scripts: Default::default(),
            lines_run: None,
        };
        Ok(Self { launcher, entry, may_replay: !options.no_replay, is_private: false, notes: IndexSet::new() })
    }

    pub fn case(&self) -> &TestCase {
        &self.launcher.case
    }

    /// Each session starts from a fresh fixture, and its lines come in their order.
    pub fn try_sessions(&mut self, sessions: &[Vec<TestStep>]) -> Result<Vec<HeardLines>> {
        if sessions.is_empty() {
            return Ok(Vec::new());
        }
        self.with_a_current_calibration(|replayer| replayer.attempt(sessions))
    }

    /// Tries lines that have their outcomes once more, with marks in the scripts, so that no outcome rests on a marked one.
    /// Where they cannot be replayed, that takes the runtime, and is only done for `--lcov`.
    pub fn count_lines(&mut self, lines: &[TestStep]) -> Result<Vec<SourceLines>> {
        let Calibration { obstacle, starts, .. } = &self.launcher.calibration;
        let can_be_replayed =
            |line: &TestStep| starts.by_tool.get(&marked::tool_of(line)).is_some_and(|tool| tool.can_be_replayed);
        let replays = self.may_replay && obstacle.is_none() && lines.iter().all(can_be_replayed);
        if self.launcher.scripts.is_empty() || !(replays || self.case().counts_lines) {
            return Ok(Vec::new());
        }
        self.launcher.lines_run = Some(Vec::new());
        let sessions = in_sessions(lines);
        let tried = if replays { self.launcher.replay(&sessions) } else { self.launcher.stop(&sessions) };
        match (tried, self.launcher.lines_run.take()) {
            (Err(Setback::Problem(problem)), _) => Err(problem),
            (_, lines_run) => Ok(lines_run.into_iter().flatten().collect()),
        }
    }

    /// A quick look, for a caller that leaves such lines to the runtime anyway.
    pub fn objects_to_all(&mut self, sessions: &[Vec<TestStep>]) -> Result<bool> {
        if sessions.iter().flatten().any(|line| !line.is_meant_to_be_stopped()) || sessions.is_empty() {
            return Ok(sessions.is_empty());
        }
        self.with_a_current_calibration(|replayer| {
            replayer.launcher.calibrate(sessions)?;
            let is_objected_to = |line: &Result<Line>, case| line.as_ref().is_ok_and(|line| line.is_objected_to(case));
            let replayed = replayer.replay_what_can_be(sessions)?;
            Ok(replayed.iter().all(|heard| {
                heard.as_ref().is_some_and(|lines| lines.iter().all(|line| is_objected_to(line, replayer.case())))
            }))
        })
    }

    fn with_a_current_calibration<T>(&mut self, attempt: impl Fn(&mut Self) -> Attempt<T>) -> Result<T> {
        let tried = loop {
            match attempt(self) {
                Ok(tried) => break Ok(tried),
                Err(Setback::Problem(problem)) => break Err(problem),
                // A new calibration is current, so this happens once.
                Err(Setback::Outdated) => self.launcher.calibration = Calibration::default(),
            }
        };
        if std::mem::take(&mut self.launcher.has_news)
            && let Some(entry) = &self.entry
            && let Err(problem) = entry.write(&self.launcher.calibration, self.is_private)
        {
            self.notes.insert(format!("The calibration could not be kept. {}", problem.message));
        }
        tried
    }

    fn attempt(&mut self, sessions: &[Vec<TestStep>]) -> Attempt<Vec<HeardLines>> {
        self.launcher.calibrate(sessions)?;
        let mut replayed = self.replay_what_can_be(sessions)?;
        let mut classes = self.classes_of(replayed.iter().flatten().flatten().flatten());
        self.launcher.measure(&classes)?;
        self.confirm(replayed.iter().flatten().flatten().flatten().collect())?;
        if let Some(obstacle) = self.launcher.calibration.obstacle.clone().filter(|_| self.may_replay) {
            self.note_no_replay(&obstacle)?;
            replayed.fill_with(|| None);
        }

        let left = sessions.iter().zip(&replayed).filter(|(_, heard)| heard.is_none());
        let stopped = self.launcher.stop(&left.map(|(lines, _)| lines.clone()).collect::<Vec<_>>())?;
        classes = self.classes_of(stopped.iter().flatten().flatten());
        self.launcher.measure(&classes)?;
        let mut stopped = stopped.into_iter();
        let mut all: Vec<_> = replayed.into_iter().filter_map(|heard| heard.or_else(|| stopped.next())).collect();
        let LineLauncher { case, calibration, .. } = &self.launcher;
        for line in all.iter_mut().flatten().flatten() {
            let replies = Replies::of(line, case, calibration);
            line.settle(
                case,
                calibration,
                calibration.meanings.get(&replies.digest()),
                &Vec::from_iter(replies.class.keys()),
            );
        }
        Ok(all)
    }

    /// None for a session that has to go through the runtime.
    fn replay_what_can_be(&mut self, sessions: &[Vec<TestStep>]) -> Attempt<Vec<Option<HeardLines>>> {
        let mut all: Vec<_> = sessions.iter().map(|_| None).collect();
        if !self.may_replay || self.launcher.calibration.obstacle.is_some() {
            return Ok(all);
        }
        let mut chosen = Vec::new();
        for (index, lines) in sessions.iter().enumerate() {
            let known = &self.launcher.calibration.starts.by_tool;
            match lines.iter().map(marked::tool_of).find(|tool| !known.get(tool).is_some_and(|it| it.can_be_replayed)) {
                Some(tool) => {
                    self.note_no_replay(&format!("a harmless call ({tool}) did not show how to replay one"))?
                }
                None => chosen.push(index),
            }
        }
        let replayed = self.launcher.replay(&Vec::from_iter(chosen.iter().map(|index| sessions[*index].clone())))?;
        for (index, heard) in chosen.into_iter().zip(replayed) {
            match heard.iter().flatten().find_map(|line| line.doubt(self.case(), &self.launcher.calibration)) {
                Some(doubt) => self.note_no_replay(&doubt)?,
                None => all[index] = Some(heard),
            }
        }
        Ok(all)
    }

    /// Each with the first line that got it. Where no hook replied, there is nothing to measure.
    fn classes_of<'l>(&self, lines: impl Iterator<Item = &'l Line>) -> IndexMap<Replies, TestStep> {
        let mut classes = IndexMap::new();
        for line in lines {
            classes.entry(self.replies_of(line)).or_insert_with(|| line.step.clone());
        }
        classes.retain(|replies, _| !replies.class.is_empty());
        classes
    }

    fn replies_of(&self, line: &Line) -> Replies {
        Replies::of(line, self.case(), &self.launcher.calibration)
    }

    /// Where replies are new, a sample of the lines takes both paths. A difference ends replay for these configs.
    fn confirm(&mut self, lines: Vec<&Line>) -> Attempt<()> {
        let (mut new, mut sample) = (IndexSet::new(), IndexSet::new());
        for (index, line) in lines.iter().enumerate() {
            let digest = self.replies_of(line).digest();
            let is_new = self.launcher.calibration.meanings.get(&digest).is_some_and(|meaning| !meaning.is_confirmed);
            // Of two lines with the same replies, the one that is about to fail matters most.
            if is_new && new.insert((digest, line.step.is_meant_to_be_stopped())) {
                sample.insert(index);
            }
        }
        if sample.is_empty() {
            return Ok(());
        }
        sample.extend((0..lines.len()).step_by(lines.len().div_ceil(FURTHER_SAMPLES)));
        sample.sort();
        let steps: Vec<_> = sample.into_iter().map(|index| lines[index].step.clone()).collect();
        if !self.launcher.machine.may_risk_a_guarded_call() {
            self.notes.insert(ONLY_REPLAYED.to_owned());
            return Ok(());
        }
        let sessions = in_sessions(&steps);
        let (replayed, stopped) = (self.launcher.replay(&sessions)?, self.launcher.stop(&sessions)?);
        let mut compared = IndexSet::new();
        for pair in replayed.iter().flatten().zip(stopped.iter().flatten()) {
            // The runtime drops some lines before any hook, such as an edit whose old text is gone.
            let (Ok(replayed), Ok(stopped)) = pair else { continue };
            compared.insert(self.replies_of(replayed).digest());
            let (ours, its) = (self.replies_of(replayed).class, self.replies_of(stopped).class);
            if let Some(label) = ours.keys().chain(its.keys()).find(|label| ours.get(*label) != its.get(*label)) {
                let hook = stopped.name_of_hook(label);
                self.launcher.calibration.obstacle =
                    Some(format!("{hook} answered the runtime otherwise than a replay"));
            }
        }
        for digest in compared {
            self.launcher.calibration.meanings.entry(digest).and_modify(|meaning| meaning.is_confirmed = true);
        }
        self.launcher.has_news = true;
        Ok(())
    }

    fn note_no_replay(&mut self, why: &str) -> Result<()> {
        let name = &Profile::load(&self.case().runtime)?.contract.name;
        self.notes.insert(format!("Lines went through {name} itself and were stopped there, because {why}."));
        Ok(())
    }
}
