//! `test`: runs tests side by side, and keeps of each only its result.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::PathBuf;

use super::collector::Collector;
use super::judge::{TestVerdict, judge_test};
use super::machine::Machine;
use super::options::HookOptions;
use super::places;
use super::results::Results;
use super::results::steps::TestStatus;
use super::rounds::{Assignment, Gathered, gather};
use super::suite::{self, Pinned};
use crate::engine::pool;
use crate::problem::{Problem, Result};

pub fn test(paths: &[PathBuf], options: &HookOptions, machine: &dyn Machine) -> Result<Results> {
    run(&suite::load(paths, options)?.concat(), options, machine)
}

pub fn run(tests: &[Pinned], options: &HookOptions, machine: &dyn Machine) -> Result<Results> {
    tests.iter().try_for_each(|pinned| machine.admit(&pinned.case))?;
    let mut collector = Collector::new(options, machine);
    let assignments: Vec<_> = tests.iter().flat_map(|pinned| collector.assign(&pinned.case, &pinned.pins)).collect();
    let play = |assignment: &Assignment| -> Vec<_> {
        let with_verdict = |gathered: Gathered| (verdict_of(&gathered), gathered);
        gather(vec![assignment.clone()], options, machine).into_iter().map(with_verdict).collect()
    };
    // Results are announced as they come, but collected in the files' order, so that a report is the same each time.
    let (mut waiting, mut collected) = (BTreeMap::new(), 0);
    pool::each(&assignments, options.jobs, play, |place, played| {
        let mut has_failed = false;
        for (verdict, gathered) in &played {
            let status = verdict.as_ref().map_or(TestStatus::Error, TestVerdict::status);
            has_failed |= status == TestStatus::Fail && options.comparing.is_none();
            let shown = options.comparing.is_none().then_some(status);
            if let Some(observer) = machine.observer() {
                observer.test_finished(
                    &collector.heading(gathered),
                    shown,
                    collected + waiting.len() + 1,
                    assignments.len(),
                );
            }
        }
        waiting.insert(place, played);
        while let Some(played) = waiting.remove(&collected) {
            collected += 1;
            for (verdict, gathered) in played {
                if let Err(problem) = verdict.and_then(|verdict| add(&mut collector, &gathered, verdict, options)) {
                    collector.add_error(&gathered, problem);
                }
            }
        }
        if options.fail_fast && (has_failed || collector.has_failed()) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    collector.leave_out(assignments.len() - collected);
    Ok(collector.finish())
}

fn verdict_of(gathered: &Gathered) -> Result<TestVerdict> {
    judge_test(&gathered.assignment.case, gathered.launches.as_ref().map_err(Problem::clone)?)
}

fn add(collector: &mut Collector, gathered: &Gathered, verdict: TestVerdict, options: &HookOptions) -> Result<()> {
    let (case, version) = (&gathered.assignment.case, &gathered.assignment.installed.version_line);
    let launches = gathered.launches.as_ref().map_err(Problem::clone)?;
    collector.add_remarks(case, version, &verdict);
    let mut result = collector.heading(gathered).with_steps(verdict.steps);
    for (index, step) in result.steps.iter_mut().enumerate() {
        step.place = places::of_step(case, Some(index));
    }
    if result.status != TestStatus::Pass {
        result.services.clone_from(&launches.plain.services);
    } else if !options.verbose && !case.is_compared {
        result.steps.iter_mut().for_each(|step| step.trace = None);
    }
    collector.results.tests.push(result);
    for (hook, fired) in &verdict.hooks {
        collector.count_hook(case, version, hook, *fired);
    }
    collector.save_payloads(case, launches)
}
