//! Tries each distinct call once, a batch at a time, and keeps only what became of it.

use std::collections::HashMap;
use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};

use crate::hooks::machine::Machine;
use crate::hooks::replay::{LINES_IN_A_SESSION, Replayer, in_sessions};
use crate::hooks::results::back_test::{BackTest, BuildResults, Decision, Entry};
use crate::hooks::results::masking::Mask;
use crate::problem::{Problem, Result};
use crate::spec::{StepOutcome, TestStep};

/// For each job. With more, a core waits less at the end of a batch, and more memory is held.
const SESSIONS_IN_A_BATCH: usize = 3;
const BETWEEN_REPORTS: Duration = Duration::from_secs(10);
/// A fault of the set-up may show in every call, each time in other words.
const MOST_ERRORS: usize = 10;

/// A project and its plugins are tried apart, so each build has a replayer for each of them.
#[derive(Default)]
pub struct Build<'a> {
    pub now: Vec<Replayer<'a>>,
    /// Empty without `--base`.
    pub before: Vec<Replayer<'a>>,
}

pub struct Tally<'a> {
    results: BackTest,
    builds: Vec<Build<'a>>,
    /// The place of each call in the results, by its digest.
    places: HashMap<[u8; 32], usize>,
    /// The last calls of the results, which have not been tried yet.
    batch: Vec<TestStep>,
    batch_size: usize,
    machine: &'a dyn Machine,
    last_report: Instant,
}

impl<'a> Tally<'a> {
    /// `names` are the runtime and the version of each build.
    pub fn new<'n>(
        mut results: BackTest,
        builds: Vec<Build<'a>>,
        names: impl Iterator<Item = &'n (String, String)>,
        jobs: usize,
        machine: &'a dyn Machine,
    ) -> Self {
        let of_build = |(runtime, runtime_version)| BuildResults { runtime, runtime_version, entries: Vec::new() };
        results.builds = names.cloned().map(of_build).collect();
        let batch_size = jobs.max(1) * SESSIONS_IN_A_BATCH * LINES_IN_A_SESSION;
        Self {
            results,
            builds,
            places: HashMap::new(),
            batch: Vec::new(),
            batch_size,
            machine,
            last_report: Instant::now(),
        }
    }

    pub fn add(&mut self, line: TestStep) -> Result<()> {
        let digest = Sha256::digest(serde_json::to_vec(&line).map_err(Problem::internal)?);
        match self.places.entry(digest.into()) {
            Occupied(place) => self.results.calls[*place.get()].1 += 1,
            Vacant(place) => {
                place.insert(self.results.calls.len());
                self.results.calls.push((line.title().masked(), 1));
                self.batch.push(line);
            }
        }
        if self.batch.len() < self.batch_size {
            return Ok(());
        }
        self.try_batch()?;
        if let Some(observer) = self.machine.observer().filter(|_| self.last_report.elapsed() > BETWEEN_REPORTS) {
            observer.tell(&format!("Tried {} different calls so far.", self.results.calls.len()));
            self.last_report = Instant::now();
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<BackTest> {
        self.try_batch()?;
        let replayers = self.builds.into_iter().flat_map(|build| build.now.into_iter().chain(build.before));
        self.results.notes.extend(replayers.flat_map(|replayer| replayer.notes).map(String::masked));
        Ok(self.results)
    }

    fn try_batch(&mut self) -> Result<()> {
        let lines = std::mem::take(&mut self.batch);
        let first = self.results.calls.len() - lines.len();
        for (number, build) in self.builds.iter_mut().enumerate() {
            for (index, now, before) in build.try_lines(&lines)? {
                let (decision, before) =
                    (keep(&mut self.results, now), before.and_then(|it| keep(&mut self.results, it)));
                let before = before.filter(|_| decision.is_some());
                self.results.builds[number].entries.push(Entry { call: first + index, decision, before });
            }
            for replayer in build.now.iter_mut().filter(|replayer| replayer.case().counts_lines) {
                let lines_run = replayer.count_lines(&lines)?;
                self.results.lines_run.add(replayer.case(), &lines_run);
            }
        }
        Ok(())
    }
}

fn keep(results: &mut BackTest, decision: Result<Decision>) -> Option<usize> {
    match decision {
        Ok(Decision { outcome, by, reason }) => {
            Some(results.decisions.insert_full(Decision { outcome, by: by.masked(), reason: reason.masked() }).0)
        }
        Err(problem) => {
            results.errors.extend((results.errors.len() < MOST_ERRORS).then(|| problem.masked()));
            None
        }
    }
}

/// A line's place, what becomes of it, and what did before.
type Tried = (usize, Result<Decision>, Option<Result<Decision>>);

impl Build<'_> {
    /// With a base, only the lines that end differently, each of which has been tried again alone.
    fn try_lines(&mut self, lines: &[TestStep]) -> Result<Vec<Tried>> {
        let sessions = in_sessions(lines);
        let now = decisions(&mut self.now, &sessions)?;
        if self.before.is_empty() {
            return Ok(now.into_iter().enumerate().map(|(index, now)| (index, now, None)).collect());
        }
        let before = decisions(&mut self.before, &sessions)?;
        let changed: Vec<_> = (0..lines.len()).filter(|index| may_differ(&now[*index], &before[*index])).collect();
        let alone: Vec<_> = changed.iter().map(|index| vec![lines[*index].clone()]).collect();
        let again = decisions(&mut self.now, &alone)?.into_iter().zip(decisions(&mut self.before, &alone)?);
        let confirmed = changed.into_iter().zip(again).filter(|(_, (now, before))| may_differ(now, before));
        Ok(confirmed.map(|(index, (now, before))| (index, now, Some(before))).collect())
    }
}

fn may_differ(now: &Result<Decision>, before: &Result<Decision>) -> bool {
    !matches!((now, before), (Ok(now), Ok(before)) if now.outcome == before.outcome)
}

/// One for each line. Sets of hooks are used together, so the strictest counts.
fn decisions(sets: &mut [Replayer], sessions: &[Vec<TestStep>]) -> Result<Vec<Result<Decision>>> {
    let mut strictest = Vec::new();
    for replayer in sets {
        for (index, line) in replayer.try_sessions(sessions)?.into_iter().flatten().enumerate() {
            let decision = match line {
                Ok(line) => line.decision(replayer.case()),
                Err(dropped) => Ok(Decision { outcome: StepOutcome::Refused, by: None, reason: Some(dropped.message) }),
            };
            match strictest.get_mut(index) {
                Some(known) if strictness(&decision) > strictness(known) => *known = decision,
                Some(_) => {}
                None => strictest.push(decision),
            }
        }
    }
    Ok(strictest)
}

/// A call that one set could not try has no outcome, whatever the others say.
fn strictness(decision: &Result<Decision>) -> (usize, bool) {
    use StepOutcome::{Asked, Blocked, HookError, Ran, Refused};
    let place_of =
        |outcome| [Ran, Asked, Refused, HookError, Blocked].iter().take_while(|known| **known != outcome).count();
    decision.as_ref().map_or((usize::MAX, true), |decision| (place_of(decision.outcome), decision.by.is_some()))
}
