//! Makes the launches for lines, and notices when the calibration no longer fits them.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::screening;
use crate::helpers::cue::CannedReply;
use crate::hooks::evidence::HookEvidence;
use crate::hooks::judge::lines::{Heard, Line, Replies, lines_in, meanings_in, take_in_calibration};
use crate::hooks::machine::Machine;
use crate::hooks::plan::calibration::{Calibration, LineOrders, ReplyClass};
use crate::hooks::plan::{Job, Purpose, TestCase, cues, harmless, marked};
use crate::hooks::test_file::Test;
use crate::hooks::trial::SourceLines;
use crate::install::Installed;
use crate::problem::{Code, Problem, READ_THE_LOGS, Result};
use crate::spec::{Profile, StepKind, StepOutcome, TestStep};

/// A launch has a time limit, and a runtime compacts a long conversation.
const MOST_CANNED_CALLS: usize = 40;

/// The lines of one session, each heard or with the reason why not.
pub type HeardLines = Vec<Result<Line>>;

pub type Attempt<T> = std::result::Result<T, Setback>;

pub enum Setback {
    /// The configs have changed since the calibration was made.
    Outdated,
    Problem(Problem),
}

impl From<Problem> for Setback {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

pub struct LineLauncher<'a> {
    /// It has no steps of its own.
    pub case: TestCase,
    pub installed: &'a Installed,
    pub machine: &'a dyn Machine,
    pub calibration: Calibration,
    /// A launch of this run has had the calibration's fingerprint.
    pub is_current: bool,
    /// The calibration holds something that the cache lacks.
    pub has_news: bool,
    /// A sample has shown that even long replays must be traced.
    pub must_trace: bool,
    /// The scripts that the hooks have been seen to run.
    pub scripts: BTreeSet<String>,
    /// Some while the launches count the lines of those scripts, with what they have counted.
    pub lines_run: Option<Vec<SourceLines>>,
}

