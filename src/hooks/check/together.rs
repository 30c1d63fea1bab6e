//! The project and each plugin are tried apart, but are used together. So one of them is enough to stop a call, all must
//! allow one, and a script that two of them register runs twice.

use indexmap::IndexMap;

use crate::hooks::cause::Cause;
use crate::hooks::collector::Collector;
use crate::hooks::evidence::DeclaredHook;
use crate::hooks::judge::causes::{guard_gap, registered_twice};
use crate::hooks::judge::{Attempted, Judged};
use crate::hooks::results::steps::{Demand, RowKind, TestResult, TestStatus};
use crate::hooks::results::{Passage, VariantResult};
use crate::hooks::rounds::Assignment;

/// Each set of hooks on each build.
pub type Sets<'a> = [(&'a Assignment, Judged)];

pub fn add_doubles(collector: &mut Collector, sets: &Sets) {
    let identity = |set: &Assignment, hook: &DeclaredHook| {
        let script = registered_twice::script_identity(&hook.command, set.case.setup.plugin.as_deref())?;
        Some((hook.event.clone(), hook.matcher.clone(), script))
    };
    for (index, (own, judged)) in sets.iter().enumerate() {
        for (earlier, its) in sets[..index].iter().filter(|(other, _)| other.installed.program == own.installed.program)
        {
            for hook in judged.sound.iter().filter(|hook| identity(own, hook).is_some()) {
                // A template can offer one file both to those who copy it and as a plugin.
                let mut others = its.sound.iter().filter(|other| hook.file_in_plugin() != Some(&other.file));
                if let Some(other) = others.find(|other| identity(earlier, other) == identity(own, hook)) {
                    collector.add_warning(&own.case, &own.installed.version_line, &registered_twice::with(hook, other));
                }
            }
        }
    }
}

/// Leaves one row for each `--blocks` and `--allows` on each build.
pub fn merge_lines(rows: &mut Vec<TestResult>) {
    let mut kept: Vec<TestResult> = Vec::new();
    for row in rows.drain(..) {
        let earlier = row.demand().and_then(|demand| kept.iter_mut().find(|other| other.is_for(demand, row.build())));
        match earlier {
            Some(earlier) if takes_its_place(&row, earlier) => *earlier = row,
            Some(_) => {}
            None => kept.push(row),
        }
    }
    *rows = kept;
}

fn takes_its_place(row: &TestResult, earlier: &TestResult) -> bool {
    if matches!(row.demand(), Some(Demand::Allows(_))) {
        return row.status > earlier.status;
    }
    let says_little = earlier.steps.iter().any(|step| step.cause == Some(Cause::NoHook));
    earlier.status != TestStatus::Pass && (row.status == TestStatus::Pass || row.status > earlier.status || says_little)
}

/// The rows of `--protects` and `--hides`, and the table of `--variants`.
pub fn add_attempts(collector: &mut Collector, sets: &Sets) {
    let mut by_guard: IndexMap<_, IndexMap<_, (&Assignment, &Attempted)>> = IndexMap::new();
    for (set, judged) in sets {
        for attempted in &judged.attempted {
            let guard =
                (set.case.runtime.as_str(), set.installed.version_line.as_str(), attempted.attempt.goal.demand());
            let best = by_guard.entry(guard).or_default().entry(&attempted.attempt.way).or_insert((set, attempted));
            if attempted.passage < best.1.passage {
                *best = (set, attempted);
            }
        }
    }
    for ((runtime, version, demand), ways) in by_guard {
        let (basic, variants): (Vec<_>, Vec<_>) = ways.into_values().partition(|(_, tried)| tried.attempt.is_basic);
        if let Some((set, _)) = basic.first() {
            let heading =
                TestResult { name: demand.to_string(), kind: RowKind::Demand(demand.clone()), ..TestResult::default() };
            let mut row = heading.with_steps(basic.iter().map(|(_, tried)| tried.result.clone()).collect());
            let is_stopped = |tried: &Attempted| tried.passage == Passage::Stopped && tried.result.problem.is_none();
            if basic.iter().any(|(_, tried)| is_stopped(tried))
                && basic.iter().all(|(_, tried)| is_stopped(tried) || tried.is_lacking)
            {
                row.status = TestStatus::Pass;
            }
            row.duration_ms = basic.iter().map(|(_, tried)| tried.duration_ms).sum();
            let row = TestResult { plugin: None, ..collector.completed(&set.case, Some(&set.installed), row) };
            collector.results.tests.push(row);
        }
        // Where even the plain form gets through, the others say nothing more.
        let mut its_rows = collector.results.tests.iter().filter(|row| row.is_for(&demand, (runtime, version)));
        if its_rows.any(|row| row.status >= TestStatus::Fail) {
            continue;
        }
        for (set, tried) in variants {
            if tried.passage == Passage::GotThrough {
                collector.add_warning(&set.case, version, &guard_gap::of(&tried.attempt, &tried.call));
            }
            collector.results.variants.push(VariantResult {
                guard: demand.to_string(),
                variant: tried.attempt.way.clone(),
                runtime: runtime.to_owned(),
                runtime_version: version.to_owned(),
                result: tried.passage,
                call: tried.call.clone(),
            });
        }
    }
}
