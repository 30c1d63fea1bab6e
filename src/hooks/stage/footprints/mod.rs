//! Turns the tracer's logs into footprints.

mod lacks;
mod names;
mod obstacles;
mod runs;
mod touches;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::{Duration, Instant};

pub use names::Names;
pub use obstacles::{Limits, is_closed_by_us};

use super::set_up::Stage;
use crate::evidence::Record;
use crate::files;
use crate::helpers::trace_log::{self, TraceEvent};
use crate::hooks::evidence::{Affected, DeclaredHook, HookEvidence, HookKind, SetupFault};
use crate::hooks::footprint::Footprint;
use crate::problem::Result;

/// For what a hook has left running, once the session is over.
const LONGEST_WAIT: Duration = Duration::from_secs(3);
const PAUSE: Duration = Duration::from_millis(20);
const UNTRACED: &str = "Hooks cannot be traced on this system, so only the files that their commands name were looked at. \
    A program that is missing further in, or an error that a hook hides, goes unseen.";
const PARTLY_TRACED: &str = "A hook made too many system calls to be traced to its end.";

pub struct FootprintReader<'a> {
    stage: &'a Stage<'a>,
    pub names: Names,
    limits: Limits<'a>,
}

impl<'a> FootprintReader<'a> {
    pub fn new(stage: &'a Stage<'a>, limits: Limits<'a>) -> Result<Self> {
        Ok(Self { stage, names: Names::of(stage, limits.real_home)?, limits })
    }

    pub fn add_to(&self, evidence: &mut HookEvidence, waits_for_the_background: bool) -> Result<()> {
        let patience = Instant::now() + if waits_for_the_background { LONGEST_WAIT } else { Duration::ZERO };
        for (index, record) in evidence.launch.records.iter_mut().enumerate() {
            let is_its = |hook: &&DeclaredHook| hook.label.as_ref() == Some(&record.label);
            let is_a_command = evidence.hooks.iter().find(is_its).is_some_and(|hook| hook.kind == HookKind::Command);
            let log = record.tapped.as_mut().and_then(|tapped| tapped.trace_log.take());
            let events = log.as_ref().map(|log| events_in(log, patience)).transpose()?;
            let Some((footprint, fault)) = events.and_then(|events| self.read(&events, record, index)) else {
                let was_started = log.is_some() || !cfg!(target_os = "linux");
                add_note(&mut evidence.notes, UNTRACED, is_a_command && was_started);
                continue;
            };
            if let Some(end) = record.tapped.as_mut().and_then(|tapped| tapped.end.as_mut()) {
                // Programs in a pipeline are held up side by side, so the sum can be more than the call took.
                end.duration_us -= footprint.cost_us.min(end.duration_us * 3 / 4);
            }
            add_note(&mut evidence.notes, PARTLY_TRACED, footprint.is_partial);
            evidence.footprints.insert(index, footprint);
            evidence.setup_faults.extend(fault);
        }
        Ok(())
    }

    /// The scripts that were seen to run, and those that a command names.
    pub fn sources(&self, evidence: &HookEvidence) -> BTreeMap<String, BTreeSet<String>> {
        let mut sources = BTreeMap::<_, BTreeSet<_>>::new();
        for (index, footprint) in &evidence.footprints {
            sources
                .entry(evidence.launch.records[*index].label.clone())
                .or_default()
                .extend(footprint.scripts.iter().cloned());
        }
        for (label, scripts) in evidence.scripts.iter().filter(|_| evidence.footprints.is_empty()) {
            let paths = scripts.iter().filter(|script| script.path.contains('/') || !script.is_program);
            let paths = paths.map(|script| {
                files::without_dots(&Path::new(&script.seen_from).join(&script.path)).to_string_lossy().into_owned()
            });
            sources
                .entry(label.clone())
                .or_default()
                .extend(paths.filter(|path| !self.names.is_installed(path)).map(|path| self.names.name(&path)));
        }
        sources
    }

    /// With the first way in which our set-up hindered the call. None for a call that ran unobserved.
    pub fn read(
        &self,
        events: &[TraceEvent],
        record: &Record,
        index: usize,
    ) -> Option<(Footprint, Option<SetupFault>)> {
        let runs = runs::in_events(events)?;
        let mut footprint = touches::of(&runs, &self.names);
        lacks::add(&mut footprint, &runs, record, self.stage, &self.names);
        footprint.is_partial = events.contains(&TraceEvent::GaveUp);
        let cost = |event: &TraceEvent| if let TraceEvent::Cost(cost) = event { Some(*cost) } else { None };
        let hooks_own = events.iter().take_while(|event| !matches!(event, TraceEvent::Left(_)));
        footprint.cost_us = hooks_own.filter_map(cost).last().unwrap_or(0);
        let fault = self.limits.first_obstacle(&runs, &footprint, record, &self.names, Affected::Hook(index));
        Some((footprint, fault))
    }
}

fn events_in(log: &Path, patience: Instant) -> Result<Vec<TraceEvent>> {
    loop {
        let events = trace_log::read(log)?;
        if events.last().is_none_or(|last| *last == TraceEvent::Finished) || Instant::now() >= patience {
            return Ok(events);
        }
        std::thread::sleep(PAUSE);
    }
}

fn add_note(notes: &mut Vec<String>, note: &str, applies: bool) {
    if applies && notes.iter().all(|known| known != note) {
        notes.push(note.to_owned());
    }
}