impl LineLauncher<'_> {
    /// Learns how the hooks are started for each tool that is not known yet.
    pub fn calibrate(&mut self, sessions: &[Vec<TestStep>]) -> Result<()> {
        // The stop is proven with the shell.
        let shell = harmless(StepKind::Shell);
        let lines = [&shell].into_iter().chain(sessions.iter().flatten());
        let tools: IndexMap<_, _> = lines.map(|line| (marked::tool_of(line), line)).collect();
        loop {
            let is_known = |tool: &String| self.calibration.starts.by_tool.contains_key(tool);
            let unknown = tools.iter().filter(|(tool, _)| !is_known(tool)).take(MOST_CANNED_CALLS);
            let mut steps: Vec<_> = unknown.map(|(_, line)| marked::call_like(line, 0)).collect();
            if steps.is_empty() {
                return Ok(());
            }
            let mut orders = LineOrders::default();
            if steps[0].kind == StepKind::Shell {
                orders.rewritten_step = Some(steps.len());
                steps.push(marked::call_like(&shell, 1));
            }
            let job = self.job(Purpose::Canned, steps, orders);
            let evidence = self.evidence_of(std::slice::from_ref(&job))?.remove(0);
            if !self.is_current && evidence.fingerprint != self.calibration.fingerprint {
                self.calibration = Calibration { fingerprint: evidence.fingerprint.clone(), ..Calibration::default() };
            }
            (self.is_current, self.has_news) = (true, true);
            take_in_calibration(&mut self.calibration, &job, &evidence)?;
        }
    }

    pub fn replay(&mut self, sessions: &[Vec<TestStep>]) -> Attempt<Vec<HeardLines>> {
        if self.lines_run.is_some() {
            return self.replay_with(sessions, false);
        }
        if self.must_trace || sessions.iter().flatten().count() <= screening::FEW_LINES {
            return self.replay_with(sessions, true);
        }
        let heard = self.replay_with(sessions, false)?;
        let sample = self.replay_with(&[screening::sample(&heard, &self.case)], true)?;
        self.must_trace =
            sample.iter().flatten().flatten().any(|line| screening::has_something_to_see(line, &self.case));
        if self.must_trace { self.replay_with(sessions, true) } else { Ok(heard) }
    }

    fn replay_with(&mut self, sessions: &[Vec<TestStep>], traces: bool) -> Attempt<Vec<HeardLines>> {
        let job = |lines: &Vec<TestStep>| {
            let mut starts = self.calibration.starts.clone();
            starts.by_tool.retain(|tool, _| lines.iter().any(|line| marked::tool_of(line) == *tool));
            let fingerprint = (!self.is_current).then(|| self.calibration.fingerprint.clone());
            Job {
                traces,
                ..self.job(
                    Purpose::Replayed,
                    lines.clone(),
                    LineOrders { starts, fingerprint, ..LineOrders::default() },
                )
            }
        };
        let jobs: Vec<_> = sessions.iter().map(job).collect();
        Ok(self.hear(&jobs)?.into_iter().map(|heard| heard.into_iter().map(as_line).collect()).collect())
    }

    /// Through the real runtime. It gets no hook's reply, except in a session that has shown a rewrite to matter.
    pub fn stop(&mut self, sessions: &[Vec<TestStep>]) -> Attempt<Vec<HeardLines>> {
        let mut all = self.stop_with(sessions, false)?;
        let is_chained = |line: &Line| line.chained_rewriter(&self.case, &self.calibration).is_some();
        let again: Vec<_> = (0..all.len()).filter(|index| all[*index].iter().flatten().any(is_chained)).collect();
        let chained = self.stop_with(&Vec::from_iter(again.iter().map(|index| sessions[*index].clone())), true)?;
        for (index, heard) in again.into_iter().zip(chained) {
            all[index] = heard;
        }
        Ok(all)
    }

    /// A session that ends early goes on in another.
    fn stop_with(&mut self, sessions: &[Vec<TestStep>], passes_rewrites_on: bool) -> Attempt<Vec<HeardLines>> {
        let profile = Profile::load(&self.case.runtime)?;
        let mut all: Vec<HeardLines> = sessions.iter().map(|_| Vec::new()).collect();
        loop {
            let open: Vec<_> = (0..sessions.len()).filter(|index| all[*index].len() < sessions[*index].len()).collect();
            let mut jobs = Vec::new();
            for index in &open {
                let lines = &sessions[*index][all[*index].len()..];
                let mut steps = cues::proofs(lines, profile);
                steps.extend(lines.iter().map(|line| line.clone().expecting(StepOutcome::Blocked)));
                let orders = LineOrders { passes_rewrites_on, ..LineOrders::default() };
                self.machine.admit(&TestCase {
                    test: Test { steps: steps.clone(), ..self.case.test.clone() },
                    ..self.case.clone()
                })?;
                jobs.push(self.job(Purpose::Stopped, steps, orders));
            }
            if jobs.is_empty() {
                return Ok(all);
            }
            for (index, heard) in open.into_iter().zip(self.hear(&jobs)?) {
                if matches!(heard.first(), Some(Heard::NotReached)) {
                    return Err(not_reached().into());
                }
                for heard in heard.into_iter().take_while(|heard| !matches!(heard, Heard::NotReached)) {
                    let mut line = as_line(heard);
                    if let Ok(line) = &mut line {
                        line.step = sessions[index][all[index].len()].clone();
                    }
                    all[index].push(line);
                }
            }
        }
    }

    /// Has the runtime show what it makes of each class of replies. Each comes with a line that got them.
    pub fn measure(&mut self, classes: &IndexMap<Replies, TestStep>) -> Attempt<()> {
        loop {
            let is_unknown = |(replies, _): &(&Replies, _)| !self.calibration.meanings.contains_key(&replies.digest());
            let unknown: Vec<_> = classes.iter().filter(is_unknown).collect();
            if unknown.is_empty() {
                return Ok(());
            }
            let batches: Vec<_> = unknown.chunks(MOST_CANNED_CALLS).collect();
            let jobs: Vec<_> = batches.iter().map(|batch| self.canned_job(batch)).collect();
            for ((job, evidence), batch) in jobs.iter().zip(self.launch(&jobs)?).zip(batches) {
                for ((replies, _), meaning) in batch.iter().zip(meanings_in(job, &evidence)?) {
                    self.calibration.meanings.extend(meaning.map(|meaning| (replies.digest(), meaning)));
                }
            }
            self.has_news = true;
        }
    }

    fn canned_job(&self, batch: &[(&Replies, &TestStep)]) -> Job {
        let (mut steps, mut canned) = (Vec::new(), Vec::<ReplyClass>::new());
        for (number, (replies, line)) in batch.iter().enumerate() {
            let (first, own) = (marked::call_like(line, 0), marked::call_like(line, number));
            let mut class = replies.class.clone();
            for reply in class.values_mut() {
                // A rewrite is to name this call's own file.
                if let CannedReply::Ends { stdout, .. } = reply {
                    *stdout = stdout.replace(&first.subject, &own.subject);
                }
            }
            steps.push(own);
            canned.push(class);
        }
        self.job(Purpose::Canned, steps, LineOrders { canned, ..LineOrders::default() })
    }

    fn job(&self, purpose: Purpose, steps: Vec<TestStep>, for_lines: LineOrders) -> Job {
        let counted = if self.lines_run.is_some() { self.scripts.clone() } else { BTreeSet::new() };
        let traces = purpose == Purpose::Stopped && counted.is_empty();
        Job { case: self.case.clone(), purpose, steps, wants_payloads: false, traces, counted, for_lines }
    }

    fn hear(&mut self, jobs: &[Job]) -> Attempt<Vec<Vec<Heard>>> {
        let launched = jobs.iter().zip(self.launch(jobs)?);
        Ok(launched.map(|(job, evidence)| lines_in(job, &evidence, &self.calibration)).collect::<Result<_>>()?)
    }

    fn launch(&mut self, jobs: &[Job]) -> Attempt<Vec<HookEvidence>> {
        let launched = self.evidence_of(jobs)?;
        if !self.is_current && launched.iter().any(|evidence| evidence.fingerprint != self.calibration.fingerprint) {
            return Err(Setback::Outdated);
        }
        self.is_current |= !launched.is_empty();
        for evidence in &launched {
            self.scripts.extend(evidence.sources.values().flatten().cloned());
            self.lines_run.iter_mut().for_each(|all| all.extend(evidence.lines_run.clone()));
        }
        Ok(launched)
    }

    fn evidence_of(&self, jobs: &[Job]) -> Result<Vec<HookEvidence>> {
        let launched = self.machine.launch(jobs, self.installed).into_iter();
        launched
            .map(|evidence| evidence?.ok_or_else(|| Problem::internal("a launch for lines gave no evidence")))
            .collect()
    }
}

fn as_line(heard: Heard) -> Result<Line> {
    match heard {
        Heard::Line(line) => Ok(*line),
        Heard::Dropped(problem) => Err(problem),
        Heard::NotReached => Err(not_reached()),
    }
}

fn not_reached() -> Problem {
    Problem::new(
        Code::UnknownResult,
        "The session ended before its first line, or its stop was not proven.",
        READ_THE_LOGS,
    )
}
