//! Tracing doubles the time of a replay, so a long one is traced only if a sample shows that there is something to see.

use indexmap::IndexMap;

use crate::hooks::judge::lines::Line;
use crate::hooks::plan::TestCase;
use crate::problem::Result;
use crate::spec::TestStep;

/// Up to this many lines cost less to trace than to sample.
pub const FEW_LINES: usize = 20;
const LARGEST_SAMPLE: usize = 50;

/// The first line for each different thing that the hooks said.
pub fn sample(heard: &[Vec<Result<Line>>], case: &TestCase) -> Vec<TestStep> {
    let mut sample = IndexMap::new();
    for line in heard.iter().flatten().flatten() {
        let calls = line.observed(case).calls;
        let words = |text: &str| text.replace(&line.step.subject, "");
        let said = calls
            .iter()
            .map(|call| (call.record.label.clone(), call.exit(), words(call.stdout()), words(call.stderr())));
        sample.entry(Vec::from_iter(said)).or_insert(&line.step);
    }
    sample.into_values().take(LARGEST_SAMPLE).cloned().collect()
}

/// Whether a hook's footprint holds something that can change a verdict or add a warning.
pub fn has_something_to_see(line: &Line, case: &TestCase) -> bool {
    let observed = line.observed(case);
    let mut footprints = observed.calls.iter().filter_map(|call| call.footprint);
    !observed.timeline.evidence.setup_faults.is_empty()
        || footprints.any(|footprint| !footprint.lacks.is_empty() || !footprint.shell_errors.is_empty())
}
