//! Tracing slows a hook down. Wherever a verdict could rest on its time, the launch is made again without the tracer.

use super::evidence::{Affected, HookEvidence, SetupFault};
use super::plan::Job;
use crate::evidence::Record;

/// Nothing is held against a hook that is quicker, and no runtime ends it.
const QUICK_US: u64 = 900_000;
/// Tracing that adds less than this part of a call's time is lost in that time's own spread.
const NEGLIGIBLE_PART: u64 = 10;

pub fn are_needed(job: &Job, traced: &HookEvidence) -> bool {
    let may_have_mattered = |(index, footprint): (&usize, &super::footprint::Footprint)| {
        let end = traced.launch.records[*index].tapped.as_ref().and_then(|tapped| tapped.end.as_ref());
        let whole = end.map_or(QUICK_US, |end| end.duration_us + footprint.cost_us);
        let is_late = whole >= QUICK_US || end.is_some_and(|end| end.interrupted);
        is_late && footprint.cost_us * NEGLIGIBLE_PART > whole
    };
    let has_ended = traced.launch.expiry().is_none();
    !traced.footprints.is_empty()
        && has_ended
        && (job.needs_true_times() || traced.footprints.iter().any(may_have_mattered))
}

/// A call gets the footprint of the same hook's call at the same place in `traced`, unless that ended otherwise.
pub fn with_footprints(mut timed: HookEvidence, mut traced: HookEvidence) -> HookEvidence {
    let exit = |record: &Record| record.tapped.as_ref()?.end.as_ref()?.exit;
    let mut unmatched: Vec<_> = traced.launch.records.iter().enumerate().collect();
    for (index, record) in timed.launch.records.iter().enumerate() {
        let Some(place) = unmatched.iter().position(|(_, other)| other.label == record.label) else { continue };
        let (earlier, other) = unmatched.remove(place);
        if exit(other).is_some_and(|code| Some(code) != exit(record)) {
            continue;
        }
        let Some(footprint) = traced.footprints.remove(&earlier) else { continue };
        timed.footprints.insert(index, footprint);
        timed.setup_faults.retain(|fault| fault.who != Affected::Hook(index));
        let faults = traced.setup_faults.iter().filter(|fault| fault.who == Affected::Hook(earlier));
        timed.setup_faults.extend(faults.map(|fault| SetupFault { who: Affected::Hook(index), ..fault.clone() }));
    }
    timed.notes.extend(traced.notes);
    HookEvidence { sources: traced.sources, drives: traced.drives, ..timed }
}
